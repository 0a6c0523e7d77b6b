// Something that a tenant runs, what it asks for, and where it can land.
#pragma once

#include <memory>

#include "model/tenant.hpp"
#include "model/workload_set.hpp"

namespace gpulint {

struct Quota;

struct Request {
  std::string resource;
  /// Unknown for a placeholder, and for a tenant's admission to a partition.
  std::optional<double> amount{};
  Span span{};
  std::string container{};
  /// Sharing that the workload sets up itself, such as a fraction or a claim's MPS.
  std::vector<Layer> layers{};
  /// The workload stands for jobs that may ask for this, or may not.
  bool optional = false;
  /// Whether a quota or queue caps it; unknown if that lies outside the input.
  std::optional<bool> capped{};
  /// A quota that was meant for the tenant's GPUs and does not cover this request.
  const Quota* missed_quota = nullptr;
  /// The key by which a quota would cap it; empty if only a queue can.
  std::string quota_key{};
  /// The DRA claim that it names, which other workloads may name too.
  std::string claim{};
};

/// A pool whose nodes a workload can run on.
struct Reach {
  const Pool* pool;
  Doubts doubts;
};

/// GPUs that a request can be given.
struct Placement {
  const Pool* pool;
  const Request* request;
  const Offer* offer;
  Doubts doubts;

  /// The offer's layers, then the request's.
  std::vector<const Layer*> layers() const;
  /// Null for whole GPUs.
  const Layer* weakest_layer() const;
  Mechanism mechanism() const;
};

/// Keeps a workload off any node that holds one of `targets`, whichever comes first.
struct Repulsion {
  std::shared_ptr<const WorkloadSet> targets;
  Evidence source;
  /// It acts only on nodes with this label; empty for everywhere.
  std::string topology_key{};
  /// If any, it may not hold, and a meeting stands with these doubts.
  Doubts doubts{};
};

/// Why a workload lands nowhere.
struct Obstacle {
  /// The pool that comes closest; null if admission refuses the workload itself.
  const Pool* nearest = nullptr;
  Evidence cause{};
  std::string help{};
  Doubts doubts{};
};

struct Workload {
  std::string id;
  /// How a sentence names it: "Deployment chat".
  std::string title{};
  std::string kind{};
  Span span{};
  /// Its place in the cluster's list.
  size_t index = 0;
  /// Null for infrastructure, and where the namespace is unknown.
  const Tenant* tenant = nullptr;
  bool infrastructure = false;
  Doubts doubts{};

  std::vector<Request> requests{};
  /// Set if it reaches every GPU of its node.
  Evidence unmanaged{};
  Located<Tier> tier{Tier::container};
  /// Doubts about the tier.
  Doubts tier_doubts{};
  /// Set if its confidential VM is of a kind that protects the CPU side alone.
  Span cpu_only_confidential{};
  Located<Slo> slo{};
  Located<std::optional<int64_t>> priority{};
  /// Whether it evicts workloads of lower priority.
  bool preempts = false;
  /// Set if its queue, partition or nodes can take its GPUs away.
  Evidence evictable{};
  /// Set if it is part of a training job that spans several pods or nodes.
  Evidence distributed{};

  std::vector<Reach> reach{};
  std::vector<Placement> placements{};
  std::vector<Repulsion> repulsions{};
  std::optional<Obstacle> obstacle{};

  bool uses_gpu() const { return !requests.empty(); }
  /// Its first GPU request, or else its name.
  Span request_span() const { return requests.empty() ? span : requests[0].span; }

  /// The best-proven placement that `accept` takes; null if there is none.
  template <typename Accept>
  const Placement* firmest_placement(Accept accept) const {
    const Placement* best = nullptr;
    for (const Placement& placement : placements) {
      if ((best == nullptr || placement.doubts.firmer_than(best->doubts)) && accept(placement)) best = &placement;
    }
    return best;
  }
  template <typename Accept>
  const Placement* placement_on(Accept accept_mechanism) const {
    return firmest_placement([&](const Placement& each) { return accept_mechanism(each.mechanism()); });
  }
};

}  // namespace gpulint
