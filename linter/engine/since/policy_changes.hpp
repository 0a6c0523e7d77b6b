// `policy-weakened`: what a change hides by editing the policy, or by an inline ignore.
#pragma once

#include "engine/check.hpp"

namespace gpulint {

/// Today's files, as one policy judges them.
struct Judgement {
  const Policy& policy;
  const Outcome& outcome;
};

/// The errors and warnings that the base's policy reports and the changed one does not, a finding for each rule.
std::vector<Finding> find_weakenings(const Judgement& by_base, const Judgement& by_change);

/// A note for each finding that an inline ignore hides now, and that none hid in the base commit.
std::vector<Finding> find_new_ignores(const Policy& base_policy, const Outcome& before, const Outcome& now);

}  // namespace gpulint
