// The queues of Kueue, KAI and Volcano.
#pragma once

#include "kubernetes/facts.hpp"

namespace gpulint::kubernetes {

class Queues {
 public:
  explicit Queues(const Objects& objects) : objects_(objects) {}

  /// The ResourceFlavors of which Kueue would give the workload one; empty if that is unknown.
  std::vector<const Object*> flavors(const PodWorkload& member, const Workload& workload) const;
  /// Whether its queue caps the resource: false if it has no queue, unknown if the queue is not in the input.
  std::optional<bool> caps(const PodWorkload& member, const std::string& resource) const;
  /// Whether a queue or a gang scheduler admits the pod's job as a whole.
  bool admits_whole(const PodWorkload& member) const;
  /// Set if its queue can take its GPUs away.
  Evidence evictable(const PodWorkload& member, const Cluster& cluster) const;

  /// What each queue promises, as guarantees.
  void add_guarantees(Cluster& cluster) const;
  std::vector<Lender> lenders() const;

 private:
  std::string local_queue(const PodWorkload& member) const;
  const Object* cluster_queue(const PodWorkload& member) const;
  const Object* queue_of(std::string_view group, const std::string& name) const;
  std::vector<Lender> kueue_lenders() const;

  const Objects& objects_;
};

bool is_scheduled_by_kai(const Pod& pod);

}  // namespace gpulint::kubernetes
