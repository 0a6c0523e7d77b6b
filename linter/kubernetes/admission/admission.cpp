#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

using yaml::Node;

Node toleration_tree(const Toleration& toleration) {
  std::vector<Node> entries;
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) entries.push_back(Node::scalar(value, toleration.span).keyed(key, {}));
  };
  add("key", toleration.key);
  add("operator", toleration.any_value ? "Exists" : "Equal");
  add("value", toleration.value);
  add("effect", toleration.effect);
  return Node::map(std::move(entries), toleration.span);
}

void PodReview::require(const Requirement& requirement, const char* by) {
  const bool fits_map = requirement.relation == Operator::in && requirement.values.size() == 1;
  if (!requirement.doubts.empty() || !fits_map) {
    result_.unsure_selector.push_back(requirement);
    return;
  }
  const Node& selector = spec_["nodeSelector"];
  const Node& own = selector[requirement.key];
  if (own.is_scalar() && !own.is_placeholder()) {
    if (own.text() == requirement.values[0]) return;
    refuse({requirement.span, format("{} requires {}, which its own selector contradicts", by, requirement.text())});
  }
  const Node label = Node::scalar(requirement.values[0], requirement.span);
  spec_ = spec_.with("nodeSelector", selector.with(requirement.key, label));
}

void PodReview::tolerate(const Toleration& toleration) {
  if (toleration.doubts.empty()) {
    added_tolerations_.push_back(toleration_tree(toleration));
  } else {
    result_.unsure_tolerations.push_back(toleration);
  }
}

void PodReview::refuse(Evidence why) {
  if (!result_.refusal) result_.refusal = std::move(why);
}

void PodReview::settle() {
  const Node& own = spec_["tolerations"];
  std::vector<Node> all(own.items().begin(), own.items().end());
  std::move(added_tolerations_.begin(), added_tolerations_.end(), std::back_inserter(all));
  added_tolerations_.clear();
  spec_ = spec_.with("tolerations", Node::list(std::move(all), own.span()));
  result_.pod.set_spec(spec_);
}

AdmittedPod admit(const Platform& platform, const Namespace& space, Pod pod) {
  constexpr std::array mutating_steps{apply_limit_ranges,        apply_namespace_selector,    add_default_tolerations,
                                      add_namespace_tolerations, tolerate_extended_resources, apply_runtime_class};
  constexpr std::array validating_steps{check_toleration_whitelist, check_pod_quota};
  if (pod.origin.is_admitted) return {std::move(pod)};
  PodReview review(platform, space, std::move(pod));
  for (const auto step : mutating_steps) step(review);
  review.settle();
  for (const auto step : validating_steps) step(review);
  return std::move(review).finish();
}

}  // namespace gpulint::kubernetes
