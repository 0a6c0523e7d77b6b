#include "engine/rule.hpp"

namespace gpulint {

void dedicated_pool_breach(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  if (all_of(cluster.pools, [](const Pool& each) { return each.dedicated_to.value.empty(); }))
    return findings.not_applicable("no pool is dedicated");
  for (const Workload& workload : cluster.workloads) {
    if (workload.infrastructure) continue;
    findings.examined(workload.id, workload.request_span(), workload.tenant == nullptr ? "its tenant is unknown" : "");
    const Reach* breach = nullptr;
    for (const Reach& reach : workload.tenant != nullptr ? std::span(workload.reach) : std::span<const Reach>()) {
      if (cluster.is_outsider(*workload.tenant, *reach.pool) &&
          (breach == nullptr || reach.doubts.firmer_than(breach->doubts)))
        breach = &reach;
    }
    if (breach == nullptr) continue;
    const Pool& pool = *breach->pool;
    Strings tenants = pool.dedicated_to.value;
    tenants.push_back(workload.tenant->name);
    sort_unique(tenants);
    findings.add(workload, breach->doubts | doubt_if(!!pool.enforced_by, Doubt::unknown_admission))
        .tenants(tenants)
        .at(workload.request_span(), "{} of {} can land on {}, which is dedicated to {}", workload.title,
            workload.tenant->name, pool.title, prose_list(pool.dedicated_to.value))
        .because(pool.dedicated_to.span, "dedicated here")
        .because(pool.span, "{} is described here", pool.sources[0].title)
        .harm("it takes their capacity and shares their kernel")
        .help("{}", cluster.scheduler == Scheduler::slurm
                        ? "take those nodes out of this partition, or gate it with AllowAccounts"
                        : "taint the pool with a key that only its owner tolerates, and give this workload a selector "
                          "for its own pool");
  }
}

}  // namespace gpulint
