#include "model/tenant.hpp"

namespace gpulint {

Located<Tier> Tenant::required_tier() const {
  const Tier implied = trust.value == Trust::confidential ? Tier::confidential_vm
                       : trust.value == Trust::external   ? Tier::vm
                                                          : Tier::process;
  if (min_tier.value && *min_tier.value > implied) return {*min_tier.value, min_tier.span};
  return {implied, trust.span};
}

Located<Slo> Tenant::promised_slo() const {
  if (slo.value) return {*slo.value, slo.span};
  return {tenant_class.value == TenantClass::serving ? Slo::hard : Slo::soft, tenant_class.span};
}

Located<std::vector<Mechanism>> Tenant::allowed_mechanisms() const {
  if (!mechanisms.value.empty()) return mechanisms;
  if (tenant_class.value == TenantClass::training) return {{Mechanism::whole}, tenant_class.span};
  if (tenant_class.value == TenantClass::serving) return {{Mechanism::whole, Mechanism::mig}, tenant_class.span};
  return {};
}

}  // namespace gpulint
