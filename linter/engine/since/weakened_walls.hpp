// The rule `isolation-weakened`: walls that were enforced before a change, and are not after it.
#pragma once

#include "engine/check.hpp"

namespace gpulint {

struct CheckedModel {
  const Model& model;
  const Outcome& outcome;
};

/// Both sides are read under `policy`. `about_change` are the findings already made about the change itself.
std::vector<Finding> find_weakened_walls(const CheckedModel& before, const CheckedModel& now,
                                         const std::vector<Finding>& about_change, const Policy& policy);

}  // namespace gpulint
