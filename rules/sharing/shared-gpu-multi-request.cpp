#include "engine/rule.hpp"

namespace gpulint {
namespace {

const Layer* replica_layer(const Placement& placement) {
  return first_where(placement.offer->layers, [](const Layer& each) { return each.refuses_several.has_value(); });
}

/// Where the request gets replicas, if it can get nothing else. A pool that lets it have several is preferred.
std::optional<Placement> replica_placement(const Cluster& cluster, const Workload& workload, const Request& request) {
  const auto lands_on = [&](auto accept) {
    return cluster.firmest_placement(
        workload, [&](const Placement& each) { return each.request == &request && accept(replica_layer(each)); });
  };
  if (lands_on([](const Layer* layer) { return layer == nullptr; })) return std::nullopt;
  const std::optional<Placement> allowed = lands_on([](const Layer* layer) { return layer->refuses_several == false; });
  return allowed ? allowed : lands_on([](const Layer* /*any*/) { return true; });
}

void report_replicas(const Workload& workload, const kubernetes::Container& container, const kubernetes::Amount& amount,
                     const Placement& shared, Findings& findings) {
  const Layer& layer = *replica_layer(shared);
  const bool is_refused = layer.refuses_several == true;
  findings.add(workload, shared.doubts)
      .about(container.name)
      .rated(Severity::warning, !is_refused)
      .at(amount.span, "container {} of {} asks for {} replicas of a shared GPU", container.name, workload.title,
          amount.text)
      .because(layer.source)
      .harm("{}", is_refused ? "the kubelet refuses the pod after it is scheduled"
                             : "that buys no more compute or memory than one")
      .help("request 1, or run it on GPUs that are not shared");
}

}  // namespace

void shared_gpu_multi_request(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    findings.examined_landing(workload);
    for (const kubernetes::Container& container : member.pod.containers) {
      for (const Request& request : workload.requests) {
        const kubernetes::Amount* amount = container.amount(request.resource);
        if (amount == nullptr || amount->value.value_or(0) <= 1) continue;
        if (const std::optional<Placement> shared = replica_placement(scope.cluster, workload, request)) {
          report_replicas(workload, container, *amount, *shared, findings);
        }
      }
    }
  }
}

}  // namespace gpulint
