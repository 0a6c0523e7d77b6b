// Where a pod can land: the filters of kube-scheduler, with "unknown" as a third answer.
#pragma once

#include "kubernetes/placement/admission.hpp"

namespace gpulint::kubernetes {

class PodScheduler {
 public:
  /// `machines` stand for the cluster's pools, one each.
  PodScheduler(const Cluster& cluster, const std::vector<NodeClass>& machines);

  /// Sets the workload's reach, placements and obstacle, and the member's taint bypass.
  void place(const Constraints& constraints, PodWorkload& member, Workload& workload);
  /// The described pools that its selectors and tolerations allow, whatever they offer.
  std::vector<const Pool*> pools_in_reach(const Constraints& constraints) const;

 private:
  struct Landing {
    size_t pool;
    Doubts doubts;
  };

  std::vector<size_t> candidates(const Constraints& constraints);
  std::optional<Doubts> try_pool(const Constraints& constraints, size_t pool) const;
  std::vector<Landing> landings(const Constraints& constraints, const Workload& workload, bool wants_gpus);
  std::optional<Obstacle> obstacle(const Constraints& constraints, const Workload& workload) const;

  const Cluster& cluster_;
  const std::vector<NodeClass>& machines_;
  /// By label and value; under the empty value, the pools that may have any.
  std::map<std::string, std::map<std::string, std::vector<size_t>>> by_label_;
  /// Workloads that ask alike land alike.
  std::map<std::string, std::vector<Landing>> remembered_;
};

/// Adds the repulsions that required anti-affinity and contradicting selectors cause.
void add_repulsions(Cluster& cluster, const std::vector<PodWorkload>& members,
                    const std::vector<Constraints>& constraints, Tenancy& tenancy);

}  // namespace gpulint::kubernetes
