#include "analysis/promises.hpp"

#include <tuple>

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
  if (cluster.is_outsider(tenant, pool)) return true;
  return all_of(pool.dedicated_to.value, [&](const std::string& name) {
    if (const Tenant* owner = cluster.find_tenant(name)) return owner->domain == tenant.domain;
    return name == tenant.domain || !any_of(cluster.tenants, [&](const Tenant& each) { return each.domain == name; });
  });
}

bool is_in_cluster(const Cluster& cluster, const Tenant& tenant) {
  const auto is_described = [](const TenantSpace& each) { return each.span || each.self_service; };
  return !cluster.workloads_of(tenant).empty() || any_of(tenant.spaces, is_described);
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
    const Passage own = analysis.entries.passage(tenant, pool, Pods::below_tier);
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

/// A written or live workload that gets there opens the pair, whatever is said of admission.
PromisedPair pair_of(const Analysis& analysis, const Tenant& tenant, const Pool& pool, Pods which) {
  const Tier required = tenant.required_tier().value;
  const auto counts = [&](const Workload& each) { return which == Pods::any || each.isolation.tier.value < required; };
  const Workload* resident = resident_on(analysis.cluster, tenant, pool, counts);
  const Passage passage = resident != nullptr ? Passage::open : analysis.entries.passage(tenant, pool, which);
  return {&tenant, &pool, which, passage, resident};
}

/// Whether Slurm gives every job of the two a node to itself there. What pods repel is their own choice.
bool take_turns_on(const Cluster& cluster, const Tenant& one, const Tenant& other, const Pool& pool) {
  if (cluster.scheduler != Scheduler::slurm || !cluster.admission_doubts.empty()) return false;
  const auto is_elsewhere = [&](const Workload& job) {
    return !any_of(job.reach, [&](const Reach& each) { return each.pool == pool.index; });
  };
  return all_of(cluster.workloads_of(one), [&](const Workload& ours) {
    return is_elsewhere(ours) || all_of(cluster.workloads_of(other), [&](const Workload& theirs) {
             return is_elsewhere(theirs) || repulsion_between(ours, theirs, pool) != nullptr;
           });
  });
}

/// Puts the worst pair first, a breach before a loophole and a declared tenant before others, and takes its verdict.
void conclude(const Cluster& cluster, SeparationPromise& promise) {
  const auto rank = [](const PromisedPair& each) {
    return std::tuple(each.verdict, each.resident != nullptr, each.tenant->declared);
  };
  sort_stably(promise.pairs,
              [&](const PromisedPair& left, const PromisedPair& right) { return rank(left) > rank(right); });
  promise.verdict = promise.pairs.empty() ? Passage::closed : promise.pairs[0].verdict;
  if (promise.verdict == Passage::open) promise.gap = ProofGap::none;
  if (promise.verdict != Passage::closed) return;
  promise.gap = ProofGap::none;
  if (promise.tenant != nullptr && !cluster.pools_complete) promise.gap = ProofGap::unseen_nodes;
  if (cluster.unread_inputs > 0) promise.gap = ProofGap::unread_input;
  if (promise.gap != ProofGap::none) promise.verdict = Passage::unknown;
}

/// Judges promises from one table of how every tenant stands to every pool, so that no promise tries all pairs.
class PromiseJudge {
 public:
  explicit PromiseJudge(const Analysis& analysis) : analysis_(analysis), cluster_(analysis.cluster) {
    for (const Pool& pool : cluster_.pools) {
      std::vector<PromisedPair>& pairs = by_pool_.emplace_back();
      for (const Tenant& tenant : cluster_.tenants) pairs.push_back(pair_of(analysis, tenant, pool, Pods::any));
      sort_stably(pairs,
                  [](const PromisedPair& left, const PromisedPair& right) { return left.verdict > right.verdict; });
    }
  }

  SeparationPromise dedication(const Pool& pool) const {
    SeparationPromise promise{.pool = &pool};
    for (const PromisedPair& pair : by_pool_[pool.index.number]) {
      if (cluster_.is_outsider(*pair.tenant, pool)) promise.pairs.push_back(pair);
    }
    conclude(cluster_, promise);
    return promise;
  }

  SeparationPromise tier(const Tenant& tenant) const {
    SeparationPromise promise{.tenant = &tenant};
    if (cluster_.scheduler == Scheduler::kubernetes && !needs_keeping_in(cluster_, tenant)) {
      promise.gap = is_in_cluster(cluster_, tenant) ? ProofGap::chosen_tier : ProofGap::absent_tenant;
    }
    for (const Pool& pool : cluster_.pools) add_pool(pool, promise);
    conclude(cluster_, promise);
    return promise;
  }

 private:
  /// The tenant of another domain that most surely can be on a node there beside this one; null if there is no other.
  const PromisedPair* rival_on(const Pool& pool, const Tenant& tenant) const {
    return first_where(by_pool_[pool.index.number], [&](const PromisedPair& each) {
      if (each.tenant->domain == tenant.domain) return false;
      return each.verdict == Passage::closed || !take_turns_on(cluster_, tenant, *each.tenant, pool);
    });
  }

  /// A tier is lost where both the tenant and a rival get onto the pool, so one of them must be kept off. That is the
  /// rival if the pool is the tenant's own, by dedication or because nobody else can use it. Else it is the tenant.
  void add_pool(const Pool& pool, SeparationPromise& promise) const {
    const Tenant& tenant = *promise.tenant;
    const PromisedPair* rival = rival_on(pool, tenant);
    if (rival == nullptr) return;
    const PromisedPair own = pair_of(analysis_, tenant, pool, Pods::below_tier);
    const bool is_dedicated_to_it =
        !cluster_.is_outsider(tenant, pool) && is_judged_by_dedication(cluster_, tenant, pool);
    const bool is_own_pool = is_dedicated_to_it || rival->verdict == Passage::closed;
    if (is_own_pool && own.verdict == Passage::closed) return;
    if (is_own_pool && !cluster_.is_outsider(tenant, pool)) promise.own_pools.push_back(&pool);

    PromisedPair pair = is_own_pool ? *rival : own;
    if (!is_own_pool) pair.neighbor = rival->tenant;
    pair.verdict = std::min(own.verdict, rival->verdict);
    const bool is_unassessed = promise.gap != ProofGap::none || (pool.is_assumed() && own.resident == nullptr);
    if (is_unassessed) pair.verdict = std::min(pair.verdict, Passage::unknown);
    promise.pairs.push_back(pair);
  }

  const Analysis& analysis_;
  const Cluster& cluster_;
  /// For each pool, every tenant, the surest to get there first.
  std::vector<std::vector<PromisedPair>> by_pool_;
};

}  // namespace

