#include "engine/check.hpp"

#include <set>

#include "engine/custom_rules.hpp"
#include "engine/exceptions.hpp"
#include "source/sha256.hpp"

namespace gpulint {
namespace {

std::vector<OpenDoubt> located(const Doubts& doubts) {
  std::vector<OpenDoubt> all;
  for (const Assumption& each : doubts.assumptions()) all.push_back({each.code, each.text, locate(each.span)});
  return all;
}

/// Gathers findings across clusters, so that one that holds in several is reported once.
class Gatherer {
 public:
  Gatherer(const Policy& policy, const CheckOptions& options, Outcome& outcome)
      : policy_(policy), options_(options), outcome_(outcome) {}

  void run(const std::string& id, Severity usual, const ClusterModel& site,
           const std::function<void(const Scope&, Findings&)>& check) {
    Findings findings(options_.audits);
    check({site.cluster, *site.exposures, site.kubernetes, site.slurm}, findings);
    for (const Fault& fault : findings.faults) add(id, usual, fault, site.cluster);
    if (!options_.audits) return;
    Coverage& coverage = outcome_.coverage[id];
    append(coverage.subjects, findings.subjects);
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
      append(finding.doubts, located(Doubt::cluster_guess));
    }
    return std::move(findings_);
  }

 private:
  void add(const std::string& id, Severity usual, const Fault& fault, const Cluster& cluster) {
    std::optional<Finding> finding = make_finding(fault, id, usual, policy_);
    if (!finding) return;
    size_t homes = 1;
    const auto rests_on = [&](Span span) {
      homes = std::max(homes, cluster.guessed_files.contains(span.file) ? cluster.guessed_files.at(span.file) : 1);
    };
    rests_on(fault.parts.headline.span);
    for (const Evidence& link : fault.parts.links) rests_on(link.span);
    finding->fingerprint = cluster.named_by_policy ? cluster.name : "";
    finding->clusters = {cluster.name};
    const Location& at = finding->location;
    const auto [known, is_new] = index_.try_emplace(
        format("{}\n{}\n{}\n{}:{}:{}", id, finding->object, finding->detail, at.path, at.line, at.column),
        findings_.size());
    if (is_new) {
      findings_.push_back(std::move(*finding));
      homes_.push_back(homes);
      return;
    }
    Finding& first = findings_[known->second];
    append(finding->clusters, first.clusters);
    first.clusters = finding->clusters;
    if (std::tie(finding->severity, finding->confidence) > std::tie(first.severity, first.confidence) ||
        (homes < homes_[known->second] && finding->confidence == first.confidence)) {
      finding->fingerprint = first.fingerprint;
      first = std::move(*finding);
      homes_[known->second] = homes;
    }
  }

  const Policy& policy_;
  const CheckOptions& options_;
  Outcome& outcome_;
  std::vector<Finding> findings_;
  std::vector<size_t> homes_;
  std::map<std::string, size_t> index_;
  std::set<std::string> applied_;
};

void summarise(const Model& survey, Outcome& outcome) {
  std::set<std::string_view> tenants;
  std::set<std::tuple<std::string_view, const SourceFile*, uint32_t>> workloads;
  bool guessed = false;
  for (const std::unique_ptr<ClusterModel>& site : survey.sites) {
    const Cluster& cluster = site->cluster;
    for (const Workload& workload : cluster.workloads) {
      if (workload.infrastructure || (!workload.uses_gpu() && !workload.unmanaged)) continue;
      const bool is_anonymous = workload.tenant != nullptr && workload.tenant->anonymous;
      workloads.emplace(is_anonymous ? workload.title : workload.id, workload.span.file, workload.span.begin);
      if (workload.tenant != nullptr && !is_anonymous) tenants.insert(workload.tenant->name);
      guessed = guessed || !site->inferred_paths.empty();
    }
    outcome.clusters += cluster.scheduler != Scheduler::none ? 1 : 0;
    if (!site->inferred_paths.empty()) outcome.guessed_clusters.emplace_back(cluster.name, site->inferred_paths);
  }
  if (!guessed) outcome.guessed_clusters.clear();
  outcome.files = survey.files.size();
  outcome.gpu_workloads = workloads.size();
  outcome.tenants = tenants.size();
}

}  // namespace

