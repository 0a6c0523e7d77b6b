#include "engine/since/policy_changes.hpp"

#include "engine/baseline.hpp"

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

using Place = std::tuple<std::string, std::string, int, int>;
using FindingsByPlace = std::map<Place, std::vector<const Finding*>>;

Place rule_and_place(const Finding& each) {
  return {each.rule, each.location.path, each.location.line, each.location.column};
}

FindingsByPlace by_place(const Outcome& outcome) {
  FindingsByPlace found;
  for (const Finding& each : outcome.findings) found[rule_and_place(each)].push_back(&each);
  return found;
}

/// Fingerprints hold cluster names and tenants, which the policy may have changed, so places are compared. Overlays
/// share a place, so the finding there must be of the same object, or of one that only the new policy calls so.
bool is_still_reported(const Finding& finding, const FindingsByPlace& under_old, const FindingsByPlace& under_new) {
  const std::vector<const Finding*>* now = lookup(under_new, rule_and_place(finding));
  if (now == nullptr) return false;
  return any_of(*now, [&](const Finding* each) {
    const auto has_its_object = [&](const Finding* old) { return old->object == each->object; };
    return each->severity >= finding.severity &&
           (each->object == finding.object || !any_of(under_old.at(rule_and_place(finding)), has_its_object));
  });
}

/// The errors and warnings that today's files have under the old policy, and that the new one hides or lowers.
FindingsByRule lost_findings(const Outcome& under_old, const Policy& old_policy, const Outcome& under_new) {
  const FindingsByPlace old_places = by_place(under_old);
  const FindingsByPlace new_places = by_place(under_new);
  FindingsByRule lost;
  for (const Finding& finding : under_old.findings) {
    const bool counts = finding.severity != Severity::note || old_policy.fail_on == FailOn::note;
    if (!counts || is_still_reported(finding, old_places, new_places)) continue;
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

/// A blank finding, as grave as the worst of those that it is about, unless the base's policy rates the rule itself.
std::optional<Finding> blank_weakening(Severity worst, const Judgement& by_base, const Policy& changed) {
  std::optional<Finding> finding = make_finding(Fault(""), weakened_rule, worst, by_base.policy);
  if (finding && changed.file != nullptr) finding->location = locate(first_change(*changed.file, by_base.policy.file));
  return finding;
}

std::vector<Finding> hidden_by_ignores(const Outcome& outcome) {
  std::vector<Finding> hidden;
  for (const Finding& finding : outcome.suppressed) {
    if (finding.suppression->kind == Suppression::Kind::inline_ignore) hidden.push_back(finding);
  }
  return hidden;
}

}  // namespace

std::vector<Finding> find_weakenings(const Judgement& by_base, const Judgement& by_change) {
  std::vector<Finding> found;
  for (const auto& [rule, lost] : lost_findings(by_base.outcome, by_base.policy, by_change.outcome)) {
    // Findings come gravest first.
    if (std::optional<Finding> blank = blank_weakening(lost[0]->severity, by_base, by_change.policy)) {
      found.push_back(hidden_findings(lost, std::move(*blank)));
    }
  }
  const FailOn old_level = by_base.policy.fail_on.value_or(default_fail_on);
  const Finding* now_passing = first_where(by_change.outcome.findings, [&](const Finding& each) {
    return fails(each.severity, old_level) && !fails(each.severity, by_change.policy.fail_on.value_or(default_fail_on));
  });
  if (now_passing == nullptr || by_change.policy.file == nullptr) return found;
  if (std::optional<Finding> blank = blank_weakening(now_passing->severity, by_base, by_change.policy)) {
    found.push_back(raised_threshold(std::move(*blank)));
  }
  return found;
}

std::vector<Finding> find_new_ignores(const Policy& base_policy, const Outcome& before, const Outcome& now) {
  if (base_policy.switches_off(weakened_rule)) return {};
  const std::vector<Finding> hidden = hidden_by_ignores(now);
  const std::vector<bool> was_hidden = find_accepted(baseline_of(hidden_by_ignores(before)), hidden);
  std::vector<Finding> notes;
  for (size_t i = 0; i < hidden.size(); ++i) {
    if (was_hidden[i]) continue;
    const Finding& each = hidden[i];
    notes.push_back({.rule = weakened_rule,
                     .severity = Severity::note,
                     .object = each.object,
                     .detail = format("{} {}", each.rule, each.detail),
                     .headline = format("a new inline ignore hides the {} {}, with the reason: {}",
                                        name_of(each.severity), each.rule, each.suppression->reason),
                     .harm = each.headline,
                     .help = "check that the reason holds; `inline-ignores: false` in the policy forbids such comments",
                     .location = each.location});
  }
  return notes;
}

}  // namespace gpulint
