#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/trees.hpp"

namespace gpulint::kubernetes {

using yaml::Node;

namespace {

/// Of an update, only policies change anything.
void run_plugins(PodReview& review) {
  constexpr std::array plugins{apply_limit_ranges,        apply_namespace_selector,    add_default_tolerations,
                               add_namespace_tolerations, tolerate_extended_resources, apply_runtime_class};
  review.result.unsure_selector.clear();
  review.result.unsure_tolerations.clear();
  if (review.asking.request.operation == dynamic::Operation::create) {
    for (const auto plugin : plugins) plugin(review);
  }
  review.settle();
  if (!review.asking.steps.empty()) review.result.object = pod_object(review);
}

}  // namespace

Node toleration_tree(const Toleration& toleration) {
  std::vector<Node> entries;
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) entries.push_back(Node::scalar(value, toleration.span).keyed(key, {}));
  };
  add("key", toleration.key);
  if (!toleration.lacks_operator) add("operator", toleration.any_value ? "Exists" : "Equal");
  add("value", toleration.value);
  add("effect", toleration.effect);
  return Node::map(std::move(entries), toleration.span);
}

Asking plain_asking(const Namespace& space) {
  return {{.name_space = space.name, .namespace_object = space.object}, space.steps};
}

const Ruling* AdmittedPod::first_change() const {
  return first_where(mutations, [](const Ruling& each) { return !!each.cause; });
}

cel::Path in_spec(std::string_view key) { return {"object", "spec", std::string(key)}; }

cel::Trail annotation_reads() {
  cel::Trail trail;
  for (const char* key : restricting_annotations) {
    trail |= cel::presence_of({"namespaceObject", "metadata", "annotations", key});
  }
  return trail;
}

void PodReview::require(const Requirement& requirement, const char* by) {
  const bool fits_map = requirement.relation == Operator::in && requirement.values.size() == 1;
  if (!requirement.doubts.empty() || !fits_map) {
    result.unsure_selector.push_back(requirement);
    return;
  }
  const Node& selector = spec_["nodeSelector"];
  const Node& own = selector[requirement.key];
  if (own.is_scalar() && !own.is_placeholder()) {
    if (own.text() == requirement.values[0]) return;
    const auto reads = [&] {
      const cel::Path path = cel::below(in_spec("nodeSelector"), requirement.key);
      return cel::equality_of(path, text_node(requirement.values[0])) | annotation_reads();
    };
    refuse({requirement.span, format("{} requires {}, which its own selector contradicts", by, requirement.text())},
           reads);
  }
  const Node label = Node::scalar(requirement.values[0], requirement.span);
  spec_ = spec_.with("nodeSelector", selector.with(requirement.key, label));
}

void PodReview::tolerate(const Toleration& toleration, const char* seconds) {
  if (!toleration.doubts.empty()) {
    result.unsure_tolerations.push_back(toleration);
    return;
  }
  const auto is_same = [&](const Node& each) {
    return each["key"].text() == toleration.key && each["value"].text() == toleration.value &&
           each["effect"].text() == toleration.effect && (each["operator"].text() == "Exists") == toleration.any_value;
  };
  if (has_toleration(is_same)) return;
  Node& added = added_tolerations_.emplace_back(toleration_tree(toleration));
  if (seconds != nullptr) added = added.with("tolerationSeconds", Node::scalar(seconds, {}, yaml::Style::plain));
}

void PodReview::refuse(Evidence why, const std::function<cel::Trail()>& reads) {
  if (result.refusal.cause) return;
  result.refusal = {.cause = std::move(why), .trail = asking.request.is_traced ? reads() : cel::Trail()};
}

bool PodReview::has_toleration(const std::function<bool(const Node&)>& accept) const {
  return any_of(spec_["tolerations"].items(), accept) || any_of(added_tolerations_, accept);
}

bool PodReview::is_whole() const {
  const PodOrigin& origin = result.pod.origin;
  const bool may_be_changed = result.unknown.cause && !asking.request.is_traced;
  return !origin.partial && !origin.completed_elsewhere && !may_be_changed;
}

void PodReview::settle() {
  const Node& own = spec_["tolerations"];
  std::vector<Node> all = copy_of_items(own);
  append(all, std::move(added_tolerations_));
  added_tolerations_.clear();
  spec_ = spec_.with("tolerations", Node::list(std::move(all), own.span()));
  result.pod.set_spec(spec_);
}

/// The server's own plugins run again after a policy has changed the pod.
AdmittedPod mutate(const Platform& platform, const Namespace& space, Pod pod, const Asking& asking) {
  PodReview review(platform, space, asking, {std::move(pod)});
  run_plugins(review);
  apply_mutating_policies(review);
  if (review.result.first_change() != nullptr) run_plugins(review);
  return std::move(review.result);
}

AdmittedPod validate(const Platform& platform, const Namespace& space, AdmittedPod mutated, const Asking& asking) {
  PodReview review(platform, space, asking, std::move(mutated));
  for (const auto step : {check_pod_security, check_toleration_whitelist, check_validating_policies, check_pod_quota}) {
    if (!review.result.refusal.cause) step(review);
  }
  return std::move(review.result);
}

AdmittedPod admit(const Platform& platform, const Namespace& space, Pod pod) {
  if (pod.origin.is_admitted) return {std::move(pod)};
  const Asking asking = plain_asking(space);
  AdmittedPod admitted = validate(platform, space, mutate(platform, space, std::move(pod), asking), asking);
  if (admitted.unknown.cause) admitted.doubts |= Doubts(Doubt::passes_unread_policy, admitted.unknown.cause.span);
  return admitted;
}

}  // namespace gpulint::kubernetes
