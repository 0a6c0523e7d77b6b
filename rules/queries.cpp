#include "rules/queries.hpp"

namespace gpulint {

void report_sharing(const Scope& scope, Findings& findings, Mechanism mechanism, std::string_view harm) {
  for (const Workload& workload : scope.cluster.workloads) {
    const std::optional<Meeting> meeting = scope.exposures.meeting(workload, mechanism);
    // A stand-in for unknown accounts is reported once, and only where no named tenant is.
    const Tenant* neighbor = meeting ? meeting->neighbor->workload->tenant : nullptr;
    if (workload.tenant != nullptr && workload.tenant->anonymous &&
        (neighbor == nullptr || !neighbor->anonymous || neighbor->name < workload.tenant->name))
      continue;
    findings.examined_landing(workload, true);
    if (!meeting) continue;
    findings.add(*meeting)
        .saying("{} can share one GPU with {} through {}", workload.tenant->name, prose_list(meeting->others, 3),
                in_words(mechanism))
        .harm("{}", harm)
        .help("{}, or give them the same `domain` in .gpulint.yaml if they trust each other",
              scope.cluster.scheduler == Scheduler::slurm
                  ? "set ExclusiveUser=YES on the partition, give each tenant its own nodes"
                  : "give each tenant a pool or a MIG instance");
  }
}

void name_exposed_tenants(const Scope& scope, const Workload& workload, Fault& fault) {
  const std::optional<Meeting> meeting = scope.exposures.meeting(workload, Mechanism::unmanaged);
  if (!meeting || meeting->doubts.confidence() == Confidence::possible) return;
  fault.tenants(meeting->tenants())
      .harm("{}, those of {} included", fault.parts.harm, prose_list(meeting->others, 3))
      .see(meeting->neighbor->span(), "{} can land on {} too", meeting->neighbor->workload->title,
           meeting->own->pool->title);
}

void report_mig_misses(const Scope& scope, Findings& findings, kubernetes::MigMiss::Cause cause) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    if (!any_of(workload.requests, [](const Request& each) { return each.resource.starts_with("nvidia.com/mig-"); }))
      continue;
    const bool is_seen =
        member.mig_miss || any_of(workload.reach, [](const Reach& each) { return !each.pool->is_assumed(); });
    findings.examined(workload.id, workload.request_span(), is_seen ? "" : "no pool in the input shows its MIG layout");
    if (!member.mig_miss || member.mig_miss->cause != cause) continue;
    const kubernetes::MigMiss& miss = *member.mig_miss;
    findings.add(workload, miss.doubts)
        .about(miss.request->resource)
        .at(miss.request->span, "{} requests {}, but {}", workload.title, miss.request->resource, miss.reason.text)
        .because(miss.reason)
        .harm("its pods stay Pending")
        .help("{}", miss.help);
  }
}

std::optional<Meeting> any_node_meeting(const Scope& scope) {
  std::optional<Meeting> best;
  for (const Workload& workload : scope.cluster.workloads) {
    if (best && best->doubts.empty()) break;
    std::optional<Meeting> meeting = scope.exposures.meeting(workload, Mechanism::whole);
    if (meeting && (!best || meeting->doubts.firmer_than(best->doubts))) best = std::move(meeting);
  }
  return best;
}

const Placement* soft_placement_under_hard_slo(const Workload& workload) {
  if (workload.slo.value != Slo::hard) return nullptr;
  const Placement* certain = workload.firmest_placement(
      [](const Placement& each) { return !each.request->optional && is_soft(each.mechanism()); });
  return certain != nullptr ? certain : workload.placement_on(is_soft);
}

}  // namespace gpulint
