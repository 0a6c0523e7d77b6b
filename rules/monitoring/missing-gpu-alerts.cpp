#include "engine/rule.hpp"

namespace gpulint {

void missing_gpu_alerts(const Scope& scope, Findings& findings) {
  const size_t domains = scope.cluster.count_declared_domains();
  if (domains < 2) return findings.not_applicable("fewer than two trust domains are declared");
  const kubernetes::Alert* working =
      first_where(scope.kubernetes.alerts, [](const kubernetes::Alert& each) { return !each.dead; });
  if (working != nullptr) return findings.examined(working->object, working->span);
  const Tenant& first = *first_where(scope.cluster.tenants, [](const Tenant& each) { return each.declared; });
  findings.add("Alerts/gpu")
      .at(first.span, "{} trust domains are declared, and no alert in the input watches GPU use", domains)
      .harm("what happens past these files, at run time, goes unseen")
      .help("`gpulint alerts` writes rules from this model");
}

}  // namespace gpulint
