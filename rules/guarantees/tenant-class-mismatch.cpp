#include "rules/queries.hpp"

namespace gpulint {
namespace {

void check_class_mechanisms(const Cluster& cluster, const Tenant& tenant, const Workload& workload,
                            Findings& findings) {
  const Located<std::vector<Mechanism>> allowed = tenant.allowed_mechanisms();
  if (allowed.value.empty()) return;
  const std::optional<Placement> ruled_out = cluster.firmest_placement(workload, [&](const Placement& each) {
    // hard-slo-on-soft-sharing reports the soft ones.
    if (has_hard_slo(workload) && is_soft(each.mechanism())) return false;
    return !has(allowed.value, each.mechanism());
  });
  if (!ruled_out) return;
  Strings names;
  for (const Mechanism each : allowed.value) names.emplace_back(in_words(each));
  // Where the input does not show how GPUs are divided, a plain request may well be a MIG instance.
  const bool is_guess =
      ruled_out->offer->is_presumed && ruled_out->pool->is_assumed() && ruled_out->request->layers.empty();
  findings.add(workload, doubts_of(*ruled_out) | doubt_if(is_guess, Doubt::unseen_stack))
      .about("mechanism")
      .at(ruled_out->request->span, "{} can get {}, but {} may use only {}", workload.title,
          in_words(ruled_out->mechanism()), tenant.name, join(names, " or "))
      .label("it can land on {}", ruled_out->pool->title)
      .because(allowed.span, "declared here")
      .help("request a resource, or select a pool, that gives {}", join(names, " or "));
}

void check_class_terms(const Cluster& cluster, const Tenant& tenant, const Workload& workload, Findings& findings) {
  if (!tenant.tenant_class.value) return;
  const char* name = name_of(*tenant.tenant_class.value);
  if (has_hard_slo(workload) && tenant.promised_slo().value == Slo::soft) {
    findings.add(workload)
        .about("slo")
        .at(workload.slo.span, "{} claims a hard SLO, but the class {} of {} promises a soft one", workload.title, name,
            tenant.name)
        .because(tenant.tenant_class.span, "declared here")
        .help("remove the claim, or move the workload to a `serving` tenant");
  }
  if (tenant.tenant_class.value == TenantClass::batch && !cluster.priorities.empty() &&
      workload.precedence.priority.value > cluster.priorities.front()) {
    findings.add(workload)
        .about("priority")
        .at(workload.precedence.priority.span.otherwise(workload.span),
            "{} has priority {}, but the class batch of {} takes the lowest", workload.title,
            workload.precedence.priority.value.value_or(0), tenant.name)
        .because(tenant.tenant_class.span, "declared here")
        .help("give it the lowest priority, {}", cluster.priorities.front());
  }
}

}  // namespace

void tenant_class_mismatch(const Scope& scope, Findings& findings) {
  const auto has_terms = [](const Tenant& tenant) {
    return tenant.tenant_class.value || !tenant.mechanisms.value.empty();
  };
  if (!any_of(scope.cluster.tenants, has_terms)) {
    return findings.not_applicable("no tenant has a `class` or `mechanisms`");
  }
  for (const Workload& workload : scope.cluster.workloads) {
    const Tenant* tenant = declared_gpu_tenant(scope.cluster, workload);
    if (tenant == nullptr || !has_terms(*tenant)) continue;
    findings.examined_landing(workload);
    check_class_mechanisms(scope.cluster, *tenant, workload, findings);
    check_class_terms(scope.cluster, *tenant, workload, findings);
  }
}

}  // namespace gpulint
