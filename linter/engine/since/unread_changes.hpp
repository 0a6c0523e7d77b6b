// `unread-change`: what a change does to text that can bear on the answer, and that could not be read.
#pragma once

#include "engine/finding.hpp"
#include "engine/model.hpp"

namespace gpulint {

/// The files on one side of a change.
struct Side {
  const Workspace& workspace;
  const Model& model;
};

/// One finding for each file. Both sides must have been read under `policy`, which is the base commit's.
std::vector<Finding> find_unread_changes(const Side& before, const Side& now, const Policy& policy);

}  // namespace gpulint
