// The faults of sharing configs that depend on which nodes select which config.
#pragma once

#include "kubernetes/facts.hpp"
#include "kubernetes/platform/platform.hpp"

namespace gpulint::kubernetes {

/// Sets `refused_configs` and `ignored_settings`.
void judge_configs(const Platform& platform, Facts& facts);

/// Each layout that described nodes choose, once for each set of models; then those that no node chooses.
std::vector<MigLayout> mig_layouts_in(const Platform& platform);

}  // namespace gpulint::kubernetes
