// A running Pod counts as the workload that made it, as long as the two agree.
#pragma once

#include "kubernetes/pod.hpp"
#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

struct FoldedPods {
  std::vector<Pod> pods;
  /// Some live Pod has a GPU toleration that its template lacks, so admission adds those.
  bool shows_automatic_toleration = false;
};

/// Drops each pod that a template of its owner describes, and notes on that template where it runs. One that could give
/// a finding which the template does not stays, under its owner's name.
FoldedPods fold_into_owners(std::vector<Pod> pods, const Inventory& inventory);

}  // namespace gpulint::kubernetes
