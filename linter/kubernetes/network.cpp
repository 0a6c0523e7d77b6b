#include "kubernetes/network.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool limits_ingress(const Object& policy, const Pod& pod) {
  const Node& spec = policy.spec();
  if (policy.group == "networking.k8s.io") {
    const Strings types = spec["policyTypes"].texts();
    return (types.empty() || has(types, "Ingress")) &&
           (!spec["podSelector"] || selects(read_label_selector(spec["podSelector"]), pod.labels));
  }
  if (policy.group == "cilium.io")
    return (spec["ingress"] || spec["ingressDeny"]) &&
           selects(read_label_selector(spec["endpointSelector"]), pod.labels);
  // Calico's selectors are a language of their own, so its policies get the benefit of the doubt.
  return contains(policy.group, "calico") && (spec["ingress"] || has(spec["types"].texts(), "Ingress"));
}

bool names_any(const Node& node, const Strings& names) {
  return (node.is_scalar() && has(names, node.text()) && is_one_of(node.key(), {"name", "serviceName"})) ||
         any_of(node.children(), [&](const Node& child) { return names_any(child, names); });
}

/// The text of the routes that lead to the pod, and of the policies on those routes and their gateways.
std::string front_door(const Inventory& inventory, const Pod& pod) {
  const auto is_near = [&](const Object* each) {
    return each->name_space == pod.name_space() || each->name_space.empty();
  };
  Strings names;
  for (const Object* service : inventory.of("Service", "")) {
    const Node& selector = service->spec()["selector"];
    if (is_near(service) && !selector.entries().empty() && selects(read_label_map(selector), pod.labels))
      names.push_back(service->name);
  }
  std::string text;
  Strings targets = names;
  for (const char* kind : {"Ingress", "HTTPRoute", "GRPCRoute", "IngressRoute"}) {
    for (const Object* route : inventory.of(kind)) {
      if (!is_near(route) || !names_any(route->spec(), names)) continue;
      text += to_json(route->root.at("metadata.annotations")) + to_json(route->spec());
      targets.push_back(route->name);
      for (const Node& parent : route->spec()["parentRefs"].items()) targets.push_back(parent["name"].text());
    }
  }
  const std::string routes = text;
  for (const Object& each : inventory.all()) {
    const bool is_attached = names_any(each.spec()["targetRefs"].otherwise(each.spec()["targetRef"]), targets);
    const bool is_referred_to =
        is_one_of(each.kind, {"Middleware", "KongPlugin", "KongClusterPlugin"}) && contains(routes, each.name);
    if (is_attached || is_referred_to) text += each.kind + to_json(each.root.without("metadata"));
  }
  return text;
}

Server read_server(const Inventory& inventory, const Pod& pod, const Located<std::string>& serves) {
  std::string own;
  for (const Container& container : pod.containers) {
    own += join(container.command, " ") + " ";
    for (const auto& [name, value] : container.environment) {
      // A key that the server itself uses to call others protects nothing.
      const bool is_set = !value.value.empty() || value.is_unknown;
      if (is_set && !contains_any(name, {"NGC_", "WANDB_", "HF_", "OPENAI_", "ANTHROPIC_"})) own += name + " ";
    }
  }
  const auto plain = [](const std::string& text) { return replace_all(replace_all(lower(text), "-", ""), "_", ""); };
  own = plain(own);
  const std::string door = plain(front_door(inventory, pod));
  const bool is_vouched_for = !pod.mark("gpulint/protected-by").value.empty();
  const bool has_key = contains_any(own, {"apikey", "restrictedapi", "restrictedprotocol", "masterkey"}) ||
                       contains_any(door, {"authurl", "authsecret", "apikey", "keyauth", "\"jwt", "extauth",
                                           "basicauth", "forwardauth", "oidc", "authpolicy"});
  // Triton's --rate-limit orders its own model instances, and limits no caller.
  const bool limits_itself =
      contains(own, "ratelimit") && !contains_any(own, {"executioncount", "ratelimitresource", "ratelimit=off"});
  const bool has_rate_limit = limits_itself || contains_any(door, {"ratelimit", "limitrps", "limitrpm"});
  return {{split(serves.value, ", "), serves.span}, is_vouched_for || has_key, is_vouched_for || has_rate_limit};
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

void add_network_facts(const Inventory& inventory, std::vector<PodWorkload>& pods) {
  std::map<std::string_view, std::vector<const Object*>> by_namespace;
  for (const char* kind : {"NetworkPolicy", "CiliumNetworkPolicy"}) {
    for (const Object* policy : inventory.of(kind)) by_namespace[policy->name_space].push_back(policy);
  }
  std::vector<const Object*> everywhere = inventory.of("CiliumClusterwideNetworkPolicy");
  append(everywhere, inventory.of("GlobalNetworkPolicy"));
  for (PodWorkload& each : pods) {
    const Pod& pod = each.pod;
    const auto guards_pod = [&](const Object* policy) { return limits_ingress(*policy, pod); };
    const auto* own = lookup(by_namespace, pod.name_space());
    each.has_ingress_policy = any_of(everywhere, guards_pod) || (own != nullptr && any_of(*own, guards_pod));
    const Located<std::string>& serves = pod.mark("gpulint/serves");
    if (!serves.value.empty()) each.server = read_server(inventory, pod, serves);
  }
}

}  // namespace gpulint::kubernetes
