#pragma once

#include "engine/rule.hpp"

namespace gpulint {

/// The one table of rules, by family and id. The build makes it from the files beside this one.
Rules all_rules();

}  // namespace gpulint
