#include "rules/fixes.hpp"

namespace gpulint {
namespace {

struct InertFairShare {
  /// Empty if fair share may order jobs.
  Evidence cause{};
  std::string help{};
};

InertFairShare inert_fair_share(const slurm::Config& config, const slurm::Controls& controls) {
  const Span type_line = config.settings.span("prioritytype");
  const Span weight_line = config.settings.span("priorityweightfairshare");
  const auto weight = config.settings.number("priorityweightfairshare");
  if (controls.multifactor.is_off()) {
    return {{type_line.otherwise(weight_line), "jobs run in the order of their arrival"},
            "set PriorityType=priority/multifactor and PriorityWeightFairshare=10000"};
  }
  if (weight == 1) {
    return {{weight_line, "a weight of 1 vanishes in the integer sum of priorities"}, "use weights of 1000 or more"};
  }
  // The default is 0 too, which only a complete configuration can show.
  const bool is_zero = weight_line ? weight == 0 : config.is_complete;
  if (is_zero) {
    return {{weight_line.otherwise(type_line), "PriorityWeightFairshare is 0"},
            "set PriorityWeightFairshare=10000, with PriorityType=priority/multifactor"};
  }
  if (controls.database.is_off()) {
    return {{weight_line, "without slurmdbd no usage is recorded"},
            "set up AccountingStorageType=accounting_storage/slurmdbd"};
  }
  return {};
}

Fix weighted_fair_share(const slurm::Config& config, const slurm::Controls& controls) {
  Fix fix{.is_unsafe = true};
  if (controls.multifactor.is_off()) fix = slurm_setting(config, "PriorityType", "priority/multifactor");
  if (config.settings.number("priorityweightfairshare").value_or(0) <= 1) {
    fix = joined(fix, slurm_setting(config, "PriorityWeightFairshare", "10000"));
  }
  if (controls.database.is_off()) fix.obstacle = "it takes slurmdbd";
  return fix;
}

/// Set if some partition admits two tenants, not all of them held by hard quotas.
std::optional<Doubts> contest_for_gpus(const Cluster& cluster) {
  struct Contest {
    size_t tenants = 0;
    size_t sure_tenants = 0;
    bool are_all_capped = true;
  };
  std::map<std::string_view, Contest> by_partition;
  for (const Workload& workload : cluster.workloads) {
    if (!workload.is_granted || workload.reach.empty()) continue;
    Contest& contest = by_partition[workload.name.name];
    ++contest.tenants;
    if (workload.reach[0].doubts.is_firm()) ++contest.sure_tenants;
    if (workload.requests[0].cap.holds != true) contest.are_all_capped = false;
  }
  std::optional<Doubts> found;
  for (const auto& [name, contest] : by_partition) {
    if (contest.tenants < 2 || contest.are_all_capped) continue;
    if (contest.sure_tenants >= 2) return Doubts();
    found = Doubt::unknown_tenants;
  }
  return found;
}

}  // namespace

void slurm_fair_share_inert(const Scope& scope, Findings& findings) {
  const slurm::Config& config = scope.slurm.config;
  const std::optional<Doubts> contested = contest_for_gpus(scope.cluster);
  if (!contested) return findings.not_applicable("no two tenants without hard quotas share a GPU partition");
  findings.examined(config.id(), config.settings.span("priorityweightfairshare").otherwise(config.span),
                    config.is_complete ? "" : "the priority settings may be missing from the input");
  const auto [cause, help] = inert_fair_share(config, scope.slurm.controls);
  if (!cause && config.settings.number("priorityweightqos") == 1) {
    findings.add(config.id(), *contested)
        .at(config.settings.span("priorityweightqos"), "the priority of a QOS has no effect at a weight of 1")
        .harm("it vanishes in the integer sum of priorities, and jobs of every QOS rank alike")
        .help("use a weight of 1000 or more, or 0 if no QOS is meant to go first");
  }
  // A site that has written nothing about priority has not been let down by it. A snapshot shows the defaults too.
  const bool is_default = config.snapshot && config.settings.number("priorityweightfairshare").value_or(0) == 0;
  const bool is_unwritten = !cause.span || is_default;
  if (!cause || (is_unwritten && !contested->empty())) return;
  findings.add(config.id(), *contested)
      .rated(Severity::note, is_unwritten)
      .at(cause.span.otherwise(config.span), "fair share has no effect: {}", cause.text)
      .harm("a tenant that submits most gets most of the GPUs")
      .help("{}", help)
      .fixed_by(weighted_fair_share(config, scope.slurm.controls));
}

}  // namespace gpulint
