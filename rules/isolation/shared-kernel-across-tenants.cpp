#include "engine/rule.hpp"

namespace gpulint {
namespace {

/// Neighbours that are only hypothetical are left to separation-not-enforced.
void check_neighbors(const Scope& scope, const Tenant& tenant, const Workload& workload, Findings& findings) {
  findings.examined(workload);
  const Located<Tier> required = tenant.required_tier();
  const Tier tier = workload.isolation.tier.value;
  if (tier >= required.value) return;
  const std::optional<Meeting> meeting = scope.analysis.exposures.meeting(workload, Mechanism::whole, Among::actual);
  if (!meeting) return;
  findings.add(*meeting)
      .assuming(workload.isolation.doubts)
      .saying("{} needs the {} tier, but runs at {} and can share a GPU node with {}", tenant.name,
              name_of(required.value), name_of(tier), prose_list(meeting->others, 3))
      .because(required.span, "this calls for {}", name_of(required.value))
      .harm("one flaw in the {} exposes each to the other",
            tier >= Tier::vm ? "host" : "kernel, the GPU driver or the container toolkit")
      .help("{}", scope.cluster.scheduler == Scheduler::slurm
                      ? "give it nodes of its own, or set ExclusiveUser=YES on its partitions"
                      : "give it nodes of its own, or a runtime class of that tier, such as Kata's");
}

}  // namespace

void shared_kernel_across_tenants(const Scope& scope, Findings& findings) {
  bool applies = false;
  for (const Tenant& tenant : scope.cluster.tenants) {
    if (tenant.required_tier().value == Tier::process) continue;
    applies = true;
    for (const Workload& workload : scope.cluster.workloads_of(tenant)) {
      if (workload.is_hypothetical() || (!workload.uses_gpu() && workload.reach.empty())) continue;
      check_neighbors(scope, tenant, workload, findings);
    }
  }
  if (!applies) findings.not_applicable("no tenant is declared external or confidential, or has a `min-tier`");
}

}  // namespace gpulint
