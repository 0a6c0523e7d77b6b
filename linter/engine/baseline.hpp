// Findings that have been accepted, so that only new ones fail a run.
#pragma once

#include "engine/check.hpp"

namespace gpulint {

/// The severity at which each fingerprint was accepted.
using Baseline = std::map<std::string, Severity>;

Baseline baseline_of(const std::vector<Finding>& findings);

/// Throws InputError.
Baseline read_baseline(const SourceFile& file);

/// Suppresses the findings that the baseline holds. One whose severity has risen counts as new.
void apply_baseline(const Baseline& baseline, const Suppression& suppression, Outcome& outcome);

}  // namespace gpulint
