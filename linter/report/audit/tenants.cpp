// Each tenant's mechanism, tier, quota and SLO against what was declared. The rules decide; this only gathers.
#include <set>

#include "report/audit/audit.hpp"

namespace gpulint::report::audit {
namespace {

void take_worse(Promise& promise, const Promise& other) {
  if (other.status >= promise.status) return;
  promise.status = other.status;
  promise.rule = other.rule;
}

/// What the rules that watch one kind of promise say of each tenant of a cluster.
class Watch {
 public:
  Watch(const Cluster& cluster, const std::vector<RuleResult>& rules, std::initializer_list<std::string_view> ids,
        bool input_is_whole)
      : is_blind_(!input_is_whole) {
    for (const RuleResult& rule : rules) {
      if (!is_one_of(rule.id, ids)) continue;
      is_blind_ = is_blind_ || rule.switched_off;
      note(cluster, rule, rule.failures, Status::fail);
      note(cluster, rule, rule.excepted, Status::excepted);
      note(cluster, rule, rule.possible, Status::not_assessed);
      for (const Subject* subject : rule.unjudged) unjudged_.insert(subject->object);
    }
  }

  /// `is_shown` is whether the model itself shows the promise kept, which the silence of rules does not.
  Promise judge(const Tenant& tenant, const Workloads& workloads, Promise promise, bool is_shown) const {
    if (const Promise* broken = lookup(by_owner_, tenant.name)) {
      take_worse(promise, *broken);
    } else if (!promise.declared.empty()) {
      const bool is_open = is_blind_ || workloads.empty() ||
                           any_of(workloads, [&](const Workload* each) { return unjudged_.contains(each->id); });
      promise.status = is_open || !is_shown ? Status::not_assessed : Status::pass;
    }
    if (promise.found.empty()) promise.found = workloads.empty() ? "no GPU workload" : "lands nowhere";
    return promise;
  }

  /// What is wrong with the cluster itself, and so has no owner.
  Promise shared_fault() const { return by_owner_.contains("") ? by_owner_.at("") : Promise(); }

 private:
  void note(const Cluster& cluster, const RuleResult& rule, const FindingList& findings, Status status) {
    for (const Finding* finding : findings) {
      if (!has(finding->clusters, cluster.name)) continue;
      Promise& worst = by_owner_[finding->owner];
      if (status < worst.status) worst = {.status = status, .rule = &rule};
    }
  }

  bool is_blind_;
  std::map<std::string, Promise> by_owner_;
  std::set<std::string_view> unjudged_;
};

template <typename Terms>
std::string term_list(const Terms& terms) {
  Strings names;
  for (const auto term : terms) names.emplace_back(name_of(term));
  return join(names, ", ");
}

/// What a tenant's GPU workloads can be given.
struct Holdings {
  std::set<Mechanism> mechanisms;
  std::set<Tier> tiers;
  Strings uncapped;
  bool is_presumed = false;
  bool all_capped = true;
  bool has_hard_slo = false;
  bool hard_slo_is_soft = false;
  bool hard_slo_is_evictable = false;

