// What DefaultTolerationSeconds gives every pod, and the DaemonSet controller its own.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void add_default_tolerations(PodReview& review) {
  const auto tolerate = [&](const char* condition, const char* effect) {
    review.tolerate({.key = std::string("node.kubernetes.io/") + condition, .effect = effect, .any_value = true});
  };
  tolerate("not-ready", "NoExecute");
  tolerate("unreachable", "NoExecute");
  if (review.pod().origin.trait != PodTrait::daemon) return;
  for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    tolerate(condition, "NoSchedule");
  }
  if (review.spec()["hostNetwork"].boolean() == true) tolerate("network-unavailable", "NoSchedule");
}

}  // namespace gpulint::kubernetes
