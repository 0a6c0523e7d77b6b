#include <set>

#include "kubernetes/platform/hardware.hpp"
#include "kubernetes/platform/nodes.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

NodeClass read_node(const Object& node) {
  std::vector<Taint> taints = read_taints(node.spec()["taints"]);
  if (const Node& cordon = node.spec()["unschedulable"]; cordon.boolean() == true) {
    taints.push_back({"node.kubernetes.io/unschedulable", "", "NoSchedule", cordon.span()});
  }
  NodeClass nodes{.name = node.name,
                  .source = {node.cluster_id(), "node " + node.name, node.span},
                  .is_node = true,
                  .taints = std::move(taints),
                  .count = 1};
  for (auto& [key, value] : read_labels(node.root.at("metadata.labels"))) nodes.set(key, std::move(value));
  nodes.set(node_name_key, {node.name, node.span});
  const Node& allocatable = node.root.at("status.allocatable").otherwise(node.root.at("status.capacity"));
  if (!allocatable) {
    if (!nodes.labels.contains(hostname_label)) nodes.set(hostname_label, {node.name, node.span});
    return nodes;
  }
  nodes.absent = NodeClass::Absent::all;
  std::vector<Offer>& advertised = nodes.advertised.emplace();
  for (const auto& [resource, amount] : read_labels(allocatable)) {
    const auto count = static_cast<int64_t>(parse_quantity(amount.value).value_or(0));
    if (count > 0 && gpu_vendor(resource)) {
      advertised.push_back({.resource = resource, .count = count, .span = amount.span});
    }
  }
  return nodes;
}

bool belongs_to(const NodeClass& nodes, const DeclaredPool& pool) {
  if (pool.labels.empty()) return nodes.name == pool.name;
  return all_of(pool.labels, [&](const auto& each) {
    return nodes.value(each.first).value == each.second.value && nodes.labels.contains(each.first);
  });
}

/// Fills in from the policy what the nodes' own description leaves out.
void adopt(NodeClass& nodes, const DeclaredPool& pool) {
  nodes.declared = &pool;
  if (!nodes.taints || (nodes.taints->empty() && pool.taints && !nodes.is_node)) nodes.taints = pool.taints;
  if (!nodes.gpus) nodes.gpus = pool.gpus_per_node;
  if (!nodes.is_node && pool.node_count) nodes.count = pool.node_count;
  if (nodes.product.value.empty() && !pool.model.value.empty()) {
    nodes.product = pool.model;
    nodes.models = catalog::gpu_models_named(pool.model.value);
  }
  if (pool.offers && !pool.offers->empty()) nodes.vendor = gpu_vendor(pool.offers->front().resource);
  if (!nodes.vendor) nodes.vendor = Vendor::nvidia;
}

/// A pool of the policy adds facts to the nodes that it matches. If there are none, it describes nodes of its own.
void add_declared_pool(const DeclaredPool& pool, std::vector<NodeClass>& classes) {
  bool is_known = false;
  for (NodeClass& nodes : classes) {
    if (nodes.declared != nullptr || !belongs_to(nodes, pool)) continue;
    adopt(nodes, pool);
    is_known = true;
  }
  if (is_known) return;
  NodeClass nodes{.name = pool.name,
                  .source = {"Pool/" + pool.name, "pool " + pool.name, pool.span},
                  .absent = NodeClass::Absent::none};
  for (const auto& [key, value] : pool.labels) nodes.set(key, value);
  nodes.set_absent(profile_label);
  identify_gpus(nodes);
  adopt(nodes, pool);
  classes.push_back(std::move(nodes));
}

/// A label that one description states is taken to be absent from others of its sort that leave it out.
void settle_absent_labels(std::vector<NodeClass>& classes) {
  std::set<std::string> stated;
  for (const NodeClass& nodes : classes) {
    const bool lists_own_labels = nodes.is_node || nodes.absent == NodeClass::Absent::none;
    for (const auto& [key, values] : nodes.labels) {
      if (lists_own_labels || contains_any(key, {"nodepool", "nodegroup", "agentpool", "compute-class"})) {
        stated.insert(key);
      }
    }
  }
  stated.erase(std::string(node_name_key));
  for (NodeClass& nodes : classes) {
    if (nodes.absent == NodeClass::Absent::all) continue;
    for (const std::string& key : stated) {
      const bool follows_from_model = key.starts_with("nvidia.com/gpu.") || contains(key, "kubernetes.io/");
      if (nodes.may_have(key) && (nodes.is_node || !follows_from_model)) nodes.set_absent(key);
    }
  }
}

/// The number of the plugin whose selector matches the nodes most surely.
std::optional<size_t> plugin_for(const NodeClass& nodes, const Stack& stack) {
  std::optional<size_t> best;
  Match best_match = Match::no;
  for (size_t number = 0; number < stack.plugins.size(); ++number) {
    const Plugin& plugin = stack.plugins[number];
    const bool lacks_profile = plugin.is_implied() && plugin.profile_named(nodes.value(profile_label).value) == nullptr;
    Match match = lacks_profile ? Match::unsure : Match::yes;
    for (const Requirement& requirement : plugin.node_selector) match = std::min(match, nodes.meets(requirement));
    if (match <= best_match) continue;
    best = number;
    best_match = match;
  }
  return best;
}

}  // namespace

Kinds node_kinds() {
  return {"Node",
          "NodeFeatureRule",
          "NodePool",
          "Provisioner",
          "EC2NodeClass",
          "ClusterConfig",
          "ContainerNodePool",
          "ComputeClass",
          "MachineSet",
          "MachineDeployment",
          "ManagedClustersAgentPool",
          "AzureManagedMachinePool"};
}

std::vector<Taint> feature_taints(const Inventory& inventory) {
  std::vector<Taint> taints;
  for (const Object* object : inventory.of("NodeFeatureRule")) {
    for (const Node& rule : object->spec()["rules"].items()) {
      const bool matches_nvidia = contains_any(lower(to_json(rule.without("taints"))), {"10de", "nvidia"});
      if (matches_nvidia) append(taints, read_taints(rule["taints"]));
    }
  }
  return taints;
}

std::vector<NodeClass> described_classes(const Inventory& inventory, const Stack& stack) {
  std::vector<NodeClass> classes;
  for (const Object* node : inventory.of("Node", "")) classes.push_back(read_node(*node));
  append(classes, read_pool_objects(inventory));
  for (NodeClass& nodes : classes) {
    identify_gpus(nodes);
    if (const auto* own = lookup(stack.dra.nodes, nodes.name); own != nullptr && !nodes.vendor) {
      nodes.vendor = own->vendor;
    }
  }
  for (const DeclaredPool& pool : inventory.settings().pools) {
    const bool is_for_slurm = !pool.partitions.empty() && pool.labels.empty();
    if (!is_for_slurm) add_declared_pool(pool, classes);
  }
  std::erase_if(classes, [](const NodeClass& each) { return !each.vendor; });
  settle_absent_labels(classes);
  const std::vector<Taint> added = feature_taints(inventory);
  for (NodeClass& nodes : classes) {
    if (!nodes.gpus && !nodes.advertised) nodes.gpus = most_gpus_by_type(nodes);
    if (nodes.vendor != Vendor::nvidia) continue;
    const bool opts_out = nodes.value("nvidia.com/gpu.deploy.operands").value == "false" && stack.has_operator();
    if (!opts_out) nodes.plugin = plugin_for(nodes, stack);
    if (nodes.taints && !nodes.advertised) append(*nodes.taints, added);
  }
  return classes;
}

}  // namespace gpulint::kubernetes
