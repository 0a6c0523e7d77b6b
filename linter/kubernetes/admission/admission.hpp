// What the API server makes of a pod: the changes of its admission plugins, or their refusal.
#pragma once

#include "kubernetes/platform/platform.hpp"

namespace gpulint::kubernetes {

struct AdmittedPod {
  /// With every change that is sure to be made.
  Pod pod;
  /// What a plugin that may be off would add. Each carries its doubts.
  Selector unsure_selector{};
  std::vector<Toleration> unsure_tolerations{};
  /// Set if it is refused.
  Evidence refusal{};
  /// If any, it may be refused.
  Doubts doubts{};
};

/// Runs the steps of admission in Kubernetes' order. The pod may be written, live or possible.
AdmittedPod admit(const Platform& platform, const Namespace& space, Pod pod);

}  // namespace gpulint::kubernetes
