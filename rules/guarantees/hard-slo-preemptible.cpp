#include "analysis/contention.hpp"
#include "engine/rule.hpp"

namespace gpulint {

void hard_slo_preemptible(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  if (!any_of(cluster.workloads, [](const Workload& each) { return each.slo.value == Slo::hard; }))
    return findings.not_applicable("no workload has a hard SLO");
  const Rivals rivals(cluster);
  for (const Workload& workload : cluster.workloads) {
    if (workload.slo.value != Slo::hard || !workload.uses_gpu()) continue;
    findings.examined(workload.id, workload.request_span(), workload.priority.value ? "" : "its priority is unknown");
    const std::optional<Rivals::Rival> rival = workload.evictable ? std::nullopt : rivals.of(workload);
    if (!workload.evictable && !rival) continue;
    const bool has_choice = workload.kind == "Partition" &&
                            any_of(workloads_of(cluster, *workload.tenant),
                                   [](const Workload* each) { return each->kind == "Partition" && !each->evictable; });
    const Evidence cause = rival ? Evidence{rival->workload->priority.span.otherwise(rival->workload->span),
                                            format("{} has a higher priority and competes for {}",
                                                   rival->workload->title, rival->pool->title)}
                                 : workload.evictable;
    findings.add(workload, (rival ? rival->doubts : workload.doubts) | doubt_if(has_choice, Doubt::optional_request))
        .at(workload.request_span(), "{} is promised a hard SLO but can be evicted: {}", workload.title, cause.text)
        .because(cause)
        .because(workload.slo.span, "the promise")
        .help("{}", rival ? "give it a priority class above every soft workload's"
                          : "run it where nothing can preempt it, or declare the SLO soft");
  }
}

}  // namespace gpulint
