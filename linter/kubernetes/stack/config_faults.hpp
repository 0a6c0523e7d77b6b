#pragma once

#include "kubernetes/facts.hpp"
#include "kubernetes/pools/pools.hpp"

namespace gpulint::kubernetes {

/// Sets `refused_configs`, `ignored_settings` and the MIG layouts, which all depend on which nodes select which config.
void judge_configs(const std::vector<NodeClass>& machines, const Demand& demand, Cluster& cluster, Facts& facts);

}  // namespace gpulint::kubernetes
