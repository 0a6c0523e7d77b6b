// Puts the objects of one cluster together into the model.
#pragma once

#include "kubernetes/facts.hpp"

namespace gpulint::kubernetes {

/// Every kind that some reader here declares.
Kinds kinds_read();

struct BuiltCluster {
  Cluster cluster;
  /// It points into the inventory.
  Facts facts;
  Diagnostics diagnostics;
};

/// `threads` is 0 for one a core.
BuiltCluster build_cluster(const Inventory& inventory, const Policy& policy, unsigned threads);

}  // namespace gpulint::kubernetes
