// The steps of `make_audit`, and what they have in common. Each may read what those before it have put in the audit.
#pragma once

#include "audit/audit.hpp"

namespace gpulint::audit {

std::vector<RuleResult> judge_rules(Rules all_rules, const Policy& policy, const Outcome& outcome,
                                    const std::string& date);
std::vector<TenantResult> judge_tenants(const Cluster& cluster, const std::vector<RuleResult>& rules);
/// The checks of single settings, which `judge_checks` joins with those of whole rules.
std::vector<CheckResult> observe_pods(const Audit& audit);
std::vector<CheckResult> observe_namespaces(const Audit& audit);
std::vector<CheckResult> judge_checks(const Audit& audit);
std::vector<FrameworkResult> judge_controls(const Audit& audit);
std::vector<RegisterEntry> list_findings(const Audit& audit);
void add_promises(Audit& audit);
std::vector<Assertion> list_assertions(const Session& session);
std::vector<ExceptionResult> list_exceptions(const Audit& audit);
Verdict reach_verdict(const Audit& audit);

/// Those that are reported, and then those that are suppressed.
FindingList all_findings(const Outcome& outcome);
/// What a finding makes of the object that it names.
Status status_by(const Finding& finding);
/// Why no check can pass while some input is unread; empty if all was read.
Strings unread_input(const Diagnostics& diagnostics);

/// The rule whose passes grow stale with its data.
constexpr std::string_view advisory_rule = "vulnerable-gpu-stack";
/// Why the advisories earn no pass on this date; empty if they are fresh.
std::string stale_advisories(const std::string& date);

}  // namespace gpulint::audit
