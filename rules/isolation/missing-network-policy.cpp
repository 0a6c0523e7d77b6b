#include "engine/rule.hpp"

namespace gpulint {

void missing_network_policy(const Scope& scope, Findings& findings) {
  if (all_of(scope.cluster.tenants, [](const auto& each) { return each.second.trust.value == Trust::internal; }))
    return findings.not_applicable("no tenant is declared external or confidential");
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    if (!member.is_tenant_gpu_pod() || workload.tenant == nullptr || workload.tenant->trust.value == Trust::internal)
      continue;
    findings.examined(workload.id, workload.span);
    if (member.has_ingress_policy) continue;
    findings.add(workload, doubt_if(member.pod->partial, Doubt::partial_workload))
        .at(workload.span, "no network policy limits who can call {} of the {} tenant {}", workload.title,
            name_of(workload.tenant->trust.value), workload.tenant->name)
        .because(workload.tenant->trust.span, "declared here")
        .harm("any pod in the cluster can reach its ports")
        .help(
            "add a NetworkPolicy with `podSelector: {{}}` and `policyTypes: [Ingress]` to namespace {}, then allow "
            "what must come in",
            member.name_space);
  }
}

}  // namespace gpulint
