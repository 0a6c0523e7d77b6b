// The software that puts GPUs on offer: the GPU Operator, device plugins, and their configs.
#pragma once

#include "kubernetes/platform/stack/dra.hpp"
#include "kubernetes/platform/stack/mig_config.hpp"
#include "kubernetes/platform/stack/profile.hpp"
#include "objects/stacks.hpp"

namespace gpulint::kubernetes {

constexpr std::string_view profile_label = "nvidia.com/device-plugin.config";

Kinds stack_kinds();

struct Plugin {
  std::string object;
  Span span;
  /// Nothing if only its ConfigMap is in the input.
  std::optional<StackView> view{};
  Selector node_selector{};
  Located<std::string> config_name{};
  std::vector<Profile> profiles{};
  /// Sharing configs in ConfigMaps that no plugin names. A script may attach one.
  std::vector<Profile> unwired{};
  /// The ConfigMap that it names is not in the input.
  bool lacks_config = false;
  Located<std::string> default_name{};
  Strings fallbacks{};
  /// The name of the config file that it is started with, which counts if no fallback finds a profile.
  std::string file_name{};
  /// Set from outside the profiles, which it overrides.
  Located<std::string> mig_strategy{};
  Strings device_list{};
  Located<std::string> version{};

  bool is_implied() const { return !view; }
  bool shows_all_profiles() const { return view && !lacks_config; }
  const Profile* profile_named(std::string_view name) const;
  /// The profile of a node with no label; null if it has none.
  const Profile* default_profile() const;
  /// Empty if unknown.
  Located<std::string> strategy_under(const Profile* profile) const;
};

struct Component {
  /// As in rules/data/advisories.tsv.
  std::string name;
  std::string object;
  Located<std::string> version;
  bool cdi = false;
  /// The operator release that ships it, if the version follows from that.
  std::string shipped_by{};
  /// The place of the version only reports the release, as a label does: another number there installs no other.
  bool is_only_reported = false;
};

struct Stack {
  /// The operator's; empty if there is none.
  std::string object{};
  Span span{};
  std::vector<Plugin> plugins{};
  std::vector<Component> components{};
  /// The runtime, and not only the plugin, works through CDI.
  bool cdi_runtime = false;

  /// Whether the toolkit honours NVIDIA_VISIBLE_DEVICES from unprivileged pods; unknown without an operator's toolkit.
  Located<std::optional<bool>> honours_variable{};
  /// Whether every pod gets NVIDIA's runtime, or only those that name its class.
  std::optional<bool> is_default_runtime{};
  /// If any, the operator's release decides that, and is unknown.
  Doubts default_runtime_doubts{};
  /// The name of NVIDIA's runtime class and of its handler.
  std::string runtime_class = "nvidia";
  /// Whether a mount under /var/run/nvidia-container-devices asks for a GPU; unknown without an operator's toolkit.
  std::optional<bool> honours_mounts{};
  /// Whether the toolkit's NRI plugin injects the devices that a pod's annotations name; unknown without an operator.
  std::optional<bool> injects_by_nri{};

  /// `container`, `vm-passthrough` or `vm-vgpu`; empty unless sandbox workloads are on.
  Located<std::string> default_workload{};
  Located<std::optional<ConfidentialMode>> confidential_mode{};
  std::vector<MigConfig> mig_configs{};

  std::optional<Layer> intel_sharing{};
  Dra dra{};

  bool has_operator() const { return !object.empty(); }
};

Stack read_stack(const Inventory& inventory, Diagnostics& diagnostics);

/// The plugin that an object describes, with its profiles.
Plugin read_plugin(const Object& object, StackView view, const Inventory& inventory, Diagnostics& diagnostics);
/// Plugins for sharing configs that no object in the input refers to.
std::vector<Plugin> implied_plugins(const Inventory& inventory);
/// The sharing configs of ConfigMaps that none of these plugins names.
std::vector<Profile> unwired_profiles(const Inventory& inventory, const std::vector<Plugin>& plugins);
/// Whether a `deviceListStrategy` hands devices over through CDI.
bool lists_cdi(const Strings& device_list);

/// Fills in what the GPU Operator's ClusterPolicy or values say of the toolkit, the runtime and the versions.
void read_operator(const Object& object, Stack& stack);
/// The operator's settings, from a ClusterPolicy or from values; missing for any other object.
const yaml::Node& operator_settings(const Object& object);

}  // namespace gpulint::kubernetes
