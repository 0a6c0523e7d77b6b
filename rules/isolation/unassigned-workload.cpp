#include "engine/rule.hpp"

namespace gpulint {

void unassigned_workload(const Scope& scope, Findings& findings) {
  const bool declares = scope.cluster.count_declared_tenants() > 0;
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    if (!member.is_tenant_gpu_pod()) continue;
    findings.examined(workload.id, workload.span,
                      workload.tenant == nullptr ? "its namespace is unknown"
                      : declares                 ? ""
                                                 : "the policy declares no tenants");
    if (workload.tenant != nullptr && declares && !workload.tenant->declared) {
      findings.add(workload)
          .at(workload.span, "{} uses GPUs in namespace {}, which belongs to no declared tenant", workload.title,
              member.name_space)
          .harm("it counts as an internal tenant of its own, with no class or promise")
          .help("add {} to a tenant's `namespaces` in .gpulint.yaml, or to `system-namespaces`", member.name_space);
    }
    const Placement* shared = workload.tenant == nullptr ? workload.firmest_placement([](const Placement& each) {
      return is_soft(each.mechanism()) && !each.weakest_layer()->channel.starts_with("claim:");
    })
                                                         : nullptr;
    if (shared == nullptr) continue;
    findings.add(workload, shared->doubts)
        .rated(Severity::note)
        .at(shared->request->span, "{} can land on a shared GPU, and its namespace is unknown", workload.title)
        .because(shared->weakest_layer()->source)
        .harm("who it would share with is not assessed")
        .help("pass --namespace NS, or --namespace NS=PATH, for the namespace it is installed in");
  }
}

}  // namespace gpulint
