#include "kubernetes/pools/pools.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

bool belongs_to(const NodeClass& machine, const DeclaredPool& pool) {
  if (pool.labels.empty()) return machine.name == pool.name;
  return all_of(pool.labels, [&](const auto& each) {
    return machine.value(each.first).value == each.second.value && machine.labels.contains(each.first);
  });
}

void adopt(NodeClass& machine, const DeclaredPool& pool) {
  machine.declared = &pool;
  if (!machine.taints || (machine.taints->empty() && pool.taints && !machine.is_node)) machine.taints = pool.taints;
  if (!machine.gpus) machine.gpus = pool.gpus_per_node;
  if (!machine.is_node && pool.node_count) machine.count = pool.node_count;
  if (machine.product.value.empty() && !pool.model.value.empty()) {
    machine.product = pool.model;
    machine.models = catalog::gpu_models_named(pool.model.value);
  }
  if (pool.offers && !pool.offers->empty()) machine.vendor = gpu_vendor(pool.offers->front().resource);
  if (machine.vendor.empty()) machine.vendor = "nvidia";
}

/// A label that one description states is taken to be absent from others of its sort that leave it out.
void settle_absent_labels(std::vector<NodeClass>& machines) {
  std::set<std::string> stated;
  for (const NodeClass& machine : machines) {
    for (const auto& [key, label] : machine.labels) {
      const bool names_pool = contains_any(key, {"nodepool", "nodegroup", "agentpool", "compute-class"});
      if (key != node_name_key && (names_pool || machine.is_node || machine.absent == NodeClass::Absent::none))
        stated.insert(key);
    }
  }
  for (NodeClass& machine : machines) {
    for (const std::string& key : machine.absent == NodeClass::Absent::all ? std::set<std::string>() : stated) {
      const bool follows_from_model = key.starts_with("nvidia.com/gpu.") || contains(key, "kubernetes.io/");
      if (machine.may_have(key) && (machine.is_node || !follows_from_model)) machine.set_absent(key);
    }
  }
}

const Plugin* plugin_on(const NodeClass& machine, const Stack& stack) {
  const Plugin* best = nullptr;
  Match best_match = Match::no;
  for (const Plugin& plugin : stack.plugins) {
    Match match = plugin.is_implied && plugin.profile_named(machine.value(profile_label).value) == nullptr
                      ? Match::unsure
                      : Match::yes;
    for (const Requirement& requirement : plugin.node_selector) match = std::min(match, machine.meets(requirement));
    if (match > best_match) best = &plugin;
    best_match = std::max(best_match, match);
  }
  return best;
}

}  // namespace

std::vector<Taint> feature_taints(const Objects& objects) {
  std::vector<Taint> taints;
  for (const Object* object : objects.of("NodeFeatureRule")) {
    for (const yaml::Node& rule : object->spec()["rules"].items()) {
      if (contains_any(lower(to_json(rule.without("taints"))), {"10de", "nvidia"}))
        append(taints, read_taints(rule["taints"]));
    }
  }
  return taints;
}

std::vector<NodeClass> described_machines(const Objects& objects, const ClusterSettings& settings, const Stack& stack) {
  std::vector<NodeClass> machines = read_nodes(objects);
  append(machines, read_pool_objects(objects));
  for (NodeClass& machine : machines) identify_gpus(machine);
  for (const DeclaredPool& pool : settings.pools) {
    if (!pool.partitions.empty() && pool.labels.empty()) continue;
    bool is_known = false;
    for (NodeClass& machine : machines) {
      if (machine.declared != nullptr || !belongs_to(machine, pool)) continue;
      adopt(machine, pool);
      is_known = true;
    }
    if (is_known) continue;
    NodeClass& machine =
        machines.emplace_back(NodeClass{.name = pool.name,
                                        .source = {"Pool/" + pool.name, "pool " + pool.name, pool.span},
                                        .absent = NodeClass::Absent::none});
    for (const auto& [key, value] : pool.labels) machine.set(key, value);
    machine.set_absent(profile_label);
    identify_gpus(machine);
    adopt(machine, pool);
  }
  std::erase_if(machines, [](const NodeClass& machine) { return machine.vendor.empty(); });
  settle_absent_labels(machines);
  const std::vector<Taint> added = feature_taints(objects);
  for (NodeClass& machine : machines) {
    if (machine.vendor != "nvidia") continue;
    if (machine.value("nvidia.com/gpu.deploy.operands").value != "false" || stack.object.empty())
      machine.plugin = plugin_on(machine, stack);
    if (machine.taints && !machine.advertised) append(*machine.taints, added);
  }
  return machines;
}

}  // namespace gpulint::kubernetes
