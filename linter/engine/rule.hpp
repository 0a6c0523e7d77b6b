// What a rule sees, and how it answers.
#pragma once

#include "engine/model.hpp"

namespace gpulint {

struct Scope {
  const Cluster& cluster;
  const Analysis& analysis;
  const kubernetes::Facts& kubernetes;
  const slurm::Facts& slurm;

  const Workload& workload_of(const kubernetes::PodWorkload& pod) const { return cluster.workloads[pod.workload]; }
};

/// Something that a rule looked at. If no finding names it, it passed.
struct Subject {
  std::string object;
  Span span;
  /// Set if the rule could not judge it: what is missing.
  std::string gap{};
};

class Findings {
 public:
  /// Subjects are kept only for an audit.
  Findings(const Cluster& cluster, bool keeps_subjects);

  Fault& add(std::string object, const Doubts& doubts = {}) { return faults.emplace_back(std::move(object), doubts); }
  Fault& add(const Workload& workload, const Doubts& doubts = {});
  /// At the workload's request, with the meeting's proof and tenants.
  Fault& add(const Meeting& meeting);
  Fault& add(const Fault& fault) { return faults.emplace_back(fault); }

  void examined(const std::string& object, Span span, std::string_view gap = {});
  void examined(const Workload& workload) { examined(workload.id, workload.request_span()); }
  /// For a rule about where a workload lands, which cannot be judged without knowing how the GPUs there are shared.
  void examined_landing(const Workload& workload);
  /// The same for a rule about whom it meets there, which needs its tenant too.
  void examined_among_tenants(const Workload& workload);
  /// The rule has nothing to say of a cluster like this.
  void not_applicable(std::string reason) { inapplicable = std::move(reason); }

  /// Without it, a rule need not work out a fix that is unsafe.
  bool wants_unsafe_fixes = false;

  std::deque<Fault> faults;
  std::vector<Subject> subjects;
  std::string inapplicable;

 private:
  /// `gap` is what the rule itself lacks; it may be empty.
  void add_landing(const Workload& workload, std::string_view gap);
  std::string_view gap_in_landing(const Workload& workload) const;

  const Cluster& cluster_;
  bool keeps_subjects_;
  bool has_presumed_offers_ = false;
};

struct Rule {
  std::string_view id;
  std::string_view family;
  /// Null for the rules that the engine raises itself.
  void (*check)(const Scope& scope, Findings& findings);
  /// The Markdown of rules/FAMILY/ID.md.
  std::string_view page;
};

using Rules = std::span<const Rule>;

/// The part of the audit that a rule feeds, beside the controls that it names: one of the promises to each tenant.
enum class AuditPart : uint8_t { controls, mechanism, tier, quota, slo };

constexpr auto names_of(AuditPart /*any*/) { return std::array{"controls", "mechanism", "tier", "quota", "slo"}; }

/// What the head of a rule's page states.
struct RulePage {
  std::string summary;
  Severity severity = Severity::warning;
  std::vector<Scheduler> schedulers;
  /// It also judges the commands in shell scripts, which belong to no scheduler.
  bool reads_scripts = false;
  /// Its findings are so common that text output gives them last, and in brief.
  bool is_folded = false;
  /// Set if an ordinary run never raises it: why not.
  std::string runs_only;
  AuditPart audit_part = AuditPart::controls;
  /// Its findings are about the cluster, and so bear on that promise to every tenant.
  bool is_cluster_wide = false;
  /// For SARIF; empty unless the rule is about security.
  std::string security_severity;
  /// Pairs of a framework's id and a control's.
  std::vector<std::pair<std::string, std::string>> controls;
  /// What a subject that passes shows, and what input the rule needs to examine any.
  std::string expects;
  std::string needs;
  std::string why;
  std::string fix;

  bool applies_to(Scheduler scheduler) const {
    return scheduler == Scheduler::none ? reads_scripts : has(schedulers, scheduler);
  }
};

RulePage read_page(const Rule& rule);

Strings ids_of(Rules rules);

/// Null if there is none.
const Rule* find_rule(Rules rules, std::string_view id);

}  // namespace gpulint
