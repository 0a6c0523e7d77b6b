#include "engine/rule.hpp"

namespace gpulint {
namespace {

const Layer* replica_layer(const Placement& placement) {
  return first_where(placement.offer->layers, [](const Layer& each) { return each.refuses_several.has_value(); });
}

}  // namespace

void shared_gpu_multi_request(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    findings.examined_landing(workload, false);
    for (const kubernetes::Container& container : member.pod->containers) {
      for (const Request& request : workload.requests) {
        const kubernetes::Amount* amount = container.amount(request.resource);
        const auto lands_on = [&](auto test) {
          return workload.firmest_placement(
              [&](const Placement& each) { return each.request == &request && test(replica_layer(each)); });
        };
        if (amount == nullptr || amount->value.value_or(0) <= 1 ||
            lands_on([](const Layer* layer) { return layer == nullptr; }) != nullptr)
          continue;
        const Placement* allowed = lands_on([](const Layer* layer) { return layer->refuses_several == false; });
        const Placement* shared = allowed != nullptr ? allowed : lands_on([](const Layer* /*layer*/) { return true; });
        if (shared == nullptr) continue;
        findings.add(workload, shared->doubts)
            .about(container.name)
            .rated(Severity::warning, allowed != nullptr)
            .at(amount->span, "container {} of {} asks for {} replicas of a shared GPU", container.name, workload.title,
                amount->text)
            .because(replica_layer(*shared)->source)
            .harm("{}", allowed != nullptr ? "that buys no more compute or memory than one"
                                           : "the kubelet refuses the pod after it is scheduled")
            .help("request 1, or run it on GPUs that are not shared");
      }
    }
  }
}

}  // namespace gpulint
