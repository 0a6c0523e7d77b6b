#include "engine/since/since.hpp"

#include <set>

#include "engine/exceptions.hpp"
#include "engine/since/commit_files.hpp"
#include "engine/since/period.hpp"
#include "engine/since/policy_changes.hpp"
#include "engine/since/unread_changes.hpp"
#include "engine/since/weakened_walls.hpp"
#include "engine/unread_files.hpp"
#include "source/git.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

bool is_same_policy(const Policy& one, const Policy& other) {
  if (one.file == nullptr || other.file == nullptr) return one.file == other.file;
  return one.file->text == other.file->text && one.folder == other.folder;
}

/// The files that the run has looked at, whether or not it could read them, and those that their links lead to.
std::set<std::string> files_seen(const Session& session) {
  std::set<std::string> seen;
  for (const auto& [path, file] : session.workspace.opened()) {
    seen.insert({path, session.workspace.files.real_path(path)});
  }
  for (const Diagnostic& entry : session.model.diagnostics.skipped) {
    for (const UnreadPart& part : entry.parts) seen.insert(part.path);
  }
  return seen;
}

/// Throws FileError.
std::string base_of(const Workspace& workspace, const std::string& ref) {
  if (git_root(workspace.files, workspace.folder).empty()) throw FileError("this is not a git repository");
  return merge_base(workspace.root, ref);
}

void report_no_base(const FileError& error, const Session& session, const Comparison& comparison, Outcome& outcome) {
  outcome.diagnostics.problem(Unread::program_failed, session.workspace.folder,
                              format("--since {}: {}", comparison.ref, error.what()));
}

/// What a change is measured against: the merge base, seen as the work tree is.
class BaseCommit {
 public:
  BaseCommit(const Session& session, const Comparison& comparison)
      : workspace_(session.workspace),
        seen_(files_seen(session)),
        id_(base_of(workspace_, comparison.ref)),
        files_(workspace_.root, id_, [&](const std::string& path) { return is_wanted(path, comparison); }) {
    for (const TrackedPath& each : workspace_.files.tracked(workspace_.root)) tracked_now_.insert(each.path);
    for (const TrackedPath& each : files_.tracked(workspace_.root)) tracked_before_.insert(each.path);
    add_files_without_history(session.policy);
    SessionOptions options = comparison.session_options;
    options.live.clear();
    const bool has_own_policy =
        !comparison.policy_as_written.empty() && files_.type(comparison.policy_as_written) == FileType::file;
    if (has_own_policy) options.policy_path = comparison.policy_as_written;
    std::erase_if(options.model.paths, [&](const std::string& path) { return files_.type(path) == FileType::missing; });
    session_ = std::make_unique<const Session>(files_, comparison.rules, options);
  }

  const Session& session() const { return *session_; }
  const std::string& id() const { return id_; }

  /// The day on which it was committed.
  std::string date() const {
    const ProcessResult result = run_git(workspace_.root, {"rev-list", "--max-count=1", "--format=%cs", id_, "--"});
    if (!result.failure.empty()) throw FileError(result.failure, Unread::program_failed);
    return std::string(trim(after(result.output, "\n")));
  }

  /// Nothing for a file that git has never tracked, which no change can have brought.
  std::optional<Baseline> baseline(const std::string& path) const {
    if (!tracked_now_.contains(path) && !tracked_before_.contains(path)) return std::nullopt;
    try {
      return read_baseline(SourceFile(path, files_.read(path, whole_file)));
    } catch (const std::runtime_error&) {
      return Baseline();  // The base has none that opens, so it accepts nothing.
    }
  }

 private:
  bool is_wanted(const std::string& path, const Comparison& comparison) const {
    if (workspace_.is_left_out(path)) return false;
    // A template can read any file of its chart.
    const ModelOptions& options = comparison.session_options.model;
    return options.renders || options.charts != ChartRendering::never || !is_never_input(path) || seen_.contains(path);
  }

  /// A policy outside the repository counts as unchanged, as does a file that is ignored and untracked.
  void add_files_without_history(const Policy& policy) {
    IgnoreRules rules(workspace_.files);
    for (const std::string& path : seen_) {
      if (workspace_.files.type(path) != FileType::file || files_.type(path) != FileType::missing) continue;
      const bool is_in_repository = git_root(workspace_.files, parent_path(path)) == workspace_.root;
      const bool is_ignored = is_in_repository && !tracked_now_.contains(path) && rules.cover(workspace_.root, path);
      const bool is_outer_policy =
          policy.file != nullptr && path == policy.file->path && !is_within(path, workspace_.root);
      if (is_ignored || is_outer_policy) files_.files[path] = workspace_.files.read(path, whole_file);
    }
  }

