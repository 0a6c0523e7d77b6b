#include "kubernetes/network.hpp"

#include "kubernetes/servers.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool governs_ingress(const Object& policy, const Labels& labels) {
  const Node& spec = policy.spec();
  if (policy.group == "networking.k8s.io") {
    const Strings types = spec["policyTypes"].texts();
    return (types.empty() || has(types, "Ingress")) &&
           (!spec["podSelector"] || selects(read_label_selector(spec["podSelector"]), labels));
  }
  if (policy.group == "cilium.io") {
    return (spec["ingress"] || spec["ingressDeny"]) && selects(read_label_selector(spec["endpointSelector"]), labels);
  }
  // Calico's selectors are a language of their own, so its policies get the benefit of the doubt.
  return contains(policy.group, "calico") && (spec["ingress"] || has(spec["types"].texts(), "Ingress"));
}

bool selects_all(const Node& selector) { return !selector || read_label_selector(selector).empty(); }

bool is_every_source(const Node& peer) {
  if (const Node& block = peer["ipBlock"]) {
    return block["cidr"].text().ends_with("/0") && block["except"].items().empty();
  }
  return peer["namespaceSelector"] && selects_all(peer["namespaceSelector"]) && selects_all(peer["podSelector"]);
}

/// An empty rule admits everyone in Kubernetes' own policies, and nobody in Cilium's.
bool admits_every_source(const Object& policy, const Node& rule) {
  if (policy.group != "cilium.io") return rule["from"].items().empty() || any_of(rule["from"].items(), is_every_source);
  const Strings entities = rule["fromEntities"].texts();
  const bool names_sources = any_of(rule.entries(), [](const Node& each) { return each.key().starts_with("from"); });
  return has(entities, "all") || has(entities, "cluster") || (!names_sources && rule["toPorts"]);
}

/// Policies add up, so one rule that admits every source undoes all the others on the ports that it covers.
IngressGuard combine_policies(const std::vector<const Object*>& policies) {
  using State = IngressGuard::State;
  IngressGuard guard;
  Evidence open_ports;
  bool names_sources = false;
  for (const Object* policy : policies) {
    const std::string title = format("{} {}", policy->kind, policy->name);
    if (contains(policy->group, "calico")) {
      return {State::unread, {policy->span, title + " is Calico's, and is not read"}};
    }
    const Node& rules = policy->spec()["ingress"];
    const Span place = rules.span().otherwise(policy->spec()["policyTypes"].span()).otherwise(policy->span);
    if (!guard.line) guard = {State::limited, {place, title + " admits no caller"}};
    for (const Node& rule : rules.items()) {
      const Span span = rule["from"].span().otherwise(rule.span()).otherwise(place);
      if (!admits_every_source(*policy, rule)) {
        names_sources = true;
        guard.line = {span, title + " admits only the callers that it names"};
      } else if (rule["ports"].otherwise(rule["toPorts"]).items().empty()) {
        return {State::open, {span, title + " admits every source"}};
      } else {
        open_ports = {span, title + " admits every source to the ports that it lists"};
      }
    }
  }
  if (!open_ports) return guard;
  return {names_sources ? State::partly_open : State::open, open_ports};
}

}  // namespace

Kinds network_kinds() {
  return {"Service",
          "Ingress",
          "HTTPRoute",
          "GRPCRoute",
          "IngressRoute",
          "NetworkPolicy",
          "CiliumNetworkPolicy",
          "CiliumClusterwideNetworkPolicy",
          "GlobalNetworkPolicy"};
}

NetworkPolicies::NetworkPolicies(const Inventory& inventory) : everywhere_(inventory.of("GlobalNetworkPolicy")) {
  append(everywhere_, inventory.of("CiliumClusterwideNetworkPolicy"));
  for (const char* kind : {"NetworkPolicy", "CiliumNetworkPolicy"}) {
    for (const Object* policy : inventory.of(kind)) by_namespace_[policy->name_space].push_back(policy);
  }
}

IngressGuard NetworkPolicies::guard_of(std::string_view name_space, const Labels& labels) const {
  std::vector<const Object*> policies = everywhere_;
  if (const auto* own = lookup(by_namespace_, name_space)) append(policies, *own);
  std::erase_if(policies, [&](const Object* each) { return !governs_ingress(*each, labels); });
  return combine_policies(policies);
}

void add_network_facts(const Inventory& inventory, std::vector<PodWorkload>& pods) {
  const NetworkPolicies policies(inventory);
  for (PodWorkload& each : pods) {
    const Pod& pod = each.pod;
    each.ingress = policies.guard_of(pod.name_space(), pod.labels);
    each.server = read_server(inventory, pod);
  }
}

}  // namespace gpulint::kubernetes
