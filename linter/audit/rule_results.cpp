// From findings and coverage to a status for each rule.
#include <unordered_set>

#include "audit/steps.hpp"
#include "catalog/advisories.hpp"
#include "policy/date.hpp"

namespace gpulint::audit {
namespace {

void file_finding(RuleResult& rule, const Finding& finding) {
  switch (status_by(finding)) {
    case Status::fail: return rule.failures.push_back(&finding);
    case Status::excepted: return rule.excepted.push_back(&finding);
    case Status::not_assessed: return rule.possible.push_back(&finding);
    default: return rule.remarks.push_back(&finding);
  }
}

/// Whether a fault lies in something that the rule did not list, such as a whole tenant. Any subject may be part of it.
bool has_wider_fault(const RuleResult& rule, const Coverage& coverage) {
  if (rule.failures.empty() && rule.excepted.empty() && rule.possible.empty()) return false;
  std::unordered_set<std::string_view> listed(coverage.subjects.size());
  for (const Subject& subject : coverage.subjects) listed.insert(subject.object);
  const auto is_wider = [&](const Finding* finding) { return !listed.contains(finding->object); };
  return any_of(rule.failures, is_wider) || any_of(rule.excepted, is_wider) || any_of(rule.possible, is_wider);
}

/// An object counts once, and one that any cluster could not judge has not passed.
void sort_subjects(RuleResult& rule, const Coverage& coverage) {
  std::unordered_set<std::string_view> seen(coverage.subjects.size());
  const auto leave_out = [&](const FindingList& findings) {
    for (const Finding* finding : findings) seen.insert(finding->object);
  };
  leave_out(rule.failures);
  leave_out(rule.possible);
  for (const Subject& subject : coverage.subjects) {
    if (!subject.gap.empty() && seen.insert(subject.object).second) rule.unjudged.push_back(&subject);
  }
  if (has_wider_fault(rule, coverage)) return;
  // Neither an exception nor a remark closes a gap.
  leave_out(rule.excepted);
  leave_out(rule.remarks);
  for (const Subject& subject : coverage.subjects) {
    if (seen.insert(subject.object).second) rule.passed.push_back(&subject);
  }
}

Strings missing_input(const RuleResult& rule, const Diagnostics& diagnostics) {
  if (rule.switched_off) return {format("the policy switches {} off", rule.id)};
  Strings missing;
  if (rule.is_idle()) {
    missing.push_back(rule.page.needs.empty() ? format("{} examined nothing", rule.id)
                                              : format("{} needs {}", rule.id, rule.page.needs));
  }
  for (const Subject* subject : rule.unjudged) missing.push_back(subject->gap);
  sort_unique(missing);
  if (!rule.possible.empty()) {
    missing.push_back(format("{} has {} to settle", rule.id, counted(rule.possible.size(), "possible finding")));
  }
  append(missing, unread_input(diagnostics));
  return missing;
}

Status status_of(const RuleResult& rule) {
  if (!rule.failures.empty()) return Status::fail;
  if (!rule.excepted.empty()) return Status::excepted;
  return rule.missing.empty() ? Status::pass : Status::not_assessed;
}

void conclude_rule(RuleResult& rule, const Outcome& outcome, const std::string& date) {
  if (const Coverage* coverage = lookup(outcome.coverage, rule.id)) {
    rule.switched_off = coverage->switched_off;
    sort_subjects(rule, *coverage);
    if (rule.count_evidence() == rule.unjudged.size()) rule.inapplicable = coverage->inapplicable;
  }
  // What could not be read may be just what the rule applies to.
  if (!rule.inapplicable.empty() && unread_input(outcome.diagnostics).empty()) {
    rule.status = Status::not_applicable;
    return;
  }
  rule.missing = missing_input(rule, outcome.diagnostics);
  if (rule.id == advisory_rule && !rule.is_idle() && !stale_advisories(date).empty()) {
    rule.missing.push_back(stale_advisories(date));
  }
  rule.status = status_of(rule);
}

/// By status, and among the failed those with an error first.
std::pair<Status, bool> rank_of(const RuleResult& rule) {
  const bool has_error = any_of(rule.failures, [](const Finding* each) { return each->severity == Severity::error; });
  return {rule.status, !has_error};
}

}  // namespace

FindingList all_findings(const Outcome& outcome) {
  FindingList all;
  for (const Finding& finding : outcome.findings) all.push_back(&finding);
  for (const Finding& finding : outcome.suppressed) all.push_back(&finding);
  return all;
}

Status status_by(const Finding& finding) {
  const bool is_possible = finding.confidence == Confidence::possible;
  if (finding.severity == Severity::note && !is_possible) return Status::remark;
  const bool is_excepted = finding.suppression && (finding.suppression->kind == Suppression::Kind::exception ||
                                                   finding.suppression->kind == Suppression::Kind::inline_ignore);
  if (is_excepted) return Status::excepted;
  return is_possible ? Status::not_assessed : Status::fail;
}

Strings unread_input(const Diagnostics& diagnostics) {
  Strings unread;
  if (!diagnostics.problems.empty()) {
    unread.push_back(counted(diagnostics.problems.size(), "input") + " could not be read");
  }
  if (const size_t skipped = diagnostics.count_bearing_skips(); skipped > 0) {
    unread.push_back(counted(skipped, "input") + " had to be skipped");
  }
  return unread;
}

std::string stale_advisories(const std::string& date) {
  constexpr int64_t shelf_life = 180;
  if (days_between(catalog::advisories_complete_to(), date) <= shelf_life) return "";
  return format("the security advisories end on {}, more than {} days before this report",
                catalog::advisories_complete_to(), shelf_life);
}

std::vector<RuleResult> judge_rules(Rules all_rules, const Policy& policy, const Outcome& outcome,
                                    const std::string& date) {
  std::map<std::string, RuleResult, std::less<>> by_id;
  for (const Rule& rule : all_rules) by_id[std::string(rule.id)].page = read_page(rule);
  for (const CustomRule& rule : policy.custom_rules) by_id[rule.id].page.summary = rule.message;
  for (const Finding* finding : all_findings(outcome)) file_finding(by_id[finding->rule], *finding);
  std::vector<RuleResult> rules;
  for (auto& [id, rule] : by_id) {
    rule.id = id;
    conclude_rule(rule, outcome, date);
    rules.push_back(std::move(rule));
  }
  sort_stably(rules, [](const RuleResult& left, const RuleResult& right) { return rank_of(left) < rank_of(right); });
  return rules;
}

}  // namespace gpulint::audit
