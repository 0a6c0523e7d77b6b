// What every command that reads input has in common: the workspace, the policy and the survey.
#pragma once

#include "cli/commands.hpp"
#include "engine/since.hpp"
#include "report/views.hpp"

namespace gpulint::cli {

struct Reading {
  Reading(const Options& options, bool all_pods);

  std::string absolute(const std::string& path) const;
  report::Context context(bool colour = false) const;
  /// Throws UsageError if a mistyped output path would cost a manifest, a Slurm file or the policy.
  /// A file that holds `own_mark` is earlier output of the same command.
  void refuse_to_overwrite(const std::string& path, std::string_view own_mark = {}) const;
  /// Prints the problems to standard error, for a command whose own output has no place for them.
  Status report_problems() const;

  DiskFiles disk;
  Workspace workspace;
  std::string piped;
  /// Empty unless --policy names one.
  std::string named_policy;
  Policy policy;
  ModelOptions model_options;
  CheckOptions check_options;
  Model survey;
};

/// The reading lasts until the process ends, since freeing a large model would only cost time.
const Reading& read_input(const Options& options, bool all_pods);

/// To the file, in one step, or to standard output if the path is empty or `-`. Throws UsageError.
void write_output(const std::string& path, std::string_view content);

bool wants_colour();

}  // namespace gpulint::cli
