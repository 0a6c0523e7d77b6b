// Who can meet whom. Workloads are grouped by the places they can land, and never compared pair by pair.
#pragma once

#include <functional>

#include "model/cluster.hpp"

namespace gpulint {

/// A workload at a venue.
struct Presence {
  const Workload* workload;
  const Pool* pool;
  /// Null if it takes no GPU there.
  const Placement* placement;
  /// Null unless the venue is a divided GPU.
  const Layer* layer;
  Doubts doubts;

  /// The request that brings it there, or else its name.
  Span span() const { return placement != nullptr ? placement->request->span : workload->span; }
};

/// Somewhere to meet on one pool. `whole` is a node, `unmanaged` all the GPUs of a node, any other a divided GPU.
struct Venue {
  /// Up to 64 presences whose workloads share a word of a WorkloadSet, by how firmly they are there.
  struct Block {
    size_t word;
    size_t first_presence;
    uint64_t all = 0;
    std::array<uint64_t, 4> by_firmness{};
  };

  const Pool* pool;
  Mechanism mechanism;
  /// One for each workload, in the cluster's order.
  std::vector<Presence> presences{};
  std::vector<Block> blocks{};
};

/// A workload and a neighbour that can be at one venue at once.
struct Meeting {
  Mechanism mechanism;
  const Presence* own;
  const Presence* neighbor;
  Doubts doubts;
  /// The tenants of other domains that it can meet this way, the neighbour's first.
  Strings others{};

  /// The workload's own tenant and the others, in order of name.
  Strings tenants() const;
};

class Exposures {
 public:
  /// A finding lists at most this many tenants, so that output grows with the tenants and not with their pairs.
  static constexpr size_t most_tenants = 20;

  explicit Exposures(const Cluster& cluster);

  /// The best-proven meeting with another domain at a venue of this kind.
  std::optional<Meeting> meeting(const Workload& workload, Mechanism mechanism) const;
  /// Calls `visit` with a meeting for each other tenant at each of the workload's venues, in its own domain too.
  void each_meeting(const Workload& workload, const std::function<void(const Meeting&)>& visit) const;
  /// Every venue at which these two can be at once.
  std::vector<Meeting> meetings(const Workload& one, const Workload& other) const;

  const std::deque<Venue>& venues() const { return venues_; }

 private:
  struct Attendance {
    const Venue* venue;
    size_t presence;
  };
  /// The indices of a tenant's or a domain's workloads.
  struct Run {
    size_t begin = 0;
    size_t end = 0;
  };

  void attend(Venue& venue, const Presence& presence, bool guessed);
  void neighbors(const Attendance& own, size_t firmness, Run left_out,
                 const std::function<bool(const Meeting&)>& visit) const;

  std::deque<Venue> venues_;
  std::vector<std::vector<Attendance>> attendances_;
  std::vector<Run> tenant_runs_;
  std::vector<Run> domain_runs_;
};

/// The repulsion that keeps two workloads off one node of the pool; null if none surely does.
const Repulsion* repulsion_between(const Workload& one, const Workload& other, const Pool& pool);

}  // namespace gpulint
