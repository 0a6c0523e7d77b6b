// The objects by which clouds and autoscalers are told to make nodes.
#include "kubernetes/platform/nodes.hpp"
#include "kubernetes/resources.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

NodeClass pool_class(const Object& object, const char* noun, const Node& labels, const Node& taints) {
  NodeClass nodes{.name = object.name,
                  .source = {object.cluster_id(), format("{} {}", noun, object.name), object.span},
                  .taints = read_taints(taints)};
  nodes.source.group = object.group;
  for (auto& [key, value] : read_labels(labels)) nodes.set(key, value);
  // An object with no name is a patch, which says nothing by leaving taints out.
  if (taints.is_placeholder() || object.partial || (object.name == "-" && !taints)) nodes.taints.reset();
  return nodes;
}

void set_if_given(NodeClass& nodes, std::string_view key, const Node& value) {
  if (value.texts().empty()) return;
  const bool is_unknown =
      value.is_placeholder() || any_of(value.items(), [](const Node& each) { return each.is_placeholder(); });
  nodes.labels[std::string(key)] = {.values = value.texts(), .span = value.span(), .is_unknown = is_unknown};
}

/// Bottlerocket renames shared GPUs and refuses several replicas unless told otherwise: the reverse of NVIDIA's
/// defaults.
void set_bottlerocket_sharing(NodeClass& nodes, const Node& strategy, const Node& options) {
  if (strategy.text() != "time-slicing") return;
  nodes.sharing = Sharing{.resource = std::string(nvidia_gpu),
                          .mechanism = Mechanism::time_slicing,
                          .replicas = options["replicas"].integer().value_or(2),
                          .span = strategy.span(),
                          .renames = options["rename-by-default"].flag().value_or(true),
                          .refuses_several = options["fail-requests-greater-than-one"].flag().value_or(true)};
}

/// The `key = value` lines of TOML user data, by the last part of each key.
Node toml_settings(const Node& user_data) {
  const Excerpt text = yaml::embedded_text(user_data);
  std::vector<Node> entries;
  for (std::string_view line : lines_of(text.text())) {
    line = trim(before(line, "#"));
    const Strings value = split(after(line, "="), "\"' ");
    if (value.empty()) continue;
    const std::string key(after_last(trim(before(line, "=")), '.'));
    entries.push_back(Node::scalar(value[0], text.span(line)).keyed(key, text.span(line)));
  }
  return Node::map(std::move(entries), user_data.span());
}

/// Requirements on one key all hold.
void narrow_label(const Requirement& requirement, LabelValues& label) {
  if (!requirement.doubts.empty() || label.is_unknown) return;
  label.or_absent = label.or_absent && requirement.accepts(nullptr);
  if (!label.inverted) {
    std::erase_if(label.values, [&](const std::string& value) { return !requirement.accepts(&value); });
  } else if (requirement.relation == Operator::not_in) {
    append(label.values, requirement.values);
  }
}

NodeClass karpenter_pool(const Object& object, const Inventory& inventory) {
  const Node& spec = object.spec().at("template.spec").otherwise(object.spec());
  NodeClass nodes = pool_class(object, "node pool",
                               object.spec().at("template.metadata.labels").otherwise(spec["labels"]), spec["taints"]);
  nodes.set("karpenter.sh/nodepool", {object.name, object.span});
  for (const Requirement& each : read_expressions(spec["requirements"])) {
    const bool lists = each.relation == Operator::in || each.relation == Operator::not_in;
    const bool is_absent = each.relation == Operator::does_not_exist;
    if (LabelValues* earlier = lookup(nodes.labels, each.key); earlier != nullptr && each.relation != Operator::in) {
      narrow_label(each, *earlier);
      continue;
    }
    nodes.labels[each.key] = {.values = lists ? each.values : Strings(),
                              .span = each.span,
                              .or_absent = is_absent || each.relation == Operator::not_in,
                              .inverted = each.relation != Operator::in && !is_absent,
                              .is_unknown = !each.doubts.empty()};
  }
  if (const Object* node_class = inventory.find("EC2NodeClass", spec.at("nodeClassRef.name").text())) {
    nodes.has_own_plugin = contains(lower(to_json(node_class->spec().without("userData"))), "bottlerocket");
    const Node settings = toml_settings(node_class->spec()["userData"]);
    set_bottlerocket_sharing(nodes, settings["device-sharing-strategy"], settings);
  }
  // EKS Auto Mode.
  if (spec.at("nodeClassRef.group").text() == "eks.amazonaws.com") nodes.has_own_plugin = true;
  return nodes;
}

