#include "slurm/pools.hpp"

#include <set>

#include "slurm/files/hostlist.hpp"
#include "slurm/gres_faults.hpp"
#include "slurm/offers.hpp"

namespace gpulint::slurm {
namespace {

/// For each node, the number of its class.
using Classes = std::vector<uint32_t>;

/// Splits each class of nodes in two by whether they are marked. There are at most `old_count`; gives how many there
/// are afterwards.
size_t refine(Classes& classes, size_t old_count, const std::vector<bool>& marks) {
  constexpr uint32_t unseen = UINT32_MAX;
  std::vector<uint32_t> new_numbers(2 * old_count, unseen);
  uint32_t new_count = 0;
  for (size_t node = 0; node < classes.size(); ++node) {
    uint32_t& number = new_numbers[2 * size_t{classes[node]} + (marks[node] ? 1 : 0)];
    if (number == unseen) number = new_count++;
    classes[node] = number;
  }
  return new_count;
}

Classes classes_by_gres(const Config& config) {
  Classes classes(config.nodes.size());
  std::map<std::pair<bool, std::string>, uint32_t> known;
  for (const NodeLine& line : config.node_lines) {
    std::string all_gres;
    for (const Gres& gres : line.gres) {
      all_gres += format("{} {} {},", gres.resource(), gres.count.value_or(-1), gres.no_consume);
    }
    const uint32_t number = known.try_emplace({line.doubts.empty(), all_gres}, known.size()).first->second;
    std::fill_n(classes.begin() + static_cast<ptrdiff_t>(line.first), line.count, number);
  }
  return classes;
}

/// Whether a line of gres.conf changes how the GPUs of its nodes are divided.
bool divides_gpus(const DeviceLine& line) {
  if (is_one_of(line.settings.value("name"), {"shard", "mps"})) return !line.files.empty();
  return is_mig_line(line);
}

/// Nodes start out alike if their GRES are. Each partition, and each line of gres.conf that divides the GPUs of some
/// nodes only, then splits the classes that it cuts across.
Classes classify_nodes(const Config& config) {
  Classes classes = classes_by_gres(config);
  size_t count = config.node_lines.size() + 1;
  for (const Partition& partition : config.partitions) count = refine(classes, count, partition.nodes);
  for (const DeviceLine& line : config.devices) {
    if (!line.is_for_all_nodes() && divides_gpus(line)) count = refine(classes, count, line.nodes);
  }
  return classes;
}

NodeGroup group_of(const Config& config, const NodeLine& line, size_t node) {
  NodeGroup group{&line, {}, node};
  for (const DeviceLine& device : config.devices) {
    if (device.applies_to(node)) group.devices.push_back(&device);
  }
  return group;
}

const DeclaredPool* declared_pool(const ClusterSettings& settings, const Config& config, size_t node) {
  for (const DeclaredPool& pool : settings.pools) {
    for (const Partition& partition : config.partitions) {
      if (partition.nodes[node] && has(pool.partitions, partition.name)) return &pool;
    }
  }
  return nullptr;
}

/// A class of nodes, before it is known to have GPUs.
struct PoolDraft {
  Pool pool;
  size_t first_node;
  /// Its nodes register themselves, so their number is unknown.
  bool is_dynamic;

  void add_node(const std::string& name, const NodeLine& line) {
    pool.nodes.push_back(name);
    if (!pool.sources.empty() && pool.sources.back().span == line.names.span) return;
    const std::string title = line.doubts.has(Doubt::unseen_nodes) ? "dynamic registration" : line.names.value;
    pool.sources.push_back({line.id(), title, line.names.span});
  }
};

PoolDraft draft_pool(const Config& config, const NodeGroup& group, const DeclaredPool* declared) {
  Pool pool{.name = "", .span = group.line->names.span, .offers = offers_in(config, group)};
  const Gres* typed =
      first_where(group.line->gres, [](const Gres& each) { return each.name == "gpu" && !each.type.empty(); });
  if (typed != nullptr) pool.product = {typed->type, typed->span};
  if (declared != nullptr) {
    if (!declared->model.value.empty()) pool.product = declared->model;
    pool.dedicated_to = declared->dedicated_to;
    pool.enforced_by = declared->enforced_by;
  }
  pool.models = catalog::gpu_models_named(pool.product.value);
  return {std::move(pool), group.node, group.line->doubts.has(Doubt::unseen_nodes)};
}

/// Names the pool after its nodes, and enters it in each partition that holds them.
void add_pool(PoolDraft draft, Config& config, Cluster& cluster) {
  Pool& pool = cluster.pools[cluster.pools.add(std::move(draft.pool))];
  pool.name = compact_hostlist(pool.nodes);
  pool.title = pool.name;
  if (!draft.is_dynamic) pool.node_count = std::ssize(pool.nodes);
  for (Partition& partition : config.partitions) {
    if (!partition.nodes[draft.first_node]) continue;
    partition.pools.push_back(pool.index);
    if (partition.usable) pool.fenced = pool.fenced.value_or(true) && partition.gate() != nullptr;
  }
}

}  // namespace

void build_pools(const ClusterSettings& settings, Cluster& cluster, Facts& facts) {
  Config& config = facts.config;
  const Classes classes = classify_nodes(config);
  std::map<uint32_t, size_t> draft_of_class;
  std::vector<PoolDraft> drafts;
  std::vector<NodeGroup> groups;
  for (const NodeLine& line : config.node_lines) {
    std::set<std::vector<const DeviceLine*>> seen;
    for (size_t node = line.first; node < line.first + line.count; ++node) {
      NodeGroup group = group_of(config, line, node);
      const auto [known, is_new_class] = draft_of_class.try_emplace(classes[node], drafts.size());
      if (is_new_class) drafts.push_back(draft_pool(config, group, declared_pool(settings, config, node)));
      drafts[known->second].add_node(config.nodes[node], line);

      const bool is_new_group = seen.insert(group.devices).second;
      if (!is_new_group) continue;
      append(cluster.mig_layouts, mig_layouts_in(group, declared_pool(settings, config, node)));
      groups.push_back(std::move(group));
    }
  }
  for (PoolDraft& draft : drafts) {
    if (!draft.pool.offers.empty()) add_pool(std::move(draft), config, cluster);
  }
  facts.gres_faults = find_gres_faults(config, facts.controls, groups);
}

}  // namespace gpulint::slurm
