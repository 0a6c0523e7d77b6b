#include "slurm/quotas.hpp"

namespace gpulint::slurm {
namespace {

bool caps_gpus(const Limit& limit) {
  return limit.caps_total() && is_one_of(before(limit.resource, ":"), {"gres/gpu", "gres/shard", "gres/mps"});
}

/// Enters each limit among the cluster's quotas once, when it is first asked for.
class Limits {
 public:
  explicit Limits(Table<Quota>& quotas) : quotas_(quotas) {}

  /// The record's limits on GPUs; none if it is null.
  std::vector<QuotaId> of(const Record* record, std::string_view kind, std::optional<TenantId> tenant = {}) {
    std::vector<QuotaId> found;
    if (record == nullptr) return found;
    for (const Limit& limit : record->limits) {
      if (!caps_gpus(limit)) continue;
      const auto [known, is_new] = entered_.try_emplace(&limit);
      if (is_new) {
        known->second = quotas_.add({.object = format("{}/{}", kind, record->name),
                                     .key = limit.key + "=" + limit.resource,
                                     .resource = limit.resource,
                                     .amount = limit.amount,
                                     .span = limit.span,
                                     .tenant = tenant});
      }
      found.push_back(known->second);
    }
    return found;
  }

  const Quota& operator[](QuotaId id) const { return quotas_[id]; }

 private:
  Table<Quota>& quotas_;
  std::map<const Limit*, QuotaId> entered_;
};

/// Looks for a cap on one request. Every partition of the job may have one in its QOS. Failing that, each account
/// needs its own: on itself or above, on all its users, or on all the QOS that it may take.
class CapSearch {
 public:
  CapSearch(const Accounts& dump, Limits& limits, const Job& job, const Request& request)
      : dump_(dump), limits_(limits), job_(job), resource_(lower(request.resource)) {}

  void settle(Cap& cap) {
    const auto is_capped = [&](const std::string& account) { return caps_account(account); };
    if (partitions_cap() || all_of(job_.accounts, is_capped)) {
      cap.holds = true;
      return;
    }
    // A dump from before 25.05 has no QOS limits, so that a cap may still exist.
    const auto is_listed = [&](const std::string& account) { return dump_.accounts.contains(account); };
    if (dump_.qos.empty() || !dump_.lists_all_caps || !all_of(job_.accounts, is_listed)) return;
    cap.holds = false;
    cap.missed_quota = first_seen_;
  }

 private:
  bool caps(const Record* record, std::string_view kind) {
    return any_of(limits_.of(record, kind), [&](QuotaId id) {
      if (!first_seen_) first_seen_ = id;
      return limits_[id].resource == resource_ || limits_[id].resource == before(resource_, ":");
    });
  }

  bool qos_caps(const std::string& name) { return caps(lookup(dump_.qos, name), "QOS"); }

  bool partitions_cap() {
    if (job_.routes.empty()) return false;
    return all_of(job_.routes, [&](const Job::Route& each) { return qos_caps(each.partition->settings.value("qos")); });
  }

  bool caps_all_users(const std::string& account) {
    const std::vector<const Record*> users = dump_.users_of(account);
    return !users.empty() && all_of(users, [&](const Record* user) { return caps(user, "User"); });
  }

  bool caps_account(const std::string& account) {
    for (const std::string& name : dump_.lineage(account)) {
      if (caps(lookup(dump_.accounts, name), "Account")) return true;
    }
    if (caps_all_users(account)) return true;
    const Strings granted = job_.qos.empty() ? dump_.qos_of(account).value_or(Strings()) : Strings{job_.qos};
    return !granted.empty() && all_of(granted, [&](const std::string& name) { return qos_caps(name); });
  }

  const Accounts& dump_;
  Limits& limits_;
  const Job& job_;
  std::string resource_;
  std::optional<QuotaId> first_seen_;
};

}  // namespace

void add_quotas(const Facts& facts, std::vector<Job>& jobs, Cluster& cluster) {
  for (Job& job : jobs) {
    for (Request& request : job.workload.requests) {
      request.cap.key = format("GrpTRES={}", before(lower(request.resource), ":"));
    }
  }
  if (!facts.accounts) return;

  Limits limits(cluster.quotas);
  for (const Identity& identity : facts.identities) {
    for (const std::string& name : identity.accounts) {
      limits.of(lookup(facts.accounts->accounts, name), "Account", identity.tenant);
    }
  }
  for (Job& job : jobs) {
    if (job.accounts.empty()) continue;
    for (Request& request : job.workload.requests) CapSearch(*facts.accounts, limits, job, request).settle(request.cap);
  }
}

}  // namespace gpulint::slurm
