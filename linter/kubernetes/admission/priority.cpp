// The Priority plugin gives a pod the value of its class, and a pod that names none the class that is the default.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

using yaml::Node;

const Object* default_priority_class(const Inventory& inventory) {
  const Object* lowest = nullptr;
  for (const Object* each : inventory.of("PriorityClass")) {
    if (each->root["globalDefault"].boolean() != true) continue;
    if (lowest == nullptr || each->root["value"].integer() < lowest->root["value"].integer()) lowest = each;
  }
  return lowest;
}

std::string priority_class_of(const PodReview& review) {
  const Node& named = review.spec()["priorityClassName"];
  if (!named.text().empty()) return named.text();
  const Object* fallback = default_priority_class(review.platform.inventory());
  return fallback != nullptr ? fallback->name : "";
}

Node with_priority(const Node& spec, const PodReview& review) {
  const std::string name = priority_class_of(review);
  if (has(system_priority_classes, name)) {
    const char* value = name == "system-node-critical" ? "2000001000" : "2000000000";
    return spec.with("priority", Node::scalar(value, {}, yaml::Style::plain));
  }
  const Object* found = name.empty() ? nullptr : review.platform.inventory().find("PriorityClass", name);
  if (found == nullptr) return spec;
  Node settled = found->root["value"] ? spec.with("priority", found->root["value"]) : spec;
  if (!spec["priorityClassName"].text().empty()) return settled;
  return settled.with("priorityClassName", Node::scalar(name, found->span));
}

}  // namespace gpulint::kubernetes