void add_eksctl_groups(const Object& object, std::vector<NodeClass>& classes) {
  for (const char* list : {"nodeGroups", "managedNodeGroups"}) {
    for (const Node& group : object.root[list].items()) {
      NodeClass& nodes = classes.emplace_back(pool_class(object, "node group", group["labels"], group["taints"]));
      nodes.name = group["name"].text_or(object.name);
      nodes.source = {object.cluster_id() + "/" + nodes.name, "node group " + nodes.name,
                      group["name"].otherwise(group).span()};
      for (const char* key : {"alpha.eksctl.io/nodegroup-name", "eks.amazonaws.com/nodegroup"}) {
        nodes.set(key, {nodes.name, nodes.source.span});
      }
      set_if_given(nodes, instance_type_label,
                   group["instanceTypes"]
                       .otherwise(group.at("instancesDistribution.instanceTypes"))
                       .otherwise(group["instanceType"]));
      if (group["spot"].boolean() == true) nodes.set("eks.amazonaws.com/capacityType", {"SPOT", group["spot"].span()});
      if (group.at("instanceSelector.gpus").integer() > 0) nodes.vendor = Vendor::nvidia;
      nodes.count = group["maxSize"].otherwise(group["desiredCapacity"]).integer();
      nodes.has_own_plugin = group["amiFamily"].text().starts_with("Bottlerocket");
      const Node& plugin = group.at("bottlerocket.settings.kubelet-device-plugins.nvidia");
      set_bottlerocket_sharing(nodes, plugin["device-sharing-strategy"], plugin["time-slicing"]);
    }
  }
}

void set_gke_accelerator(NodeClass& nodes, const Node& accelerator, const Node& strategy, const Node& clients,
                         const Node& partition) {
  nodes.tainted_by_cloud = true;
  set_if_given(nodes, gke_accelerator_label, accelerator["type"]);
  set_if_given(nodes, gke_partition_label, partition);
  set_if_given(nodes, gke_clients_label, clients);
  if (strategy) nodes.set(gke_strategy_label, {replace_all(lower(strategy.text()), "_", "-"), strategy.span()});
  nodes.gpus = accelerator["count"].integer();
}

NodeClass gke_pool(const Object& object) {
  const Node& config = object.spec()["nodeConfig"];
  NodeClass nodes = pool_class(object, "node pool", config["labels"], config["taint"]);
  nodes.set("cloud.google.com/gke-nodepool", {object.spec()["resourceID"].text_or(object.name), object.span});
  set_if_given(nodes, instance_type_label, config["machineType"]);
  if (const Node& spot = config["spot"].otherwise(config["preemptible"]); spot.boolean() == true) {
    nodes.set("cloud.google.com/gke-spot", {"true", spot.span()});
  }
  nodes.tainted_by_cloud = true;
  for (const Node& each : config["guestAccelerator"].items()) {
    set_gke_accelerator(nodes, each, each.at("gpuSharingConfig.gpuSharingStrategy"),
                        each.at("gpuSharingConfig.maxSharedClientsPerGpu"), each["gpuPartitionSize"]);
  }
  return nodes;
}

void add_compute_class(const Object& object, std::vector<NodeClass>& classes) {
  for (const Node& priority : object.spec()["priorities"].items()) {
    const Node& gpu = priority["gpu"];
    if (!gpu) continue;
    NodeClass& nodes = classes.emplace_back(pool_class(object, "compute class", {}, {}));
    nodes.set("cloud.google.com/compute-class", {object.name, object.span});
    set_gke_accelerator(nodes, gpu, gpu.at("gpuSharing.sharingStrategy"), gpu.at("gpuSharing.maxSharedClientsPerGPU"),
                        gpu.at("gpuSharing.gpuPartitionSize"));
  }
}

void set_mig_profile(NodeClass& nodes, const Node& profile) {
  if (profile) nodes.mig = {profile.span(), format("each GPU there is cut into {} instances", profile.text())};
}

NodeClass aks_pool(const Object& object) {
  const Node& spec = object.spec();
  NodeClass nodes = pool_class(object, "agent pool", spec["nodeLabels"], spec["nodeTaints"].otherwise(spec["taints"]));
  for (const char* key : {"kubernetes.azure.com/agentpool", "agentpool"}) {
    nodes.set(key, {spec["azureName"].text_or(object.name), object.span});
  }
  set_if_given(nodes, instance_type_label, spec["vmSize"].otherwise(spec["sku"]));
  if (const Node& spot = spec["scaleSetPriority"]; spot.text() == "Spot") {
    nodes.set("kubernetes.azure.com/scalesetpriority", {"spot", spot.span()});
  }
  set_mig_profile(nodes, spec["gpuInstanceProfile"]);
  return nodes;
}

/// The form in which the Terraform reader gives a pool of any cloud; terraform/readers/pool.hpp has its fields.
NodeClass terraform_pool(const Object& object) {
  const Node& spec = object.spec();
  NodeClass nodes = pool_class(object, spec["noun"].text().c_str(), {}, spec["taints"]);
  for (const Node& label : spec["labels"].entries()) set_if_given(nodes, label.key(), label);
  if (spec["otherLabels"]) nodes.absent = NodeClass::Absent::none;
  if (spec["hasGpus"]) nodes.vendor = Vendor::nvidia;
  nodes.tainted_by_cloud = spec["taintedByCloud"].exists();
  nodes.count = spec["count"].integer();
  nodes.gpus = spec["gpus"].integer();
  set_mig_profile(nodes, spec["migProfile"]);
  return nodes;
}

