// The objects by which clouds and autoscalers are told to make nodes.
#include "kubernetes/pools/machine.hpp"
#include "kubernetes/resources.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

NodeClass pool_machine(const Object& object, const char* noun, const Node& labels, const Node& taints) {
  NodeClass machine{.name = object.name,
                    .source = {object.cluster_id(), format("{} {}", noun, object.name), object.span},
                    .taints = read_taints(taints)};
  for (auto& [key, value] : read_labels(labels)) machine.set(key, value);
  // An object with no name is a patch, which says nothing by leaving taints out.
  if (taints.is_placeholder() || object.partial || (object.name == "-" && !taints)) machine.taints.reset();
  return machine;
}

void set_if_given(NodeClass& machine, std::string_view key, const Node& value) {
  if (!value.texts().empty()) machine.labels[std::string(key)] = {value.texts(), value.span()};
}

/// Bottlerocket renames shared GPUs and refuses several replicas unless told otherwise: the reverse of NVIDIA's
/// defaults.
void set_bottlerocket_sharing(NodeClass& machine, const Node& strategy, const Node& options) {
  if (strategy.text() != "time-slicing") return;
  machine.sharing = {std::string(nvidia_gpu),
                     Mechanism::time_slicing,
                     options["replicas"].integer().value_or(2),
                     strategy.span(),
                     options["rename-by-default"].flag().value_or(true),
                     options["fail-requests-greater-than-one"].flag().value_or(true)};
}

/// The `key = value` lines of TOML user data, by the last part of each key.
Node toml_settings(const Node& user_data) {
  const Excerpt text = yaml::embedded_text(user_data);
  std::vector<Node> entries;
  for (std::string_view line : lines_of(text.text())) {
    line = trim(before(line, "#"));
    const Strings value = split(after(line, "="), "\"' ");
    if (!value.empty())
      entries.push_back(Node::scalar(value[0], text.span(line))
                            .keyed(std::string(after_last(trim(before(line, "=")), '.')), text.span(line)));
  }
  return Node::map(std::move(entries), user_data.span());
}

NodeClass karpenter_pool(const Object& object, const Objects& objects) {
  const Node& spec = object.spec().at("template.spec").otherwise(object.spec());
  NodeClass machine = pool_machine(
      object, "node pool", object.spec().at("template.metadata.labels").otherwise(spec["labels"]), spec["taints"]);
  machine.set("karpenter.sh/nodepool", {object.name, object.span});
  for (const Requirement& each : read_expressions(spec["requirements"])) {
    const bool lists = each.relation == Operator::in || each.relation == Operator::not_in;
    machine.labels[each.key] = {lists ? each.values : Strings(), each.span, each.relation == Operator::does_not_exist,
                                each.relation != Operator::in && each.relation != Operator::does_not_exist};
  }
  if (const Object* node_class = objects.find("EC2NodeClass", spec.at("nodeClassRef.name").text())) {
    const Node settings = toml_settings(node_class->spec()["userData"]);
    set_bottlerocket_sharing(machine, settings["device-sharing-strategy"], settings);
  }
  return machine;
}

void add_eksctl_groups(const Object& object, std::vector<NodeClass>& machines) {
  for (const char* list : {"nodeGroups", "managedNodeGroups"}) {
    for (const Node& group : object.root[list].items()) {
      NodeClass& machine = machines.emplace_back(pool_machine(object, "node group", group["labels"], group["taints"]));
      machine.name = group["name"].text_or(object.name);
      machine.source = {object.cluster_id() + "/" + machine.name, "node group " + machine.name,
                        group["name"].otherwise(group).span()};
      for (const char* key : {"alpha.eksctl.io/nodegroup-name", "eks.amazonaws.com/nodegroup"})
        machine.set(key, {machine.name, machine.source.span});
      set_if_given(machine, instance_type_label,
                   group["instanceTypes"]
                       .otherwise(group.at("instancesDistribution.instanceTypes"))
                       .otherwise(group["instanceType"]));
      if (group["spot"].boolean() == true)
        machine.set("eks.amazonaws.com/capacityType", {"SPOT", group["spot"].span()});
      if (group.at("instanceSelector.gpus").integer() > 0) machine.vendor = "nvidia";
      machine.count = group["maxSize"].otherwise(group["desiredCapacity"]).integer();
      const Node& plugin = group.at("bottlerocket.settings.kubelet-device-plugins.nvidia");
      set_bottlerocket_sharing(machine, plugin["device-sharing-strategy"], plugin["time-slicing"]);
    }
  }
}

void set_gke_accelerator(NodeClass& machine, const Node& accelerator, const Node& strategy, const Node& clients,
                         const Node& partition) {
  machine.tainted_by_cloud = true;
  set_if_given(machine, gke_accelerator_label, accelerator["type"]);
  set_if_given(machine, gke_partition_label, partition);
  set_if_given(machine, gke_clients_label, clients);
  if (strategy) machine.set(gke_strategy_label, {replace_all(lower(strategy.text()), "_", "-"), strategy.span()});
  machine.gpus = accelerator["count"].integer();
}

NodeClass gke_pool(const Object& object) {
  const Node& config = object.spec()["nodeConfig"];
  NodeClass machine = pool_machine(object, "node pool", config["labels"], config["taint"]);
  machine.set("cloud.google.com/gke-nodepool", {object.spec()["resourceID"].text_or(object.name), object.span});
  set_if_given(machine, instance_type_label, config["machineType"]);
  if (const Node& spot = config["spot"].otherwise(config["preemptible"]); spot.boolean() == true)
    machine.set("cloud.google.com/gke-spot", {"true", spot.span()});
  machine.tainted_by_cloud = true;
  for (const Node& each : config["guestAccelerator"].items()) {
    set_gke_accelerator(machine, each, each.at("gpuSharingConfig.gpuSharingStrategy"),
                        each.at("gpuSharingConfig.maxSharedClientsPerGpu"), each["gpuPartitionSize"]);
  }
  return machine;
}

