// Finds the files below the paths of a run.
#pragma once

#include <functional>

#include "source/workspace.hpp"

namespace gpulint {

struct InputPath {
  std::string path;
  /// Named on the command line, rather than met in a folder.
  bool named = false;
  /// Its name, or that of a folder on the walk to it, starts with a dot.
  bool hidden = false;
};

struct WalkOptions {
  /// What the policy leaves out.
  std::function<bool(const std::string&)> is_excluded;
  /// Whether a file of this name could be input, so that it is missed if the checkout lacks it.
  std::function<bool(const std::string&)> may_be_input;
  /// 0 for one a core.
  unsigned threads = 1;
};

/// The files at and below `paths`, in order. A walk leaves out what git ignores and does not track, and lists what git
/// tracks and the checkout lacks.
std::vector<InputPath> find_files(Workspace& workspace, const Strings& paths, const WalkOptions& options,
                                  Diagnostics& diagnostics);

}  // namespace gpulint
