#include "analysis/contention.hpp"
#include "rules/queries.hpp"

namespace gpulint {
namespace {

/// Whether it only stands for a place that its tenant is granted, beside another where nothing preempts.
bool has_safe_choice(const Cluster& cluster, const Workload& workload) {
  const Tenant* tenant = cluster.tenant_of(workload);
  if (!workload.is_granted || tenant == nullptr) return false;
  return any_of(cluster.workloads_of(*tenant),
                [](const Workload& each) { return each.is_granted && !each.precedence.evictable; });
}

Fault& add_eviction(const Workload& workload, const Evidence& cause, const Doubts& doubts, Findings& findings) {
  return findings.add(workload, doubts)
      .at(workload.request_span(), "{} is promised a hard SLO but can be evicted: {}", workload.title, cause.text)
      .because(cause)
      .because(workload.slo.span, "the promise");
}

}  // namespace

void hard_slo_preemptible(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  if (!any_of(cluster.workloads, has_hard_slo)) return findings.not_applicable("no workload has a hard SLO");
  const Rivals rivals(cluster);
  for (const Workload& workload : cluster.workloads) {
    if (!has_hard_slo(workload) || !workload.uses_gpu()) continue;
    const Precedence& precedence = workload.precedence;
    findings.examined(workload.id, workload.request_span(), precedence.priority.value ? "" : "its priority is unknown");
    if (precedence.evictable) {
      const Doubts doubts = workload.doubts | doubt_if(has_safe_choice(cluster, workload), Doubt::optional_request);
      add_eviction(workload, precedence.evictable, doubts, findings)
          .help("run it where nothing can preempt it, or declare the SLO soft");
    } else if (const std::optional<Rivals::Rival> rival = rivals.of(workload)) {
      const Workload& other = *rival->workload;
      const Evidence cause{other.precedence.priority.span.otherwise(other.span),
                           format("{} has a higher priority and competes for {}", other.title, rival->pool->title)};
      add_eviction(workload, cause, rival->doubts, findings)
          .help("give it a priority class above every soft workload's");
    }
  }
}

}  // namespace gpulint
