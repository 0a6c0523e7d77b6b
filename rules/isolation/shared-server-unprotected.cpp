#include "engine/rule.hpp"

namespace gpulint {

void shared_server_unprotected(const Scope& scope, Findings& findings) {
  bool any = false;
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    if (!member.server || member.server->tenants.value.size() < 2) continue;
    const kubernetes::Server& server = *member.server;
    any = true;
    findings.examined(member.workload->id, server.tenants.span);
    const std::string* strict = first_where(server.tenants.value, [&](const std::string& name) {
      const Tenant* tenant = lookup(scope.cluster.tenants, name);
      return tenant != nullptr && (tenant->trust.value == Trust::confidential || tenant->min_tier.value);
    });
    if (strict == nullptr && server.has_key && server.has_rate_limit) continue;
    Fault& fault = findings.add(*member.workload, doubt_if(member.pod->partial, Doubt::chart_values))
                       .tenants(server.tenants.value);
    if (strict != nullptr) {
      fault
          .at(server.tenants.span, "{} serves {} from one process, but {} needs a wall of its own",
              member.workload->title, prose_list(server.tenants.value), *strict)
          .because(
              scope.cluster.tenants.at(*strict).required_tier().span.otherwise(scope.cluster.tenants.at(*strict).span),
              "declared here")
          .harm("its prompts and adapters sit in the same memory as the others'")
          .help("give {} a server of its own", *strict);
    } else {
      fault
          .at(server.tenants.span, "{} serves {} and shows no {}", member.workload->title,
              prose_list(server.tenants.value),
              server.has_key          ? "rate limit"
              : server.has_rate_limit ? "API key"
                                      : "API key and no rate limit")
          .harm("{}", server.has_key ? "one caller can starve the others" : "any caller can use any tenant's model")
          .help(
              "put a gateway with a key and a rate limit for each tenant in front, and name it in the annotation "
              "gpulint/protected-by");
    }
  }
  if (!any) findings.not_applicable("no server is marked gpulint/serves");
}

}  // namespace gpulint
