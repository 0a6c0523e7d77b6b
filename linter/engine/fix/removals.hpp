// The fixes of `stale-exception`.
#pragma once

#include "engine/ignores.hpp"
#include "model/fix.hpp"
#include "policy/policy.hpp"

namespace gpulint {

/// `target` is what the exception is for, as its finding says it.
Fix removal_of_expired(const Exception& exception, const std::string& target);
/// For an exception that is in date, and matches no finding of this run.
Fix removal_of_unmatched(const Exception& exception, const std::string& target, const Policy& policy);
/// Of a comment that names several rules, only this one goes.
Fix removal_of_ignore(const InlineIgnore& ignore);

}  // namespace gpulint
