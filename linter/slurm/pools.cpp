#include "slurm/pools.hpp"

#include <set>

#include "slurm/files/hostlist.hpp"

namespace gpulint::slurm {
namespace {

/// Splits each class of nodes in two by whether they are marked.
void refine(std::vector<uint32_t>& classes, const std::vector<bool>& marks) {
  constexpr uint32_t unseen = UINT32_MAX;
  std::vector<uint32_t> renamed(
      2 * (size_t{classes.empty() ? 0 : *std::max_element(classes.begin(), classes.end())} + 1), unseen);
  uint32_t count = 0;
  for (size_t node = 0; node < classes.size(); ++node) {
    uint32_t& name = renamed[2 * size_t{classes[node]} + (marks[node] ? 1 : 0)];
    classes[node] = name = name == unseen ? count++ : name;
  }
}

/// The most shares that one GPU has. Slurm spreads a node's count evenly, unless gres.conf gives it by device.
std::optional<int64_t> shares_per_gpu(const Gres& gres, const NodeGroup& group) {
  int64_t most = 0;
  for (const DeviceLine* line : group.devices) {
    if (line->settings.value("name") == gres.name && !line->files.empty())
      most = std::max(most, (line->settings.number("count").value_or(0) + devices_in(*line) - 1) / devices_in(*line));
  }
  int64_t gpus = 0;
  for (const Gres& each : group.line->gres)
    gpus += each.name == "gpu" && (gres.type.empty() || each.type == gres.type) ? each.count.value_or(0) : 0;
  return most > 0                 ? std::optional(most)
         : gpus > 0 && gres.count ? std::optional((*gres.count + gpus - 1) / gpus)
                                  : std::nullopt;
}

bool is_mig_line(const DeviceLine& line) {
  return any_of(line.files, [](const std::string& file) { return contains(file, "nvidia-caps"); });
}

std::vector<Offer> offers_in(const Config& config, const NodeGroup& group) {
  std::vector<Offer> offers;
  for (const Gres& gres : group.line->gres) {
    if (!is_one_of(gres.name, {"gpu", "shard", "mps"}) || !config.keeps(gres) || gres.count == 0) continue;
    Offer offer{gres.resource(), {}, gres.no_consume ? std::nullopt : gres.count, gres.span, group.line->doubts};
    const bool by_files =
        gres.type.empty() && any_of(group.devices, [](const DeviceLine* line) { return is_mig_line(*line); });
    if (gres.name == "gpu" && (by_files || !catalog::mig_profile_in(gres.type).empty()))
      offer.layers.push_back({Mechanism::mig, {gres.span, "each GPU there is cut into MIG instances"}});
    if (gres.no_consume)
      offer.layers.push_back({Mechanism::fractional,
                              {gres.span, "with no_consume any number of jobs can be given one GPU"},
                              "no_consume"});
    if (const std::optional<int64_t> shares = gres.name != "gpu" ? shares_per_gpu(gres, group) : 1; shares != 1) {
      const std::string split = gres.name == "mps" ? "divided into MPS shares"
                                : shares           ? format("split into {} shards", *shares)
                                                   : "split into shards";
      offer.layers.push_back({gres.name == "mps" ? Mechanism::mps : Mechanism::fractional,
                              {gres.span, "each GPU there is " + split},
                              gres.name});
    }
    offers.push_back(std::move(offer));
  }
  return offers;
}

/// Instances under one parent device are one GPU's. From `Gres=` alone, the number of GPUs is unknown.
void add_layouts(const NodeGroup& group, const DeclaredPool* declared, Cluster& cluster) {
  const std::string object = "Node/" + group.line->names.value;
  std::map<std::string, MigLayout> layouts;
  const auto add = [&](const std::string& parent, const std::string& type, int64_t count, Span span) {
    const std::string profile = catalog::mig_profile_in(type);
    if (profile.empty()) return;
    MigLayout& layout =
        layouts.try_emplace(parent, MigLayout{object, parent.empty() ? "Gres" : parent, span}).first->second;
    layout.cut.push_back({profile, count});
    layout.span = span;
    layout.doubts = group.line->doubts;
    if (parent.empty()) layout.gpus = declared != nullptr ? declared->gpus_per_node : std::nullopt;
    const Located<std::string> model =
        declared != nullptr && !declared->model.value.empty() ? declared->model : Located<std::string>{type, span};
    layout.models = catalog::gpu_models_named(model.value);
    layout.model_source = {model.span, "the model is named here"};
  };
  for (const DeviceLine* line : group.devices) {
    if (line->settings.find("multiplefiles") != nullptr && !line->files.empty())
      add(line->files[0], line->settings.value("type"), 1, line->span);
  }
  for (const Gres& gres : layouts.empty() ? group.line->gres : std::vector<Gres>()) {
    if (gres.name == "gpu") add("", gres.type, gres.count.value_or(1), gres.span);
  }
  for (auto& [parent, layout] : layouts) cluster.mig_layouts.push_back(std::move(layout));
}

const DeclaredPool* declared_pool(const ClusterSettings& settings, const Config& config, size_t node) {
  return first_where(settings.pools, [&](const DeclaredPool& pool) {
    return any_of(config.partitions,
                  [&](const Partition& each) { return each.nodes[node] && has(pool.partitions, each.name); });
  });
}

Pool pool_for(const Config& config, const NodeGroup& group, const DeclaredPool* declared) {
  Pool pool{.span = group.line->names.span, .vendor = "nvidia", .offers = offers_in(config, group)};
  const Gres* typed =
      first_where(group.line->gres, [](const Gres& each) { return each.name == "gpu" && !each.type.empty(); });
  if (typed != nullptr) pool.product = {typed->type, typed->span};
  if (declared != nullptr) {
    if (!declared->model.value.empty()) pool.product = declared->model;
    pool.dedicated_to = declared->dedicated_to;
    pool.enforced_by = declared->enforced_by;
  }
  pool.models = catalog::gpu_models_named(pool.product.value);
  return pool;
}

/// Nodes start out alike if their GRES are.
std::vector<uint32_t> classes_by_gres(const Config& config) {
  std::vector<uint32_t> classes(config.nodes.size());
  std::map<std::string, uint32_t> known;
  for (const NodeLine& line : config.node_lines) {
    std::string key = line.doubts.empty() ? "" : "?";
    for (const Gres& gres : line.gres)
      key += format("{} {} {},", gres.resource(), gres.count.value_or(-1), gres.no_consume);
    std::fill_n(classes.begin() + static_cast<ptrdiff_t>(line.first), line.count,
                known.try_emplace(key, known.size()).first->second);
  }
  return classes;
}

}  // namespace

int64_t devices_in(const DeviceLine& line) {
  if (line.settings.find("multiplefiles") != nullptr) return 1;
  return line.files.empty() ? line.settings.number("count").value_or(1) : std::ssize(line.files);
}

void build_pools(const ClusterSettings& settings, Cluster& cluster, Facts& facts) {
  Config& config = facts.config;
  std::vector<uint32_t> classes = classes_by_gres(config);
  for (const Partition& partition : config.partitions) refine(classes, partition.nodes);
  for (const DeviceLine& line : config.devices) {
    if (!line.nodes.empty() &&
        (is_one_of(line.settings.value("name"), {"shard", "mps"}) ? !line.files.empty() : is_mig_line(line)))
      refine(classes, line.nodes);
  }
  std::map<uint32_t, size_t> pool_of_class;
  std::vector<size_t> sample_nodes;
  std::vector<NodeGroup> groups;
  for (const NodeLine& line : config.node_lines) {
    std::set<std::vector<const DeviceLine*>> seen;
    for (size_t node = line.first; node < line.first + line.count; ++node) {
      NodeGroup group{&line, {}, node};
      for (const DeviceLine& device : config.devices) {
        if (device.nodes.empty() || device.nodes[node]) group.devices.push_back(&device);
      }
      const auto [known, is_new] = pool_of_class.try_emplace(classes[node], cluster.pools.size());
      if (is_new) {
        cluster.pools.push_back(pool_for(config, group, declared_pool(settings, config, node)));
        sample_nodes.push_back(node);
      }
      Pool& pool = cluster.pools[known->second];
      pool.nodes.push_back(config.nodes[node]);
      if (pool.sources.empty() || pool.sources.back().span != line.names.span)
        pool.sources.push_back({"Node/" + line.names.value,
                                line.doubts.has(Doubt::unseen_nodes) ? "dynamic registration" : line.names.value,
                                line.names.span});
      if (!seen.insert(group.devices).second) continue;
      add_layouts(group, settings.pools.empty() ? nullptr : declared_pool(settings, config, node), cluster);
      groups.push_back(std::move(group));
    }
  }
  std::vector<Pool> all = std::exchange(cluster.pools, {});
  cluster.pools.reserve(all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].offers.empty()) continue;
    Pool& pool = cluster.pools.emplace_back(std::move(all[i]));
    pool.name = pool.title = compact_hostlist(pool.nodes);
    if (!pool.sources.empty() && pool.sources[0].title != "dynamic registration")
      pool.node_count = std::ssize(pool.nodes);
    for (Partition& partition : config.partitions) {
      if (!partition.nodes[sample_nodes[i]]) continue;
      partition.pools.push_back(&pool);
      if (partition.usable) pool.fenced = pool.fenced.value_or(true) && partition.gate() != nullptr;
    }
  }
  facts.gres_faults = find_gres_faults(config, facts.controls, groups);
}

}  // namespace gpulint::slurm
