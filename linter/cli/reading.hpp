// What every command that reads input has in common.
#pragma once

#include "cli/commands.hpp"
#include "engine/session.hpp"
#include "report/formats.hpp"

namespace gpulint::cli {

/// The session that a command line asks for.
class Reading {
 public:
  Reading(const Options& options, bool records_digests);

  /// Where a path of the command line leads.
  std::string absolute(const std::string& path) const;
  /// Absolute too, but with no link followed. An empty path stays empty.
  std::string as_written(const std::string& path) const;
  report::Context context(bool colour = false) const;
  /// Throws UsageError if a mistyped output path would cost a manifest, a Slurm file or the policy.
  /// A file that holds `own_mark` is earlier output of the same command.
  void refuse_to_overwrite(const std::string& path, std::string_view own_mark = {}) const;
  /// Prints the problems, and what dumps leave unknown, to standard error, for a command whose own output has no place
  /// for them.
  ExitStatus report_problems() const { return report_problems(model().diagnostics.problems); }
  ExitStatus report_problems(const std::vector<Diagnostic>& problems) const;

  const Session& session() const { return *session_; }
  const Model& model() const { return session_->model; }
  const Policy& policy() const { return session_->policy; }

  DiskFiles disk;
  SessionOptions session_options;
  CheckOptions check_options;

 private:
  void choose_inputs(const Options& options);
  ChartRendering chart_rendering(const Options& options) const;
  void open_session();
  LiveOption live_option(const std::string& text) const;
  deploy::NamespaceOption namespace_option(const std::string& text) const;

  std::string piped_;
  std::unique_ptr<const Session> session_;
};

/// The exit status of `check`.
ExitStatus status_of(const Outcome& outcome, const Options& options, const Policy& policy);

/// Holds what a command reads and concludes until the process ends, since freeing it piece by piece only costs time.
class Input {
 public:
  const Reading& read(const Options& options) { return reading_.emplace(options, false); }
  const Reading& read_with_digests(const Options& options) { return reading_.emplace(options, true); }
  Outcome& keep(Outcome outcome) { return outcome_.emplace(std::move(outcome)); }

 private:
  std::optional<Reading> reading_;
  std::optional<Outcome> outcome_;
};

}  // namespace gpulint::cli
