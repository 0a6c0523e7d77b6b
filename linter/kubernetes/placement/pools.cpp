#include "kubernetes/placement/pools.hpp"

#include "kubernetes/platform/offers.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

bool names_a_node(std::string_view key) { return key == node_name_key || key == hostname_label; }

Match has_topology_key(const NodeClass& nodes, const std::string& key) {
  const Match match = nodes.meets({key, Operator::exists});
  const bool is_on_every_node = key == hostname_label || key.starts_with("topology.kubernetes.io/");
  return match == Match::unsure && is_on_every_node ? Match::yes : match;
}

Located<std::optional<ConfidentialMode>> confidential_mode_of(const NodeClass& nodes, const Stack& stack) {
  for (const char* key : {"nvidia.com/cc.mode.state", "nvidia.com/cc.mode"}) {
    const Located<std::string> mode = nodes.value(key);
    if (!mode.value.empty()) return {term_named<ConfidentialMode>(mode.value), mode.span};
  }
  const Located<std::string> ready = nodes.value("nvidia.com/cc.ready.state");
  if (ready.value.empty()) return stack.confidential_mode;
  return {ready.value == "true" ? ConfidentialMode::on : ConfidentialMode::off, ready.span};
}

Evidence spot_evidence(const NodeClass& nodes) {
  const auto* spot = first_where(nodes.labels, [](const auto& each) {
    return !each.second.inverted && is_spot_label(each.first, each.second.values);
  });
  return spot != nullptr ? Evidence{spot->second.span, "the provider can take these spot nodes away"} : Evidence();
}

/// What the nodes offer by themselves, then what they are presumed to offer of the resources that are asked for.
std::vector<Offer> offers_for(const NodeClass& nodes, const Stack& stack, const NodeTests& tests) {
  std::vector<Offer> offers = nodes.offers;
  for (const std::string& resource : tests.resources) {
    if (any_of(nodes.offers, [&](const Offer& each) { return each.resource == resource; })) continue;
    if (std::optional<Offer> presumed = offer_of(nodes, stack, resource)) offers.push_back(std::move(*presumed));
  }
  return offers;
}

std::string pool_name(const NodeClass& nodes) {
  if (nodes.declared != nullptr) return nodes.declared->name;
  if (!nodes.is_node) return nodes.name;
  for (const char* key : {"pool", "cloud.google.com/gke-nodepool", "karpenter.sh/nodepool",
                          "eks.amazonaws.com/nodegroup", "kubernetes.azure.com/agentpool"}) {
    if (std::string name = nodes.value(key).value; !name.empty()) return name;
  }
  return nodes.name;
}

/// A pool like these nodes, with none of them in it yet.
Pool pool_like(const NodeClass& nodes, const Platform& platform, const NodeTests& tests) {
  const Stack& stack = platform.stack();
  Pool pool{.name = pool_name(nodes),
            .title = nodes.source.title,
            .span = nodes.source.span,
            .node_count = 0,
            .vendor = nodes.vendor.value_or(Vendor::nvidia),
            .product = nodes.product,
            .models = nodes.models,
            .offers = offers_for(nodes, stack, tests),
            .confidential_mode = confidential_mode_of(nodes, stack),
            .spot = spot_evidence(nodes)};
  if (nodes.taints) pool.fenced = nodes.tainted_by_cloud || any_of(*nodes.taints, is_fence);
  if (nodes.declared != nullptr) {
    pool.dedicated_to = nodes.declared->dedicated_to;
    // A control that is in the input is evaluated, and not trusted.
    if (!platform.policies().is_named_in(nodes.declared->enforced_by.text)) {
      pool.enforced_by = nodes.declared->enforced_by;
    }
  }
  for (const std::string& key : tests.topology_keys) {
    const Match match = has_topology_key(nodes, key);
    if (match == Match::no) pool.lacking_keys.push_back(key);
    if (match == Match::unsure) pool.unsure_keys.push_back(key);
  }
  return pool;
}

/// Equal for Nodes that no test and no rule can tell apart. `pool` is the one that these would make by themselves.
std::string likeness(const NodeClass& nodes, const Pool& pool, const NodeTests& tests) {
  const std::optional<ConfidentialMode> mode = pool.confidential_mode.value;
  std::string key =
      format("{} {} {} {} {} {} {} {}\n", pool.product.value, static_cast<int>(nodes.absent),
             nodes.declared != nullptr ? nodes.declared->name : "", mode ? name_of(*mode) : "", !!pool.spot,
             name_of(pool.vendor), join(pool.lacking_keys, ","), join(pool.unsure_keys, ","));
  Strings taints;
  for (const Taint& taint : nodes.known_taints()) taints.push_back(taint.text());
  sort_unique(taints);
  key += join(taints, "\n");
  for (const Offer& offer : pool.offers) {
    key += format("\n{} {}", offer.resource, offer.count.value_or(-1));
    for (const Layer& layer : offer.layers) key += format(" {} {}", layer.source.text, layer.refuses_several == true);
  }
  const auto is_named = [&](const std::string& value) { return tests.node_names.contains(value); };
  for (const auto& [name, label] : nodes.labels) {
    if (!tests.labels.contains(name) && name != profile_label) continue;
    const bool is_anonymous = names_a_node(name) && !any_of(label.values, is_named);
    key += format("\n{}={} {}", name, is_anonymous ? "" : join(label.values, "\n"), label.or_absent);
  }
  return key;
}

