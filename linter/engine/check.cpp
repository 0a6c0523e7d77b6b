#include "engine/check.hpp"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "engine/custom_rules.hpp"
#include "engine/exceptions.hpp"
#include "engine/live/findings.hpp"

namespace gpulint {
namespace {

/// In how many clusters the least sure of the fault's files may belong.
size_t count_homes(const Fault& fault, const Cluster& cluster) {
  size_t homes = 1;
  const auto rests_on = [&](Span span) {
    if (const size_t* count = lookup(cluster.guessed_files, span.file)) homes = std::max(homes, *count);
  };
  rests_on(fault.parts.headline.span);
  for (const Evidence& link : fault.parts.links) rests_on(link.span);
  return homes;
}

/// Gathers findings across clusters, so that one that holds in several is reported once.
class Gatherer {
 public:
  Gatherer(const Policy& policy, const CheckOptions& options, Outcome& outcome)
      : policy_(policy), options_(options), outcome_(outcome) {}

  void run(const std::string& id, Severity usual, const ClusterModel& model,
           const std::function<void(const Scope&, Findings&)>& check) {
    Findings findings(model.cluster, options_.audits);
    findings.wants_unsafe_fixes = options_.gives_unsafe_fixes;
    check({model.cluster, model.analysis, model.kubernetes, model.slurm}, findings);
    make_room(findings.faults.size());
    // Faults are large, so each is freed as soon as it has become a finding.
    for (; !findings.faults.empty(); findings.faults.pop_front()) {
      add(id, usual, findings.faults.front(), model.cluster);
    }
    if (!options_.audits) return;
    Coverage& coverage = outcome_.coverage[id];
    append(coverage.subjects, std::move(findings.subjects));
    if (findings.inapplicable.empty()) applied_.insert(id);
    coverage.inapplicable = applied_.contains(id) ? "" : findings.inapplicable;
  }

  /// A finding that rests on a file which may belong to several clusters must hold in all of them.
  std::vector<Finding> finish() {
    for (size_t i = 0; i < findings_.size(); ++i) {
      Finding& finding = findings_[i];
      sort_unique(finding.clusters);
      if (finding.clusters.size() >= homes_[i]) continue;
      finding.confidence = Confidence::possible;
      finding.severity = Severity::note;
      append(finding.doubts, open_doubts(Doubt::cluster_guess));
    }
    return std::move(findings_);
  }

 private:
  /// Where that at least doubles the tables, they grow in one step.
  void make_room(size_t more) {
    if (more <= findings_.size()) return;
    findings_.reserve(findings_.size() + more);
    index_.reserve(findings_.size() + more);
  }

  /// Of two findings at one place, the graver is kept; or else the one that rests on surer files.
  void add(const std::string& id, Severity usual, const Fault& fault, const Cluster& cluster) {
    std::optional<Finding> finding = make_finding(fault, id, usual, policy_);
    if (!finding) return;
    if (cluster.named_by_policy) finding->policy_cluster = cluster.name;
    finding->clusters = {cluster.name};
    const size_t homes = count_homes(fault, cluster);
    const Location& at = finding->location;
    const std::string key =
        format("{}\n{}\n{}\n{}:{}:{}", id, finding->object, finding->detail, at.path, at.line, at.column);
    const auto [known, is_new] = index_.try_emplace(key, findings_.size());
    if (is_new) {
      findings_.push_back(std::move(*finding));
      homes_.push_back(homes);
      return;
    }

    Finding& kept = findings_[known->second];
    kept.clusters.push_back(cluster.name);
    const bool is_graver = std::tie(finding->severity, finding->confidence) > std::tie(kept.severity, kept.confidence);
    const bool is_surer = homes < homes_[known->second] && finding->confidence == kept.confidence;
    if (!is_graver && !is_surer) return;
    finding->clusters = std::move(kept.clusters);
    finding->policy_cluster = std::move(kept.policy_cluster);
    kept = std::move(*finding);
    homes_[known->second] = homes;
  }

