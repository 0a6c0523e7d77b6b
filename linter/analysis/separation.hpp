// The weakest wall between two tenants or workloads or, if they cannot meet, what keeps them apart.
#pragma once

#include "analysis/exposures.hpp"

namespace gpulint {

using Workloads = std::vector<const Workload*>;

/// Why two sides never share a node.
struct Apart {
  Separation separation = Separation::unknown;
  /// One sentence.
  std::string reason{};
  std::vector<Evidence> evidence{};
};

/// Whether `one` shows a weaker wall than `other`. A `possible` meeting yields to any firmer one.
bool is_closer(const Meeting& one, const Meeting& other);

/// The closest meeting of each pair of tenants that can meet. The names in a key are in order.
std::map<std::pair<std::string, std::string>, Meeting> closest_meetings(const Cluster& cluster,
                                                                        const Exposures& exposures);

/// The workloads of a tenant.
Workloads workloads_of(const Cluster& cluster, const Tenant& tenant);

/// For two tenants whose given workloads cannot meet.
Apart why_apart(const Cluster& cluster, const Tenant& one, const Workloads& ones, const Tenant& other,
                const Workloads& others);

/// How firmly the tenant is kept off the pool: `voluntary` if only its own pods say so.
Separation kept_off(const Cluster& cluster, const Tenant& tenant, const Pool& pool);

/// The links of a meeting's proof, apart from the workload's own request: the sharing, the pool and the neighbour.
std::vector<Evidence> proof_of(const Meeting& meeting);

}  // namespace gpulint
