#include "engine/rule.hpp"

namespace gpulint {

void shared_kernel_across_tenants(const Scope& scope, Findings& findings) {
  if (!any_of(scope.cluster.tenants,
              [](const auto& each) { return each.second.required_tier().value > Tier::process; })) {
    return findings.not_applicable("no tenant is declared external or confidential, or has a `min-tier`");
  }
  for (const Workload& workload : scope.cluster.workloads) {
    const Located<Tier> required = workload.tenant != nullptr ? workload.tenant->required_tier() : Located<Tier>();
    if (required.value == Tier::process || (!workload.uses_gpu() && workload.reach.empty())) continue;
    findings.examined(workload);
    const std::optional<Meeting> meeting =
        workload.tier.value < required.value ? scope.exposures.meeting(workload, Mechanism::whole) : std::nullopt;
    if (!meeting) continue;
    findings.add(*meeting)
        .assuming(workload.tier_doubts)
        .saying("{} needs the {} tier, but runs at {} and can share a GPU node with {}", workload.tenant->name,
                name_of(required.value), name_of(workload.tier.value), prose_list(meeting->others, 3))
        .because(required.span, "this calls for {}", name_of(required.value))
        .harm("one flaw in the {} exposes each to the other",
              workload.tier.value >= Tier::vm ? "host" : "kernel, the GPU driver or the container toolkit")
        .help("{}", scope.cluster.scheduler == Scheduler::slurm
                        ? "give it nodes of its own, or set ExclusiveUser=YES on its partitions"
                        : "give it nodes of its own, or a runtime class of that tier, such as Kata's");
  }
}

}  // namespace gpulint
