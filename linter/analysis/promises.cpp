#include "analysis/promises.hpp"

namespace gpulint {
namespace {

/// A workload of the input that gets onto the pool and that `accept` takes; null if there is none.
template <typename Accept>
const Workload* resident_on(const Cluster& cluster, const Tenant& tenant, const Pool& pool, Accept accept) {
  const std::span<const Workload> own = cluster.workloads_of(tenant);
  return first_where(own, [&](const Workload& workload) {
    const auto is_there = [&](const Reach& each) { return each.pool == pool.index && each.doubts.is_firm(); };
    return !workload.is_hypothetical() && any_of(workload.reach, is_there) && accept(workload);
  });
}

void add_dedication_loopholes(const Analysis& analysis, const Pool& pool, std::vector<Loophole>& loopholes) {
  const Cluster& cluster = analysis.cluster;
  for (const Tenant& tenant : cluster.tenants) {
    const Passage passage = analysis.entries.passage(tenant, pool);
    if (passage == Passage::closed || !cluster.is_outsider(tenant, pool)) continue;
    const bool is_breached =
        resident_on(cluster, tenant, pool, [](const Workload& /*any*/) { return true; }) != nullptr;
    if (!is_breached) loopholes.push_back({Loophole::Promise::dedication, &tenant, &pool, passage});
  }
}

/// The tenants of other domains that can get onto the pool, and how surely the first of them can.
Passage find_neighbors(const Analysis& analysis, Loophole& loophole) {
  Passage surest = Passage::closed;
  for (const Tenant& other : analysis.cluster.tenants) {
    const Passage passage = analysis.entries.passage(other, *loophole.pool);
    if (passage == Passage::closed || passage < surest || other.domain == loophole.tenant->domain) continue;
    if (passage > surest) loophole.neighbors.clear();
    surest = passage;
    if (loophole.neighbors.size() < Exposures::most_tenants - 1) {
      loophole.neighbors.push_back(&other);
    } else if (surest == Passage::open) {
      break;
    }
  }
  return surest;
}

/// A dedicated pool needs nothing here: whoever should not be on it is an outsider, and is judged as one. But where it
/// is dedicated to several domains, they can meet each other.
bool is_judged_by_dedication(const Cluster& cluster, const Tenant& tenant, const Pool& pool) {
  if (!pool.is_dedicated()) return false;
  return cluster.is_outsider(tenant, pool) || all_of(pool.dedicated_to.value, [&](const std::string& name) {
           const Tenant* owner = cluster.find_tenant(name);
           return owner == nullptr || owner->domain == tenant.domain;
         });
}

void add_tier_loopholes(const Analysis& analysis, const Tenant& tenant, std::vector<Loophole>& loopholes) {
  const Cluster& cluster = analysis.cluster;
  const Tier required = tenant.required_tier().value;
  const auto is_below = [&](const Workload& each) { return each.isolation.tier.value < required; };
  const auto shares_a_kernel = [&](const Workload& each) {
    const std::optional<Meeting> meeting = analysis.exposures.meeting(each, Mechanism::whole, Among::actual);
    return is_below(each) && meeting && meeting->doubts.is_firm();
  };
  for (const Pool& pool : cluster.pools) {
    const Passage own = analysis.entries.passage(tenant, pool);
    if (own == Passage::closed || is_judged_by_dedication(cluster, tenant, pool)) continue;
    if (resident_on(cluster, tenant, pool, shares_a_kernel) != nullptr) continue;
    Loophole loophole{Loophole::Promise::tier, &tenant, &pool, own};
    loophole.resident = resident_on(cluster, tenant, pool, is_below);
    // Of nodes that the input only implies, nothing is known but that the written pods land there.
    if (pool.is_assumed() && loophole.resident == nullptr) continue;
    loophole.passage = std::min(own, find_neighbors(analysis, loophole));
    if (loophole.passage != Passage::closed) loopholes.push_back(std::move(loophole));
  }
}

}  // namespace

bool needs_keeping_in(const Cluster& cluster, const Tenant& tenant) {
  const Tier required = tenant.required_tier().value;
  if (required <= Tier::container) return false;
  const std::span<const Workload> own = cluster.workloads_of(tenant);
  const bool is_in_cluster = !own.empty() || any_of(tenant.spaces, [](const TenantSpace& each) { return !!each.span; });
  const bool uses_gpus = any_of(own, [](const Workload& each) { return each.uses_gpu(); });
  const auto is_on_gpu_nodes_below = [&](const Workload& each) {
    const auto is_firm = [](const Reach& reach) { return reach.doubts.is_firm(); };
    return each.isolation.tier.value < required && (each.uses_gpu() || any_of(each.reach, is_firm));
  };
  const bool chooses_tier = uses_gpus && !any_of(own, is_on_gpu_nodes_below);
  return is_in_cluster && !chooses_tier;
}

bool rests_on_chosen_tier(const Analysis& analysis, const Tenant& tenant) {
  const Cluster& cluster = analysis.cluster;
  if (tenant.required_tier().value <= Tier::container || cluster.workloads_of(tenant).empty()) return false;
  if (needs_keeping_in(cluster, tenant)) return false;
  return any_of(cluster.pools, [&](const Pool& pool) {
    const Passage own = analysis.entries.passage(tenant, pool);
    if (own == Passage::closed || is_judged_by_dedication(cluster, tenant, pool)) return false;
    Loophole loophole{Loophole::Promise::tier, &tenant, &pool, own};
    return find_neighbors(analysis, loophole) != Passage::closed;
  });
}

std::vector<Loophole> find_loopholes(const Analysis& analysis) {
  std::vector<Loophole> loopholes;
  for (const Pool& pool : analysis.cluster.pools) {
    if (pool.is_dedicated()) add_dedication_loopholes(analysis, pool, loopholes);
  }
  for (const Tenant& tenant : analysis.cluster.tenants) {
    if (needs_keeping_in(analysis.cluster, tenant)) add_tier_loopholes(analysis, tenant, loopholes);
  }
  return loopholes;
}

}  // namespace gpulint
