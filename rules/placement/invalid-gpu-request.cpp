#include "engine/rule.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint {
namespace {

/// What is wrong with the entry, and the fix; empty if nothing is.
std::pair<std::string, std::string> flaw_in(const kubernetes::Amount& amount, const kubernetes::Container& container,
                                            bool partial) {
  if (const std::string meant = kubernetes::intended_resource(amount.resource); !meant.empty()) {
    return {format("asks for `{}`, which no GPU node offers", amount.resource), "write " + meant};
  }
  if (amount.doubts.has(Doubt::placeholder) || kubernetes::is_share_size(amount.resource)) return {};
  if (!amount.value || *amount.value < 0 || *amount.value != static_cast<double>(static_cast<int64_t>(*amount.value))) {
    return {format("asks for {} of {}, which is not a whole number", amount.text, amount.resource),
            "request a whole number; for part of a GPU, use MIG or a sharing config"};
  }
  const kubernetes::Amount* limit = container.amount(amount.resource);
  if (!limit->is_limit)
    return partial ? std::pair<std::string, std::string>()
                   : std::pair(format("requests {} without a limit", amount.resource),
                               std::string("move it to `limits`, which sets the request too"));
  if (limit->value && limit->value != amount.value)
    return {format("requests {} of {} but limits it to {}", amount.text, amount.resource, limit->text),
            "keep only the limit, which sets the request too"};
  return {};
}

}  // namespace

void invalid_gpu_request(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    for (const kubernetes::Amount& amount : member.pod->pod_level_amounts) {
      findings.add(*member.workload)
          .about(amount.resource)
          .at(amount.span, "{} asks for {} in the pod's own resources", member.workload->title, amount.resource)
          .harm("the API server refuses it")
          .help("move it to a container's `resources.limits`");
    }
    for (const kubernetes::Container& container : member.pod->containers) {
      Strings reported;
      for (const kubernetes::Amount& amount : container.amounts) {
        if (amount.is_limit) findings.examined(member.workload->id, amount.span);
        const auto [flaw, fix] = flaw_in(amount, container, member.pod->partial || member.pod->completed_elsewhere);
        if (flaw.empty() || has(reported, amount.resource)) continue;
        reported.push_back(amount.resource);
        findings.add(*member.workload, amount.doubts | member.workload->doubts)
            .about(container.name + "/" + amount.resource)
            .at(amount.span, "container {} of {} {}", container.name, member.workload->title, flaw)
            .harm("its pods are refused, or never scheduled")
            .help("{}", fix);
      }
    }
  }
}

}  // namespace gpulint
