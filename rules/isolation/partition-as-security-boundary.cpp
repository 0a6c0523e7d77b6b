#include "rules/queries.hpp"

namespace gpulint {

void partition_as_security_boundary(const Scope& scope, Findings& findings) {
  if (are_all_internal(scope.cluster)) {
    return findings.not_applicable("no tenant is declared external or confidential");
  }
  for (const Workload& workload : scope.cluster.workloads) {
    const Tenant* tenant = scope.cluster.tenant_of(workload);
    if (tenant == nullptr || tenant->trust.value == Trust::internal || workload.is_self_service) continue;
    findings.examined_among_tenants(workload);
    std::optional<Meeting> meeting = scope.analysis.exposures.meeting(workload, Mechanism::mig, Among::foreseen);
    if (!meeting) meeting = scope.analysis.exposures.meeting(workload, Mechanism::vgpu, Among::foreseen);
    if (!meeting) continue;
    const Located<Trust>& trust = tenant->trust;
    findings.add(*meeting)
        .rated(Severity::note, trust.value == Trust::external && workload.isolation.tier.value >= Tier::vm)
        .saying("{} is {}, and can share a card with {} through {}", tenant->name, name_of(trust.value),
                prose_list(meeting->others, 3), in_words(meeting->mechanism))
        .because(trust.span, "declared here")
        .harm(
            "a partition holds back accidents and faults, but the host's driver is shared and side channels are known")
        .help("give it whole GPUs, or cards that no other domain uses");
  }
}

}  // namespace gpulint
