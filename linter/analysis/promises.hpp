// The policy's two promises about who is alone where, judged against all that tenants could submit.
#pragma once

#include "analysis/relation.hpp"

namespace gpulint {

/// One tenant's way onto one pool, which breaks a promise although no workload in the input does.
struct Loophole {
  enum class Promise : uint8_t {
    /// The pool is dedicated to others, and the tenant is not kept out.
    dedication,
    /// The tenant needs a higher tier beside other domains, and is not kept in.
    tier,
  };

  Promise promise;
  const Tenant* tenant;
  const Pool* pool;
  Passage passage;
  /// For a tier: tenants of other domains that can use the pool too, the surest first. Only the first few are listed.
  std::vector<const Tenant*> neighbors{};
  /// For a tier: its own workload that runs there below that tier, if it has one.
  const Workload* resident = nullptr;
};

/// Whether only admission could keep the tenant's promised tier. One whose pods all choose that tier is left to them.
bool needs_keeping_in(const Cluster& cluster, const Tenant& tenant);

/// Whether only the runtime class that the tenant writes keeps its tier, on a pool that another domain could use too.
bool rests_on_chosen_tier(const Analysis& analysis, const Tenant& tenant);

/// At most one for each tenant and pool. Those of one pool's dedication, or of one tenant's tier, stand together.
std::vector<Loophole> find_loopholes(const Analysis& analysis);

}  // namespace gpulint
