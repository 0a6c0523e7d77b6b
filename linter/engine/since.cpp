#include "engine/since.hpp"

#include "engine/baseline.hpp"
#include "engine/commit_files.hpp"
#include "engine/inputs.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

/// The first line that the new policy has and the old one lacks; else its first line.
Span first_change(const SourceFile& now, const SourceFile* old) {
  const std::vector<std::string_view> known = old != nullptr ? lines_of(old->text) : std::vector<std::string_view>();
  for (const std::string_view line : lines_of(now.text)) {
    if (!trim(line).empty() && !trim(line).starts_with('#') && !has(known, line)) return Excerpt(now).span(trim(line));
  }
  return Excerpt(now).span(now.line_at(0));
}

/// `lost` are today's findings under the base's policy that the changed policy hides or lowers.
Finding weakening(const std::vector<const Finding*>& lost, const Policy& policy, const Policy& old_policy,
                  Finding finding) {
  const Finding& first = *lost[0];
  finding.object = "Policy/" + first.rule;
  finding.headline =
      format("the policy's change hides or lowers {} of {}", counted(lost.size(), "finding"), first.rule);
  finding.harm = format("the base's policy would report that {}", first.headline);
  finding.help = "have the change to the policy reviewed on its own, or mend the findings instead";
  finding.location = policy.file != nullptr ? locate(first_change(*policy.file, old_policy.file)) : first.location;
  for (size_t i = 0; i < std::min<size_t>(lost.size(), 5); ++i)
    finding.related.push_back({lost[i]->location, lost[i]->headline});
  return finding;
}

void add_weakenings(const Workspace& workspace, const Policy& policy, const Policy& old_policy,
                    const Comparison& comparison, Outcome& outcome) {
  const std::optional<Finding> blank = make_finding(Fault(""), "policy-weakened", Severity::warning, old_policy);
  const auto text_of = [](const Policy& each) { return each.file != nullptr ? std::string_view(each.file->text) : ""; };
  if (!blank || text_of(policy) == text_of(old_policy)) return;
  Workspace again(workspace.files, workspace.folder);
  const Outcome under_old = check(survey(again, old_policy, comparison.model_options), old_policy, comparison.rules,
                                  comparison.check_options);
  // Fingerprints hold cluster names and tenants, which the policy may have changed, so places are compared.
  std::map<std::tuple<std::string, std::string, int, int>, Severity> now;
  const auto key_of = [](const Finding& each) {
    return std::tuple(each.rule, each.location.path, each.location.line, each.location.column);
  };
  for (const Finding& finding : outcome.findings) now.emplace(key_of(finding), finding.severity);
  std::map<std::string, std::vector<const Finding*>> lost;
  for (const Finding& finding : under_old.findings) {
    const bool in_old_policy = old_policy.file != nullptr && finding.location.path == old_policy.file->path;
    const Severity* still = lookup(now, key_of(finding));
    const bool moved = in_old_policy && any_of(outcome.findings, [&](const Finding& each) {
                         return each.rule == finding.rule && each.object == finding.object;
                       });
    if (finding.severity > Severity::note && !moved && (still == nullptr || *still < finding.severity))
      lost[finding.rule].push_back(&finding);
  }
  std::vector<Finding> added;
  added.reserve(lost.size() + 1);
  for (const auto& [rule, findings] : lost) added.push_back(weakening(findings, policy, old_policy, *blank));
  const auto threshold = [](const Policy& each) {
    return each.fail_on == "never" ? 3
                                   : static_cast<int>(term_named<Severity>(each.fail_on).value_or(Severity::warning));
  };
  const bool now_passes = any_of(outcome.findings, [&](const Finding& each) {
    return static_cast<int>(each.severity) >= threshold(old_policy) &&
           static_cast<int>(each.severity) < threshold(policy);
  });
  if (now_passes && policy.file != nullptr) {
    Finding& finding = added.emplace_back(*blank);
    finding.object = "Policy/fail-on";
    finding.headline = "the policy's change of `fail-on` lets findings pass that the base's policy would fail";
    finding.help = "have the change to the policy reviewed on its own";
    finding.location = locate(first_change(*policy.file, old_policy.file));
  }
  add_fingerprints(added);
  append(outcome.findings, added);
  sort_findings(outcome.findings);
}

}  // namespace

std::string find_policy(const Workspace& workspace) {
  for (std::string folder = workspace.folder;; folder = parent_path(folder)) {
    std::string path = resolve_path(folder, policy_file_name);
    if (workspace.files.type(path) != FileType::missing) return path;
    if (folder == workspace.root || folder == "/") return "";
  }
}

Policy load_policy(Workspace& workspace, const std::string& path, Rules rules, Diagnostics& diagnostics) {
  try {
    if (!path.empty()) return read_policy(workspace.open(path), ids_of(rules), diagnostics);
  } catch (const FileError& error) {
    diagnostics.problems.push_back({path, 1, format("the policy cannot be read: {}", error.what())});
  }
  return {.folder = workspace.folder};
}

void keep_what_is_new(const Workspace& workspace, const Policy& policy, const Comparison& comparison,
                      Outcome& outcome) {
  try {
    if (git_root(workspace.files, workspace.folder).empty()) throw FileError("this is not a git repository");
    CommitFiles files(workspace.root, merge_base(workspace.root, comparison.ref),
                      [](const std::string& path) { return !is_never_input(path); });
    // A policy outside the repository has no history, and counts as unchanged.
    if (policy.file != nullptr && !is_within(policy.file->path, workspace.root))
      files.files[policy.file->path] = policy.file->text;
    Workspace base(files, workspace.folder);
    Diagnostics ignored;
    const Policy old_policy = load_policy(
        base, comparison.policy_path.empty() ? find_policy(base) : comparison.policy_path, comparison.rules, ignored);
    ModelOptions options = comparison.model_options;
    std::erase_if(options.paths, [&](const std::string& path) { return files.type(path) == FileType::missing; });
    options.progress = nullptr;
    const Outcome before =
        check(survey(base, old_policy, options), old_policy, comparison.rules, comparison.check_options);
    outcome.base_fail_on = old_policy.fail_on;
    add_weakenings(workspace, policy, old_policy, comparison, outcome);
    apply_baseline(baseline_of(before.findings), {Suppression::Kind::since, "already there in " + comparison.ref},
                   outcome);
  } catch (const FileError& error) {
    outcome.diagnostics.problems.push_back(
        {workspace.folder, 1, format("--since {}: {}", comparison.ref, error.what())});
  }
}

}  // namespace gpulint
