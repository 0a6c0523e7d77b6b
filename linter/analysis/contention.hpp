// Who competes with whom for the same GPUs, and for how many.
#pragma once

#include "model/cluster.hpp"

namespace gpulint {

/// For each offer, the soft-SLO workload of highest priority that would preempt others to get it.
class Rivals {
 public:
  struct Rival {
    const Workload* workload;
    const Pool* pool;
    Doubts doubts;
  };

  explicit Rivals(const Cluster& cluster);
  /// The best-proven rival that outranks the workload where it can land.
  std::optional<Rival> of(const Workload& workload) const;

 private:
  const Cluster& cluster_;
  /// By pool, offer and confidence.
  std::map<std::tuple<PoolId, std::optional<size_t>, Confidence>, Rival> strongest_;
};

/// How much of a resource the cluster's pools hold; unknown unless they are all there are, and all counted.
std::optional<int64_t> capacity_of(const Cluster& cluster, std::string_view resource);

}  // namespace gpulint
