#include "audit/audit.hpp"

#include "audit/steps.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::audit {
namespace {

ClusterResult judge_cluster(const Analysis& analysis, const std::vector<RuleResult>& rules) {
  const Cluster& cluster = analysis.cluster;
  const std::vector<const Tenant*> tenants = gpu_tenants(cluster);
  ClusterResult result{&cluster, judge_tenants(cluster, rules), find_walls(analysis, tenants),
                       find_reach(analysis, tenants)};
  for (const Workload& workload : cluster.workloads) {
    if (workload.uses_gpu() && !workload.tenant && !workload.infrastructure) result.ownerless.push_back(workload.id);
  }
  for (const Tenant* tenant : tenants) {
    if (cluster.workloads_of(*tenant).empty()) result.absent.push_back(tenant->name);
  }
  return result;
}

const char* sources_of_exceptions(const Audit& audit) {
  if (!audit.options.honours_exceptions) return "ignored";
  return audit.session.policy.inline_ignores ? "from the policy and inline comments" : "from the policy only";
}

std::vector<std::pair<std::string, std::string>> list_settings(const Audit& audit) {
  const Policy& policy = audit.session.policy;
  Strings changed;
  for (const auto& [rule, severity] : policy.rules) {
    changed.push_back(format("{}: {}", rule, severity ? name_of(*severity) : "off"));
  }
  Strings exempt{"kube-system"};
  for (const Pattern& pattern : policy.system_namespaces) add_once(exempt, pattern.text);
  const auto listed = [](const Strings& values) { return values.empty() ? "none" : join(values, ", "); };
  return {
      {"Policy", policy.file != nullptr ? audit.path(policy.file->path)
                                        : "none, so each namespace, account or group is its own tenant"},
      {"Rules changed by the policy", listed(changed)},
      {"Excluded paths", listed(policy.exclude)},
      {"System namespaces", listed(exempt)},
      {"Exceptions", sources_of_exceptions(audit)},
  };
}

std::string digest_of_input(const Audit& audit) {
  std::string sums;
  for (const auto& [path, digest] : audit.digests()) sums += format("{}  {}\n", digest, audit.path(path));
  return sha256(sums);
}

}  // namespace

std::string cluster_title(const Cluster& cluster) {
  return format("{} cluster {}", cluster.scheduler == Scheduler::slurm ? "Slurm" : "Kubernetes", cluster.name);
}

std::string Audit::path(const std::string& absolute) const { return relative_path(absolute, session.workspace.folder); }

Audit make_audit(const Session& session, Rules rules, const Outcome& outcome, const Options& options) {
  Audit audit{session, outcome, options};
  audit.rules = judge_rules(rules, session.policy, outcome, options.date);
  for (const ClusterModel& each : session.model.clusters) {
    if (each.cluster.scheduler != Scheduler::none) audit.clusters.push_back(judge_cluster(each.analysis, audit.rules));
  }
  audit.checks = judge_checks(audit);
  audit.frameworks = judge_controls(audit);
  audit.findings = list_findings(audit);
  add_promises(audit);
  audit.assertions = list_assertions(session);
  audit.exceptions = list_exceptions(audit);
  audit.settings = list_settings(audit);
  audit.input_digest = digest_of_input(audit);
  audit.verdict = reach_verdict(audit);
  return audit;
}

}  // namespace gpulint::audit
