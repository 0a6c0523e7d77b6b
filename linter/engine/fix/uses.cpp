#include "engine/fix/uses.hpp"

namespace gpulint {
namespace {

using yaml::Node;
using WantedPlaces = std::map<const SourceFile*, PlaceUses>;
/// How often one object uses each place.
using UseTally = std::map<PlaceUse*, size_t>;

PlaceUse* wanted_at(WantedPlaces& places, Span span) {
  PlaceUses* in_file = lookup(places, span.file);
  return in_file != nullptr ? lookup(*in_file, span.begin) : nullptr;
}

void note_use(PlaceUse* use, UseTally& tally) {
  if (use != nullptr) tally.try_emplace(use, 1);
}

void note_whole_file(WantedPlaces& places, const SourceFile* file, UseTally& tally) {
  PlaceUses* in_file = lookup(places, file);
  if (in_file == nullptr) return;
  for (auto& [offset, use] : *in_file) note_use(&use, tally);
}

/// Readers give the nodes that they make up the place of another, which is no further use of it.
bool is_written_key(const Node& entry) {
  const Span key = entry.key_span();
  const std::string_view written = std::string_view(key.file->text).substr(key.begin, key.end - key.begin);
  return !entry.key().empty() && contains(written, entry.key()) && written.size() <= entry.key().size() + 2;
}

void tally_tree(const Node& node, WantedPlaces& places, UseTally& tally) {
  if (node.style() == yaml::Style::verbatim) note_whole_file(places, node.value_span().file, tally);
  if (PlaceUse* use = wanted_at(places, node.key_span())) tally[use] += is_written_key(node) ? 1 : 0;
  for (const Node& child : node.children()) tally_tree(child, places, tally);
}

void add_tally(const UseTally& tally, const std::string& object, bool is_live) {
  constexpr size_t most_named = 20;
  for (const auto& [use, count] : tally) {
    use->count += std::max<size_t>(count, 1);
    use->is_live = use->is_live || is_live;
    if (use->objects.size() < most_named) add_once(use->objects, object);
  }
}

/// A release's values may be part of its own tree, and count once.
UseTally tally_object(const Object& object, WantedPlaces& places) {
  UseTally tally;
  tally_tree(object.root, places, tally);
  if (object.release) {
    UseTally of_values;
    tally_tree(object.release->values, places, of_values);
    tally.merge(of_values);
    note_use(wanted_at(places, object.release->version.span), tally);
  }
  note_use(wanted_at(places, object.span), tally);
  return tally;
}

void count_slurm_uses(const slurm::Config& config, WantedPlaces& places) {
  UseTally tally;
  std::set<const SourceFile*> files{config.span.file, config.cgroup_file.file};
  for (const auto& [key, pair] : config.settings.pairs) files.insert(pair.span.file);
  for (const slurm::Partition& partition : config.partitions) files.insert(partition.span.file);
  for (const SourceFile* file : files) note_whole_file(places, file, tally);
  // Slurm's text inside an object has been counted with that object.
  if (!config.snapshot) std::erase_if(tally, [](const auto& each) { return each.first->is_in_object; });
  add_tally(tally, config.id(), config.snapshot.has_value());
}

}  // namespace

void count_uses(const Model& model, std::map<const SourceFile*, PlaceUses>& places) {
  for (const Inventory& inventory : model.inventories) {
    std::set<const SourceFile*> renderings;
    for (const Object& object : inventory.all()) {
      // Flux's source of a chart is used through the releases that name it.
      if (object.group == "source.toolkit.fluxcd.io") continue;
      UseTally tally = tally_object(object, places);
      if (object.span && renderings.insert(object.span.file).second) {
        for (const ChartValue& value : object.span.file->chart_values) note_use(wanted_at(places, value.span), tally);
      }
      if (tally.empty()) continue;
      for (const auto& [use, count] : tally) use->is_in_object = true;
      add_tally(tally, object.name_space.empty() ? object.cluster_id() : object.id(), object.live.has_value());
    }
  }
  for (const ClusterModel& each : model.clusters) {
    if (each.cluster.scheduler == Scheduler::slurm) count_slurm_uses(each.slurm.config, places);
  }
}

}  // namespace gpulint
