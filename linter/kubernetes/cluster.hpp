// Puts the objects of one cluster together into the model.
#pragma once

#include "kubernetes/facts.hpp"
#include "kubernetes/input/clusters.hpp"

namespace gpulint::kubernetes {

/// `cluster` and `facts` start empty. They point into each other, and must stay where they are.
void build_cluster(const ClusterInput& input, const Policy& policy, const ReadOptions& options, Cluster& cluster,
                   Facts& facts, Diagnostics& diagnostics);

}  // namespace gpulint::kubernetes