void add_compute_class(const Object& object, std::vector<NodeClass>& machines) {
  for (const Node& priority : object.spec()["priorities"].items()) {
    const Node& gpu = priority["gpu"];
    if (!gpu) continue;
    NodeClass& machine = machines.emplace_back(pool_machine(object, "compute class", {}, {}));
    machine.set("cloud.google.com/compute-class", {object.name, object.span});
    set_gke_accelerator(machine, gpu, gpu.at("gpuSharing.sharingStrategy"), gpu.at("gpuSharing.maxSharedClientsPerGPU"),
                        gpu.at("gpuSharing.gpuPartitionSize"));
  }
}

NodeClass aks_pool(const Object& object) {
  const Node& spec = object.spec();
  NodeClass machine =
      pool_machine(object, "agent pool", spec["nodeLabels"], spec["nodeTaints"].otherwise(spec["taints"]));
  for (const char* key : {"kubernetes.azure.com/agentpool", "agentpool"})
    machine.set(key, {spec["azureName"].text_or(object.name), object.span});
  set_if_given(machine, instance_type_label, spec["vmSize"].otherwise(spec["sku"]));
  if (const Node& spot = spec["scaleSetPriority"]; spot.text() == "Spot")
    machine.set("kubernetes.azure.com/scalesetpriority", {"spot", spot.span()});
  if (const Node& profile = spec["gpuInstanceProfile"])
    machine.mig = {profile.span(), format("each GPU there is cut into {} instances", profile.text())};
  return machine;
}

const Node& machine_type_in(const Node& spec) {
  return spec["instanceType"].otherwise(spec["vmSize"]).otherwise(spec["machineType"]);
}

NodeClass openshift_machine_set(const Object& object) {
  const Node& spec = object.spec().at("template.spec");
  NodeClass machine = pool_machine(object, "machine set", spec.at("metadata.labels"), spec["taints"]);
  set_if_given(machine, instance_type_label, machine_type_in(spec.at("providerSpec.value")));
  if (!spec.at("providerSpec.value.gpus").items().empty()) machine.vendor = "nvidia";
  machine.count = object.spec()["replicas"].integer();
  return machine;
}

/// Only some of a NodeClass's labels reach its Node. The kubelet's flags add labels and taints too.
NodeClass cluster_api_pool(const Object& object, const Objects& objects) {
  const Node& spec = object.spec().at("template.spec");
  NodeClass machine =
      pool_machine(object, "machine deployment", object.spec().at("template.metadata.labels"), spec["taints"]);
  std::erase_if(machine.labels, [](const auto& each) {
    return !contains_any(each.first,
                         {"node-role.kubernetes.io", "node-restriction.kubernetes.io", "node.cluster.x-k8s.io"});
  });
  const auto referred = [&](const Node& reference) {
    return objects.find(reference["kind"].text(), reference["name"].text(), object.name_space);
  };
  if (const Object* hardware = referred(spec["infrastructureRef"]))
    set_if_given(machine, instance_type_label, machine_type_in(hardware->spec().at("template.spec")));
  const Object* bootstrap = referred(spec.at("bootstrap.configRef"));
  if (bootstrap == nullptr || !bootstrap->kind.starts_with("Kubeadm") || !machine.taints) {
    if (machine.taints && machine.taints->empty() && spec.at("bootstrap.configRef")) machine.taints.reset();
    machine.absent = NodeClass::Absent::none;
    return machine;
  }
  const Node& registration =
      bootstrap->spec().at("template.spec").otherwise(bootstrap->spec()).at("joinConfiguration.nodeRegistration");
  const auto flag = [&](const char* name) -> const Node& {
    return registration["kubeletExtraArgs"][name].otherwise(registration["kubeletExtraArgs"].named(name)["value"]);
  };
  append(*machine.taints, read_taints(registration["taints"]));
  for (const std::string& taint : split(flag("register-with-taints").text(), ","))
    machine.taints->push_back(parse_taint({taint, flag("register-with-taints").span()}));
  for (const std::string& pair : split(flag("node-labels").text(), ","))
    machine.set(before(pair, "="), {std::string(after(pair, "=")), flag("node-labels").span()});
  return machine;
}

}  // namespace

std::vector<NodeClass> read_pool_objects(const Objects& objects) {
  std::vector<NodeClass> machines;
  for (const Object* object : objects.all()) {
    if (object->is("karpenter.sh", "NodePool") || object->is("karpenter.sh", "Provisioner"))
      machines.push_back(karpenter_pool(*object, objects));
    if (object->is("eksctl.io", "ClusterConfig")) add_eksctl_groups(*object, machines);
    if (object->kind == "ContainerNodePool") machines.push_back(gke_pool(*object));
    if (object->is("cloud.google.com", "ComputeClass")) add_compute_class(*object, machines);
    if (is_one_of(object->kind, {"ManagedClustersAgentPool", "AzureManagedMachinePool"}))
      machines.push_back(aks_pool(*object));
    if (object->is("machine.openshift.io", "MachineSet")) machines.push_back(openshift_machine_set(*object));
    if (object->group == "cluster.x-k8s.io" && is_one_of(object->kind, {"MachineDeployment", "MachineSet"}) &&
        object->owner.empty())
      machines.push_back(cluster_api_pool(*object, objects));
  }
  for (NodeClass& machine : machines) {
    if (machine.count < 0 || machine.count > 1'000'000) machine.count.reset();
  }
  return machines;
}

}  // namespace gpulint::kubernetes
