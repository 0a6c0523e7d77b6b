// Servers and gateways each spell these settings in their own way, so their text is searched for the usual words.
#include "kubernetes/servers.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool names_any(const Node& node, const Strings& names) {
  if (node.is_scalar() && has(names, node.text()) && is_one_of(node.key(), {"name", "serviceName"})) return true;
  return any_of(node.children(), [&](const Node& child) { return names_any(child, names); });
}

bool may_share_namespace(const Object& object, const Pod& pod) {
  return object.name_space == pod.name_space() || object.name_space.empty();
}

Strings services_of(const Inventory& inventory, const Pod& pod) {
  Strings names;
  for (const Object* service : inventory.of("Service", "")) {
    const Node& selector = service->spec()["selector"];
    if (!may_share_namespace(*service, pod) || selector.entries().empty()) continue;
    if (selects(read_label_map(selector), pod.labels)) names.push_back(service->name);
  }
  return names;
}

/// The text of the routes that lead to the pod, and of the policies on those routes and their gateways.
std::string front_door(const Inventory& inventory, const Pod& pod) {
  const Strings services = services_of(inventory, pod);
  Strings targets = services;
  std::string routes;
  for (const char* kind : {"Ingress", "HTTPRoute", "GRPCRoute", "IngressRoute"}) {
    for (const Object* route : inventory.of(kind)) {
      if (!may_share_namespace(*route, pod) || !names_any(route->spec(), services)) continue;
      routes += to_json(route->root.at("metadata.annotations")) + to_json(route->spec());
      targets.push_back(route->name);
      for (const Node& parent : route->spec()["parentRefs"].items()) targets.push_back(parent["name"].text());
    }
  }
  std::string policies;
  for (const Object& each : inventory.all()) {
    const bool is_attached = names_any(each.spec()["targetRefs"].otherwise(each.spec()["targetRef"]), targets);
    const bool is_referred_to =
        is_one_of(each.kind, {"Middleware", "KongPlugin", "KongClusterPlugin"}) && contains(routes, each.name);
    if (is_attached || is_referred_to) policies += each.kind + to_json(each.root.without("metadata"));
  }
  return routes + policies;
}

/// The containers' commands, and the names of the variables that they set.
std::string own_settings(const Pod& pod) {
  std::string text;
  for (const Container& container : pod.containers) {
    text += join(container.command, " ") + " ";
    for (const auto& [name, value] : container.environment) {
      // A key that the server itself uses to call others protects nothing.
      const bool is_set = !value.value.empty() || value.is_unknown;
      if (is_set && !contains_any(name, {"NGC_", "WANDB_", "HF_", "OPENAI_", "ANTHROPIC_"})) text += name + " ";
    }
  }
  return text;
}

/// `api-key`, `API_KEY` and `apiKey` all become `apikey`.
std::string run_together(const std::string& text) { return replace_all(replace_all(lower(text), "-", ""), "_", ""); }

}  // namespace

std::optional<Server> read_server(const Inventory& inventory, const Pod& pod) {
  const Located<std::string>& serves = pod.mark("gpulint/serves");
  if (serves.value.empty()) return std::nullopt;
  const std::string own = run_together(own_settings(pod));
  const std::string door = run_together(front_door(inventory, pod));
  const bool is_vouched_for = !pod.mark("gpulint/protected-by").value.empty();
  const bool has_key = contains_any(own, {"apikey", "restrictedapi", "restrictedprotocol", "masterkey"}) ||
                       contains_any(door, {"authurl", "authsecret", "apikey", "keyauth", "\"jwt", "extauth",
                                           "basicauth", "forwardauth", "oidc", "authpolicy"});
  // Triton's --rate-limit orders its own model instances, and limits no caller.
  const bool limits_itself =
      contains(own, "ratelimit") && !contains_any(own, {"executioncount", "ratelimitresource", "ratelimit=off"});
  const bool has_rate_limit = limits_itself || contains_any(door, {"ratelimit", "limitrps", "limitrpm"});
  return Server{.tenants = {split(serves.value, ", "), serves.span},
                .has_key = is_vouched_for || has_key,
                .has_rate_limit = is_vouched_for || has_rate_limit};
}

}  // namespace gpulint::kubernetes
