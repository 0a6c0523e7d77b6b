// The register of findings: every finding of a rule, and every failure of a check that no rule reports.
#include <unordered_map>

#include "audit/steps.hpp"

namespace gpulint::audit {
namespace {

using ControlsByCheck = std::map<const CheckResult*, std::vector<const catalog::Control*>>;

ControlsByCheck controls_by_check(const Audit& audit) {
  ControlsByCheck controls;
  for (const FrameworkResult& framework : audit.frameworks) {
    for (const ControlResult& control : framework.controls) {
      for (const CheckResult* check : control.checks) controls[check].push_back(control.control);
    }
  }
  return controls;
}

}  // namespace

RegisterEntry::Kind register_kind(const Finding& finding) {
  using Kind = RegisterEntry::Kind;
  switch (status_by(finding)) {
    case Status::fail: return finding.severity == Severity::error ? Kind::serious : Kind::fault;
    case Status::excepted: return Kind::excepted;
    case Status::not_assessed: return Kind::possible;
    default: return Kind::remark;
  }
}

std::vector<RegisterEntry> list_findings(const Audit& audit) {
  ControlsByCheck controls = controls_by_check(audit);
  std::map<std::string_view, const CheckResult*> whole_rules;
  for (const CheckResult& check : audit.checks) {
    if (check.is_whole_rule) whole_rules[check.id] = &check;
  }
  std::vector<RegisterEntry> entries;
  entries.reserve(audit.outcome.findings.size() + audit.outcome.suppressed.size());
  std::unordered_map<std::string, size_t> places(entries.capacity());
  for (const Finding* each : all_findings(audit.outcome)) {
    const std::string reference = reference_of(*each);
    places[reference] = entries.size();
    entries.push_back({reference, register_kind(*each), each->rule, each->object, each->message(), each->location, each,
                       controls[whole_rules[each->rule]], each->clusters});
  }
  for (const CheckResult& check : audit.checks) {
    if (check.is_whole_rule) continue;
    for (const Observation& seen : check.observations) {
      if (seen.reference.empty()) continue;
      const auto [place, is_new] = places.try_emplace(seen.reference, entries.size());
      if (is_new) {
        entries.push_back(
            {seen.reference, RegisterEntry::Kind::shortfall, check.id, seen.object, seen.line.text, seen.location()});
        entries.back().clusters = {seen.cluster};
      }
      std::vector<const catalog::Control*>& cited = entries[place->second].controls;
      append(cited, controls[&check]);
      sort_unique(cited);
    }
  }
  sort_stably(entries, [](const RegisterEntry& left, const RegisterEntry& right) { return left.kind < right.kind; });
  return entries;
}

}  // namespace gpulint::audit
