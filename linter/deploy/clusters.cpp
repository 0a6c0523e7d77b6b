#include "deploy/clusters.hpp"

#include <set>

#include "deploy/dumps.hpp"
#include "objects/stacks.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

/// An inventory that is still being filled.
struct ClusterDraft {
  Inventory::Identity identity;
  std::vector<Object> objects{};
};

/// The units that hold one GPU stack.
struct Anchor {
  std::vector<size_t> units;
  std::string path;
  std::set<StackView> views;
};

/// The option with the longest path that covers an object decides.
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
void split_by_destination(std::vector<Unit>& units, const Policy& policy, std::vector<ClusterDraft>& clusters) {
  std::map<std::string, Unit> remote;
  const auto is_remote = [](const Object& object) { return !object.destination.empty(); };
  for (Unit& unit : units) {
    for (const Object& object : unit.objects) {
      if (!is_remote(object)) continue;
      remote.try_emplace(object.destination, Unit{unit.path}).first->second.objects.push_back(object);
    }
    std::erase_if(unit.objects, is_remote);
  }
  if (remote.size() == 1) {
    units.push_back(std::move(remote.begin()->second));
    return;
  }
  for (auto& [destination, unit] : remote)
    clusters.push_back({{destination, &policy.defaults}, std::move(unit.objects)});
}

/// Copies the object into each cluster that claims it. A unit goes whole where its root is covered.
bool give_to_declared(const Object& object, const Unit& unit, bool goes_whole, std::vector<ClusterDraft>& clusters) {
  bool is_taken = false;
  for (ClusterDraft& cluster : clusters) {
    const ClusterSettings& settings = *cluster.identity.settings;
    const bool is_claimed =
        unit.cluster.empty() ? settings.covers(goes_whole ? unit.path : object.path()) : unit.cluster == settings.name;
    if (!is_claimed) continue;
    Object& copy = cluster.objects.emplace_back(object);
    if (copy.name_space.empty()) copy.name_space = settings.name_space;
    is_taken = true;
  }
  return is_taken;
}

/// Moves what the policy's clusters cover into them, and leaves the rest in `units`.
std::vector<ClusterDraft> declared_clusters(std::vector<Unit>& units, const Policy& policy) {
  std::vector<ClusterDraft> clusters;
  for (const ClusterSettings& settings : policy.clusters) clusters.push_back({{settings.name, &settings}});
  for (Unit& unit : units) {
    const bool goes_whole =
        any_of(policy.clusters, [&](const ClusterSettings& each) { return each.covers(unit.path); });
    std::erase_if(unit.objects, [&](const Object& each) { return give_to_declared(each, unit, goes_whole, clusters); });
  }
  return clusters;
}

std::vector<Anchor> find_anchors(const std::vector<Unit>& units) {
  std::vector<Anchor> anchors;
  for (size_t i = 0; i < units.size(); ++i) {
    std::set<StackView> views;
    for (const Object& object : units[i].objects) {
      const std::optional<StackView> view = stack_view(object);
      if (view && runs_device_plugin(object)) views.insert(*view);
    }
    if (views.empty()) continue;
    // Values beside their rendered output, or a release beside its ClusterPolicy, are two views of one stack.
    Anchor* anchor = first_where(anchors, [&](const Anchor& each) {
      return parent_path(each.path) == parent_path(units[i].path) &&
             !any_of(views, [&](StackView view) { return each.views.contains(view); });
    });
    if (anchor == nullptr) anchor = &anchors.emplace_back(Anchor{{}, units[i].path, {}});
    anchor->units.push_back(i);
    anchor->views.merge(views);
  }
  // Loose values are a draft of a stack, and yield to a real one.
  const auto is_draft = [](const Anchor& anchor) { return *anchor.views.begin() == StackView::values; };
  if (!all_of(anchors, is_draft)) std::erase_if(anchors, is_draft);
  return anchors;
}

/// The anchor that the unit is part of, or else those that are nearest to it in the folder tree.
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
  const auto holds_another = [&](const std::string& folder) {
    return any_of(anchors, [&](const Anchor& other) { return &other != &anchor && is_within(other.path, folder); });
  };
  std::string path = anchor.path;
  while (path != "/" && !holds_another(parent_path(path))) path = parent_path(path);
  return path == "/" ? anchor.path : path;
}

std::vector<ClusterDraft> anchored_clusters(const std::vector<Anchor>& anchors, const Division& division) {
  std::vector<ClusterDraft> clusters;
  std::set<std::string> taken;
  for (const Anchor& anchor : anchors) {
    const std::string path = own_path(anchor, anchors);
    std::string name = relative_path(path, division.folder);
    if (!taken.insert(path).second) name += format("-{}", clusters.size() + 1);
    clusters.push_back({{.name = std::move(name), .settings = &division.policy.defaults, .paths = {path}}});
  }
  return clusters;
}

/// Each GPU stack is a cluster, and every other unit joins the nearest. On a tie it joins each, and its files are noted
/// as guessed, unless another unit brings them there for sure.
std::vector<ClusterDraft> inferred_clusters(std::vector<Unit>& units, const Division& division) {
  const std::vector<Anchor> anchors = find_anchors(units);
  if (anchors.size() < 2) {
    ClusterDraft only{{"default", &division.policy.defaults}};
    size_t count = 0;
    for (const Unit& unit : units) count += unit.objects.size();
    only.objects.reserve(count);
    for (Unit& unit : units) {
      std::vector<Object> objects = std::exchange(unit.objects, {});
      std::move(objects.begin(), objects.end(), std::back_inserter(only.objects));
    }
    std::vector<ClusterDraft> clusters;
    clusters.push_back(std::move(only));
    return clusters;
  }
  std::vector<ClusterDraft> clusters = anchored_clusters(anchors, division);
  std::vector<std::set<const SourceFile*>> sure(clusters.size());
  for (size_t i = 0; i < units.size(); ++i) {
    const std::vector<size_t> homes = homes_of(i, units[i].path, anchors);
    for (const size_t home : homes) {
      for (const Object& object : units[i].objects) {
        if (homes.size() == 1) sure[home].insert(object.span.file);
        if (homes.size() > 1) clusters[home].identity.guessed_files[object.span.file] = homes.size();
      }
      append(clusters[home].objects, units[i].objects);
    }
  }
  for (size_t i = 0; i < clusters.size(); ++i) {
    std::erase_if(clusters[i].identity.guessed_files, [&](const auto& each) { return sure[i].contains(each.first); });
  }
  return clusters;
}

}  // namespace

std::vector<Inventory> divide_into_clusters(std::vector<Unit> units, const Division& division) {
  for (Unit& unit : units) {
    // With or without the screen, the readers are given the same objects.
    std::erase_if(unit.objects, [&](const Object& each) {
      return !each.release && !is_read(each.group, each.kind, division.declared);
    });
    give_namespaces(unit, division.namespaces);
  }
  std::vector<ClusterDraft> drafts = declared_clusters(units, division.policy);
  split_by_destination(units, division.policy, drafts);
  join_dumps(units);
  for (ClusterDraft& draft : inferred_clusters(units, division)) drafts.push_back(std::move(draft));
  std::vector<Inventory> inventories;
  for (ClusterDraft& draft : drafts) {
    drop_repeated_objects(draft.objects);
    if (!draft.objects.empty()) inventories.emplace_back(std::move(draft.identity), std::move(draft.objects));
  }
  return inventories;
}

}  // namespace gpulint::deploy
