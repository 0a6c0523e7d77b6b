#include "kubernetes/pools/machine.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// Labels that kubelets, clouds and feature discovery add, but not those by which an administrator sets up sharing.
bool is_run_time_label(std::string_view key) {
  if (is_one_of(key, {profile_label, mig_config_label, gke_strategy_label, gke_clients_label, gke_partition_label}) ||
      key.starts_with("node-role."))
    return false;
  return key == node_name_key || contains_any(key, {"kubernetes.io/", "k8s.io/", "nvidia.com/", "karpenter.",
                                                    "cloud.google.com/", "amazonaws.com/", "azure.com/", "eksctl.io/",
                                                    "amd.com/", "intel.com/", "k8s.aws/", "openshift.io/"});
}

bool names_machine_type(std::string_view key) {
  return key.ends_with("/instance-type") || key.ends_with("/instance-family") || key.ends_with("/sku-name");
}

bool names_product(std::string_view key) {
  return key == product_label || key == gke_accelerator_label || key.ends_with("gpu-name");
}

bool overlap(const catalog::GpuModels& one, const catalog::GpuModels& other) {
  return one.empty() || other.empty() || any_of(one, [&](const catalog::GpuModel* each) { return has(other, each); });
}

Match meets_listed(const LabelValues& label, const Requirement& requirement) {
  bool holds = label.or_absent && requirement.accepts(nullptr);
  if (!label.inverted) {
    holds = holds || any_of(label.values, [&](const std::string& value) { return requirement.accepts(&value); });
    if (!holds && any_of(label.values, yaml::is_placeholder)) return Match::unsure;
  } else if (requirement.relation == Operator::in) {
    holds = any_of(requirement.values, [&](const std::string& value) { return !has(label.values, value); });
  } else {
    holds = holds || requirement.relation != Operator::does_not_exist;
  }
  return holds ? Match::yes : Match::no;
}

std::string vendor_in_label(std::string_view key, const LabelValues& label) {
  const auto is_any = [&](std::initializer_list<std::string_view> wanted) {
    return any_of(label.values, [&](const std::string& each) { return is_one_of(lower(each), wanted); });
  };
  if (label.or_absent || is_any({"false", "none", "no", "0"}) != label.inverted)
    return label.inverted && contains(key, "-gpu-") ? "nvidia" : "";
  if (label.inverted) return "";
  if (key.starts_with("amd.com/gpu") || (contains_any(key, {"gpu", "accelerator"}) && is_any({"amd"}))) return "amd";
  if (key.starts_with("gpu.intel.com/") || key == "intel.feature.node.kubernetes.io/gpu") return "intel";
  if (key.starts_with("nvidia.com/"))
    return key.starts_with("nvidia.com/gpu-driver-upgrade") || contains(key, "gpu.deploy") ? "" : "nvidia";
  if (key.ends_with("/instance-category"))
    return all_of(label.values, [](const std::string& each) { return each == "g" || each == "p"; }) ? "nvidia" : "";
  const bool by_value = is_one_of(after_last(key, '/'), {"accelerator", "gpu", "gpu-type"}) &&
                        any_of(label.values, [](const std::string& each) {
                          return each == "true" || contains(each, "nvidia") || !catalog::gpu_models_named(each).empty();
                        });
  return by_value || contains_any(key, {"pci-10de", "_10de.present", "instance-gpu-", "sku-gpu-", "gke-gpu-"}) ||
                 key == gke_accelerator_label
             ? "nvidia"
             : "";
}

void identify_by_type(const LabelValues& label, NodeClass& machine) {
  Strings names;
  bool all_known = true;
  for (const std::string& value : label.values) {
    const catalog::InstanceType* type = catalog::gpu_instance_type(value);
    if (type == nullptr) continue;
    if (machine.vendor.empty() || label.values.size() == 1) machine.vendor = type->vendor;
    if (type->vgpu) machine.vgpu = {Mechanism::vgpu, {label.span, format("{} gets a vGPU share of a card", value)}};
    all_known = all_known && !type->model.empty();
    add_once(names, type->model);
  }
  if (!all_known || names.empty() || !machine.product.value.empty()) return;
  machine.product = {join(names, " or "), label.span};
  for (const std::string& name : names) append(machine.models, catalog::gpu_models_named(name));
}

}  // namespace

Located<std::string> NodeClass::value(std::string_view key) const {
  const LabelValues* label = lookup(labels, key);
  if (label == nullptr || label->inverted || label->values.size() != 1) return {};
  return {label->values[0], label->span};
}