  void add(const Workload& workload) {
    const bool is_hard = workload.slo.value == Slo::hard;
    tiers.insert(workload.tier.value);
    has_hard_slo = has_hard_slo || is_hard;
    hard_slo_is_evictable = hard_slo_is_evictable || (is_hard && workload.evictable);
    if (workload.unmanaged) mechanisms.insert(Mechanism::unmanaged);
    for (const Placement& placement : workload.placements) {
      mechanisms.insert(placement.mechanism());
      is_presumed = is_presumed || placement.offer->is_presumed;
      hard_slo_is_soft = hard_slo_is_soft || (is_hard && is_soft(placement.mechanism()));
    }
    for (const Request& request : workload.requests) {
      all_capped = all_capped && request.capped == true;
      if (request.capped == false) add_once(uncapped, request.resource);
    }
  }
  bool is_known() const { return !mechanisms.empty() && !is_presumed; }
};

Promise mechanism_promise(const Tenant& tenant, const Holdings& holdings) {
  return {term_list(tenant.allowed_mechanisms().value),
          term_list(holdings.mechanisms) + (holdings.is_presumed ? " (presumed)" : "")};
}

Promise tier_promise(const Tenant& tenant, const Holdings& holdings) {
  const Tier required = tenant.required_tier().value;
  const char* alternative = required == Tier::confidential_vm ? "" : ", or its own nodes";
  return {required == Tier::process ? "" : format("{}{}", name_of(required), alternative), term_list(holdings.tiers)};
}

Promise quota_promise(const std::vector<const Quota*>& quotas, const Holdings& holdings) {
  Strings limits;
  for (const Quota* quota : quotas)
    add_once(limits, quota->amount ? format("{}\u00a0×\u00a0{}", *quota->amount, quota->resource) : quota->resource);
  Promise promise{join(limits, ", ")};
  if (holdings.tiers.empty()) return promise;
  promise.found = !holdings.uncapped.empty() ? "no cap on " + prose_list(holdings.uncapped, 2)
                  : holdings.all_capped      ? "capped"
                                             : "unknown";
  return promise;
}

Promise slo_promise(const Tenant& tenant, const Holdings& holdings) {
  Promise promise{tenant.promised_slo().value == Slo::hard ? "hard"
                  : holdings.has_hard_slo                  ? "hard, for some workloads"
                                                           : ""};
  if (holdings.mechanisms.empty()) return promise;
  const bool is_shared = promise.declared.empty() ? is_soft(*holdings.mechanisms.rbegin()) : holdings.hard_slo_is_soft;
  promise.found = is_shared ? "shared capacity" : holdings.is_presumed ? "unknown" : "its own capacity";
  if (holdings.hard_slo_is_evictable) promise.found += ", evictable";
  return promise;
}

}  // namespace

std::vector<TenantResult> judge_tenants(const Cluster& cluster, const std::vector<RuleResult>& rules,
                                        bool input_is_whole) {
  const Watch mechanisms(
      cluster, rules,
      {"tenant-class-mismatch", "mps-across-tenants", "time-slicing-across-tenants", "fractional-gpu-across-tenants",
       "partition-as-security-boundary", "privileged-gpu-workload", "gpu-access-without-request"},
      input_is_whole);
  const Watch fences(cluster, rules, {"slurm-devices-unconstrained"}, input_is_whole);
  const Watch limits(cluster, rules, {"slurm-limits-not-enforced"}, input_is_whole);
  const Watch tiers(cluster, rules, {"shared-kernel-across-tenants", "confidential-without-tee"}, input_is_whole);
  const Watch quotas(cluster, rules, {"missing-gpu-quota", "ineffective-gpu-quota"}, input_is_whole);
  const Watch slos(cluster, rules, {"hard-slo-on-soft-sharing", "hard-slo-preemptible"}, input_is_whole);
  std::map<const Tenant*, std::vector<const Quota*>> quotas_of;
  for (const Quota& quota : cluster.quotas) quotas_of[quota.tenant].push_back(&quota);

  std::vector<TenantResult> results;
  for (const auto& [name, tenant] : cluster.tenants) {
    Workloads workloads = workloads_of(cluster, tenant);
    // A namespace that runs nothing near a GPU, and that nobody declared, is no GPU tenant.
    if (!tenant.declared &&
        !any_of(workloads, [](const Workload* each) { return each->uses_gpu() || !each->reach.empty(); }))
      continue;
    std::erase_if(workloads, [](const Workload* each) { return !each->uses_gpu() && !each->unmanaged; });
    Holdings holdings;
    for (const Workload* workload : workloads) holdings.add(*workload);

    const std::vector<Mechanism> allowed = tenant.allowed_mechanisms().value;
    const bool is_allowed = all_of(holdings.mechanisms, [&](Mechanism each) { return has(allowed, each); });
    const Tier required = tenant.required_tier().value;
    const bool has_tier = all_of(holdings.tiers, [&](Tier each) { return each >= required; });
    TenantResult result{
        .tenant = &tenant,
        .gpu_workloads = workloads.size(),
        .mechanism =
            mechanisms.judge(tenant, workloads, mechanism_promise(tenant, holdings), holdings.is_known() && is_allowed),
        .tier = tiers.judge(tenant, workloads, tier_promise(tenant, holdings), has_tier || cluster.pools_complete),
        .quota = quotas.judge(tenant, workloads, quota_promise(quotas_of[&tenant], holdings), holdings.all_capped),
        .slo = slos.judge(tenant, workloads, slo_promise(tenant, holdings),
                          holdings.is_known() && !holdings.hard_slo_is_soft),
    };
    // `tenant-class-mismatch` leaves a soft mechanism to the SLO rule, but both promises are broken.
    if (!allowed.empty() && !is_allowed && holdings.hard_slo_is_soft) take_worse(result.mechanism, result.slo);
    if (holdings.mechanisms.contains(Mechanism::unmanaged)) take_worse(result.mechanism, fences.shared_fault());
    if (!holdings.all_capped) take_worse(result.quota, limits.shared_fault());
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace gpulint::report::audit
