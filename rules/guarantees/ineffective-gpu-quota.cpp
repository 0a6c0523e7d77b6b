#include <set>

#include "engine/rule.hpp"

namespace gpulint {

void ineffective_gpu_quota(const Scope& scope, Findings& findings) {
  for (const Quota& quota : scope.cluster.quotas) {
    if (!quota.guarantee) findings.examined(quota.object, quota.span);
    if (quota.working_key.empty()) continue;
    Fault& fault = findings.add(quota.object)
                       .about(quota.key)
                       .at(quota.span, "the quota `{}` limits nothing", quota.key)
                       .harm("Kubernetes accepts it, but counts GPUs only under `requests.`")
                       .help("write `{}`", quota.working_key);
    if (quota.tenant != nullptr) fault.owned_by(*quota.tenant);
  }
  std::set<std::pair<const Quota*, std::string>> reported;
  for (const Workload& workload : scope.cluster.workloads) {
    for (const Request& request : workload.requests) {
      const Quota* quota = request.missed_quota;
      if (quota == nullptr || quota->resource == request.resource || !reported.emplace(quota, request.resource).second)
        continue;
      Fault& fault = findings.add(quota->object, workload.doubts)
                         .about(request.resource)
                         .at(quota->span, "this quota caps {} but not {}, which {} can use", quota->resource,
                             request.resource, workload.tenant != nullptr ? workload.tenant->name : workload.title)
                         .because(request.span, "{} asks for it", workload.title)
                         .harm("it can take GPUs without limit under that name")
                         .help("add `{}` beside it", request.quota_key);
      if (workload.tenant != nullptr) fault.owned_by(*workload.tenant);
    }
  }
}

}  // namespace gpulint
