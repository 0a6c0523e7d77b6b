#include <set>

#include "rules/queries.hpp"

namespace gpulint {

void missing_gpu_quota(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  if (cluster.count_declared_tenants() < 2) return findings.not_applicable("fewer than two tenants are declared");
  std::set<std::pair<const Tenant*, std::string>> reported;
  for (const Workload& workload : cluster.workloads) {
    for (const Request& request :
         is_declared_gpu_work(workload) ? std::span(workload.requests) : std::span<const Request>()) {
      findings.examined("Tenant/" + workload.tenant->name, request.span,
                        request.capped ? "" : "its queue or QOS limits are not in the input");
      const auto is_own = [&](const Reach& each) {
        return !each.pool->dedicated_to.value.empty() && !cluster.is_outsider(*workload.tenant, *each.pool);
      };
      const bool has_own_pool = !workload.reach.empty() && all_of(workload.reach, is_own);
      if (request.capped != false || request.missed_quota != nullptr || has_own_pool ||
          !reported.emplace(workload.tenant, request.resource).second)
        continue;
      findings.add("Tenant/" + workload.tenant->name, workload.doubts)
          .owned_by(*workload.tenant)
          .about(request.resource)
          .at(request.span, "no quota or queue caps how much {} {} can take", request.resource, workload.tenant->name)
          .see(workload.tenant->span, "declared here")
          .harm("it can take them all, and leave the other tenants waiting")
          .help("{}", request.quota_key.empty()
                          ? "give its queue a GPU limit"
                          : format("cap it with `{}` {}", request.quota_key,
                                   cluster.scheduler == Scheduler::slurm ? "on its account" : "in a ResourceQuota"));
    }
  }
}

}  // namespace gpulint