void add_to_pool(const NodeClass& nodes, Pool& pool) {
  if (!nodes.is_assumed()) {
    PoolSource& source = pool.sources.emplace_back(nodes.source);
    const Taint* fence = nodes.taints ? first_where(*nodes.taints, is_fence) : nullptr;
    if (fence != nullptr) source.fence = fence->span;
  }
  if (nodes.is_node) pool.nodes.push_back(nodes.name);
  if (nodes.count && pool.node_count) {
    *pool.node_count += *nodes.count;
  } else {
    pool.node_count.reset();
  }
}

}  // namespace

void NodeTests::add(const Submission& submission) {
  for (const Request& request : submission.use.requests) {
    resources.insert(request.resource);
    vendors.insert(gpu_vendor(request.resource).value_or(Vendor::nvidia));
  }
  if (!submission.use.accesses.empty()) vendors.insert(Vendor::nvidia);
  for (const AntiAffinity& term : submission.pod.anti_affinity) topology_keys.insert(term.topology_key);
  for (const SchedulingAlternative& alternative : submission.alternatives) {
    for (const Requirement& each : alternative.needs) add(each);
  }
}

void NodeTests::add(const Requirement& requirement) {
  labels.insert(requirement.key);
  if (names_a_node(requirement.key)) node_names.insert(requirement.values.begin(), requirement.values.end());
}

Pools::Pools(const Platform& platform, const NodeTests& tests) : platform_(platform) {
  std::map<std::string, PoolId> by_likeness;
  std::map<std::string, int> name_counts;
  for (const NodeClass& nodes : platform.node_classes()) {
    const bool is_of_use = nodes.plugin || tests.vendors.contains(nodes.vendor.value_or(Vendor::nvidia));
    if (nodes.is_assumed() && !is_of_use) continue;
    Pool own = pool_like(nodes, platform, tests);
    PoolId id{table_.size()};
    if (nodes.is_node) id = by_likeness.try_emplace(likeness(nodes, own, tests), id).first->second;
    if (id.number == table_.size()) {
      if (const int count = ++name_counts[own.name]; count > 1) own.name += format("-{}", count);
      table_.add(std::move(own));
      samples_.push_back(nodes.index);
      by_sample_[nodes.index] = id;
    }
    add_to_pool(nodes, table_[id]);
    if (nodes.is_node) by_node_.emplace(nodes.name, id);
  }
  for (Pool& pool : table_) {
    if (!pool.nodes.empty()) pool.title = prose_list(pool.nodes, 2);
  }
  for (const std::string& key : tests.labels) index_label(key);
}

void Pools::index_label(const std::string& key) {
  LabelIndex& index = by_label_[key];
  for (const NodeClassId id : samples_) {
    const NodeClass& nodes = platform_.node_classes()[id];
    const LabelValues* label = lookup(nodes.labels, key);
    if (label == nullptr) {
      if (nodes.may_have(key)) index.any_value.push_back(id);
    } else if (label->inverted || label->is_unknown) {
      index.any_value.push_back(id);
    } else {
      for (const std::string& value : label->values) index.by_value[value].push_back(id);
    }
  }
}

std::optional<PoolId> Pools::pool_of_node(const std::string& name) const {
  const PoolId* found = lookup(by_node_, name);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

/// The samples that its most selective label leaves. It can land on no other.
std::vector<NodeClassId> Pools::candidates(const SchedulingAlternative& alternative) const {
  std::optional<std::vector<NodeClassId>> fewest;
  for (const Requirement& requirement : alternative.needs) {
    if (requirement.relation != Operator::in || !requirement.doubts.empty()) continue;
    const LabelIndex& index = by_label_.at(requirement.key);
    std::vector<NodeClassId> some = index.any_value;
    for (const std::string& value : requirement.values) {
      if (const auto* with_value = lookup(index.by_value, value)) append(some, *with_value);
    }
    if (!fewest || some.size() < fewest->size()) fewest = std::move(some);
  }
  return fewest ? *fewest : samples_;
}

std::vector<Reach> Pools::reach_of(const Submission& submission) const {
  std::vector<NodeClassId> among;
  for (const SchedulingAlternative& alternative : submission.alternatives) append(among, candidates(alternative));
  sort_unique(among);
  std::vector<Reach> reach;
  for (Landing& landing : land(platform_, submission, among)) {
    reach.push_back({by_sample_.at(landing.nodes), std::move(landing.doubts)});
  }
  return reach;
}

}  // namespace gpulint::kubernetes