std::vector<SeparationPromise> judge_promises(const Analysis& analysis) {
  const Cluster& cluster = analysis.cluster;
  if (!any_of(cluster.pools, [](const Pool& each) { return each.is_dedicated(); }) &&
      !any_of(cluster.tenants, [&](const Tenant& each) { return is_promised_a_tier(cluster, each); })) {
    return {};
  }
  const PromiseJudge judge(analysis);
  std::vector<SeparationPromise> promises;
  for (const Pool& pool : analysis.cluster.pools) {
    if (pool.is_dedicated()) promises.push_back(judge.dedication(pool));
  }
  for (const Tenant& tenant : analysis.cluster.tenants) {
    if (is_promised_a_tier(analysis.cluster, tenant)) promises.push_back(judge.tier(tenant));
  }
  return promises;
}

std::vector<SeparationPromise> promises_about(const Analysis& analysis, const Tenant& tenant) {
  std::vector<SeparationPromise> promises = judge_promises(analysis);
  std::erase_if(promises,
                [&](const SeparationPromise& each) { return each.pool == nullptr && each.tenant != &tenant; });
  for (SeparationPromise& promise : promises) {
    if (promise.pool == nullptr || !analysis.cluster.is_outsider(tenant, *promise.pool)) continue;
    std::erase_if(promise.pairs, [&](const PromisedPair& each) { return each.tenant != &tenant; });
    conclude(analysis.cluster, promise);
  }
  return promises;
}

Passage verdict_on(const Analysis& analysis, const Tenant& tenant, const Pool& pool, Pods which) {
  const Passage passage = analysis.entries.passage(tenant, pool, which);
  return passage == Passage::closed && analysis.cluster.unread_inputs > 0 ? Passage::unknown : passage;
}

bool is_promised_a_tier(const Cluster& cluster, const Tenant& tenant) {
  return tenant.required_tier().value > (cluster.scheduler == Scheduler::slurm ? Tier::process : Tier::container);
}

bool needs_keeping_in(const Cluster& cluster, const Tenant& tenant) {
  const Tier required = tenant.required_tier().value;
  if (required <= Tier::container) return false;
  const std::span<const Workload> own = cluster.workloads_of(tenant);
  const bool uses_gpus = any_of(own, [](const Workload& each) { return each.uses_gpu(); });
  const auto is_on_gpu_nodes_below = [&](const Workload& each) {
    const auto is_firm = [](const Reach& reach) { return reach.doubts.is_firm(); };
    return each.isolation.tier.value < required && (each.uses_gpu() || any_of(each.reach, is_firm));
  };
  const bool chooses_tier = uses_gpus && !any_of(own, is_on_gpu_nodes_below);
  return is_in_cluster(cluster, tenant) && (!chooses_tier || tenant.is_self_service());
}

bool rests_on_chosen_tier(const Analysis& analysis, const Tenant& tenant) {
  const Cluster& cluster = analysis.cluster;
  if (tenant.required_tier().value <= Tier::container || cluster.workloads_of(tenant).empty()) return false;
  if (needs_keeping_in(cluster, tenant)) return false;
  return any_of(cluster.pools, [&](const Pool& pool) {
    const Passage own = analysis.entries.passage(tenant, pool, Pods::below_tier);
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
