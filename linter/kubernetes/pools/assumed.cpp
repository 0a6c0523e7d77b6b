// Real repositories hold no Nodes. What the stack configures, and what pods select, shows which kinds there are.
#include "kubernetes/pools/pools.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

NodeClass assumed(std::string name, std::string title, Span span, std::string vendor = "nvidia") {
  return {.name = std::move(name),
          .source = {"", std::move(title), span},
          .absent = NodeClass::Absent::none,
          .vendor = std::move(vendor),
          .doubts = Doubt::unseen_nodes};
}

Span selects_shared_product(const Demand& demand) {
  const auto* products = lookup(demand.selected, product_label);
  const auto* shared = products != nullptr
                           ? first_where(*products, [](const auto& each) { return each.first.ends_with("-SHARED"); })
                           : nullptr;
  return shared != nullptr ? shared->second : Span();
}

bool is_asked_for(const Profile& profile, const Demand& demand) {
  return demand.selects(profile_label, profile.name) || any_of(profile.sharing, [&](const Sharing& each) {
           return demand.selects(strategy_label, name_of(each.mechanism)) ||
                  (each.renames ? demand.resources.contains(each.resource + ".shared")
                                : !!selects_shared_product(demand));
         });
}

NodeClass profile_machine(const Plugin& plugin, const Profile* profile) {
  const bool is_default = profile == plugin.default_profile();
  NodeClass machine = profile != nullptr ? assumed(profile->name,
                                                   is_default ? "any GPU node"
                                                              : format("GPU nodes with the `{}` config", profile->name),
                                                   profile->span)
                                         : assumed("unshared", "GPU nodes with no sharing config", plugin.span);
  machine.plugin = &plugin;
  for (const Requirement& requirement : plugin.node_selector)
    machine.labels[requirement.key] = {requirement.values, requirement.span};
  if (profile != nullptr) machine.labels[std::string(profile_label)] = {{profile->name}, profile->span, is_default};
  if (!plugin.profiles || plugin.is_implied) return machine;
  machine.set_absent(profile_label);
  machine.has_shared_product =
      profile != nullptr && any_of(profile->sharing, [](const Sharing& each) { return !each.renames; });
  return machine;
}

void add_plugin_machines(const Plugin& plugin, const Demand& demand, std::vector<NodeClass>& machines) {
  if (plugin.default_profile() == nullptr) machines.push_back(profile_machine(plugin, nullptr));
  for (const Profile& profile : plugin.profiles ? std::span(*plugin.profiles) : std::span<const Profile>()) {
    const bool is_used = &profile == plugin.default_profile() || is_asked_for(profile, demand);
    if (!is_used && profile.sharing.empty()) continue;
    machines.push_back(profile_machine(plugin, &profile));
    if (!is_used) machines.back().doubts = Doubt::unseen_profile_label;
  }
}

/// Sharing that only a pod's selector or resource name reveals.
void add_selected_machines(const Demand& demand, std::vector<NodeClass>& machines) {
  const auto is_configured = [&](auto test) {
    return any_of(machines, [&](const NodeClass& machine) {
      const Profile* profile =
          machine.plugin != nullptr ? machine.plugin->profile_named(machine.value(profile_label).value) : nullptr;
      return profile != nullptr && any_of(profile->sharing, test);
    });
  };
  const auto add = [&](const std::string& name, Span span) -> NodeClass& {
    return machines.emplace_back(assumed(name, format("the {} GPU nodes", name), span));
  };
  for (const char* strategy : {"time-sharing", "mps"}) {
    if (const Span span = demand.selects(gke_strategy_label, strategy))
      add(strategy, span).set(gke_strategy_label, {strategy, span});
  }
  for (const Mechanism mechanism : {Mechanism::time_slicing, Mechanism::mps}) {
    const Span by_product =
        mechanism == Mechanism::time_slicing && !is_configured([](const Sharing& each) { return !each.renames; })
            ? selects_shared_product(demand)
            : Span();
    const Span span = demand.selects(strategy_label, name_of(mechanism)).otherwise(by_product);
    if (!span || is_configured([&](const Sharing& each) { return each.mechanism == mechanism; })) continue;
    NodeClass& machine = add(name_of(mechanism), span);
    machine.set(strategy_label, {name_of(mechanism), span});
    machine.has_shared_product = true;
  }
  for (const auto& [resource, span] : demand.resources) {
    const std::string base = resource.substr(0, resource.rfind('.'));
    const bool all_known = any_of(machines, [](const NodeClass& each) {
      return each.plugin != nullptr && each.plugin->profiles && !each.plugin->is_implied;
    });
    if (!resource.ends_with(".shared") || all_known ||
        is_configured([&](const Sharing& each) { return each.renames && each.resource == base; }))
      continue;
    add("shared", span).sharing = {.resource = base, .span = span, .renames = true, .doubts = Doubt::unseen_stack};
  }
}

}  // namespace

Span Demand::selects(std::string_view key, const std::string& value) const {
  const auto* values = lookup(selected, key);
  const Span* span = values != nullptr ? lookup(*values, value) : nullptr;
  return span != nullptr ? *span : Span();
}

std::vector<NodeClass> assumed_machines(const Objects& objects, const Stack& stack, const Demand& demand) {
  std::vector<NodeClass> machines;
  for (const Plugin& plugin : stack.plugins) add_plugin_machines(plugin, demand, machines);
  if (machines.empty() && demand.vendors.contains("nvidia"))
    machines.push_back(assumed("unshared", "any GPU node", stack.span));
  const size_t configured = machines.size();
  add_selected_machines(demand, machines);
  const std::vector<Taint> taints = feature_taints(objects);
  for (size_t i = 0; i < machines.size(); ++i) {
    machines[i].set_absent(gke_strategy_label);
    if (i < configured && machines.size() > configured && !machines[i].has_shared_product &&
        machines[i].name == "unshared") {
      machines[i].has_shared_product = false;
      machines[i].source.title = "GPU nodes that are not shared";
    }
    if (!taints.empty()) machines[i].taints = taints;
  }
  for (const std::string& vendor : demand.vendors) {
    if (vendor != "nvidia")
      machines.push_back(
          assumed(vendor, format("any node with an {} GPU", vendor == "amd" ? "AMD" : "Intel"), {}, vendor));
  }
  return machines;
}

}  // namespace gpulint::kubernetes
