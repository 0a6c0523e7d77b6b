#include "deploy/clusters.hpp"

#include <set>

#include "kubernetes/stack/stack.hpp"
#include "kubernetes/workloads/live.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using namespace kubernetes;

/// The units that hold one GPU stack.
struct Anchor {
  std::vector<size_t> units;
  std::string path;
  std::set<StackView> views;
};

void give_namespaces(Unit& unit, const std::vector<NamespaceOption>& options) {
  for (Object& object : unit.objects) {
    const NamespaceOption* best = nullptr;
    for (const NamespaceOption& option : options) {
      const bool applies =
          option.path.empty() || is_within(unit.path, option.path) || is_within(object.path(), option.path);
      if (applies && (best == nullptr || option.path.size() >= best->path.size())) best = &option;
    }
    if (best != nullptr && object.name_space.empty()) object.name_space = best->name_space;
  }
}

/// Gives each Argo CD destination a unit of its own. One alone may be where all the rest goes too; several are
/// clusters.
void split_by_destination(std::vector<Unit>& units, const Policy& policy, std::vector<Inventory>& clusters) {
  std::map<std::string, Unit> remote;
  for (Unit& unit : units) {
    std::erase_if(unit.objects, [&](const Object& object) {
      if (!object.destination.empty())
        remote.try_emplace(object.destination, Unit{unit.path}).first->second.objects.push_back(object);
      return !object.destination.empty();
    });
  }
  for (auto& [destination, unit] : remote) {
    remote.size() == 1 ? units.push_back(std::move(unit))
                       : clusters.push_back({destination, &policy.defaults, std::move(unit.objects)});
  }
}

/// Moves what the policy's clusters cover into them, and leaves the rest in `units`.
std::vector<Inventory> declared_clusters(std::vector<Unit>& units, const Policy& policy) {
  std::vector<Inventory> clusters;
  for (const ClusterSettings& settings : policy.clusters) clusters.push_back({settings.name, &settings});
  for (Unit& unit : units) {
    const bool whole = any_of(policy.clusters, [&](const ClusterSettings& each) { return each.covers(unit.path); });
    std::erase_if(unit.objects, [&](const Object& object) {
      bool taken = false;
      for (Inventory& cluster : clusters) {
        if (unit.cluster.empty() ? !cluster.settings->covers(whole ? unit.path : object.path())
                                 : unit.cluster != cluster.name)
          continue;
        Object& copy = cluster.objects.emplace_back(object);
        if (copy.name_space.empty()) copy.name_space = cluster.settings->name_space;
        taken = true;
      }
      return taken;
    });
  }
  std::erase_if(clusters, [](const Inventory& cluster) { return cluster.objects.empty(); });
  return clusters;
}

std::vector<Anchor> find_anchors(const std::vector<Unit>& units) {
  std::vector<Anchor> anchors;
  for (size_t i = 0; i < units.size(); ++i) {
    std::set<StackView> views;
    for (const Object& object : units[i].objects) {
      if (const std::optional<StackView> view = stack_view(object); view && runs_device_plugin(object))
        views.insert(*view);
    }
    if (views.empty()) continue;
    // Values beside their rendered output, or a release beside its ClusterPolicy, are two views of one stack.
    Anchor* same = first_where(anchors, [&](const Anchor& anchor) {
      return parent_path(anchor.path) == parent_path(units[i].path) &&
             !any_of(views, [&](StackView view) { return anchor.views.contains(view); });
    });
    Anchor& anchor = same != nullptr ? *same : anchors.emplace_back(Anchor{{}, units[i].path, {}});
    anchor.units.push_back(i);
    anchor.views.merge(views);
  }
  // Loose values are a draft of a stack, and yield to a real one.
  const auto is_draft = [](const Anchor& anchor) { return *anchor.views.begin() == StackView::values; };
  if (!all_of(anchors, is_draft)) std::erase_if(anchors, is_draft);
  return anchors;
}

std::vector<size_t> homes_of(size_t unit, const std::string& path, const std::vector<Anchor>& anchors) {
  std::vector<size_t> homes;
  size_t deepest = 0;
  for (size_t i = 0; i < anchors.size(); ++i) {
    if (has(anchors[i].units, unit)) return {i};
    const size_t depth = shared_depth(path, anchors[i].path);
    if (depth > deepest) homes.clear();
    deepest = std::max(deepest, depth);
    if (depth == deepest) homes.push_back(i);
  }
  return homes;
}

/// The highest folder that holds this stack and no other; the file itself if they share a folder.
std::string own_path(const Anchor& anchor, const std::vector<Anchor>& anchors) {
  std::string path = anchor.path;
  while (path != "/" && !any_of(anchors, [&](const Anchor& other) {
           return &other != &anchor && is_within(other.path, parent_path(path));
         }))
    path = parent_path(path);
  return path == "/" ? anchor.path : path;
}

std::vector<Inventory> inferred_clusters(std::vector<Unit>& units, const Policy& policy, const std::string& folder) {
  std::vector<Anchor> anchors = find_anchors(units);
  std::vector<Inventory> clusters;
  for (const Anchor& anchor : std::span(anchors).first(anchors.size() > 1 ? anchors.size() : 0)) {
    const std::string path = own_path(anchor, anchors);
    Inventory& cluster = clusters.emplace_back(Inventory{relative_path(path, folder), &policy.defaults});
    cluster.paths = {path};
    if (std::count_if(clusters.begin(), clusters.end(),
                      [&](const Inventory& each) { return each.paths == cluster.paths; }) > 1)
      cluster.name += format("-{}", clusters.size());
  }
  if (clusters.empty()) clusters.push_back({"default", &policy.defaults});
  std::vector<std::set<const SourceFile*>> sure(clusters.size());
  for (size_t i = 0; i < units.size(); ++i) {
    const std::vector<size_t> homes = anchors.size() > 1 ? homes_of(i, units[i].path, anchors) : std::vector<size_t>{0};
    for (const size_t home : homes) {
      for (Object& object : units[i].objects) {
        homes.size() > 1 ? void(clusters[home].guessed_files[object.span.file] = homes.size())
                         : void(sure[home].insert(object.span.file));
        clusters[home].objects.push_back(home == homes.back() ? std::move(object) : object);
      }
    }
  }
  for (size_t i = 0; i < clusters.size(); ++i)
    std::erase_if(clusters[i].guessed_files, [&](const auto& each) { return sure[i].contains(each.first); });
  std::erase_if(clusters, [](const Inventory& cluster) { return cluster.objects.empty(); });
  return clusters;
}

}  // namespace

std::vector<Inventory> divide_into_clusters(std::vector<Unit> units, const Policy& policy,
                                            const std::vector<NamespaceOption>& namespaces, const std::string& folder) {
  for (Unit& unit : units) give_namespaces(unit, namespaces);
  std::vector<Inventory> clusters = declared_clusters(units, policy);
  split_by_destination(units, policy, clusters);
  for (Inventory& cluster : inferred_clusters(units, policy, folder)) clusters.push_back(std::move(cluster));
  for (Inventory& cluster : clusters) fold_into_owners(cluster.objects);
  return clusters;
}

}  // namespace gpulint::deploy
