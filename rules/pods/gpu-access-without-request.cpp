#include "rules/queries.hpp"

namespace gpulint {
namespace {

std::string remedy(const kubernetes::DirectAccess& access, const Workload& workload) {
  if (access.by_runtime_class) return "request nvidia.com/gpu, or set NVIDIA_VISIBLE_DEVICES=void if it needs none";
  if (!access.device_class.empty()) {
    return format("remove adminAccess, and claim a device of {} like any pod", access.device_class);
  }
  if (workload.uses_gpu()) return "remove this: its request already gives it its own GPUs";
  return "remove this, and request nvidia.com/gpu instead";
}

}  // namespace

void gpu_access_without_request(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    if (!member.is_tenant_gpu_pod) continue;
    const Workload& workload = scope.workload_of(member);
    findings.examined(workload);
    for (const kubernetes::DirectAccess& access : member.accesses) {
      Fault& fault = findings.add(workload, access.doubts | workload.doubts)
                         .about(access.detail)
                         .rated(Severity::warning, access.by_runtime_class)
                         .at(access.how.span, "{} {}", workload.title, access.how.text)
                         .harm("it takes its node's GPUs past the scheduler and every quota")
                         .help("{}", remedy(access, workload));
      name_exposed_tenants(scope, workload, fault);
    }
  }
}

}  // namespace gpulint
