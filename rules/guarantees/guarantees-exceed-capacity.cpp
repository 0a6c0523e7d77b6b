#include "analysis/contention.hpp"
#include "engine/rule.hpp"

namespace gpulint {

void guarantees_exceed_capacity(const Scope& scope, Findings& findings) {
  // A queue and a quota may state one promise twice, so each sort is added up by itself.
  std::map<std::pair<bool, std::string>, std::vector<const Quota*>> promises;
  for (const Quota& quota : scope.cluster.quotas) {
    const bool is_promise =
        quota.guarantee ||
        (quota.tenant != nullptr && quota.tenant->promised_slo().value == Slo::hard && quota.working_key.empty());
    if (is_promise && quota.amount) promises[{quota.guarantee, quota.resource}].push_back(&quota);
  }
  if (promises.empty()) findings.not_applicable("no hard-SLO tenant has a quota, and no queue a guarantee");
  for (const auto& [sort, quotas] : promises) {
    const std::string& resource = sort.second;
    const std::optional<int64_t> capacity = capacity_of(scope.cluster, resource);
    findings.examined("Capacity/" + resource, quotas.back()->span, capacity ? "" : "the pools' capacity is unknown");
    double total = 0;
    for (const Quota* quota : quotas) total += quota->amount.value_or(0);
    if (!capacity || total <= static_cast<double>(*capacity)) continue;
    Fault& fault = findings.add("Capacity/" + resource)
                       .about(sort.first ? "queues" : "quotas")
                       .at(quotas.back()->span, "{} promise {} of {}, and the pools hold {}",
                           sort.first ? "queues" : "the quotas of hard-SLO tenants", total, resource, *capacity)
                       .harm("they cannot all be kept at once")
                       .help("lower them to {} in all, or add nodes", *capacity);
    Strings tenants;
    for (const Quota* quota : std::span(quotas).first(std::min(quotas.size(), Exposures::most_tenants))) {
      if (quota != quotas.back()) fault.because(quota->span, "{} more here", quota->amount.value_or(0));
      if (quota->tenant != nullptr) add_once(tenants, quota->tenant->name);
    }
    fault.tenants(tenants);
  }
}

}  // namespace gpulint
