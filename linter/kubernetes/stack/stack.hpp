// The software that puts GPUs on offer: the GPU Operator, device plugins, and their configs.
#pragma once

#include "kubernetes/stack/mig_config.hpp"
#include "kubernetes/stack/profile.hpp"

namespace gpulint::kubernetes {

constexpr std::string_view profile_label = "nvidia.com/device-plugin.config";

/// The forms in which a stack appears in a repository, nearest to what runs first.
enum class StackView : uint8_t { cluster_policy, daemon_set, release, values };

std::optional<StackView> stack_view(const Object& object);
/// False for an operator that leaves the plugin to another release.
bool runs_device_plugin(const Object& object);

struct Plugin {
  std::string object;
  Span span;
  Selector node_selector{};
  Located<std::string> config_name{};
  /// Unknown if the ConfigMap that it names is not in the input.
  std::optional<std::vector<Profile>> profiles{};
  Located<std::string> default_name{};
  Strings fallbacks{};
  /// Set from outside the profiles, which it overrides.
  Located<std::string> mig_strategy{};
  Strings device_list{};
  Located<std::string> version{};
  /// Only its ConfigMap is in the input.
  bool is_implied = false;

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

  /// `container`, `vm-passthrough` or `vm-vgpu`; empty unless sandbox workloads are on.
  Located<std::string> default_workload{};
  Located<std::string> confidential_mode{};
  std::vector<MigConfig> mig_configs{};
  /// The operator has a MIG config of its own.
  bool has_custom_layouts = false;

  std::optional<Layer> intel_sharing{};
  /// Set if the DRA driver lets separate claims use one device.
  std::optional<Layer> claim_sharing{};
};

Stack read_stack(const Objects& objects, Diagnostics& diagnostics);

/// The plugin that an object describes, with its profiles.
Plugin read_plugin(const Object& object, StackView view, const Objects& objects, Diagnostics& diagnostics);
/// Plugins for sharing configs that no object in the input refers to.
std::vector<Plugin> implied_plugins(const Objects& objects);
/// The operator's settings, from a ClusterPolicy or from values; missing for any other object.
const yaml::Node& operator_settings(const Object& object);

}  // namespace gpulint::kubernetes
