#include "engine/since.hpp"

#include "engine/baseline.hpp"
#include "engine/commit_files.hpp"
#include "engine/inputs.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

constexpr const char* weakened_rule = "policy-weakened";
constexpr size_t most_lost_findings_shown = 5;

using FindingsByRule = std::map<std::string, std::vector<const Finding*>>;

/// The first line that the new policy has and the old one lacks; else its first line.
Span first_change(const SourceFile& now, const SourceFile* old) {
  const std::vector<std::string_view> known = old != nullptr ? lines_of(old->text) : std::vector<std::string_view>();
  for (const std::string_view line : lines_of(now.text)) {
    if (!trim(line).empty() && !trim(line).starts_with('#') && !has(known, line)) return Excerpt(now).span(trim(line));
  }
  return Excerpt(now).span(now.line_at(0));
}

/// The errors and warnings that today's files have under the old policy, and that the new one hides or lowers.
/// Fingerprints hold cluster names and tenants, which the policy may have changed, so places are compared.
FindingsByRule lost_findings(const Outcome& under_old, const Policy& old_policy, const Outcome& under_new) {
  const auto place_of = [](const Finding& each) {
    return std::tuple(each.rule, each.location.path, each.location.line, each.location.column);
  };
  std::map<std::tuple<std::string, std::string, int, int>, Severity> now;
  for (const Finding& finding : under_new.findings) now.emplace(place_of(finding), finding.severity);

  FindingsByRule lost;
  for (const Finding& finding : under_old.findings) {
    const Severity* still = lookup(now, place_of(finding));
    if (finding.severity == Severity::note || (still != nullptr && *still >= finding.severity)) continue;
    // A finding in the policy itself moves with any edit above it.
    const bool is_in_policy = old_policy.file != nullptr && finding.location.path == old_policy.file->path;
    const auto is_same = [&](const Finding& each) {
      return each.rule == finding.rule && each.object == finding.object;
    };
    if (!is_in_policy || !any_of(under_new.findings, is_same)) lost[finding.rule].push_back(&finding);
  }
  return lost;
}

/// `finding` is a blank one, placed at the change if there is still a policy file.
Finding hidden_findings(const std::vector<const Finding*>& lost, Finding finding) {
  const Finding& first = *lost[0];
  finding.object = "Policy/" + first.rule;
  finding.headline =
      format("the policy's change hides or lowers {} of {}", counted(lost.size(), "finding"), first.rule);
  finding.harm = format("the base's policy would report that {}", first.headline);
  finding.help = "have the change to the policy reviewed on its own, or mend the findings instead";
  if (finding.location.path.empty()) finding.location = first.location;
  for (size_t i = 0; i < std::min(lost.size(), most_lost_findings_shown); ++i) {
    finding.related.push_back({lost[i]->location, lost[i]->headline});
  }
  return finding;
}

Finding raised_threshold(Finding finding) {
  finding.object = "Policy/fail-on";
  finding.headline = "the policy's change of `fail-on` lets findings pass that the base's policy would fail";
  finding.help = "have the change to the policy reviewed on its own";
  return finding;
}

std::string_view text_of(const Policy& policy) {
  return policy.file != nullptr ? std::string_view(policy.file->text) : std::string_view();
}

void add_weakenings(const Session& session, const Policy& old_policy, const Comparison& comparison, Outcome& outcome) {
  const Policy& policy = session.policy;
  std::optional<Finding> blank = make_finding(Fault(""), weakened_rule, Severity::warning, old_policy);
  if (!blank || text_of(policy) == text_of(old_policy)) return;
  const FailOn old_level = old_policy.fail_on.value_or(default_fail_on);
  blank->fail_on = old_level;
  if (policy.file != nullptr) blank->location = locate(first_change(*policy.file, old_policy.file));

  Workspace again(session.workspace.files, session.workspace.folder);
  const Model model = build_model(again, old_policy, comparison.session_options.model);
  const Outcome under_old = check(model, old_policy, comparison.rules, comparison.check_options);
  std::vector<Finding> added;
  for (const auto& [rule, lost] : lost_findings(under_old, old_policy, outcome)) {
    added.push_back(hidden_findings(lost, *blank));
  }
  const auto now_passes = [&](const Finding& each) {
    return fails(each.severity, old_level) && !fails(each.severity, policy.fail_on.value_or(default_fail_on));
  };
  if (policy.file != nullptr && any_of(outcome.findings, now_passes)) added.push_back(raised_threshold(*blank));
  add_fingerprints(added);
  append(outcome.findings, added);
  sort_findings(outcome.findings);
}

}  // namespace

void keep_what_is_new(const Session& session, const Comparison& comparison, Outcome& outcome) {
  const Workspace& workspace = session.workspace;
  try {
    if (git_root(workspace.files, workspace.folder).empty()) throw FileError("this is not a git repository");
    CommitFiles files(workspace.root, merge_base(workspace.root, comparison.ref),
                      [](const std::string& path) { return !is_never_input(path); });
    // A policy outside the repository has no history, and counts as unchanged.
    const SourceFile* policy_file = session.policy.file;
    if (policy_file != nullptr && !is_within(policy_file->path, workspace.root)) {
      files.files[policy_file->path] = policy_file->text;
    }
    SessionOptions options = comparison.session_options;
    std::erase_if(options.model.paths, [&](const std::string& path) { return files.type(path) == FileType::missing; });
    const Session base(files, comparison.rules, options);
    const Outcome before = check(base.model, base.policy, comparison.rules, comparison.check_options);
    add_weakenings(session, base.policy, comparison, outcome);
    const Suppression suppression{Suppression::Kind::since, "already there in " + comparison.ref};
    apply_baseline(baseline_of(before.findings), suppression, outcome);
  } catch (const FileError& error) {
    outcome.diagnostics.problem(Unread::program_failed, workspace.folder,
                                format("--since {}: {}", comparison.ref, error.what()));
  }
}

}  // namespace gpulint
