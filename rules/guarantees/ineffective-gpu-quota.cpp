#include <map>
#include <set>

#include "engine/rule.hpp"

namespace gpulint {
namespace {

/// The amounts that are written under wrong keys, by the object and the key that would work.
using MeantAmounts = std::map<std::pair<std::string, std::string>, std::set<std::optional<double>>>;

MeantAmounts meant_amounts(const Cluster& cluster) {
  MeantAmounts amounts;
  for (const Quota& quota : cluster.quotas) {
    if (!quota.working_key.empty()) amounts[{quota.object, quota.working_key}].insert(quota.amount);
  }
  return amounts;
}

Fix renaming_of(const Quota& quota, const MeantAmounts& amounts) {
  Fix fix{format("write `{}`", quota.working_key),
          {{Edit::Action::rename, quota.span, {}, quota.working_key, quota.key}}};
  if (amounts.at({quota.object, quota.working_key}).size() > 1) {
    fix.obstacle = "another wrong key gives another amount, and only one can be meant";
  }
  return fix;
}

void check_quota_keys(const Cluster& cluster, Findings& findings) {
  const MeantAmounts amounts = meant_amounts(cluster);
  for (const Quota& quota : cluster.quotas) {
    if (!quota.guarantee) findings.examined(quota.object, quota.span);
    if (quota.working_key.empty()) continue;
    Fault& fault = findings.add(quota.object)
                       .about(quota.key)
                       .at(quota.span, "the quota `{}` limits nothing", quota.key)
                       .harm("Kubernetes accepts it, but counts GPUs only under `requests.`")
                       .help("write `{}`", quota.working_key);
    fault.fixed_by(renaming_of(quota, amounts));
    if (quota.tenant) fault.owned_by(cluster.tenants[*quota.tenant]);
  }
}

void check_missed_resources(const Cluster& cluster, Findings& findings) {
  std::set<std::pair<QuotaId, std::string>> reported;
  for (const Workload& workload : cluster.workloads) {
    for (const Request& request : workload.requests) {
      if (!request.cap.missed_quota) continue;
      const Quota& quota = cluster.quotas[*request.cap.missed_quota];
      if (quota.resource == request.resource || !reported.emplace(quota.index, request.resource).second) continue;
      const Tenant* tenant = cluster.tenant_of(workload);
      Fault& fault = findings.add(quota.object, workload.doubts)
                         .about(request.resource)
                         .at(quota.span, "this quota caps {} but not {}, which {} can use", quota.resource,
                             request.resource, tenant != nullptr ? tenant->name : workload.title)
                         .because(request.span, "{} asks for it", workload.title)
                         .harm("it can take GPUs without limit under that name")
                         .help("add `{}` beside it", request.cap.key);
      if (tenant != nullptr) fault.owned_by(*tenant);
    }
  }
}

}  // namespace

void ineffective_gpu_quota(const Scope& scope, Findings& findings) {
  check_quota_keys(scope.cluster, findings);
  check_missed_resources(scope.cluster, findings);
}

}  // namespace gpulint
