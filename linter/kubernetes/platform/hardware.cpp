#include "kubernetes/platform/hardware.hpp"

#include "kubernetes/resources.hpp"
#include "source/glob.hpp"

namespace gpulint::kubernetes {
namespace {

bool names_machine_type(std::string_view key) {
  return key.ends_with("/instance-type") || key.ends_with("/instance-family") || key.ends_with("/sku-name");
}

bool names_product(std::string_view key) {
  return key == product_label || key == gke_accelerator_label || key.ends_with("gpu-name");
}

bool has_any_value(const LabelValues& label, std::initializer_list<std::string_view> wanted) {
  return any_of(label.values, [&](const std::string& each) { return is_one_of(lower(each), wanted); });
}

/// For a label that is surely there, with one of the listed values, and that does not say "none".
bool shows_nvidia(std::string_view key, const LabelValues& label) {
  if (key.starts_with("nvidia.com/")) {
    return !key.starts_with("nvidia.com/gpu-driver-upgrade") && !contains(key, "gpu.deploy");
  }
  if (key.ends_with("/instance-category")) {
    return all_of(label.values, [](const std::string& each) { return each == "g" || each == "p"; });
  }
  if (key == gke_accelerator_label) return true;
  if (contains_any(key, {"pci-10de", "_10de.present", "instance-gpu-", "sku-gpu-", "gke-gpu-"})) return true;
  const auto names_card = [](const std::string& each) {
    return each == "true" || contains(each, "nvidia") || !catalog::gpu_models_named(each).empty();
  };
  return is_one_of(after_last(key, '/'), {"accelerator", "gpu", "gpu-type"}) && any_of(label.values, names_card);
}

std::optional<Vendor> vendor_in_label(std::string_view key, const LabelValues& label) {
  const bool says_none = has_any_value(label, {"false", "none", "no", "0"});
  // A requirement such as `instance-gpu-count Exists` asks for GPUs without naming any.
  if (label.inverted && !label.or_absent && !says_none && contains(key, "-gpu-")) return Vendor::nvidia;
  if (label.inverted || label.or_absent || says_none) return std::nullopt;
  if (key.starts_with("amd.com/gpu")) return Vendor::amd;
  if (contains_any(key, {"gpu", "accelerator"}) && has_any_value(label, {"amd"})) return Vendor::amd;
  if (key.starts_with("gpu.intel.com/") || key == "intel.feature.node.kubernetes.io/gpu") return Vendor::intel;
  if (shows_nvidia(key, label)) return Vendor::nvidia;
  return std::nullopt;
}

/// NVIDIA's own product label wins over any other.
void identify_by_product(std::string_view key, const LabelValues& label, NodeClass& nodes) {
  if (label.inverted || label.values.empty() || (!nodes.product.value.empty() && key != product_label)) return;
  nodes.product = {join(label.values, " or "), label.span};
  nodes.models.clear();
  for (const std::string& value : label.values) append(nodes.models, models_in_label(key, value));
}

void identify_by_type(const LabelValues& label, NodeClass& nodes) {
  Strings names;
  bool all_known = true;
  for (const std::string& value : label.values) {
    const catalog::InstanceType* type = catalog::gpu_instance_type(value);
    if (type == nullptr) continue;
    if (!nodes.vendor || label.values.size() == 1) nodes.vendor = term_named<Vendor>(type->vendor);
    if (type->vgpu) nodes.vgpu = {Mechanism::vgpu, {label.span, format("{} gets a vGPU share of a card", value)}};
    all_known = all_known && !type->model.empty();
    add_once(names, type->model);
  }
  if (!all_known || names.empty() || !nodes.product.value.empty()) return;
  nodes.product = {join(names, " or "), label.span};
  for (const std::string& name : names) append(nodes.models, catalog::gpu_models_named(name));
}

/// Whether the machine type has a value that the label allows. A label on anything else allows every type.
bool allows_type(std::string_view key, const LabelValues& label, const catalog::InstanceSize& type) {
  std::string own;
  if (key.ends_with("/instance-type") || key.ends_with("/sku-name")) own = type.name;
  if (key.ends_with("/instance-family")) own = before(type.name, ".");
  if (key.ends_with("/instance-size")) own = after(type.name, ".");
  if (key.ends_with("/instance-gpu-count") || key.ends_with("/sku-gpu-count")) own = std::to_string(type.gpus);
  return own.empty() || label.is_unknown || has_any_value(label, {own}) != label.inverted;
}

/// A type or a family that is counted, or one of the AWS categories that have no GPU.
bool has_known_gpu_count(const std::string& value) {
  const std::string name = lower(value);
  return glob_match("[cmrt][0-9]*", name) ||
         any_of(catalog::all_instance_sizes(), [&](const catalog::InstanceSize& each) {
           return each.name == name || each.name.starts_with(name + ".");
         });
}

}  // namespace

catalog::GpuModels models_in_label(std::string_view key, std::string_view value) {
  if (names_machine_type(key) || key == gke_accelerator_label) {
    if (const catalog::InstanceType* type = catalog::gpu_instance_type(value)) {
      return catalog::gpu_models_named(type->model);
    }
  }
  return names_product(key) ? catalog::gpu_models_named(value) : catalog::GpuModels();
}

/// The vendor comes from the first label that shows one, unless a machine type or what the node advertises says
/// otherwise, and as a last resort from a taint.
void identify_gpus(NodeClass& nodes) {
  for (const auto& [key, label] : nodes.labels) {
    if (!nodes.vendor) nodes.vendor = vendor_in_label(key, label);
    if (names_product(key)) identify_by_product(key, label, nodes);
  }
  for (const auto& [key, label] : nodes.labels) {
    if (names_machine_type(key) && !label.inverted) identify_by_type(label, nodes);
  }
  for (const Taint& taint : nodes.known_taints()) {
    if (!nodes.vendor) nodes.vendor = gpu_vendor(taint.key);
  }
  if (nodes.advertised && !nodes.advertised->empty()) nodes.vendor = gpu_vendor(nodes.advertised->front().resource);
  if (!nodes.gpus) nodes.gpus = parse_integer(nodes.value("nvidia.com/gpu.count").value);
  if (nodes.gpus < 0 || nodes.gpus > largest_count) nodes.gpus.reset();
  const Located<std::string> vgpu = nodes.value("nvidia.com/vgpu.present");
  if (vgpu.value == "true" && !glob_match("*-[1-7]-[0-9]*[ABCQ]*", nodes.product.value)) {
    nodes.vgpu = {Mechanism::vgpu, {vgpu.span, "this node is a guest with a vGPU share of a card"}};
  }
}

std::optional<int64_t> most_gpus_by_type(const NodeClass& nodes) {
  const bool lists_known_types = any_of(nodes.labels, [](const auto& each) {
    const LabelValues& label = each.second;
    return names_machine_type(each.first) && !label.inverted && !label.is_unknown && !label.values.empty() &&
           all_of(label.values, has_known_gpu_count);
  });
  if (!lists_known_types) return std::nullopt;
  std::optional<int64_t> most;
  for (const catalog::InstanceSize& type : catalog::all_instance_sizes()) {
    const auto allows_it = [&](const auto& each) { return allows_type(each.first, each.second, type); };
    if (type.gpus > most.value_or(0) && all_of(nodes.labels, allows_it)) most = type.gpus;
  }
  return most;
}

}  // namespace gpulint::kubernetes
