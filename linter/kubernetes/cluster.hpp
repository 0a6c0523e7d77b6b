// Puts the objects of one cluster together into the model.
#pragma once

#include "kubernetes/facts.hpp"
#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

/// `cluster` and `facts` start empty. They point into each other, and must stay where they are.
void build_cluster(const Inventory& input, const Policy& policy, bool all_pods, Cluster& cluster, Facts& facts,
                   Diagnostics& diagnostics);

}  // namespace gpulint::kubernetes
