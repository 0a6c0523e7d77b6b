#include "slurm/quotas.hpp"

namespace gpulint::slurm {
namespace {

bool caps_gpus(const Limit& limit) {
  return limit.caps_total() && is_one_of(before(limit.resource, ":"), {"gres/gpu", "gres/shard", "gres/mps"});
}

}  // namespace

Limits::Limits(const Facts& facts, const std::vector<Identity>& identities, Cluster& cluster)
    : facts_(facts), cluster_(cluster) {
  if (facts.accounts) {
    for (const Identity& identity : identities) {
      for (const std::string& name : identity.accounts) {
        const Record* account = lookup(facts.accounts->accounts, name);
        for (const Limit& limit : account != nullptr ? std::span(account->limits) : std::span<const Limit>()) {
          if (caps_gpus(limit)) quota_for(limit, "Account/" + name, identity.tenant);
        }
      }
    }
    for (const auto& [name, qos] : facts.accounts->qos) cluster.priorities.push_back(qos.priority.value.value_or(0));
  }
  sort_unique(cluster.priorities);
  ranks_by_qos_ = cluster.priorities.size() > 1;
  if (!ranks_by_qos_) cluster.priorities.clear();
  for (const Partition& partition : facts.config.partitions) {
    if (!partition.serves_gpus()) continue;
    preemptors_[&partition] = facts.preemptor(partition);
    if (!ranks_by_qos_) cluster.priorities.push_back(partition.tier.value);
  }
  sort_unique(cluster.priorities);
}

const Quota* Limits::quota_for(const Limit& limit, const std::string& object, const Tenant* tenant) {
  const auto [known, is_new] = quotas_.try_emplace(&limit);
  if (is_new) {
    const std::optional<double> amount =
        limit.amount ? std::optional(static_cast<double>(*limit.amount)) : std::nullopt;
    known->second = &cluster_.quotas.emplace_back(
        Quota{object, limit.key + "=" + limit.resource, limit.resource, amount, limit.span, tenant});
  }
  return known->second;
}

std::vector<const Quota*> Limits::quotas_of(const Record* record, const char* kind) {
  std::vector<const Quota*> quotas;
  for (const Limit& limit : record != nullptr ? std::span(record->limits) : std::span<const Limit>()) {
    if (caps_gpus(limit)) quotas.push_back(quota_for(limit, kind + record->name, nullptr));
  }
  return quotas;
}

const Record* Limits::qos_of(const Submission& submission) const {
  if (!facts_.accounts) return nullptr;
  const Accounts& dump = *facts_.accounts;
  std::string name = submission.qos;
  for (const std::string& account : submission.accounts.empty() ? Strings() : dump.lineage(submission.accounts[0])) {
    if (const Record* record = lookup(dump.accounts, account); record != nullptr && name.empty())
      name = record->default_qos;
  }
  if (name.empty()) name = dump.cluster.default_qos;
  const Strings granted =
      submission.accounts.empty() ? Strings() : dump.qos_of(submission.accounts[0]).value_or(Strings());
  return lookup(dump.qos, !name.empty() ? name : granted.size() == 1 ? granted[0] : "normal");
}

/// Each account needs a cap somewhere: on itself or above, on all its users, on all its QOS, or on the partition's.
void Limits::judge_caps(const Submission& submission, Request& request) {
  const std::string resource = lower(request.resource);
  request.quota_key = format("GrpTRES={}", before(resource, ":"));
  if (!facts_.accounts || submission.accounts.empty()) return;
  const Accounts& dump = *facts_.accounts;
  const auto caps = [&](const Record* record, const char* kind) {
    return any_of(quotas_of(record, kind), [&](const Quota* quota) {
      if (request.missed_quota == nullptr) request.missed_quota = quota;
      return quota->resource == resource || quota->resource == before(resource, ":");
    });
  };
  const auto qos_caps = [&](const std::string& name) { return caps(lookup(dump.qos, name), "QOS/"); };
  const auto is_capped = [&](const std::string& account) {
    if (any_of(dump.lineage(account),
               [&](const std::string& name) { return caps(lookup(dump.accounts, name), "Account/"); }))
      return true;
    const auto is_member = [&](const Record& user) { return user.parent == account; };
    if (any_of(dump.users, is_member) &&
        all_of(dump.users, [&](const Record& user) { return !is_member(user) || caps(&user, "User/"); }))
      return true;
    const Strings granted = submission.qos.empty() ? dump.qos_of(account).value_or(Strings()) : Strings{submission.qos};
    return !granted.empty() && all_of(granted, qos_caps);
  };
  const bool by_partition = !submission.partitions.empty() && all_of(submission.partitions, [&](const Partition* each) {
    return qos_caps(each->settings.value("qos"));
  });
  const bool is_listed =
      all_of(submission.accounts, [&](const std::string& each) { return dump.accounts.contains(each); });
  if (by_partition || all_of(submission.accounts, is_capped)) {
    request.capped = true;
  } else if (!dump.qos.empty() && is_listed) {
    request.capped = false;
  }
  if (request.capped != false) request.missed_quota = nullptr;
}

void Limits::judge(const Submission& submission, Workload& workload) {
  for (Request& request : workload.requests) judge_caps(submission, request);
  const Record* qos = qos_of(submission);
  if (ranks_by_qos_ && qos != nullptr)
    workload.priority = {qos->priority.value.value_or(0), qos->priority.span.otherwise(qos->span)};
  for (const Partition* partition : submission.partitions) {
    if (!ranks_by_qos_ && (!workload.priority.value || partition->tier.value < workload.priority.value))
      workload.priority = {partition->tier.value, partition->tier.span};
    if (const Partition* higher = preemptors_[partition]) {
      workload.evictable = {partition->preempt_mode.span,
                            format("jobs in partition {} preempt those in {}", higher->name, partition->name)};
    }
    if (qos == nullptr || !facts_.controls.preempts_by_qos.is_on() || qos->preempt_mode.value == "off") continue;
    for (const auto& [name, other] : facts_.accounts->qos) {
      if (has(other.preempts.value, qos->name))
        workload.evictable = {other.preempts.span, format("jobs of QOS {} preempt those of {}", name, qos->name)};
    }
  }
}

}  // namespace gpulint::slurm
