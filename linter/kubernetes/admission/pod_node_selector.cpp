// PodNodeSelector, and OpenShift's and Capsule's forms of it. The kubelet checks the selector again, so it holds for a
// pod that names its node too.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void apply_namespace_selector(PodReview& review) {
  for (const Requirement& requirement : review.space.node_selector) review.require(requirement, "its namespace");
}

}  // namespace gpulint::kubernetes
