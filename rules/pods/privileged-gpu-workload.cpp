#include "rules/queries.hpp"

namespace gpulint {

void privileged_gpu_workload(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    if (!member.is_tenant_gpu_pod() || member.pod->machine_tier) continue;
    findings.examined(member.workload->id, member.workload->span,
                      member.pod->partial ? "a chart completes its pods" : "");
    for (const kubernetes::Container& container : member.pod->containers) {
      if (!container.privileged) continue;
      Fault& fault = findings.add(*member.workload, member.workload->doubts)
                         .about(container.name)
                         .at(container.privileged.span, "container {} of {} {}", container.name, member.workload->title,
                             container.privileged.text)
                         .harm("{}", member.workload->tier.value >= Tier::vm
                                         ? "only its VM stands between it and the host's devices"
                                         : "it reaches every GPU on its node, MIG or not")
                         .help("remove it: a GPU request needs no privilege");
      name_exposed_tenants(scope, *member.workload, fault);
    }
  }
}

}  // namespace gpulint