  const Policy& policy_;
  const CheckOptions& options_;
  Outcome& outcome_;
  std::vector<Finding> findings_;
  std::vector<size_t> homes_;
  std::unordered_map<std::string, size_t> index_;
  std::set<std::string> applied_;
};

void summarise(const Model& model, Outcome& outcome) {
  std::set<std::string_view> tenants;
  std::set<std::tuple<std::string_view, const SourceFile*, uint32_t>> workloads;
  bool guess_matters = false;
  for (const ClusterModel& each : model.clusters) {
    for (const Workload& workload : each.cluster.workloads) {
      if (workload.infrastructure || !workload.holds_gpus()) continue;
      const Tenant* tenant = each.cluster.tenant_of(workload);
      // The jobs of all anonymous tenants in one partition count once.
      const bool is_anonymous = tenant != nullptr && tenant->anonymous;
      workloads.emplace(is_anonymous ? workload.title : workload.id, workload.span.file, workload.span.begin);
      if (tenant != nullptr && !is_anonymous) tenants.insert(tenant->name);
      guess_matters = guess_matters || !each.inferred_paths.empty();
    }
    if (each.cluster.scheduler != Scheduler::none) ++outcome.clusters;
    if (!each.inferred_paths.empty()) outcome.guessed_clusters.emplace_back(each.cluster.name, each.inferred_paths);
  }
  if (!guess_matters) outcome.guessed_clusters.clear();
  outcome.files = model.files.size();
  outcome.gpu_workloads = workloads.size();
  outcome.tenants = tenants.size();
}

/// Once any tenant is declared, each of these that is left out would get a finding of its own.
std::set<std::string_view> tenants_at_gpus(const Cluster& cluster) {
  std::set<std::string_view> names;
  for (const Workload& each : cluster.workloads) {
    const bool is_at_gpus = each.uses_gpu() || (each.isolation.unmanaged && !each.reach.empty());
    if (each.tenant && is_at_gpus) names.insert(cluster.tenants[*each.tenant].name);
  }
  return names;
}

Strings sharing_namespaces(const Model& model, const std::vector<Finding>& findings) {
  const auto has_namespaces = [](const ClusterModel& each) { return each.cluster.scheduler == Scheduler::kubernetes; };
  if (!any_of(model.clusters, has_namespaces)) return {};
  std::unordered_set<std::string_view> met;
  for (const Finding& finding : findings) {
    if (finding.tenants.size() > 1 && finding.severity > Severity::note) {
      met.insert(finding.tenants.begin(), finding.tenants.end());
    }
  }
  Strings names;
  if (met.empty()) return names;
  for (const ClusterModel& each : model.clusters) {
    const std::set<std::string_view> on_gpu_nodes = tenants_at_gpus(each.cluster);
    for (const Tenant& tenant : each.cluster.tenants) {
      const bool counts = met.contains(tenant.name) || on_gpu_nodes.contains(tenant.name);
      if (counts && tenant.namespaces() == Strings{tenant.name}) names.push_back(tenant.name);
    }
  }
  sort_unique(names);
  return names.size() > 1 ? names : Strings();
}

/// Why a rule does not apply, until a cluster shows that it does.
std::string presumed_inapplicable(const RulePage& page, const Outcome& outcome) {
  if (!page.runs_only.empty()) return page.runs_only;
  if (outcome.clusters == 0 || page.schedulers.size() != 1) return "";
  return format("the input has no {} cluster", page.schedulers[0] == Scheduler::slurm ? "Slurm" : "Kubernetes");
}

std::vector<Finding> run_rules(const Model& model, const Policy& policy, Rules rules, const CheckOptions& options,
                               Outcome& outcome) {
  Gatherer gatherer(policy, options, outcome);
  for (const Rule& rule : rules) {
    const std::string id(rule.id);
    const RulePage page = read_page(rule);
    const bool is_off = policy.switches_off(id);
    if (options.audits) outcome.coverage[id] = {{}, presumed_inapplicable(page, outcome), is_off};
    if (rule.id == drift_rule && model.live && !is_off) {
      const auto check = [&](const Scope& scope, Findings& findings) { add_drifts(*model.live, scope, findings); };
      for (const ClusterModel& each : model.clusters) gatherer.run(id, page.severity, each, check);
    }
    if (rule.check == nullptr || is_off) continue;
    for (const ClusterModel& each : model.clusters) {
      if (page.applies_to(each.cluster.scheduler)) gatherer.run(id, page.severity, each, rule.check);
    }
  }
  for (const CustomRule& rule : policy.custom_rules) {
    const auto check = [&](const Scope& scope, Findings& findings) { check_custom_rule(rule, scope, findings); };
    for (const ClusterModel& each : model.clusters) gatherer.run(rule.id, rule.severity, each, check);
  }
  return gatherer.finish();
}

}  // namespace

void set_aside_suppressed(Outcome& outcome) {
  const auto first = std::stable_partition(outcome.findings.begin(), outcome.findings.end(),
                                           [](const Finding& each) { return !each.suppression; });
  std::move(first, outcome.findings.end(), std::back_inserter(outcome.suppressed));
  outcome.findings.erase(first, outcome.findings.end());
  sort_findings(outcome.suppressed);
}

Outcome check(const Model& model, const Policy& policy, Rules rules, const CheckOptions& options) {
  Outcome outcome{.diagnostics = model.diagnostics};
  summarise(model, outcome);
  outcome.findings = run_rules(model, policy, rules, options, outcome);
  if (model.live) {
    Outcome of_files;
    join_findings(run_rules(model.live->declared, policy, rules, {options.date}, of_files), outcome.findings);
  }
  if (options.honours_exceptions) apply_exceptions(model, policy, rules, options.date, outcome);
  if (options.audits) cover_exceptions(policy, outcome);
  sort_findings(outcome.findings);
  add_fingerprints(outcome.findings);
  set_aside_suppressed(outcome);
  if (policy.file == nullptr) outcome.sharing_namespaces = sharing_namespaces(model, outcome.findings);
  return outcome;
}

}  // namespace gpulint
