// The queues of Kueue, KAI and Volcano.
#pragma once

#include "kubernetes/platform/kueue_config.hpp"
#include "kubernetes/pod.hpp"
#include "model/cluster.hpp"
#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

constexpr std::string_view kueue_group = "kueue.x-k8s.io";
constexpr std::string_view kai_group = "scheduling.run.ai";
constexpr std::string_view volcano_group = "scheduling.volcano.sh";

/// KAI preempts no workload with this priority or more, unless it is marked preemptible.
constexpr int64_t kai_protected_priority = 100;

class Queues {
 public:
  static Kinds kinds_read() { return {"LocalQueue", "ClusterQueue", "ResourceFlavor", "Cohort", "Queue"}; }

  explicit Queues(const Inventory& inventory) : inventory_(inventory), kueue_(inventory) {}

  /// The ResourceFlavors of which Kueue would give the pod one for this resource; empty if that is unknown. One that
  /// is not in the input is null.
  std::vector<const Object*> flavors(const Pod& pod, const std::string& resource) const;
  /// Whether its queue caps the resource: false if it has no queue, unknown if the queue is not in the input.
  std::optional<bool> caps(const Pod& pod, const std::string& resource) const;
  /// Whether a queue or a gang scheduler admits the pod's job as a whole.
  bool admits_whole(const Pod& pod) const;
  /// Set if its queue can take its GPUs away. `is_outranked` says that some priority is above its own.
  Evidence evictable(const Pod& pod, const Located<std::optional<int64_t>>& priority, bool is_outranked) const;
  /// What each queue promises.
  std::vector<Quota> guarantees() const;

  const KueueConfig& kueue() const { return kueue_; }
  /// The name of the LocalQueue in which Kueue holds the pod; empty if it does not manage it.
  std::string local_queue(const Pod& pod) const;
  /// Null if it has none, or that is not in the input.
  const Object* cluster_queue(const Pod& pod) const;
  /// The name of its queue in KAI or Volcano; empty under another scheduler.
  std::string scheduler_queue(const Pod& pod) const;
  /// That queue and those above it, as far as the input holds them.
  std::vector<const Object*> queue_chain(const Pod& pod) const;

 private:
  Evidence reclaimer_of(const Object& queue) const;

  const Inventory& inventory_;
  KueueConfig kueue_;
};

bool is_scheduled_by_kai(const Pod& pod);

/// A GPU resource in one flavor of a ClusterQueue.
struct QueueShare {
  std::string flavor;
  std::string resource;
  const yaml::Node* quota;

  /// Whether `nominalQuota`, `borrowingLimit` or `lendingLimit` is stated as 0.
  bool is_zero(std::string_view key) const;
};

std::vector<QueueShare> gpu_shares(const Object& cluster_queue);
const yaml::Node& cohort_of(const Object& cluster_queue);
/// The top of the tree of cohorts that a ClusterQueue or a Cohort is in; empty if it is in none.
std::string root_cohort(const Object& member, const Inventory& inventory);
/// Whether one of the queue's resource groups lists the resource.
bool covers(const Object& cluster_queue, std::string_view resource);

}  // namespace gpulint::kubernetes
