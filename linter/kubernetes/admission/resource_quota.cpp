// ResourceQuota, as far as it does not depend on what else is running: a quota of zero refuses each pod in its scope.
#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// Whether the pod is in every scope of the quota. A scope that is not known here is taken to miss it.
class ScopeTest {
 public:
  explicit ScopeTest(const PodReview& review) : review_(review) {}

  bool passes(const Node& quota) {
    return all_of(quota["scopes"].items(), [&](const Node& each) { return is_in(each.text(), {}); }) &&
           all_of(quota.at("scopeSelector.matchExpressions").items(),
                  [&](const Node& each) { return is_in(each["scopeName"].text(), each); });
  }

  cel::Trail trail;

 private:
  bool is_in(const std::string& scope, const Node& expression) {
    const Pod& pod = review_.pod();
    if (scope.ends_with("Terminating")) {
      trail |= cel::presence_of(in_spec("activeDeadlineSeconds"));
      return !!pod.spec["activeDeadlineSeconds"] == (scope == "Terminating");
    }
    if (scope.ends_with("BestEffort")) {
      trail |= compute_reads(pod);
      return is_best_effort(pod) == (scope == "BestEffort");
    }
    if (scope != "PriorityClass") return false;
    const std::string name = priority_class_of(review_);
    trail |= cel::presence_of(in_spec("priorityClassName"));
    for (const Node& value : expression["values"].items()) {
      trail |= cel::equality_of(in_spec("priorityClassName"), value);
    }
    return expression ? is_in_priority_scope(name, expression) : !name.empty();
  }

  const PodReview& review_;
};

bool takes_gpus(const Pod& pod, std::string_view resource) {
  const auto takes_some = [&](const Container& each) {
    const Amount* amount = each.amount(resource);
    return amount != nullptr && amount->value > 0.0;
  };
  return gpu_vendor(resource) && any_of(pod.containers, takes_some);
}

/// `in_scope` is why the quota counts the pod.
void check_zero_entry(const Node& entry, const cel::Trail& in_scope, PodReview& review) {
  const auto quota_reads = [&] { return in_scope | cel::presence_of({"quota", "hard"}); };
  if (is_one_of(entry.key(), {"pods", "count/pods"})) {
    review.refuse({entry.span(), "the quota of its namespace allows no pods"}, quota_reads);
    return;
  }
  if (!entry.key().starts_with("requests.")) return;
  const std::string_view resource = after(entry.key(), ".");
  if (!takes_gpus(review.pod(), resource)) return;
  review.refuse({entry.span(), format("the quota of its namespace allows no {}", resource)},
                [&] { return quota_reads() | limit_reads(resource); });
}

}  // namespace

cel::Trail compute_reads(const Pod& pod) {
  cel::Trail trail;
  for (size_t i = 0; i < pod.spec["containers"].items().size(); ++i) {
    for (const char* side : {"requests", "limits"}) {
      const cel::Path amounts = cel::below(cel::below(cel::below(in_spec("containers"), i), "resources"), side);
      trail |= cel::presence_of(cel::below(amounts, "cpu")) | cel::presence_of(cel::below(amounts, "memory"));
    }
  }
  return trail;
}

cel::Trail limit_reads(std::string_view resource) {
  return cel::equality_of(cel::below(first_limits(), resource), Node::scalar("0", {}));
}

void check_pod_quota(PodReview& review) {
  if (review.asking.request.operation != dynamic::Operation::create) return;
  for (const Object* quota : review.space.zero_quotas) {
    if (has_scopes(quota->spec()) && !review.is_whole()) continue;
    ScopeTest scopes(review);
    if (!scopes.passes(quota->spec())) continue;
    for (const Node& entry : quota->spec()["hard"].entries()) {
      if (entry.text() == "0") check_zero_entry(entry, scopes.trail, review);
    }
  }
}

}  // namespace gpulint::kubernetes
