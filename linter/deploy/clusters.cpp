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

/// Loose values are only a draft of a stack.
bool is_real_stack(const Object& object) {
  const std::optional<StackView> view = stack_view(object);
  return view && *view != StackView::values && runs_device_plugin(object);
}

bool holds_real_stack(const Unit& unit) { return any_of(unit.objects, is_real_stack); }

/// Makes a cluster of each destination of GitOps. One alone is where all the rest goes too, unless each has a GPU
/// stack.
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
  const auto is_sent_to = [](const ClusterDraft& cluster) {
    return any_of(cluster.objects, [&](const Object& each) { return each.destination == cluster.identity.name; });
  };
  const bool is_alone = remote.size() == 1 && !any_of(clusters, is_sent_to);
  if (is_alone && !(holds_real_stack(remote.begin()->second) && any_of(units, holds_real_stack))) {
    units.push_back(std::move(remote.begin()->second));
    return;
  }
  for (auto& [destination, unit] : remote) {
    clusters.push_back({{destination, &policy.defaults}, std::move(unit.objects)});
  }
}

/// The policy's cluster for the one destination of GitOps; null if there are several destinations, or none.
const ClusterSettings* only_destination(const std::vector<Unit>& units, const Policy& policy) {
  std::set<std::string> destinations;
  for (const Unit& unit : units) {
    for (const Object& each : unit.objects) destinations.insert(each.destination);
  }
  destinations.erase("");
  if (destinations.size() != 1) return nullptr;
  return first_where(policy.clusters, [&](const ClusterSettings& each) { return each.name == *destinations.begin(); });
}

bool is_claimed_by_policy(const Object& object, const Unit& unit, const Policy& policy) {
  const auto covers = [&](const ClusterSettings& each) { return each.covers(unit.path) || each.covers(object.path()); };
  return !unit.cluster.empty() || any_of(policy.clusters, covers);
}

/// If GitOps has one destination, and the policy knows it by name alone, what no `paths` cover goes there too, unless
/// each has a GPU stack.
void adopt_the_rest(std::vector<Unit>& units, const Policy& policy) {
  const ClusterSettings* only = only_destination(units, policy);
  if (only == nullptr || !only->paths.empty()) return;
  bool sends_stack = false;
  bool rest_has_stack = false;
  std::vector<Object*> rest;
  for (Unit& unit : units) {
    for (Object& each : unit.objects) {
      if (!each.destination.empty()) {
        sends_stack = sends_stack || is_real_stack(each);
      } else if (!is_claimed_by_policy(each, unit, policy)) {
        rest_has_stack = rest_has_stack || is_real_stack(each);
        rest.push_back(&each);
      }
    }
  }
  if (sends_stack && rest_has_stack) return;
  for (Object* each : rest) each->destination = only->name;
}

/// Takes out the unused objects that no cluster of the policy has claimed.
std::vector<Object> take_unused(std::vector<Unit>& units) {
  std::vector<Object> unused;
  for (Unit& unit : units) {
    std::ranges::copy_if(unit.objects, std::back_inserter(unused), &Object::unused);
    std::erase_if(unit.objects, std::mem_fn(&Object::unused));
  }
  return unused;
}

/// Unused objects make no cluster. Each joins the one that has the nearest file, unless that has an object of its id.
void place_unused(std::vector<Object> unused, std::vector<ClusterDraft>& drafts) {
  if (unused.empty()) return;
  std::map<std::string, size_t> homes;
  std::set<std::pair<size_t, std::string>> taken;
  for (size_t i = 0; i < drafts.size(); ++i) {
    for (const Object& each : drafts[i].objects) {
      homes.try_emplace(each.path(), i);
      taken.emplace(i, each.id());
    }
  }
  for (Object& each : unused) {
    // The path that shares most with it is one of its two neighbours in order.
    auto nearest = homes.lower_bound(each.path());
    const auto depth = [&](auto place) { return place == homes.end() ? 0 : shared_depth(place->first, each.path()); };
    if (nearest != homes.begin() && depth(std::prev(nearest)) >= depth(nearest)) --nearest;
    const size_t home = nearest == homes.end() ? drafts.size() - 1 : nearest->second;
    if (!taken.contains({home, each.id()})) drafts[home].objects.push_back(std::move(each));
  }
}

/// Copies the object into each cluster that claims it: by name if it is sent there, and otherwise by path. A unit goes
/// whole where its root is covered.
bool give_to_declared(const Object& object, const Unit& unit, bool goes_whole, std::vector<ClusterDraft>& clusters) {
  const auto is_destination = [&](const ClusterDraft& each) { return each.identity.name == object.destination; };
  const std::string& named = any_of(clusters, is_destination) ? object.destination : unit.cluster;
  bool is_taken = false;
  for (ClusterDraft& cluster : clusters) {
    const ClusterSettings& settings = *cluster.identity.settings;
    const bool is_claimed =
        named.empty() ? settings.covers(goes_whole ? unit.path : object.path()) : named == settings.name;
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

/// Takes the objects of all the units.
ClusterDraft only_cluster(std::vector<Unit>& units, const Policy& policy) {
  ClusterDraft only{{"default", &policy.defaults}};
  size_t count = 0;
  for (const Unit& unit : units) count += unit.objects.size();
  only.objects.reserve(count);
  for (Unit& unit : units) {
    std::vector<Object> objects = std::exchange(unit.objects, {});
    append(only.objects, std::move(objects));
  }
  return only;
}

/// Each GPU stack is a cluster, and every other unit joins the nearest. On a tie it joins each, and its files are noted
/// as guessed, unless another unit brings them there for sure.
std::vector<ClusterDraft> inferred_clusters(std::vector<Unit>& units, const Division& division) {
  const std::vector<Anchor> anchors = find_anchors(units);
  if (anchors.size() < 2) {
    std::vector<ClusterDraft> clusters;
    clusters.push_back(only_cluster(units, division.policy));
    return clusters;
  }
  std::vector<ClusterDraft> clusters = anchored_clusters(anchors, division);
  std::vector<std::set<const SourceFile*>> sure(clusters.size());
  for (size_t i = 0; i < units.size(); ++i) {
    const std::vector<size_t> homes = homes_of(i, units[i].path, anchors);
    for (const size_t home : homes) {
      for (const Object& object : units[i].objects) {
        if (homes.size() == 1) {
          sure[home].insert(object.span.file);
        } else {
          clusters[home].identity.guessed_files[object.span.file] = homes.size();
        }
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
  adopt_the_rest(units, division.policy);
  std::vector<ClusterDraft> drafts = declared_clusters(units, division.policy);
  std::vector<Object> unused = take_unused(units);
  split_by_destination(units, division.policy, drafts);
  join_dumps(units);
  for (ClusterDraft& draft : inferred_clusters(units, division)) drafts.push_back(std::move(draft));
  place_unused(std::move(unused), drafts);
  std::vector<Inventory> inventories;
  for (ClusterDraft& draft : drafts) {
    drop_repeated_objects(draft.objects);
    if (!draft.objects.empty()) inventories.emplace_back(std::move(draft.identity), std::move(draft.objects));
  }
  return inventories;
}

}  // namespace gpulint::deploy
