// GPU nodes that have the same GRES and sit in the same partitions are one pool.
#pragma once

#include "model/cluster.hpp"
#include "policy/policy.hpp"
#include "slurm/facts.hpp"

namespace gpulint::slurm {

/// Fills the cluster's pools and MIG layouts, each partition's pools, and the facts about GRES.
void build_pools(const ClusterSettings& settings, Cluster& cluster, Facts& facts);

}  // namespace gpulint::slurm
