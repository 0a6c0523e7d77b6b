#include "rules/queries.hpp"

namespace gpulint {
namespace {

/// A request that the workload surely makes is preferred to one that it may make.
std::optional<Placement> soft_placement(const Cluster& cluster, const Workload& workload) {
  const std::optional<Placement> certain = cluster.firmest_placement(
      workload, [](const Placement& each) { return !each.request->optional && is_soft(each.mechanism()); });
  return certain ? certain : cluster.placement_on(workload, is_soft);
}

}  // namespace

void hard_slo_on_soft_sharing(const Scope& scope, Findings& findings) {
  if (!any_of(scope.cluster.workloads, has_hard_slo)) return findings.not_applicable("no workload has a hard SLO");
  for (const Workload& workload : scope.cluster.workloads) {
    if (!has_hard_slo(workload)) continue;
    findings.examined_landing(workload);
    const std::optional<Placement> soft = soft_placement(scope.cluster, workload);
    if (!soft) continue;
    findings.add(workload, doubts_of(*soft))
        .at(soft->request->span, "{} is promised a hard SLO but can land on {}", workload.title,
            in_words(soft->mechanism()))
        .label("it can land on {}", soft->pool->title)
        .because(soft->weakest_layer()->source)
        .because(workload.slo.span, "the promise")
        .because(soft->pool->is_assumed() ? Span() : soft->pool->span, "the nodes are described here")
        .harm("any neighbour on that GPU can slow it or run it out of memory")
        .help("request a MIG instance or a whole GPU on a pool that does not share them, or declare the SLO soft");
  }
}

}  // namespace gpulint
