#include <set>

#include "engine/rule.hpp"

namespace gpulint {
namespace {

/// What calls for the tenant to be alone on the pool; nothing if nothing does.
Evidence claim_on(const Cluster& cluster, const Workload& workload, const Pool& pool) {
  const Tenant& tenant = *workload.tenant;
  if (tenant.trust.value == Trust::internal || workload.tier.value >= Tier::vm || !workload.uses_gpu()) return {};
  if (!pool.dedicated_to.value.empty() && !cluster.is_outsider(tenant, pool)) return {};
  return {tenant.trust.span, format("{} is {} and runs below the vm tier", tenant.name, name_of(tenant.trust.value))};
}

/// Adds a fault if one of the outsiders is kept off the pool by nothing but its own pods.
template <typename IsOutsider>
void report_open_pool(const Scope& scope, const Pool& pool, Fault fault, IsOutsider is_outsider, Findings& findings) {
  Strings free;
  bool is_certain = false;
  for (const auto& [name, tenant] : scope.cluster.tenants) {
    const Separation separation = is_outsider(tenant) ? kept_off(scope.cluster, tenant, pool) : Separation::enforced;
    if (separation != Separation::enforced) free.push_back(name);
    is_certain = is_certain || separation == Separation::voluntary;
  }
  if (free.empty()) return;
  findings.add(fault.assuming(doubt_if(!is_certain, Doubt::unknown_admission))
                   .saying("only their own selectors and tolerations keep {} off {}", prose_list(free, 3), pool.title)
                   .harm("one edit to one of their pods puts it there")
                   .help("pin each namespace to its pool at admission, with the node-selector annotation; or name what "
                         "does in the pool's `enforced-by`"));
}

}  // namespace

void separation_not_enforced(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  std::set<const Pool*> breached;
  std::set<std::pair<const Tenant*, const Pool*>> judged;
  for (const Workload& workload : cluster.workloads) {
    for (const Reach& reach : workload.tenant != nullptr ? std::span(workload.reach) : std::span<const Reach>()) {
      const Pool& pool = *reach.pool;
      if (cluster.is_outsider(*workload.tenant, pool) && reach.doubts.confidence() != Confidence::possible)
        breached.insert(&pool);
      const Evidence claim = claim_on(cluster, workload, pool);
      if (!claim || !judged.emplace(workload.tenant, &pool).second) continue;
      findings.examined(workload.id, workload.request_span(), pool.is_assumed() ? "its nodes are not described" : "");
      const std::optional<Meeting> meeting = scope.exposures.meeting(workload, Mechanism::whole);
      // Its own required anti-affinity is nothing that others can undo.
      const bool guards_itself =
          any_of(workload.repulsions, [](const Repulsion& each) { return !each.topology_key.empty(); });
      if (guards_itself || (meeting && meeting->doubts.confidence() != Confidence::possible)) continue;
      report_open_pool(
          scope, pool,
          Fault(workload.id, reach.doubts)
              .owned_by(*workload.tenant)
              .about(pool.name)
              .at(workload.request_span(), "")
              .because(claim),
          [&](const Tenant& other) { return other.domain != workload.tenant->domain; }, findings);
    }
  }
  for (const Pool& pool : cluster.pools) {
    if (pool.dedicated_to.value.empty()) continue;
    findings.examined("Pool/" + pool.name, pool.dedicated_to.span);
    if (breached.contains(&pool)) continue;
    report_open_pool(
        scope, pool,
        Fault("Pool/" + pool.name)
            .tenants(pool.dedicated_to.value)
            .at(pool.dedicated_to.span, "")
            .see(pool.span, "{} is described here", pool.sources[0].title),
        [&](const Tenant& other) { return cluster.is_outsider(other, pool); }, findings);
  }
  if (all_of(cluster.pools, [](const Pool& each) { return each.dedicated_to.value.empty(); }) && judged.empty()) {
    findings.not_applicable("no pool is dedicated, and no external or confidential tenant runs below the vm tier");
  }
}

}  // namespace gpulint