std::optional<Finding> make_finding(const Fault& fault, std::string_view rule, Severity usual, const Policy& policy) {
  const Fault::Parts& parts = fault.parts;
  const std::optional<Severity>* chosen = lookup(policy.rules, rule);
  if (chosen != nullptr && !*chosen) return std::nullopt;
  const Confidence confidence = parts.doubts.confidence();
  Finding finding{.rule = std::string(rule),
                  .severity = confidence == Confidence::possible ? Severity::note
                              : chosen != nullptr                ? chosen->value_or(usual)
                                                                 : parts.severity.value_or(usual),
                  .confidence = confidence,
                  .object = parts.object,
                  .detail = parts.detail,
                  .tenants = parts.tenants,
                  .owner = parts.owner,
                  .headline = parts.headline.text,
                  .label = parts.label,
                  .harm = parts.harm,
                  .help = parts.help,
                  .doubts = located(parts.doubts),
                  .location = locate(parts.headline.span)};
  for (const std::vector<Evidence>* list : {&parts.links, &parts.context}) {
    for (const Evidence& each : *list) finding.related.push_back({locate(each.span), each.text});
  }
  return finding;
}

void sort_findings(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.rule, a.location.path, a.location.line, a.location.column, a.object, a.detail) <
           std::tie(a.severity, b.rule, b.location.path, b.location.line, b.location.column, b.object, b.detail);
  });
}

void add_fingerprints(std::vector<Finding>& findings) {
  std::map<std::string, int> seen;
  for (Finding& finding : findings) {
    std::string identity = format("{}\n{}\n{}\n{}", finding.rule, finding.object, finding.detail, finding.fingerprint);
    // Samples and overlays reuse names, and each finding still needs a fingerprint of its own.
    if (const int number = ++seen[identity]; number > 1) identity += format("\n{}", number);
    finding.fingerprint = sha256(identity).substr(0, 32);
  }
}

void set_aside_suppressed(Outcome& outcome) {
  const auto first = std::stable_partition(outcome.findings.begin(), outcome.findings.end(),
                                           [](const Finding& each) { return !each.suppression; });
  std::move(first, outcome.findings.end(), std::back_inserter(outcome.suppressed));
  outcome.findings.erase(first, outcome.findings.end());
  sort_findings(outcome.suppressed);
}

Outcome check(const Model& survey, const Policy& policy, Rules rules, const CheckOptions& options) {
  Outcome outcome{.diagnostics = survey.diagnostics};
  summarise(survey, outcome);
  Gatherer gatherer(policy, options, outcome);
  for (const Rule& rule : rules) {
    const std::string id(rule.id);
    const RulePage page = read_page(rule);
    const bool is_off = policy.rules.contains(id) && !policy.rules.at(id);
    const bool has_other_clusters = rule.check != nullptr && outcome.clusters > 0 && page.schedulers.size() == 1;
    if (options.audits)
      outcome.coverage[id] = {
          {},
          has_other_clusters
              ? format("the input has no {} cluster", page.schedulers[0] == Scheduler::slurm ? "Slurm" : "Kubernetes")
              : "",
          is_off};
    for (const std::unique_ptr<ClusterModel>& site : survey.sites) {
      const bool applies = site->cluster.scheduler == Scheduler::none
                               ? rule.family == "mig" && page.schedulers.size() > 1
                               : has(page.schedulers, site->cluster.scheduler);
      if (rule.check != nullptr && applies && !is_off) gatherer.run(id, page.severity, *site, rule.check);
    }
  }
  for (const CustomRule& rule : policy.custom_rules) {
    for (const std::unique_ptr<ClusterModel>& site : survey.sites) {
      gatherer.run(rule.id, rule.severity, *site,
                   [&](const Scope& scope, Findings& findings) { check_custom_rule(rule, scope, findings); });
    }
  }
  outcome.findings = gatherer.finish();
  for (const Fault& fault : options.honours_exceptions
                                ? apply_exceptions(outcome.findings, survey, policy, rules, options.date)
                                : std::vector<Fault>()) {
    if (std::optional<Finding> finding = make_finding(fault, "stale-exception", Severity::note, policy))
      outcome.findings.push_back(std::move(*finding));
  }
  for (const Exception& exception : options.audits ? std::span(policy.exceptions) : std::span<const Exception>()) {
    outcome.coverage["stale-exception"].subjects.push_back({"Exception/" + exception.rule, exception.span});
  }
  if (options.audits) {
    outcome.coverage["policy-weakened"].inapplicable = "it compares two commits, which only `check --since` does";
    if (policy.exceptions.empty()) outcome.coverage["stale-exception"].inapplicable = "the policy has no exceptions";
  }
  sort_findings(outcome.findings);
  add_fingerprints(outcome.findings);
  set_aside_suppressed(outcome);
  return outcome;
}

}  // namespace gpulint
