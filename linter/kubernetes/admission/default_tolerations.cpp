// What DefaultTolerationSeconds gives every pod, and the DaemonSet controller its own.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void add_default_tolerations(PodReview& review) {
  const bool is_daemon = review.pod().origin.trait == PodTrait::daemon;
  for (const char* key : default_toleration_keys) {
    const auto covers_it = [&](const yaml::Node& each) {
      return is_one_of(each["key"].text(), {"", key}) && is_one_of(each["effect"].text(), {"", "NoExecute"});
    };
    if (review.has_toleration(covers_it)) continue;
    review.tolerate({.key = key, .effect = "NoExecute", .any_value = true}, is_daemon ? nullptr : "300");
  }
  if (!is_daemon) return;
  const auto tolerate = [&](const char* condition) {
    review.tolerate({.key = std::string("node.kubernetes.io/") + condition, .effect = "NoSchedule", .any_value = true});
  };
  for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    tolerate(condition);
  }
  if (review.spec()["hostNetwork"].boolean() == true) tolerate("network-unavailable");
}

}  // namespace gpulint::kubernetes
