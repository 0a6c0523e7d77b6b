// GPU nodes that have the same GRES and sit in the same partitions are one pool.
#pragma once

#include "model/cluster.hpp"
#include "slurm/facts.hpp"
#include "slurm/offers.hpp"

namespace gpulint::slurm {

/// Fills the cluster's pools and MIG layouts, each partition's pools, and the facts about GRES.
void build_pools(const ClusterSettings& settings, Cluster& cluster, Facts& facts);

std::vector<Fault> find_gres_faults(const Config& config, const Controls& controls,
                                    const std::vector<NodeGroup>& groups);

}  // namespace gpulint::slurm
