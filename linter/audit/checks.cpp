// Gathers all checks, and gives each its status.
#include <set>
#include <unordered_set>

#include "audit/steps.hpp"
#include "catalog/table.hpp"
#include "source/sha256.hpp"

namespace gpulint::audit {
namespace {

constexpr size_t reference_digits = 8;

Observation observation_of(const Finding& finding, bool is_lowered) {
  Observation seen{finding.object, status_by(finding), {{}, finding.headline}, &finding};
  if (seen.status == Status::not_assessed) seen.line.text = "a possible fault could be neither confirmed nor ruled out";
  if (seen.status == Status::remark && is_lowered) {
    seen.status = Status::not_assessed;
    seen.line.text = format("the policy lowers {} to a note", finding.rule);
  }
  return seen;
}

/// An object has one observation, the worst.
CheckResult check_of_rule(const RuleResult& rule, const Audit& audit) {
  CheckResult check{.id = rule.id, .needs = rule.page.needs, .rule = &rule, .is_whole_rule = true};
  const std::optional<Severity>* level = lookup(audit.session.policy.rules, rule.id);
  const bool is_lowered = level != nullptr && *level == Severity::note && rule.page.severity != Severity::note;
  std::unordered_set<std::string_view> seen(rule.count_evidence());
  check.observations.reserve(rule.count_evidence());
  const auto add_findings = [&](const FindingList& findings) {
    for (const Finding* each : findings) {
      if (seen.insert(each->object).second) check.observations.push_back(observation_of(*each, is_lowered));
    }
  };
  const auto add_subject = [&](const Subject& subject, Status status, const std::string& text) {
    if (seen.insert(subject.object).second) {
      check.observations.push_back({subject.object, status, {subject.span, text}});
    }
  };
  add_findings(rule.failures);
  add_findings(rule.possible);
  for (const Subject* each : rule.unjudged) add_subject(*each, Status::not_assessed, each->gap);
  add_findings(rule.excepted);
  add_findings(rule.remarks);
  for (const Subject* each : rule.passed) add_subject(*each, Status::pass, "");
  if (const Coverage* coverage = lookup(audit.outcome.coverage, rule.id)) {
    for (const Subject& each : coverage->subjects) {
      add_subject(each, Status::not_assessed, "it may be part of a finding about its tenant or pool");
    }
  }
  return check;
}

/// A failure that no rule reports goes by its object and subject, so that all of one namespace's admission is one.
std::string reference_for(const CheckResult& check, const Observation& seen) {
  if (seen.finding != nullptr) return reference_of(*seen.finding);
  if (seen.status != Status::fail) return "";
  const std::string subject = check.id.starts_with("refuses-") ? "admission" : check.id;
  return "S-" + sha256(join({subject, seen.cluster, seen.object}, "\n")).substr(0, reference_digits);
}

void conclude_check(CheckResult& check, const Audit& audit) {
  sort_stably(check.observations, [](const Observation& left, const Observation& right) {
    return std::tie(left.status, left.object) < std::tie(right.status, right.object);
  });
  for (Observation& each : check.observations) {
    each.reference = reference_for(check, each);
    if (each.status == Status::not_assessed) check.missing.push_back(each.line.text);
  }
  sort_unique(check.missing);
  if (check.is_whole_rule && check.rule->switched_off) {
    check.missing.push_back(format("the policy switches {} off", check.id));
  }
  const std::string stale = check.id == advisory_rule ? stale_advisories(audit.options.date) : "";
  if (!stale.empty()) check.missing.push_back(stale);
  append(check.missing, unread_input(audit.outcome.diagnostics));
  if (check.observations.empty()) return;
  check.status = std::min(check.observations[0].status, check.missing.empty() ? Status::pass : Status::not_assessed);
}

}  // namespace

std::string reference_of(const Finding& finding) { return "F-" + finding.fingerprint.substr(0, reference_digits); }

std::vector<CheckResult> judge_checks(const Audit& audit) {
  std::vector<CheckResult> checks = observe_pods(audit);
  // A rule whose settings are checks of their own is not also one check.
  std::set<const RuleResult*> divided;
  for (const CheckResult& each : checks) divided.insert(each.rule);
  append(checks, observe_namespaces(audit));
  for (const RuleResult& rule : audit.rules) {
    if (!divided.contains(&rule)) checks.push_back(check_of_rule(rule, audit));
  }
  const std::vector<Strings> titles = catalog::read_table("checks.tsv");
  for (CheckResult& check : checks) {
    if (const Strings* row = first_where(titles, [&](const Strings& each) { return each[0] == check.id; })) {
      check.title = (*row)[1];
    } else if (check.rule != nullptr) {
      check.title = check.rule->page.summary;
    }
    conclude_check(check, audit);
  }
  sort_stably(checks, [](const CheckResult& left, const CheckResult& right) { return left.status < right.status; });
  return checks;
}

}  // namespace gpulint::audit
