#include "analysis/separation.hpp"

#include <tuple>

namespace gpulint {
namespace {

std::vector<const Pool*> pools_reached(const Workloads& workloads) {
  std::vector<const Pool*> pools;
  for (const Workload* workload : workloads) {
    for (const Reach& reach : workload->reach) pools.push_back(reach.pool);
  }
  sort_unique(pools);
  return pools;
}

Evidence where_it_lands(const Tenant& tenant, const Workloads& workloads) {
  Strings titles;
  for (const Pool* pool : pools_reached(workloads)) titles.push_back(pool->title);
  return {workloads.empty() ? tenant.span : workloads[0]->request_span(),
          titles.empty() ? format("{} lands on no GPU node", tenant.name)
                         : format("{} lands only on {}", tenant.name, prose_list(titles, 3))};
}

/// A repulsion that parts the two sides on a pool which both reach.
const Repulsion* parting_repulsion(const Workloads& ones, const Workloads& others) {
  const std::vector<const Pool*> theirs = pools_reached(others);
  for (const Workload* one : ones) {
    for (const Reach& reach : one->reach) {
      if (!has(theirs, reach.pool)) continue;
      for (const Workload* other : others) {
        if (const Repulsion* repulsion = repulsion_between(*one, *other, *reach.pool)) return repulsion;
      }
    }
  }
  return nullptr;
}

}  // namespace

bool is_closer(const Meeting& one, const Meeting& other) {
  const auto rank = [](const Meeting& each) {
    return std::tuple(each.doubts.confidence() != Confidence::possible, each.mechanism, each.doubts.confidence());
  };
  return rank(one) > rank(other);
}

std::map<std::pair<std::string, std::string>, Meeting> closest_meetings(const Cluster& cluster,
                                                                        const Exposures& exposures) {
  std::map<std::pair<std::string, std::string>, Meeting> closest;
  for (const Workload& workload : cluster.workloads) {
    exposures.each_meeting(workload, [&](const Meeting& meeting) {
      const auto [place, is_new] =
          closest.try_emplace(std::minmax(workload.tenant->name, meeting.neighbor->workload->tenant->name), meeting);
      if (!is_new && is_closer(meeting, place->second)) place->second = meeting;
    });
  }
  return closest;
}

Workloads workloads_of(const Cluster& cluster, const Tenant& tenant) {
  const auto first =
      std::partition_point(cluster.workloads.begin(), cluster.workloads.end(), [&](const Workload& each) {
        return each.tenant == nullptr ||
               std::tie(each.tenant->domain, each.tenant->name) < std::tie(tenant.domain, tenant.name);
      });
  Workloads owned;
  for (auto each = first; each != cluster.workloads.end() && each->tenant == &tenant; ++each) owned.push_back(&*each);
  return owned;
}

Separation kept_off(const Cluster& cluster, const Tenant& tenant, const Pool& pool) {
  if (pool.enforced_by && (pool.dedicated_to.value.empty() || cluster.is_outsider(tenant, pool)))
    return Separation::enforced;
  return tenant.gate && !has(tenant.gate->open_pools, &pool) ? tenant.gate->strength : Separation::voluntary;
}

Apart why_apart(const Cluster& cluster, const Tenant& one, const Workloads& ones, const Tenant& other,
                const Workloads& others) {
  Apart apart;
  const Repulsion* repulsion = parting_repulsion(ones, others);
  apart.evidence = repulsion != nullptr ? std::vector{repulsion->source}
                                        : std::vector{where_it_lands(one, ones), where_it_lands(other, others)};
  bool voluntary = false;
  bool unsure = false;
  for (const Pool& pool : cluster.pools) {
    const Separation first = kept_off(cluster, one, pool);
    const Separation second = kept_off(cluster, other, pool);
    if (first != Separation::enforced && second != Separation::enforced)
      (first == second && first == Separation::voluntary ? voluntary : unsure) = true;
    if (pool.enforced_by &&
        !any_of(apart.evidence, [&](const Evidence& each) { return each.span == pool.enforced_by.span; })) {
      apart.evidence.push_back(pool.enforced_by);
    }
  }
  for (const Tenant* tenant : {&one, &other}) {
    if (tenant->gate) apart.evidence.push_back(tenant->gate->source);
  }
  const auto conclude = [&](Separation separation, std::string reason) {
    apart.separation = separation;
    apart.reason = std::move(reason);
    return apart;
  };
  if (cluster.workloads_complete)
    return conclude(Separation::enforced, "the scheduler keeps them apart, whatever they submit");
  if (cluster.pools_complete && !cluster.pools.empty() && !voluntary && !unsure)
    return conclude(Separation::enforced, "admission keeps them apart, whatever their pods say");
  if (ones.empty() || others.empty())
    return conclude(Separation::unknown,
                    format("no workload of {} is in the input", (ones.empty() ? one : other).name));
  if (cluster.scheduler == Scheduler::kubernetes && voluntary && (cluster.pools_complete || repulsion != nullptr)) {
    return conclude(Separation::voluntary,
                    "only their own requests, selectors and tolerations keep them apart, and either can change those");
  }
  return conclude(Separation::unknown,
                  cluster.pools_complete && unsure
                      ? "it depends on admission plugins that the input does not show"
                      : "they do not meet on what the input shows, but it does not show the whole cluster");
}

std::vector<Evidence> proof_of(const Meeting& meeting) {
  const Workload& neighbor = *meeting.neighbor->workload;
  std::vector<Evidence> proof;
  if (meeting.own->layer != nullptr) proof.push_back(meeting.own->layer->source);
  if (meeting.mechanism == Mechanism::unmanaged)
    proof.push_back(meeting.own->workload->unmanaged ? meeting.own->workload->unmanaged : neighbor.unmanaged);
  if (!meeting.own->pool->is_assumed())
    proof.push_back({meeting.own->pool->span, "where they meet: " + meeting.own->pool->title});
  proof.push_back(
      {meeting.neighbor->span(), format("{} of {} can land there too", neighbor.title, neighbor.tenant->name)});
  return proof;
}

}  // namespace gpulint
