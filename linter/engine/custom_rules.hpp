#pragma once

#include "engine/rule.hpp"

namespace gpulint {

/// Judges each tenant's GPU workload by one of the policy's own rules.
void check_custom_rule(const CustomRule& rule, const Scope& scope, Findings& findings);

}  // namespace gpulint