  const Workspace& workspace_;
  std::set<std::string> seen_;
  std::string id_;
  CommitFiles files_;
  std::set<std::string> tracked_now_;
  std::set<std::string> tracked_before_;
  std::unique_ptr<const Session> session_;
};

/// The findings about the change itself. They are made under the base's policy, so that no change can excuse itself.
std::vector<Finding> judge_change(const Session& session, const Session& base, const Comparison& comparison,
                                  const Outcome& before, const Outcome& now) {
  std::vector<Finding> found = find_new_ignores(base.policy, before, now);
  if (is_same_policy(session.policy, base.policy)) {
    const Model& model = as_declared(session.model);
    append(found, find_unread_changes({base.workspace, base.model}, {session.workspace, model}, base.policy));
    append(found, find_weakened_walls({base.model, before}, {model, now}, found, base.policy));
  } else {
    Workspace again(session.workspace.files, session.workspace.folder);
    const Model model = build_model(again, base.policy, comparison.session_options.model);
    const Outcome under_base = check(model, base.policy, comparison.rules, comparison.check_options);
    append(found, find_weakenings({base.policy, under_base}, {session.policy, now}));
    append(found, find_unread_changes({base.workspace, base.model}, {again, model}, base.policy));
    append(found, find_weakened_walls({base.model, before}, {model, under_base}, found, base.policy));
  }
  sort_findings(found);
  add_fingerprints(found);
  for (Finding& finding : found) {
    finding.fail_on = base.policy.fail_on.value_or(default_fail_on);
  }
  if (comparison.check_options.honours_exceptions) grant_exceptions(base.policy, comparison.check_options.date, found);
  return found;
}

}  // namespace

bool base_policy_renders(const std::string& ref, Rules rules, SessionOptions options,
                         const std::string& policy_as_written) {
  const DiskFiles disk;
  const std::string root = git_root(disk, options.folder);
  if (root.empty()) return false;
  Diagnostics reported_later;
  try {
    // A policy outside the repository is no part of the change.
    if (!policy_as_written.empty() && !is_within(policy_as_written, root)) {
      Workspace workspace(disk, options.folder);
      return policy_in_force(workspace, rules, options, reported_later).renders;
    }
    const Strings linked{policy_as_written, options.policy_path,
                         disk.real_path(resolve_path(options.folder, policy_file_name))};
    const auto is_policy = [&](const std::string& path) {
      return file_name(path) == policy_file_name || has(linked, path);
    };
    const CommitFiles files(root, merge_base(root, ref), is_policy);
    Workspace workspace(files, options.folder);
    options.policy_path = policy_as_written;
    return policy_in_force(workspace, rules, options, reported_later).renders;
  } catch (const FileError&) {
    return false;  // The comparison itself reports it.
  }
}

std::optional<Baseline> keep_what_is_new(const Session& session, const Comparison& comparison, Outcome& outcome) {
  try {
    const BaseCommit commit(session, comparison);
    const Session& base = commit.session();
    const Outcome before = check(base.model, base.policy, comparison.rules, comparison.check_options);
    append(outcome.findings, judge_change(session, base, comparison, before, outcome));
    sort_findings(outcome.findings);
    set_aside_suppressed(outcome);
    apply_baseline(baseline_of(before.findings), {Suppression::Kind::since, "already there in " + comparison.ref},
                   outcome);
    return commit.baseline(comparison.baseline);
  } catch (const FileError& error) {
    report_no_base(error, session, comparison, outcome);
    return std::nullopt;
  }
}

void add_period(const Session& session, const Comparison& comparison, Outcome& outcome) {
  try {
    const BaseCommit commit(session, comparison);
    const Session& base = commit.session();
    Period period{comparison.ref, commit.id(), commit.date()};
    const CheckOptions today{.date = comparison.check_options.date,
                             .honours_exceptions = comparison.check_options.honours_exceptions};
    const CheckOptions then{.date = std::min(period.start, today.date), .honours_exceptions = today.honours_exceptions};
    const Model& model = as_declared(session.model);
    const Outcome before = check(base.model, base.policy, comparison.rules, then);
    const Outcome now = check(model, session.policy, comparison.rules, today);
    std::optional<Outcome> under_base;
    if (!is_same_policy(session.policy, base.policy)) {
      Workspace again(session.workspace.files, session.workspace.folder);
      under_base = check(build_model(again, base.policy, comparison.session_options.model), base.policy,
                         comparison.rules, today);
    }
    compare_ends({base.policy, base.model, before, then.date}, {session.policy, model, now, today.date},
                 under_base ? *under_base : now, period);
    outcome.period = std::make_shared<const Period>(std::move(period));
  } catch (const FileError& error) {
    report_no_base(error, session, comparison, outcome);
  }
}

}  // namespace gpulint