const Node& machine_type_in(const Node& spec) {
  return spec["instanceType"].otherwise(spec["vmSize"]).otherwise(spec["machineType"]);
}

NodeClass openshift_machine_set(const Object& object) {
  const Node& spec = object.spec().at("template.spec");
  NodeClass nodes = pool_class(object, "machine set", spec.at("metadata.labels"), spec["taints"]);
  set_if_given(nodes, instance_type_label, machine_type_in(spec.at("providerSpec.value")));
  if (!spec.at("providerSpec.value.gpus").items().empty()) nodes.vendor = Vendor::nvidia;
  nodes.count = object.spec()["replicas"].integer();
  return nodes;
}

/// kubeadm writes the kubelet's flags as a map, or as a list of names and values.
const Node& kubelet_flag(const Node& registration, const char* name) {
  const Node& flags = registration["kubeletExtraArgs"];
  return flags[name].otherwise(flags.named(name)["value"]);
}

/// The labels and taints with which kubeadm registers the nodes, whose other taints must be known.
void add_registration(const Node& registration, NodeClass& nodes) {
  append(*nodes.taints, read_taints(registration["taints"]));
  const Node& taints = kubelet_flag(registration, "register-with-taints");
  for (const std::string& taint : split(taints.text(), ",")) {
    nodes.taints->push_back(parse_taint({taint, taints.span()}));
  }
  const Node& labels = kubelet_flag(registration, "node-labels");
  for (const std::string& pair : split(labels.text(), ",")) {
    nodes.set(before(pair, "="), {std::string(after(pair, "=")), labels.span()});
  }
}

/// Only some of a Machine's labels reach its Node. The kubelet's flags add labels and taints too.
NodeClass cluster_api_pool(const Object& object, const Inventory& inventory) {
  const Node& spec = object.spec().at("template.spec");
  NodeClass nodes =
      pool_class(object, "machine deployment", object.spec().at("template.metadata.labels"), spec["taints"]);
  std::erase_if(nodes.labels, [](const auto& each) {
    return !contains_any(each.first,
                         {"node-role.kubernetes.io", "node-restriction.kubernetes.io", "node.cluster.x-k8s.io"});
  });
  const auto referred = [&](const Node& reference) {
    return inventory.find(reference["kind"].text(), reference["name"].text(), object.name_space);
  };
  if (const Object* hardware = referred(spec["infrastructureRef"])) {
    set_if_given(nodes, instance_type_label, machine_type_in(hardware->spec().at("template.spec")));
  }
  const Object* bootstrap = referred(spec.at("bootstrap.configRef"));
  if (bootstrap == nullptr || !bootstrap->kind.starts_with("Kubeadm") || !nodes.taints) {
    if (nodes.taints && nodes.taints->empty() && spec.at("bootstrap.configRef")) nodes.taints.reset();
    nodes.absent = NodeClass::Absent::none;
    return nodes;
  }
  const Node& config = bootstrap->spec().at("template.spec").otherwise(bootstrap->spec());
  add_registration(config.at("joinConfiguration.nodeRegistration"), nodes);
  return nodes;
}

}  // namespace

std::vector<NodeClass> read_pool_objects(const Inventory& inventory) {
  std::vector<NodeClass> classes;
  for (const Object& object : inventory.all()) {
    const bool is_cluster_api = object.group == "cluster.x-k8s.io" && object.owner() == nullptr;
    if (object.is("karpenter.sh", "NodePool") || object.is("karpenter.sh", "Provisioner")) {
      classes.push_back(karpenter_pool(object, inventory));
    } else if (object.is("terraform.gpulint", "NodePool")) {
      classes.push_back(terraform_pool(object));
    } else if (object.is("eksctl.io", "ClusterConfig")) {
      add_eksctl_groups(object, classes);
    } else if (object.kind == "ContainerNodePool") {
      classes.push_back(gke_pool(object));
    } else if (object.is("cloud.google.com", "ComputeClass")) {
      add_compute_class(object, classes);
    } else if (is_one_of(object.kind, {"ManagedClustersAgentPool", "AzureManagedMachinePool"})) {
      classes.push_back(aks_pool(object));
    } else if (object.is("machine.openshift.io", "MachineSet")) {
      classes.push_back(openshift_machine_set(object));
    } else if (is_cluster_api && is_one_of(object.kind, {"MachineDeployment", "MachineSet"})) {
      classes.push_back(cluster_api_pool(object, inventory));
    }
  }
  for (NodeClass& nodes : classes) {
    if (nodes.count < 0 || nodes.count > largest_count) nodes.count.reset();
  }
  return classes;
}

}  // namespace gpulint::kubernetes
