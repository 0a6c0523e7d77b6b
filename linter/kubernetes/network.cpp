#include "kubernetes/network.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool limits_ingress(const Object& policy, const PodWorkload& member) {
  const Node& spec = policy.spec();
  if (policy.group == "networking.k8s.io") {
    const Strings types = spec["policyTypes"].texts();
    return (types.empty() || has(types, "Ingress")) &&
           (!spec["podSelector"] || selects(read_label_selector(spec["podSelector"]), member.pod->labels));
  }
  if (policy.group == "cilium.io")
    return (spec["ingress"] || spec["ingressDeny"]) &&
           selects(read_label_selector(spec["endpointSelector"]), member.pod->labels);
  // Calico's selectors are a language of their own, so its policies get the benefit of the doubt.
  return contains(policy.group, "calico") && (spec["ingress"] || has(spec["types"].texts(), "Ingress"));
}

bool names_any(const Node& node, const Strings& names) {
  return (node.is_scalar() && has(names, node.text()) && is_one_of(node.key(), {"name", "serviceName"})) ||
         any_of(node.children(), [&](const Node& child) { return names_any(child, names); });
}

/// The text of the routes that lead to the pod, and of the policies on those routes and their gateways.
std::string front_door(const Objects& objects, const PodWorkload& member) {
  const auto is_near = [&](const Object* each) {
    return each->name_space == member.name_space || each->name_space.empty();
  };
  Strings names;
  for (const Object* service : objects.of("Service", "")) {
    const Node& selector = service->spec()["selector"];
    if (is_near(service) && !selector.entries().empty() && selects(read_label_map(selector), member.pod->labels))
      names.push_back(service->name);
  }
  std::string text;
  Strings targets = names;
  for (const char* kind : {"Ingress", "HTTPRoute", "GRPCRoute", "IngressRoute"}) {
    for (const Object* route : objects.of(kind)) {
      if (!is_near(route) || !names_any(route->spec(), names)) continue;
      text += to_json(route->root.at("metadata.annotations")) + to_json(route->spec());
      targets.push_back(route->name);
      for (const Node& parent : route->spec()["parentRefs"].items()) targets.push_back(parent["name"].text());
    }
  }
  const std::string routes = text;
  for (const Object* each : objects.all()) {
    const bool attached = names_any(each->spec()["targetRefs"].otherwise(each->spec()["targetRef"]), targets);
    const bool referred =
        is_one_of(each->kind, {"Middleware", "KongPlugin", "KongClusterPlugin"}) && contains(routes, each->name);
    if (attached || referred) text += each->kind + to_json(each->root.without("metadata"));
  }
  return text;
}

Server read_server(const Objects& objects, const PodWorkload& member, const Located<std::string>& serves) {
  std::string own;
  for (const Container& container : member.pod->containers) {
    own += join(container.command, " ") + " ";
    for (const auto& [name, value] : container.environment) {
      // A key that the server itself uses to call others protects nothing.
      if (!value.value.empty() && !contains_any(name, {"NGC_", "WANDB_", "HF_", "OPENAI_", "ANTHROPIC_"}))
        own += name + " ";
    }
  }
  const auto plain = [](const std::string& text) { return replace_all(replace_all(lower(text), "-", ""), "_", ""); };
  own = plain(own);
  const std::string door = plain(front_door(objects, member));
  const bool vouched = !member.pod->mark("gpulint/protected-by").value.empty();
  return {{split(serves.value, ", "), serves.span},
          vouched || contains_any(own, {"apikey", "restrictedapi", "restrictedprotocol", "masterkey"}) ||
              contains_any(door, {"authurl", "authsecret", "apikey", "keyauth", "\"jwt", "extauth", "basicauth",
                                  "forwardauth", "oidc", "authpolicy"}),
          // Triton's --rate-limit orders its own model instances, and limits no caller.
          vouched ||
              (contains(own, "ratelimit") &&
               !contains_any(own, {"executioncount", "ratelimitresource", "ratelimit=off"})) ||
              contains_any(door, {"ratelimit", "limitrps", "limitrpm"})};
}

}  // namespace

void add_network_facts(const Objects& objects, std::vector<PodWorkload>& members) {
  std::multimap<std::string_view, const Object*> policies;
  for (const char* kind : {"NetworkPolicy", "CiliumNetworkPolicy"}) {
    for (const Object* policy : objects.of(kind)) policies.emplace(policy->name_space, policy);
  }
  for (const char* kind : {"CiliumClusterwideNetworkPolicy", "GlobalNetworkPolicy"}) {
    for (const Object* policy : objects.of(kind)) policies.emplace("*", policy);
  }
  for (PodWorkload& member : members) {
    for (const std::string_view scope : {std::string_view(member.name_space), std::string_view("*")}) {
      const auto [first, last] = policies.equal_range(scope);
      member.has_ingress_policy = member.has_ingress_policy || std::any_of(first, last, [&](const auto& each) {
                                    return limits_ingress(*each.second, member);
                                  });
    }
    if (const Located<std::string>& serves = member.pod->mark("gpulint/serves"); !serves.value.empty())
      member.server = read_server(objects, member, serves);
  }
}

}  // namespace gpulint::kubernetes
