// Explains why a pod lands nowhere, or not on some pool.
#pragma once

#include "kubernetes/placement/pools.hpp"

namespace gpulint::kubernetes {

/// For a pod that asks for GPUs. Nothing if some described pool takes it, or none is near enough to be worth naming.
std::optional<Obstacle> find_obstacle(const Platform& platform, const Pools& pools, const Submission& submission,
                                      const std::vector<Reach>& reach);

/// All that keeps a placed workload off a pool, under the affinity term and flavor that come closest.
std::vector<Obstacle> obstacles_between(const Facts& facts, const Workload& workload, const Pool& pool);

/// Why a request for a MIG instance cannot be met; nothing if it can, or may.
std::optional<MigMiss> find_mig_miss(const Platform& platform, const Pools& pools, const Submission& submission,
                                     const std::vector<Reach>& reach);

}  // namespace gpulint::kubernetes
