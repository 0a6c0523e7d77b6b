// GPU nodes that have the same GRES and sit in the same partitions are one pool.
#pragma once

#include "model/cluster.hpp"
#include "policy/policy.hpp"
#include "slurm/facts.hpp"

namespace gpulint::slurm {

/// Nodes of one `NodeName=` line that the same lines of gres.conf describe.
struct NodeGroup {
  const NodeLine* line;
  std::vector<const DeviceLine*> devices;
  /// One of its nodes.
  size_t node;
};

/// The GPUs that a line of gres.conf declares.
int64_t devices_in(const DeviceLine& line);

/// Fills the cluster's pools and MIG layouts, each partition's pools, and the facts about GRES.
void build_pools(const ClusterSettings& settings, Cluster& cluster, Facts& facts);

std::vector<Fault> find_gres_faults(const Config& config, const Controls& controls,
                                    const std::vector<NodeGroup>& groups);

}  // namespace gpulint::slurm
