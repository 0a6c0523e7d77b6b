// ExtendedResourceToleration tolerates exactly the name of each resource that a container asks for, and does so for a
// quantity of 0 too.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {
namespace {

void add_extended_resources(const yaml::Node& container, Strings& names) {
  for (const yaml::Node& amounts : container["resources"].entries()) {
    for (const yaml::Node& amount : amounts.entries()) {
      if (contains(amount.key(), "/") && !contains(amount.key(), "kubernetes.io/")) add_once(names, amount.key());
    }
  }
}

}  // namespace

void tolerate_extended_resources(PodReview& review) {
  const std::optional<bool> is_on = review.platform.plugins().extended_resource_toleration;
  if (is_on == false) return;
  Strings names;
  for (const char* key : {"containers", "initContainers"}) {
    for (const yaml::Node& container : review.spec()[key].items()) add_extended_resources(container, names);
  }
  const Doubts doubts = doubt_if(!is_on, Doubt::automatic_toleration);
  for (const std::string& name : names) {
    review.tolerate({.key = name, .effect = "NoSchedule", .any_value = true, .doubts = doubts});
  }
}

}  // namespace gpulint::kubernetes