bool NodeClass::may_have(std::string_view key) const {
  return absent != Absent::all && !labels.contains(key) && (absent == Absent::none || is_run_time_label(key));
}

Match NodeClass::meets(const Requirement& requirement) const {
  if (requirement.relation == Operator::never) return Match::no;
  if (const LabelValues* label = lookup(labels, requirement.key)) return meets_listed(*label, requirement);
  if (!may_have(requirement.key)) return requirement.accepts(nullptr) ? Match::yes : Match::no;
  if (requirement.relation != Operator::in) return Match::unsure;
  const bool can_hold = any_of(requirement.values, [&](const std::string& wanted) {
    if (requirement.key == product_label && has_shared_product && wanted.ends_with("-SHARED") != *has_shared_product)
      return false;
    return overlap(models, models_in_label(requirement.key, wanted));
  });
  return can_hold ? Match::unsure : Match::no;
}

catalog::GpuModels models_in_label(std::string_view key, std::string_view value) {
  if (!names_machine_type(key) && !names_product(key)) return {};
  const catalog::InstanceType* type =
      names_machine_type(key) || key == gke_accelerator_label ? catalog::gpu_instance_type(value) : nullptr;
  return catalog::gpu_models_named(type != nullptr ? type->model : names_product(key) ? value : "");
}

bool identify_gpus(NodeClass& machine) {
  for (const auto& [key, label] : machine.labels) {
    if (machine.vendor.empty()) machine.vendor = vendor_in_label(key, label);
    if (!names_product(key) || label.inverted || label.values.empty() ||
        (!machine.product.value.empty() && key != product_label))
      continue;
    machine.product = {join(label.values, " or "), label.span};
    machine.models.clear();
    for (const std::string& value : label.values) append(machine.models, models_in_label(key, value));
  }
  for (const auto& [key, label] : machine.labels) {
    if (names_machine_type(key) && !label.inverted) identify_by_type(label, machine);
  }
  for (const Taint& taint : machine.taints.value_or(std::vector<Taint>())) {
    if (machine.vendor.empty()) machine.vendor = gpu_vendor(taint.key);
  }
  if (machine.advertised && !machine.advertised->empty())
    machine.vendor = gpu_vendor(machine.advertised->front().resource);
  if (!machine.gpus) machine.gpus = parse_integer(machine.value("nvidia.com/gpu.count").value);
  if (machine.gpus < 0 || machine.gpus > 1'000'000) machine.gpus.reset();
  if (const auto present = machine.value("nvidia.com/vgpu.present"); present.value == "true") {
    const bool mig_backed = glob_match("*-[1-7]-[0-9]*[ABCQ]*", machine.product.value);
    if (!mig_backed)
      machine.vgpu = {Mechanism::vgpu, {present.span, "this node is a guest with a vGPU share of a card"}};
  }
  return !machine.vendor.empty();
}

std::vector<NodeClass> read_nodes(const Objects& objects) {
  std::vector<NodeClass> machines;
  for (const Object* node : objects.of("Node", "")) {
    NodeClass& machine =
        machines.emplace_back(NodeClass{.name = node->name,
                                        .source = {node->cluster_id(), "node " + node->name, node->span},
                                        .is_node = true,
                                        .taints = read_taints(node->spec()["taints"]),
                                        .count = 1});
    for (auto& [key, value] : read_labels(node->root.at("metadata.labels"))) machine.set(key, value);
    machine.set(node_name_key, {node->name, node->span});
    const Node& cordon = node->spec()["unschedulable"];
    if (cordon.boolean() == true)
      machine.taints->push_back({"node.kubernetes.io/unschedulable", "", "NoSchedule", cordon.span()});
    const Node& allocatable = node->root.at("status.allocatable").otherwise(node->root.at("status.capacity"));
    if (!allocatable) {
      if (!machine.labels.contains(hostname_label)) machine.set(hostname_label, {node->name, node->span});
      continue;
    }
    machine.absent = NodeClass::Absent::all;
    machine.advertised.emplace();
    for (const auto& [resource, amount] : read_labels(allocatable)) {
      const auto count = static_cast<int64_t>(parse_quantity(amount.value).value_or(0));
      if (count > 0 && !gpu_vendor(resource).empty())
        machine.advertised->push_back({.resource = resource, .count = count, .span = amount.span});
    }
  }
  return machines;
}

}  // namespace gpulint::kubernetes
