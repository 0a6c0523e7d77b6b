#include <cmath>

#include "kubernetes/resources.hpp"
#include "rules/queries.hpp"

namespace gpulint {
namespace {

struct RequestFlaw {
  /// Completes "the container ...".
  std::string what;
  std::string fix;
};

bool is_whole_number(std::optional<double> value) { return value && *value >= 0 && *value == std::floor(*value); }

std::optional<RequestFlaw> flaw_in(const kubernetes::Amount& amount, const kubernetes::Container& container,
                                   const kubernetes::Pod& pod) {
  if (const std::string meant = kubernetes::intended_resource(amount.resource); !meant.empty()) {
    return RequestFlaw{format("asks for `{}`, which no GPU node offers", amount.resource), "write " + meant};
  }
  if (amount.doubts.has(Doubt::placeholder) || kubernetes::is_share_size(amount.resource)) return std::nullopt;
  if (!is_whole_number(amount.value)) {
    return RequestFlaw{format("asks for {} of {}, which is not a whole number", amount.text, amount.resource),
                       "request a whole number; for part of a GPU, use MIG or a sharing config"};
  }
  const kubernetes::Amount& limit = *container.amount(amount.resource);
  if (!limit.is_limit && is_written_whole(pod)) {
    return RequestFlaw{format("requests {} without a limit", amount.resource),
                       "move it to `limits`, which sets the request too"};
  }
  if (limit.is_limit && limit.value && limit.value != amount.value) {
    return RequestFlaw{format("requests {} of {} but limits it to {}", amount.text, amount.resource, limit.text),
                       "keep only the limit, which sets the request too"};
  }
  return std::nullopt;
}

/// Under `limits` and `requests` alike. Null if the name is not misspelt.
SharedFix respelling_of(const std::string& resource, const kubernetes::Container& container) {
  const std::string meant = kubernetes::intended_resource(resource);
  if (meant.empty()) return nullptr;
  Fix fix{format("write `{}`", meant)};
  for (const kubernetes::Amount& each : container.amounts) {
    if (each.resource == resource) fix.edits.push_back({Edit::Action::rename, each.key_span, {}, meant, resource});
  }
  return std::make_shared<const Fix>(std::move(fix));
}

void check_container(const Workload& workload, const kubernetes::Pod& pod, const kubernetes::Container& container,
                     Findings& findings) {
  Strings reported;
  for (const kubernetes::Amount& amount : container.amounts) {
    if (amount.is_limit) findings.examined(workload.id, amount.span);
    const std::optional<RequestFlaw> flaw = flaw_in(amount, container, pod);
    if (!flaw || has(reported, amount.resource)) continue;
    reported.push_back(amount.resource);
    findings.add(workload, amount.doubts | workload.doubts)
        .about(container.name + "/" + amount.resource)
        .at(amount.span, "container {} of {} {}", container.name, workload.title, flaw->what)
        .harm("its pods are refused, or never scheduled")
        .help("{}", flaw->fix)
        .fixed_by(respelling_of(amount.resource, container));
  }
}

}  // namespace

void invalid_gpu_request(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    if (workload.is_hypothetical()) continue;
    for (const kubernetes::Amount& amount : member.pod.pod_level_amounts) {
      findings.add(workload)
          .about(amount.resource)
          .at(amount.span, "{} asks for {} in the pod's own resources", workload.title, amount.resource)
          .harm("the API server refuses it")
          .help("move it to a container's `resources.limits`");
    }
    for (const kubernetes::Container& container : member.pod.containers) {
      check_container(workload, member.pod, container, findings);
    }
  }
}

}  // namespace gpulint
