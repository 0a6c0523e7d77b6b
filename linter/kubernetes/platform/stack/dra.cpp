#include "kubernetes/platform/stack/dra.hpp"

#include "catalog/advisories.hpp"
#include "catalog/kinds.hpp"
#include "kubernetes/resources.hpp"
#include "objects/stacks.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Layer dra_layer(Span span) {
  return {Mechanism::fractional,
          {span, "the DRA driver lets separate claims use one device"},
          {Channel::Kind::scheduler, "dra"}};
}

/// The driver's option, and whether the feature gate that it needs is open.
struct SharesOption {
  Node value;
  bool is_gate_open = false;
};

SharesOption option_in_variables(const Node& container) {
  const Node& gates = container["env"].named("FEATURE_GATES")["value"];
  return {container["env"].named("CONSUMABLE_SHARES")["value"],
          gates.is_placeholder() || contains(gates.text(), "ConsumableShares=true")};
}

SharesOption shares_option(const Object& object) {
  Node settings = operator_dra_settings(object);
  SharesOption option = option_in_variables(dra_container(object).otherwise(settings.at("gpus.kubeletPlugin")));
  if (is_dra_release(object)) {
    settings = object.release->values;
    option = option_in_variables(settings.at("kubeletPlugin.containers.gpus"));
    option.value = option.value.otherwise(settings["consumableShares"]);
  }
  const Node& gate = settings.at("featureGates.ConsumableShares");
  if (gate.flag() == true || gate.is_placeholder() || (!gate && object.partial)) option.is_gate_open = true;
  return option;
}

void add_configured_shares(const Object& object, Dra& dra) {
  const auto [value, is_gate_open] = shares_option(object);
  if (!is_gate_open || value.boolean() == false || is_one_of(value.text(), {"", "0", "1", "disabled", "none"})) return;
  dra.sharing.push_back({.layer = dra_layer(value.span()), .needs_capacity = value.text() == "memory"});
}

/// A claim that names no capacity takes each one's default, or else all of it.
bool is_taken_whole_by_default(const Node& device) {
  return any_of(device["capacity"].entries(), [](const Node& capacity) {
    const std::optional<double> usual = parse_quantity(capacity.at("requestPolicy.default").text());
    return !usual || *usual >= parse_quantity(capacity["value"].text()).value_or(0);
  });
}

void read_slices(const Inventory& inventory, Dra& dra) {
  std::map<std::pair<Vendor, bool>, DraSharing> sharing;
  bool has_unshared = false;
  for (const Object* slice : inventory.of("ResourceSlice", "resource.k8s.io")) {
    const std::optional<Vendor> vendor = gpu_vendor(slice->spec()["driver"].text());
    if (!vendor) continue;
    const std::string& node = slice->spec()["nodeName"].text();
    dra.nodes[node].vendor = *vendor;
    for (const Node& item : slice->spec()["devices"].items()) {
      const Node& device = item["basic"].otherwise(item);
      if (device.at("attributes.type.string").text_or("gpu") == "gpu") ++dra.nodes[node].gpus;
      const Node& allows = device["allowMultipleAllocations"];
      if (allows.boolean() != true) {
        has_unshared = true;
        continue;
      }
      const DraSharing own{dra_layer(allows.span()), *vendor, is_taken_whole_by_default(device)};
      sharing.try_emplace({*vendor, own.needs_capacity}, own).first->second.nodes.push_back(node);
    }
  }
  for (auto& [sort, each] : sharing) {
    sort_unique(each.nodes);
    if ((!has_unshared && sharing.size() == 1) || has(each.nodes, "")) each.nodes.clear();
    dra.sharing.push_back(std::move(each));
  }
}

/// The chart's class has served nvidia.com/gpu since 25.12, after which its releases count from 0.4.
bool installs_extended_resource(const Object& object) {
  if (!is_dra_release(object)) return !!operator_dra_settings(object);
  const catalog::Version release = catalog::parse_version(object.release->version.value);
  return release < catalog::Version{25} || release >= catalog::Version{25, 12};
}

}  // namespace

/// The same image runs the plugin for compute domains, which hands out no GPU.
const Node& dra_container(const Object& object) {
  static const Node none;
  if (!object.is("apps", "DaemonSet")) return none;
  for (const Node& container : object.spec().at("template.spec.containers").items()) {
    const std::string& image = container["image"].text();
    const std::string command = join(container["command"].texts(), " ") + join(container["args"].texts(), " ");
    const bool is_driver = catalog::stack_component_of_image(image) == "dra-driver" ||
                           contains_any(image, {"k8s-dra-driver-gpu", "dra-driver-nvidia-gpu"});
    if (is_driver && (container["name"].text() == "gpus" || contains(command, "gpu-kubelet-plugin"))) return container;
  }
  return none;
}

bool is_dra_release(const Object& object) {
  if (!object.release) return false;
  const Node& values = object.release->values;
  const bool is_its_chart = object.release->chart.empty()
                                ? values["gpuResourcesEnabledOverride"].exists()
                                : catalog::stack_component_of_chart(object.release->chart) == "dra-driver";
  return is_its_chart && values.at("resources.gpus.enabled").boolean() != false;
}

Node operator_dra_settings(const Object& object) {
  const bool is_cluster = object.is("nvidia.com", "GPUCluster");
  const bool makes_cluster = object.release && object.release->values.at("gpuCluster.deployCR").boolean() == true;
  if (!is_cluster && !makes_cluster) return {};
  const Node& settings = is_cluster ? object.spec() : object.release->values;
  return settings["draDriver"].otherwise(Node::map({}, object.span));
}

Dra read_dra(const Inventory& inventory) {
  Dra dra;
  read_slices(inventory, dra);
  for (const Object* each : inventory.of("DeviceClass")) {
    const Node& name = each->spec()["extendedResourceName"];
    if (gpu_vendor(name.text())) dra.extended_resources.emplace(name.text(), name.span());
  }
  const bool shows_class = inventory.find("DeviceClass", "gpu.nvidia.com") != nullptr;
  for (const Object& object : inventory.all()) {
    if (!object.release && !is_one_of(object.kind, {"DaemonSet", "GPUCluster"})) continue;
    add_configured_shares(object, dra);
    if (!shows_class && installs_extended_resource(object)) dra.extended_resources.emplace(nvidia_gpu, object.span);
  }
  return dra;
}

}  // namespace gpulint::kubernetes
