#include "analysis/contention.hpp"

#include "analysis/exposures.hpp"

namespace gpulint {

Rivals::Rivals(const Cluster& cluster) {
  for (const Workload& workload : cluster.workloads) {
    if (workload.slo.value == Slo::hard || !workload.preempts || !workload.priority.value || workload.infrastructure)
      continue;
    for (const Placement& each : workload.placements) {
      const Rival rival{&workload, each.pool, each.doubts};
      Rival& known = strongest_.try_emplace({each.pool, each.offer, each.doubts.confidence()}, rival).first->second;
      if (workload.priority.value > known.workload->priority.value) known = rival;
    }
  }
}

std::optional<Rivals::Rival> Rivals::of(const Workload& workload) const {
  std::optional<Rival> best;
  for (const Placement& each :
       workload.priority.value ? std::span(workload.placements) : std::span<const Placement>()) {
    for (const Confidence confidence : {Confidence::proven, Confidence::likely, Confidence::possible}) {
      const Rival* rival = lookup(strongest_, std::tuple(each.pool, each.offer, confidence));
      if (rival == nullptr || rival->workload->priority.value <= workload.priority.value) continue;
      // Anti-affinity is no shelter, since preemption clears the way. Selectors that no one node can match are.
      const Repulsion* repulsion = repulsion_between(workload, *rival->workload, *each.pool);
      const Doubts doubts = each.doubts | rival->doubts;
      if ((repulsion == nullptr || !repulsion->topology_key.empty()) && (!best || doubts.firmer_than(best->doubts)))
        best = {rival->workload, each.pool, doubts};
    }
  }
  return best;
}

std::optional<int64_t> capacity_of(const Cluster& cluster, std::string_view resource) {
  int64_t total = 0;
  for (const Pool& pool : cluster.pools) {
    for (const Offer& offer : pool.offers) {
      if (!offer.serves(resource)) continue;
      if (!offer.count || !pool.node_count) return std::nullopt;
      total += std::min<int64_t>(*offer.count, INT32_MAX) * *pool.node_count;
    }
  }
  return cluster.pools_complete ? std::optional(total) : std::nullopt;
}

}  // namespace gpulint
