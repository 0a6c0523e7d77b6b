#include "kubernetes/pools/pools.hpp"

#include "kubernetes/pools/offers.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

/// Adds the labels that GPU Feature Discovery would derive from the offers.
void add_discovered_labels(NodeClass& machine) {
  const Offer* gpu =
      first_where(machine.offers, [](const Offer& each) { return each.resource.starts_with(nvidia_gpu); });
  if (machine.absent == NodeClass::Absent::all || gpu == nullptr ||
      (gpu->is_presumed && machine.has_shared_product != false))
    return;
  const Layer* sharing = first_where(gpu->layers, [](const Layer& each) { return each.refuses_several.has_value(); });
  if (!machine.labels.contains(strategy_label))
    machine.set(strategy_label, {sharing != nullptr ? name_of(sharing->mechanism) : "none", machine.source.span});
  LabelValues* product = lookup(machine.labels, product_label);
  if (sharing != nullptr && gpu->resource == nvidia_gpu && product != nullptr && product->values.size() == 1 &&
      !product->values[0].ends_with("-SHARED")) {
    product->values.push_back(product->values[0] + "-SHARED");
  }
}

Match has_topology_key(const NodeClass& machine, const std::string& key) {
  const Match match = machine.meets({key, Operator::exists});
  return match == Match::unsure && (key == hostname_label || key.starts_with("topology.kubernetes.io/")) ? Match::yes
                                                                                                         : match;
}

Located<std::string> confidential_mode_of(const NodeClass& machine, const Stack& stack) {
  for (const char* key : {"nvidia.com/cc.mode.state", "nvidia.com/cc.mode"}) {
    if (Located<std::string> mode = machine.value(key); !mode.value.empty()) return mode;
  }
  const Located<std::string> ready = machine.value("nvidia.com/cc.ready.state");
  return ready.value.empty() ? stack.confidential_mode
                             : Located<std::string>{ready.value == "true" ? "on" : "off", ready.span};
}

Evidence spot_evidence(const NodeClass& machine) {
  const auto* spot = first_where(machine.labels, [](const auto& each) {
    return !each.second.inverted && is_spot_label(each.first, each.second.values);
  });
  return spot != nullptr ? Evidence{spot->second.span, "the provider can take these spot nodes away"} : Evidence();
}

/// Equal for Nodes that no workload and no rule can tell apart.
std::string likeness(const NodeClass& machine, const Stack& stack, const Demand& demand) {
  std::string key = format("{} {} {} {} {} {}", machine.product.value, static_cast<int>(machine.absent),
                           machine.declared != nullptr ? machine.declared->name : "",
                           confidential_mode_of(machine, stack).value, spot_evidence(machine).text, machine.vendor);
  Strings taints;
  for (const Taint& taint : machine.taints.value_or(std::vector<Taint>())) taints.push_back(taint.text());
  sort_unique(taints);
  key += join(taints, "\n");
  for (const Offer& offer : machine.offers) {
    key += format("\n{} {}", offer.resource, offer.count.value_or(-1));
    for (const Layer& layer : offer.layers)
      key += format(" {} {}", layer.source.text, layer.refuses_several.value_or(false));
  }
  for (const auto& [name, label] : machine.labels) {
    if (demand.selected.contains(name) || name == profile_label)
      key += format("\n{}={} {}", name, join(label.values, "\n"), label.or_absent);
  }
  for (const std::string& name : demand.topology_keys)
    key += std::to_string(static_cast<int>(has_topology_key(machine, name)));
  return key;
}

std::string pool_name(const NodeClass& machine) {
  if (machine.declared != nullptr) return machine.declared->name;
  for (const char* key : {"pool", "cloud.google.com/gke-nodepool", "karpenter.sh/nodepool",
                          "eks.amazonaws.com/nodegroup", "kubernetes.azure.com/agentpool"}) {
    if (std::string name = machine.value(key).value; machine.is_node && !name.empty()) return name;
  }
  return machine.name;
}

Pool pool_of(const NodeClass& machine, const Stack& stack, const Demand& demand) {
  Pool pool{.name = pool_name(machine),
            .title = machine.source.title,
            .span = machine.source.span,
            .node_count = 0,
            .vendor = machine.vendor,
            .product = machine.product,
            .models = machine.models,
            .offers = machine.offers,
            .confidential_mode = confidential_mode_of(machine, stack),
            .spot = spot_evidence(machine)};
  // A cordon or a node condition is no fence: it goes away.
  const auto fences = [](const Taint& each) {
    return each.excludes() && !each.key.starts_with("node.kubernetes.io/") &&
           !each.key.starts_with("node.cloudprovider.");
  };
  if (machine.taints) pool.fenced = machine.tainted_by_cloud || any_of(*machine.taints, fences);
  if (machine.declared != nullptr) {
    pool.dedicated_to = machine.declared->dedicated_to;
    pool.enforced_by = machine.declared->enforced_by;
  }
  for (const std::string& key : demand.topology_keys) {
    if (const Match match = has_topology_key(machine, key); match != Match::yes)
      (match == Match::no ? pool.lacking_keys : pool.unsure_keys).push_back(key);
  }
  return pool;
}

}  // namespace

bool is_spot_label(std::string_view key, const Strings& values) {
  const auto is = [&](const char* wanted) {
    return any_of(values, [&](const std::string& each) { return lower(each) == wanted; });
  };
  if (is_one_of(key, {"cloud.google.com/gke-spot", "cloud.google.com/gke-preemptible"})) return is("true");
  return is_one_of(key, {"karpenter.sh/capacity-type", "eks.amazonaws.com/capacityType",
                         "kubernetes.azure.com/scalesetpriority", "cloud.google.com/gke-provisioning"}) &&
         is("spot");
}

std::vector<NodeClass> group_into_pools(std::vector<NodeClass> machines, const Stack& stack, const Demand& demand,
                                        Cluster& cluster) {
  Strings wanted;
  for (const auto& [resource, span] : demand.resources) wanted.push_back(resource);
  std::vector<NodeClass> representatives;
  std::map<std::string, size_t> known;
  std::map<std::string, int> names;
  for (NodeClass& machine : machines) {
    machine.offers = offers_of(machine, stack, wanted);
    add_discovered_labels(machine);
    const size_t index = machine.is_node
                             ? known.try_emplace(likeness(machine, stack, demand), cluster.pools.size()).first->second
                             : cluster.pools.size();
    const bool is_new = index == cluster.pools.size();
    Pool& pool = is_new ? cluster.pools.emplace_back(pool_of(machine, stack, demand)) : cluster.pools[index];
    if (is_new && ++names[pool.name] > 1) pool.name += format("-{}", names[pool.name]);
    if (!machine.is_assumed()) pool.sources.push_back(machine.source);
    if (machine.is_node) pool.nodes.push_back(machine.name);
    pool.node_count =
        machine.count && pool.node_count ? std::optional(*machine.count + *pool.node_count) : std::nullopt;
    if (is_new) representatives.push_back(std::move(machine));
  }
  for (Pool& pool : cluster.pools) {
    if (!pool.nodes.empty()) pool.title = prose_list(pool.nodes, 2);
  }
  return representatives;
}

}  // namespace gpulint::kubernetes
