#include "analysis/contention.hpp"

#include "analysis/exposures.hpp"

namespace gpulint {

Rivals::Rivals(const Cluster& cluster) : cluster_(cluster) {
  for (const Workload& workload : cluster.workloads) {
    const Precedence& precedence = workload.precedence;
    if (workload.slo.value == Slo::hard || workload.infrastructure) continue;
    if (!precedence.preempts || !precedence.priority.value) continue;
    for (const Assignment& each : workload.assignments) {
      const Rival rival{&workload, &cluster.pools[each.pool], each.doubts};
      Rival& known = strongest_.try_emplace({each.pool, each.offer, each.doubts.confidence()}, rival).first->second;
      if (precedence.priority.value > known.workload->precedence.priority.value) known = rival;
    }
  }
}

std::optional<Rivals::Rival> Rivals::of(const Workload& workload) const {
  const std::optional<int64_t> priority = workload.precedence.priority.value;
  if (!priority) return std::nullopt;
  std::optional<Rival> best;
  for (const Assignment& each : workload.assignments) {
    const Pool& pool = cluster_.pools[each.pool];
    for (const Confidence confidence : {Confidence::proven, Confidence::likely, Confidence::possible}) {
      const Rival* rival = lookup(strongest_, std::tuple(each.pool, each.offer, confidence));
      if (rival == nullptr || rival->workload->precedence.priority.value <= priority) continue;
      // Anti-affinity is no shelter, since preemption clears the way. Selectors that no one node can match are.
      const Repulsion* repulsion = repulsion_between(workload, *rival->workload, pool);
      if (repulsion != nullptr && repulsion->cause != Repulsion::Cause::anti_affinity) continue;
      const Doubts doubts = each.doubts | rival->doubts;
      if (!best || doubts.firmer_than(best->doubts)) best = {rival->workload, &pool, doubts};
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
