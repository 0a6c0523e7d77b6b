#include "rules/queries.hpp"

namespace gpulint {

void gpu_access_without_request(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    if (!member.is_tenant_gpu_pod()) continue;
    const Workload& workload = *member.workload;
    findings.examined(workload);
    for (const kubernetes::Access& access : member.accesses) {
      Fault& fault = findings.add(workload, access.doubts | workload.doubts)
                         .about(access.detail)
                         .rated(Severity::warning, access.by_runtime_class)
                         .at(access.how.span, "{} {}", workload.title, access.how.text)
                         .harm("it takes its node's GPUs past the scheduler and every quota")
                         .help("{}", access.by_runtime_class
                                         ? "request nvidia.com/gpu, or set NVIDIA_VISIBLE_DEVICES=void if it needs none"
                                     : workload.uses_gpu() ? "remove this: its request already gives it its own GPUs"
                                                           : "remove this, and request nvidia.com/gpu instead");
      name_exposed_tenants(scope, workload, fault);
    }
  }
}

}  // namespace gpulint
