#include "kubernetes/platform/assumptions.hpp"

namespace gpulint::kubernetes {
namespace {

bool selects_managed_cloud(const Selector& selector) {
  return any_of(selector, [](const Requirement& each) { return is_managed_cloud_key(each.key); });
}

}  // namespace

void SelectedLabels::add(const Selector& selector) {
  for (const Requirement& requirement : selector) {
    Values& values = by_key_[requirement.key];
    if (requirement.relation != Operator::in) continue;
    for (const std::string& value : requirement.values) values.emplace(value, requirement.span);
  }
}

Span SelectedLabels::selects(std::string_view key, const std::string& value) const {
  const Values* values = values_of(key);
  const Span* span = values != nullptr ? lookup(*values, value) : nullptr;
  return span != nullptr ? *span : Span();
}

bool is_managed_cloud_key(std::string_view key) {
  return contains_any(key, {"cloud.google.com/", "eks.amazonaws.com/", "eksctl.io/", "karpenter.k8s.aws/",
                            "kubernetes.azure.com/", "karpenter.azure.com/"});
}

Assumptions assume(std::span<const Pod> pods) {
  Assumptions assumptions;
  for (const Pod& pod : pods) {
    assumptions.selected.add(pod.node_selector);
    for (const Selector& term : pod.affinity_terms) assumptions.selected.add(term);
    for (const Container& container : pod.containers) {
      for (const Amount& amount : container.amounts) {
        if (amount.value != 0.0) assumptions.resources.emplace(amount.resource, amount.key_span);
      }
    }
    const bool names_cloud =
        selects_managed_cloud(pod.node_selector) || any_of(pod.affinity_terms, selects_managed_cloud);
    if (names_cloud && pod.asks_for_gpus()) assumptions.adds_gpu_tolerations = true;
  }
  return assumptions;
}

}  // namespace gpulint::kubernetes
