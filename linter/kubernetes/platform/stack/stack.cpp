#include "kubernetes/platform/stack/stack.hpp"

#include "catalog/kinds.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// How many containers Intel's plugin lets share a GPU; missing if the object does not say.
Node intel_clients(const Object& object, std::string_view chart) {
  if (object.release && chart == "intel-plugin") return object.release->values["sharedDevNum"];
  if (object.kind == "GpuDevicePlugin") return object.spec()["sharedDevNum"];
  if (!object.is("apps", "DaemonSet")) return {};
  for (const Node& container : object.spec().at("template.spec.containers").items()) {
    const std::span<const Node> words = container["args"].items();
    for (size_t i = 0; i < words.size(); ++i) {
      if (!contains(words[i].text(), "-shared-dev-num")) continue;
      if (!contains(words[i].text(), "=") && i + 1 < words.size()) return words[i + 1];
      return words[i].with_text(std::string(after(words[i].text(), "=")));
    }
  }
  return {};
}

void read_intel_sharing(const Object& object, Stack& stack) {
  const std::string_view chart = object.release ? catalog::stack_component_of_chart(object.release->chart) : "";
  if (const Node clients = intel_clients(object, chart); clients.integer() > 1) {
    stack.intel_sharing = {Mechanism::fractional,
                           {clients.span(), format("{} containers can share each Intel GPU", clients.text())},
                           {Channel::Kind::pool, "intel"}};
  }
}

/// Whether the object shows a stack that has been read already, in a form that is `nearest` to what runs.
bool is_repeated(const Object& object, StackView view, StackView nearest, const Stack& stack) {
  if (is_gpu_operator(object)) return stack.has_operator();
  const bool is_operand = object.owner() != nullptr && object.owner()->kind == "ClusterPolicy";
  if (view == StackView::daemon_set && is_operand && stack.has_operator()) return true;
  return view != nearest && !stack.plugins.empty() && (view == StackView::values || nearest == StackView::daemon_set);
}

bool uses_cdi(const Plugin& plugin) {
  if (!plugin.device_list.empty()) return lists_cdi(plugin.device_list);
  return any_of(plugin.profiles, [](const Profile& each) { return lists_cdi(each.device_list); });
}

}  // namespace

Kinds stack_kinds() {
  return {"ClusterPolicy", "DaemonSet",    "ConfigMap",   "GpuDevicePlugin", "RuntimeClass",
          "GPUCluster",    "NVIDIADriver", "DeviceClass", "ResourceSlice"};
}

Stack read_stack(const Inventory& inventory, Diagnostics& diagnostics) {
  Stack stack{.mig_configs = read_mig_configs(inventory, diagnostics), .dra = read_dra(inventory)};
  std::vector<std::pair<StackView, const Object*>> views;
  for (const Object& object : inventory.all()) {
    if (const std::optional<StackView> view = stack_view(object)) views.emplace_back(*view, &object);
    read_intel_sharing(object, stack);
    if (object.is("nvidia.com", "NVIDIADriver") && object.spec()["driverType"].text() != "vgpu-host-manager") {
      stack.components.push_back({"driver", object.cluster_id(), object.spec()["version"].located()});
    }
  }
  sort_stably(views, [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [view, object] : views) {
    if (is_repeated(*object, view, views[0].first, stack)) continue;
    const bool is_operator = is_gpu_operator(*object);
    if (is_operator) read_operator(*object, stack);
    if (!runs_device_plugin(*object)) continue;
    const Plugin& plugin = stack.plugins.emplace_back(read_plugin(*object, view, inventory, diagnostics));
    if (!is_operator) stack.components.push_back({"device-plugin", plugin.object, plugin.version, uses_cdi(plugin)});
  }
  if (!stack.plugins.empty()) stack.plugins[0].unwired = unwired_profiles(inventory, stack.plugins);
  if (stack.plugins.empty()) stack.plugins = implied_plugins(inventory);
  return stack;
}

}  // namespace gpulint::kubernetes
