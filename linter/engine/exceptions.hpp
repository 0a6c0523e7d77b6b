// Inline ignores and the policy's exceptions.
#pragma once

#include "engine/check.hpp"

namespace gpulint {

/// Whether the exception names the finding, whatever its date.
bool covers(const Exception& exception, const Finding& finding, const Policy& policy);

/// Gives a suppression to each finding that is excepted, and returns a fault for each exception that is stale.
std::vector<Fault> apply_exceptions(std::vector<Finding>& findings, const Model& survey, const Policy& policy,
                                    Rules rules, const std::string& date);

}  // namespace gpulint
