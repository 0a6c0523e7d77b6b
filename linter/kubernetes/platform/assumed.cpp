// Real repositories hold no Nodes. What the stack configures, and what pods select, shows which kinds there are.
#include "kubernetes/platform/nodes.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

NodeClass assumed(std::string name, std::string title, Span span, Vendor vendor = Vendor::nvidia) {
  return {.name = std::move(name),
          .source = {"", std::move(title), span},
          .absent = NodeClass::Absent::none,
          .vendor = vendor,
          .doubts = Doubt::unseen_nodes};
}

Span selects_shared_product(const SelectedLabels& selected) {
  const SelectedLabels::Values* products = selected.values_of(product_label);
  if (products == nullptr) return {};
  const auto* shared = first_where(*products, [](const auto& each) { return each.first.ends_with("-SHARED"); });
  return shared != nullptr ? shared->second : Span();
}

bool is_asked_for(const Profile& profile, const Assumptions& assumptions) {
  const SelectedLabels& selected = assumptions.selected;
  const auto is_wanted = [&](const Sharing& each) {
    if (selected.selects(strategy_label, name_of(each.mechanism))) return true;
    if (each.renames) return assumptions.resources.contains(each.resource + ".shared");
    return static_cast<bool>(selects_shared_product(selected));
  };
  return selected.selects(profile_label, profile.name) || any_of(profile.sharing, is_wanted);
}

/// The nodes that run the plugin with this profile, or with none if it is null.
NodeClass nodes_with_profile(const Stack& stack, size_t plugin_number, const Profile* profile) {
  const Plugin& plugin = stack.plugins[plugin_number];
  NodeClass nodes = assumed("unshared", "GPU nodes with no sharing config", plugin.span);
  const bool is_default = profile == plugin.default_profile();
  if (profile != nullptr) {
    const std::string title = is_default ? "any GPU node" : format("GPU nodes with the `{}` config", profile->name);
    nodes = assumed(profile->name, title, profile->span);
  }
  nodes.plugin = plugin_number;
  for (const Requirement& each : plugin.node_selector) {
    nodes.labels[each.key] = {.values = each.values, .span = each.span, .is_unknown = !each.doubts.empty()};
  }
  if (profile != nullptr) nodes.labels[std::string(profile_label)] = {{profile->name}, profile->span, is_default};
  if (!plugin.shows_all_profiles()) return nodes;
  nodes.set_absent(profile_label);
  nodes.has_shared_product =
      profile != nullptr && any_of(profile->sharing, [](const Sharing& each) { return !each.renames; });
  return nodes;
}

std::vector<NodeClass> configured_classes(const Stack& stack, const Assumptions& assumptions) {
  std::vector<NodeClass> classes;
  for (size_t number = 0; number < stack.plugins.size(); ++number) {
    const Plugin& plugin = stack.plugins[number];
    if (plugin.default_profile() == nullptr) classes.push_back(nodes_with_profile(stack, number, nullptr));
    for (const Profile& profile : plugin.profiles) {
      const bool is_used = &profile == plugin.default_profile() || is_asked_for(profile, assumptions);
      if (!is_used && profile.sharing.empty()) continue;
      classes.push_back(nodes_with_profile(stack, number, &profile));
      if (!is_used) classes.back().doubts = Doubts(Doubt::unseen_profile_label, profile.span);
    }
    for (const Profile& profile : plugin.unwired) {
      classes.push_back(nodes_with_profile(stack, number, &profile));
      classes.back().doubts = Doubts(Doubt::unwired_config, profile.span);
    }
  }
  if (classes.empty()) classes.push_back(assumed("unshared", "any GPU node", stack.span));
  return classes;
}

template <typename Test>
bool is_configured(const Stack& stack, Test test) {
  return any_of(stack.plugins, [&](const Plugin& plugin) {
    return any_of(plugin.profiles, [&](const Profile& profile) { return any_of(profile.sharing, test); });
  });
}

/// Sharing that only a selector or a resource name reveals.
std::vector<NodeClass> selected_classes(const Stack& stack, const Assumptions& assumptions) {
  const SelectedLabels& selected = assumptions.selected;
  std::vector<NodeClass> classes;
  const auto add = [&](const std::string& name, Span span) -> NodeClass& {
    return classes.emplace_back(assumed(name, format("the {} GPU nodes", name), span));
  };
  for (const char* strategy : {"time-sharing", "mps"}) {
    if (const Span span = selected.selects(gke_strategy_label, strategy)) {
      add(strategy, span).set(gke_strategy_label, {strategy, span});
    }
  }
  const bool explains_shared_product = is_configured(stack, [](const Sharing& each) { return !each.renames; });
  for (const Mechanism mechanism : {Mechanism::time_slicing, Mechanism::mps}) {
    Span span = selected.selects(strategy_label, name_of(mechanism));
    if (mechanism == Mechanism::time_slicing && !explains_shared_product) {
      span = span.otherwise(selects_shared_product(selected));
    }
    if (!span || is_configured(stack, [&](const Sharing& each) { return each.mechanism == mechanism; })) continue;
    NodeClass& nodes = add(name_of(mechanism), span);
    nodes.set(strategy_label, {name_of(mechanism), span});
    nodes.has_shared_product = true;
  }
  if (any_of(stack.plugins, [](const Plugin& each) { return each.shows_all_profiles(); })) return classes;
  for (const auto& [resource, span] : assumptions.resources) {
    const std::string base = without_shared(resource);
    const auto renames_it = [&](const Sharing& each) { return each.renames && each.resource == base; };
    if (base == resource || is_configured(stack, renames_it)) continue;
    add("shared", span).sharing = {.resource = base, .span = span, .renames = true, .doubts = Doubt::unseen_stack};
  }
  return classes;
}

}  // namespace

std::vector<NodeClass> assumed_classes(const Inventory& inventory, const Stack& stack, const Assumptions& assumptions) {
  std::vector<NodeClass> classes = configured_classes(stack, assumptions);
  const std::vector<NodeClass> selected = selected_classes(stack, assumptions);
  for (NodeClass& nodes : classes) {
    if (selected.empty() || nodes.has_shared_product || nodes.labels.contains(profile_label)) continue;
    nodes.has_shared_product = false;
    nodes.source.title = "GPU nodes that are not shared";
  }
  append(classes, selected);
  const std::vector<Taint> taints = feature_taints(inventory);
  for (NodeClass& nodes : classes) {
    nodes.set_absent(gke_strategy_label);
    if (!taints.empty()) nodes.taints = taints;
  }
  classes.push_back(assumed("amd", "any node with an AMD GPU", {}, Vendor::amd));
  classes.push_back(assumed("intel", "any node with an Intel GPU", {}, Vendor::intel));
  return classes;
}

}  // namespace gpulint::kubernetes
