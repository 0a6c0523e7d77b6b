// A GPU node, or the nodes that one pool object, policy entry or assumption stands for.
#pragma once

#include "kubernetes/platform/stack/stack.hpp"

namespace gpulint::kubernetes {

constexpr std::string_view product_label = "nvidia.com/gpu.product";
constexpr std::string_view mig_config_label = "nvidia.com/mig.config";
constexpr std::string_view strategy_label = "nvidia.com/gpu.sharing-strategy";
constexpr std::string_view gke_strategy_label = "cloud.google.com/gke-gpu-sharing-strategy";
constexpr std::string_view gke_clients_label = "cloud.google.com/gke-max-shared-clients-per-gpu";
constexpr std::string_view gke_partition_label = "cloud.google.com/gke-gpu-partition-size";
constexpr std::string_view gke_accelerator_label = "cloud.google.com/gke-accelerator";
constexpr std::string_view instance_type_label = "node.kubernetes.io/instance-type";

/// A count of nodes, GPUs or pods above this is taken for a slip, and is unknown.
constexpr int64_t largest_count = 1'000'000;

enum class Match : uint8_t { no, unsure, yes };

/// The values that a label can have on these nodes.
struct LabelValues {
  Strings values{};
  Span span{};
  bool or_absent = false;
  /// Any value but `values`.
  bool inverted = false;
  /// One of the values is a placeholder, and so may be any.
  bool is_unknown = false;
};

struct NodeClass;
using NodeClassId = Id<NodeClass>;

/// It keeps all its labels, whether or not anything selects them.
struct NodeClass {
  /// Which labels, among those that it does not list, are surely absent.
  enum class Absent : uint8_t {
    /// All: a Node with a status.
    all,
    /// Those that no controller adds at run time.
    custom,
    none,
  };

  NodeClassId index{};
  std::string name;
  /// The object is empty if the class is only assumed.
  PoolSource source;
  bool is_node = false;
  Absent absent = Absent::custom;
  std::map<std::string, LabelValues, std::less<>> labels{};
  std::optional<std::vector<Taint>> taints{};
  /// The cloud taints GPU nodes by itself.
  bool tainted_by_cloud = false;
  /// The cloud or the machine image runs a device plugin there.
  bool has_own_plugin = false;
  std::optional<int64_t> count{};

  /// Nothing for nodes that show no GPU, which are no part of a platform.
  std::optional<Vendor> vendor{};
  Located<std::string> product{};
  catalog::GpuModels models{};
  /// On one node; if they differ, on the largest.
  std::optional<int64_t> gpus{};
  /// What its status advertises, before layers are added.
  std::optional<std::vector<Offer>> advertised{};
  /// What the pool object itself sets up: a vGPU under the node, MIG of unstated layout, the OS's time-slicing.
  std::optional<Layer> vgpu{};
  Evidence mig{};
  std::optional<Sharing> sharing{};

  const DeclaredPool* declared = nullptr;
  /// Among the plugins of the stack.
  std::optional<size_t> plugin{};
  /// For an assumed class: whether its product label ends in -SHARED.
  std::optional<bool> has_shared_product{};
  Doubts doubts{};
  /// What it offers whatever is asked of it. `offer_of` also knows what it may offer.
  std::vector<Offer> offers{};

  bool is_assumed() const { return source.object.empty(); }
  std::span<const Taint> known_taints() const { return taints ? std::span(*taints) : std::span<const Taint>(); }
  void set(std::string_view key, Located<std::string> value) {
    labels[std::string(key)] = {.values = {std::move(value.value)}, .span = value.span, .is_unknown = value.is_unknown};
  }
  void set_absent(std::string_view key) { labels.try_emplace(std::string(key), LabelValues{.or_absent = true}); }
  /// The label's one value; empty if it has none, or several.
  Located<std::string> value(std::string_view key) const;
  /// Whether the label is not listed, and yet may be there.
  bool may_have(std::string_view key) const;
  Match meets(const Requirement& requirement) const;
};

/// Null if no device plugin runs there.
const Plugin* plugin_on(const NodeClass& nodes, const Stack& stack);
/// The profile that the nodes' label, or else the default, selects; null if there is none.
const Profile* profile_of(const NodeClass& nodes, const Stack& stack);

/// Whether the taint keeps pods off for good. A cordon or a node condition is no fence: it goes away.
bool is_fence(const Taint& taint);

/// Whether nodes with this label can be taken away by their provider.
bool is_spot_label(std::string_view key, const Strings& values);

}  // namespace gpulint::kubernetes
