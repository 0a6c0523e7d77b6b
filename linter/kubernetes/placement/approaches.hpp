// Explains how a pod gets onto GPU nodes: by selecting them, or past a taint that was meant to stop it.
#pragma once

#include "kubernetes/placement/pools.hpp"

namespace gpulint::kubernetes {

/// The first pool that it gets onto only by tolerating everything, or by naming a node.
std::optional<TaintBypass> find_taint_bypass(const Pools& pools, const Submission& submission,
                                             const std::vector<Reach>& reach);

/// The firmest sign that the pod is meant to run on GPU nodes: it selects them, or gets past their taint.
std::optional<Approach> find_approach(const Pools& pools, const Submission& submission,
                                      const std::vector<Reach>& reach);

}  // namespace gpulint::kubernetes
