#include "slurm/priorities.hpp"

namespace gpulint::slurm {
namespace {

std::vector<int64_t> qos_priorities(const Facts& facts) {
  std::vector<int64_t> priorities;
  if (!facts.accounts) return priorities;
  for (const auto& [name, qos] : facts.accounts->qos) priorities.push_back(qos.priority.value.value_or(0));
  sort_unique(priorities);
  return priorities;
}

std::vector<int64_t> partition_tiers(const Config& config) {
  std::vector<int64_t> tiers;
  for (const Partition& partition : config.partitions) {
    if (partition.serves_gpus()) tiers.push_back(partition.tier.value);
  }
  sort_unique(tiers);
  return tiers;
}

/// The QOS that the job names; or else the nearest default, the only one granted, or `normal`.
std::string qos_name(const Job& job, const Accounts& dump) {
  if (!job.qos.empty()) return job.qos;
  Strings granted;
  if (!job.accounts.empty()) {
    for (const std::string& name : dump.lineage(job.accounts[0])) {
      const Record* account = lookup(dump.accounts, name);
      if (account != nullptr && !account->default_qos.empty()) return account->default_qos;
    }
    granted = dump.qos_of(job.accounts[0]).value_or(Strings());
  }
  if (!dump.cluster.default_qos.empty()) return dump.cluster.default_qos;
  return granted.size() == 1 ? granted[0] : "normal";
}

Located<std::optional<int64_t>> lowest_tier(const Job& job) {
  Located<std::optional<int64_t>> lowest;
  for (const Job::Route& route : job.routes) {
    const Located<int64_t>& tier = route.partition->tier;
    if (!lowest.value || tier.value < *lowest.value) lowest = {tier.value, tier.span};
  }
  return lowest;
}

Evidence preemption_by_tier(const Facts& facts, const Partition& partition) {
  const Partition* higher = facts.preemptor(partition);
  if (higher == nullptr) return {};
  return {partition.preempt_mode.span,
          format("jobs in partition {} preempt those in {}", higher->name, partition.name)};
}

Evidence preemption_by_qos(const Controls& controls, const Accounts& dump, const Record& qos) {
  Evidence found;
  if (!controls.preempts_by_qos.is_on() || qos.preempt_mode.value == "off") return found;
  for (const auto& [name, other] : dump.qos) {
    if (!has(other.preempts.value, qos.name)) continue;
    found = {other.preempts.span, format("jobs of QOS {} preempt those of {}", name, qos.name)};
  }
  return found;
}

}  // namespace

void add_priorities(const Facts& facts, std::vector<Job>& jobs, Cluster& cluster) {
  cluster.priorities = qos_priorities(facts);
  const bool ranks_by_qos = cluster.priorities.size() > 1;
  if (!ranks_by_qos) cluster.priorities = partition_tiers(facts.config);

  std::map<const Partition*, Evidence> preemptions;
  for (const Partition& partition : facts.config.partitions) {
    if (partition.serves_gpus()) preemptions[&partition] = preemption_by_tier(facts, partition);
  }
  for (Job& job : jobs) {
    Precedence& precedence = job.workload.precedence;
    if (!ranks_by_qos) precedence.priority = lowest_tier(job);
    for (const Job::Route& route : job.routes) {
      if (const Evidence& preemption = preemptions[route.partition]) precedence.evictable = preemption;
    }
    if (!facts.accounts) continue;
    const Record* qos = lookup(facts.accounts->qos, qos_name(job, *facts.accounts));
    if (qos == nullptr) continue;
    if (ranks_by_qos) precedence.priority = {qos->priority.value.value_or(0), qos->priority.span.otherwise(qos->span)};
    const Evidence preemption = preemption_by_qos(facts.controls, *facts.accounts, *qos);
    if (preemption && !job.routes.empty()) precedence.evictable = preemption;
  }
}

}  // namespace gpulint::slurm
