#include "report/audit/audit.hpp"

#include "engine/exceptions.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::report::audit {
namespace {

ClusterResult judge_cluster(const ClusterModel& site, const std::vector<RuleResult>& rules, bool input_is_whole) {
  ClusterResult result{&site.cluster, judge_tenants(site.cluster, rules, input_is_whole)};
  for (const Workload& workload : site.cluster.workloads) {
    if (workload.uses_gpu() && workload.tenant == nullptr && !workload.infrastructure)
      result.ownerless.push_back(workload.id);
  }
  if (site.exposures) find_walls(result, *site.exposures, input_is_whole);
  find_reach(result, input_is_whole);
  return result;
}

/// A suppression does not say which exception it came from, so this tells apart those that are worded alike.
bool is_granted_by(const Finding& finding, const Exception& exception, const Policy& policy) {
  const Suppression& grant = *finding.suppression;
  return grant.kind == Suppression::Kind::exception && grant.reason == exception.reason &&
         grant.approver == exception.approver && grant.expires == exception.expires.value &&
         covers(exception, finding, policy);
}

ExceptionResult judge_exception(const Exception& exception, const Audit& audit) {
  Strings targets;
  if (exception.object) targets.push_back(exception.object->text);
  if (exception.tenant) targets.push_back("tenant " + exception.tenant->text);
  if (!exception.path.empty()) targets.push_back("path " + exception.path);
  ExceptionResult result{.rule = exception.rule,
                         .target = join(targets, ", "),
                         .reason = exception.reason,
                         .approver = exception.approver,
                         .expires = exception.expires.value,
                         .location = locate(exception.span)};
  for (const Finding& finding : audit.outcome.suppressed)
    result.findings += is_granted_by(finding, exception, audit.context.policy) ? 1 : 0;
  result.state = result.findings > 0                                              ? ExceptionState::in_use
                 : !result.expires.empty() && result.expires < audit.options.date ? ExceptionState::expired
                 : audit.options.honours_exceptions                               ? ExceptionState::unused
                                                                                  : ExceptionState::ignored;
  return result;
}

std::vector<ExceptionResult> list_exceptions(const Audit& audit) {
  const Policy& policy = audit.context.policy;
  std::vector<ExceptionResult> all;
  for (const Exception& exception : policy.exceptions) all.push_back(judge_exception(exception, audit));
  for (const Finding& finding : audit.outcome.suppressed) {
    if (finding.suppression->kind != Suppression::Kind::inline_ignore) continue;
    all.push_back({.is_inline = true,
                   .rule = finding.rule,
                   .target = finding.object,
                   .reason = finding.suppression->reason,
                   .findings = 1,
                   .location = finding.location});
  }
  // An inline ignore that suppresses nothing is known only by the finding that says so.
  for (const Finding& finding : audit.outcome.findings) {
    if (finding.rule != "stale-exception" || !finding.object.starts_with("Ignore/")) continue;
    const std::string_view comment = after(finding.location.snippet, "ignore[");
    all.push_back({.is_inline = true,
                   .rule = std::string(after(finding.object, "/")),
                   .reason = std::string(trim(after(comment, "]"))),
                   .state = ExceptionState::unused,
                   .location = finding.location});
  }
  return all;
}

std::vector<std::pair<std::string, std::string>> list_settings(const Audit& audit) {
  const Policy& policy = audit.context.policy;
  Strings changed;
  for (const auto& [rule, severity] : policy.rules)
    changed.push_back(format("{}: {}", rule, severity ? name_of(*severity) : "off"));
  Strings exempt{"kube-system"};
  for (const Pattern& pattern : policy.system_namespaces) add_once(exempt, pattern.text);
  const auto listed = [](const Strings& values) { return values.empty() ? "none" : join(values, ", "); };
  return {
      {"Policy", policy.file != nullptr ? audit.path(policy.file->path)
                                        : "none, so each namespace, account or group is its own tenant"},
      {"Rules changed by the policy", listed(changed)},
      {"Excluded paths", listed(policy.exclude)},
      {"System namespaces", listed(exempt)},
      {"Exceptions", !audit.options.honours_exceptions ? "ignored"
                     : policy.inline_ignores           ? "from the policy and inline comments"
                                                       : "from the policy only"},
  };
}

}  // namespace

std::string Audit::path(const std::string& absolute) const { return relative_path(absolute, context.folder); }

Audit make_audit(const Model& survey, const Outcome& outcome, const AuditOptions& options, const Context& context) {
  Audit audit{outcome, options, context};
  const bool input_is_whole = outcome.diagnostics.problems.empty() && outcome.diagnostics.skipped.empty();
  audit.rules = judge_rules(outcome, context);
  audit.frameworks = judge_controls(audit.rules, options.frameworks);
  for (const std::unique_ptr<ClusterModel>& site : survey.sites) {
    if (site->cluster.scheduler != Scheduler::none)
      audit.clusters.push_back(judge_cluster(*site, audit.rules, input_is_whole));
  }
  audit.exceptions = list_exceptions(audit);
  audit.settings = list_settings(audit);
  std::string sums;
  for (const auto& [path, digest] : options.digests) sums += format("{}  {}\n", digest, audit.path(path));
  audit.input_digest = sha256(sums);
  audit.verdict = reach_verdict(audit);
  return audit;
}

}  // namespace gpulint::report::audit
