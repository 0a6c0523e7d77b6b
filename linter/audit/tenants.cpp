// Each tenant's mechanism, tier, quota and SLO against what was declared. The rules decide; this only gathers.
#include <set>

#include "audit/steps.hpp"

namespace gpulint::audit {
namespace {

void take_worse(Promise& promise, const Promise& other) {
  if (other.status >= promise.status) return;
  promise.status = other.status;
  promise.rule = other.rule;
  promise.finding = other.finding;
}

/// What the rules that watch one kind of promise say of each tenant of a cluster.
class Watch {
 public:
  Watch(const Cluster& cluster, const std::vector<RuleResult>& rules, AuditPart part)
      : is_blind_(cluster.unread_inputs > 0) {
    for (const RuleResult& rule : rules) {
      if (rule.page.audit_part != part) continue;
      note(cluster, rule, rule.failures, Status::fail);
      note(cluster, rule, rule.excepted, Status::excepted);
      note(cluster, rule, rule.possible, Status::not_assessed);
      if (rule.page.is_cluster_wide) continue;
      is_blind_ = is_blind_ || rule.switched_off;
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
  const Promise& shared_fault() const { return shared_; }

 private:
  void note(const Cluster& cluster, const RuleResult& rule, const FindingList& findings, Status status) {
    for (const Finding* finding : findings) {
      if (!has(finding->clusters, cluster.name)) continue;
      Promise& worst = rule.page.is_cluster_wide ? shared_ : by_owner_[finding->owner];
      if (status < worst.status) worst = {.status = status, .rule = &rule, .finding = finding};
    }
  }

  bool is_blind_;
  Promise shared_;
  std::map<std::string, Promise> by_owner_;
  std::set<std::string_view> unjudged_;
};

template <typename Terms>
std::string term_list(const Terms& terms) {
  Strings names;
  for (const auto term : terms) names.emplace_back(name_of(term));
  return join(names, ", ");
}

/// The mechanisms by which one workload can be given GPUs.
struct Offered {
  std::set<Mechanism> mechanisms;
  bool is_presumed = false;
};

/// Goes once through a long list of placements that many workloads hold.
class OfferedCache {
 public:
  explicit OfferedCache(const Cluster& cluster) : cluster_(cluster) {}

  Offered of(const Workload& workload) {
    const void* list = lands_widely(workload) ? workload.assignments.identity() : nullptr;
    if (const Offered* known = lookup(by_list_, list)) return *known;
    Offered offered;
    for (const Placement& placement : cluster_.placements(workload)) {
      offered.mechanisms.insert(placement.mechanism());
      offered.is_presumed = offered.is_presumed || placement.offer->is_presumed;
    }
    if (list != nullptr) by_list_[list] = offered;
    return offered;
  }

 private:
  const Cluster& cluster_;
  std::map<const void*, Offered> by_list_;
};

/// `quotas` are those of its tenant.
bool is_capped(const Workload& workload, const Request& request, const std::vector<const Quota*>& quotas) {
  if (!workload.is_self_service) return request.cap.holds == true;
  // The model works out no cap for what a tenant merely has the right to submit.
  return any_of(quotas, [&](const Quota* each) {
    const bool is_own = each->object.starts_with(format("ResourceQuota/{}/", workload.name.scope));
    return is_own && each->resource == request.resource && each->amount && each->working_key.empty();
  });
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

  void add(const Workload& workload, const Offered& offered, const std::vector<const Quota*>& quotas) {
    const bool is_hard = workload.slo.value == Slo::hard;
    tiers.insert(workload.isolation.tier.value);
    has_hard_slo = has_hard_slo || is_hard;
    hard_slo_is_evictable = hard_slo_is_evictable || (is_hard && workload.precedence.evictable);
    if (workload.isolation.unmanaged) mechanisms.insert(Mechanism::unmanaged);
    mechanisms.insert(offered.mechanisms.begin(), offered.mechanisms.end());
    is_presumed = is_presumed || offered.is_presumed;
    hard_slo_is_soft = hard_slo_is_soft || (is_hard && any_of(offered.mechanisms, is_soft));
    for (const Request& request : workload.requests) {
      all_capped = all_capped && is_capped(workload, request, quotas);
      if (request.cap.holds == false) add_once(uncapped, request.resource);
    }
  }
  bool is_known() const { return !mechanisms.empty() && !is_presumed; }
};

Promise mechanism_promise(const Tenant& tenant, const Holdings& holdings) {
  return {term_list(tenant.allowed_mechanisms().value),
          term_list(holdings.mechanisms) + (holdings.is_presumed ? " (presumed)" : "")};
}

Promise tier_promise(const Tenant& tenant, const Holdings& holdings) {
  Promise promise{.found = term_list(holdings.tiers)};
  const Tier required = tenant.required_tier().value;
  if (required == Tier::process) return promise;
  promise.declared = name_of(required);
  if (required != Tier::confidential_vm) promise.declared += ", or its own nodes";
  return promise;
}

Promise quota_promise(const std::vector<const Quota*>& quotas, const Holdings& holdings) {
  Strings limits;
  for (const Quota* quota : quotas) {
    add_once(limits, quota->amount ? format("{}\u00a0×\u00a0{}", *quota->amount, quota->resource) : quota->resource);
  }
  Promise promise{join(limits, ", ")};
  if (holdings.tiers.empty()) return promise;
  promise.found = holdings.all_capped ? "capped" : "unknown";
  if (!holdings.uncapped.empty()) promise.found = "no cap on " + prose_list(holdings.uncapped, 2);
  return promise;
}

Promise slo_promise(const Tenant& tenant, const Holdings& holdings) {
  Promise promise;
  if (holdings.has_hard_slo) promise.declared = "hard, for some workloads";
  if (tenant.promised_slo().value == Slo::hard) promise.declared = "hard";
  if (holdings.mechanisms.empty()) return promise;
  const bool is_shared = promise.declared.empty() ? is_soft(*holdings.mechanisms.rbegin()) : holdings.hard_slo_is_soft;
  promise.found = holdings.is_presumed ? "unknown" : "its own capacity";
  if (is_shared) promise.found = "shared capacity";
  if (holdings.hard_slo_is_evictable) promise.found += ", evictable";
  return promise;
}

struct Watches {
  Watch mechanism;
  Watch tier;
  Watch quota;
  Watch slo;
};

TenantResult judge_tenant(const Cluster& cluster, const Tenant& tenant, const std::vector<const Quota*>& quotas,
                          const Watches& watches, OfferedCache& offers) {
  Workloads workloads;
  Holdings holdings;
  for (const Workload& workload : cluster.workloads_of(tenant)) {
    if (!workload.holds_gpus()) continue;
    workloads.push_back(&workload);
    holdings.add(workload, offers.of(workload), quotas);
  }
  const std::vector<Mechanism> allowed = tenant.allowed_mechanisms().value;
  const bool is_allowed = all_of(holdings.mechanisms, [&](Mechanism each) { return has(allowed, each); });
  const Tier required = tenant.required_tier().value;
  const bool has_tier = all_of(holdings.tiers, [&](Tier each) { return each >= required; });

  const auto self_service = std::ranges::count(workloads, true, &Workload::is_self_service);
  TenantResult result{.tenant = &tenant, .gpu_workloads = workloads.size() - static_cast<size_t>(self_service)};
  result.mechanism = watches.mechanism.judge(tenant, workloads, mechanism_promise(tenant, holdings),
                                             holdings.is_known() && is_allowed);
  result.tier =
      watches.tier.judge(tenant, workloads, tier_promise(tenant, holdings), has_tier || cluster.pools_complete);
  result.quota = watches.quota.judge(tenant, workloads, quota_promise(quotas, holdings), holdings.all_capped);
  result.slo = watches.slo.judge(tenant, workloads, slo_promise(tenant, holdings),
                                 holdings.is_known() && !holdings.hard_slo_is_soft);
  // A soft mechanism under a hard SLO is reported once, but breaks both promises.
  if (!allowed.empty() && !is_allowed && holdings.hard_slo_is_soft) take_worse(result.mechanism, result.slo);
  if (holdings.mechanisms.contains(Mechanism::unmanaged)) {
    take_worse(result.mechanism, watches.mechanism.shared_fault());
  }
  if (!holdings.all_capped) take_worse(result.quota, watches.quota.shared_fault());
  return result;
}

}  // namespace

std::vector<TenantResult> judge_tenants(const Cluster& cluster, const std::vector<RuleResult>& rules) {
  const Watches watches{{cluster, rules, AuditPart::mechanism},
                        {cluster, rules, AuditPart::tier},
                        {cluster, rules, AuditPart::quota},
                        {cluster, rules, AuditPart::slo}};
  std::map<std::optional<TenantId>, std::vector<const Quota*>> quotas_of;
  for (const Quota& quota : cluster.quotas) quotas_of[quota.tenant].push_back(&quota);
  OfferedCache offers(cluster);
  std::vector<TenantResult> results;
  for (const Tenant* tenant : gpu_tenants(cluster)) {
    results.push_back(judge_tenant(cluster, *tenant, quotas_of[tenant->index], watches, offers));
  }
  return results;
}

}  // namespace gpulint::audit
