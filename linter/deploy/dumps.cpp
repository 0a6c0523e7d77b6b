#include "deploy/dumps.hpp"

#include <numeric>

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// A Deployment is taken for the owner of its ReplicaSets' Pods, since a dump need not hold the ReplicaSets.
std::optional<Owner> controller_of(const Node& metadata) {
  const Node* reference = nullptr;
  for (const Node& each : metadata["ownerReferences"].items()) {
    if (reference == nullptr || each["controller"].boolean() == true) reference = &each;
  }
  if (reference == nullptr) return std::nullopt;
  const std::string& kind = (*reference)["kind"].text();
  const std::string& name = (*reference)["name"].text();
  if (kind == "Node") return std::nullopt;
  const std::string& hash = metadata.at("labels.pod-template-hash").text();
  if (kind == "ReplicaSet" && !hash.empty() && name.ends_with("-" + hash)) {
    return Owner{"Deployment", name.substr(0, name.size() - hash.size() - 1)};
  }
  return Owner{kind, name};
}

/// What a controller or the scheduler writes differently into each replica, and that gpulint does not read.
bool differs_by_replica(const Node& node) {
  return is_one_of(node.key(), {"nodeName", "hostname", "volumeMounts", "matchFields"});
}

void append_content(std::string& key, const Node& node) {
  key.append(node.key()).append(1, '\0').append(node.text());
  key += static_cast<char>(node.type());
  for (const Node& child : node.children()) {
    const bool is_own_volume = node.key() == "volumes" && !child["hostPath"];
    if (!is_own_volume && !differs_by_replica(child)) append_content(key, child);
  }
  key += '\n';
}

std::string replica_key(const Object& pod, const Owner& owner) {
  std::string key = format("{}\n{}\n{}\n{}\n", pod.name_space, owner.kind, owner.name, !!pod.spec()["nodeName"]);
  for (const Node& label : pod.root.at("metadata.labels").entries()) {
    const bool numbers_replica = label.key().ends_with("/pod-name") || label.key().ends_with("-index");
    if (!numbers_replica) append_content(key, label);
  }
  for (const Node& annotation : pod.root.at("metadata.annotations").entries()) {
    if (contains_any(annotation.key(), {"gpu", "volcano.sh/", "scheduler/"})) append_content(key, annotation);
  }
  append_content(key, pod.spec());
  return key;
}

/// The first of the units that one is joined with. The way there is halved for the next time.
size_t leader_of(std::vector<size_t>& leaders, size_t unit) {
  while (leaders[unit] != unit) {
    leaders[unit] = leaders[leaders[unit]];
    unit = leaders[unit];
  }
  return unit;
}

/// Of two dumps of one object. Where they are of one version the path decides, and not the order of the input.
bool is_later_dump(const Object& one, const Object& other) {
  if (one.live->resource_version == other.live->resource_version) return one.path() < other.path();
  return one.live->resource_version > other.live->resource_version;
}

}  // namespace

bool settle_live_object(Object& object) {
  const Node metadata = object.root["metadata"];
  const Node status = object.root["status"];
  std::optional<Owner> owner = controller_of(metadata);
  const bool is_node = object.is("", "Node");
  const bool has_live_status = status["phase"] || (is_node && status);
  if (object.is_values() || (!metadata["uid"] && !has_live_status && !owner)) return true;
  const bool is_pod = object.is("", "Pod");
  if (is_pod && is_one_of(status["phase"].text(), {"Succeeded", "Failed"})) return false;

  LiveState live{metadata["uid"].text(), metadata["resourceVersion"].integer().value_or(0), std::move(owner)};
  if (is_pod && object.spec()["nodeName"]) live.nodes.push_back(object.spec()["nodeName"].located());
  if (is_pod && live.owner) live.replica_key = replica_key(object, *live.owner);
  object.live = std::move(live);
  if (metadata["managedFields"]) object.root = object.root.with("metadata", metadata.without("managedFields"));
  if (is_node) {
    object.root = object.root.with("status", status.without("images").without("conditions").without("nodeInfo"));
  } else if (!object.is("capsule.clastix.io", "Tenant")) {
    object.root = object.root.without("status");
  }
  return true;
}

/// The replica that comes first by name stands for all, whatever the order of the dump.
void ReplicaFolder::add(Object object) {
  if (!object.live || object.live->replica_key.empty()) {
    objects_.push_back(std::move(object));
    return;
  }
  const auto [place, is_new] = places_.try_emplace(std::exchange(object.live->replica_key, {}), objects_.size());
  if (is_new) {
    objects_.push_back(std::move(object));
    return;
  }
  Object& kept = objects_[place->second];
  append(kept.live->nodes, object.live->nodes);
  if (object.name >= kept.name) return;
  object.live->nodes = std::move(kept.live->nodes);
  kept = std::move(object);
}

void join_dumps(std::vector<Unit>& units) {
  std::vector<size_t> leaders(units.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::map<std::string_view, size_t> holders;
  for (size_t unit = 0; unit < units.size(); ++unit) {
    for (const Object& object : units[unit].objects) {
      if (!object.live || object.live->uid.empty()) continue;
      const size_t own = leader_of(leaders, unit);
      const size_t other = leader_of(leaders, holders.try_emplace(object.live->uid, unit).first->second);
      leaders[std::max(own, other)] = std::min(own, other);
    }
  }
  for (size_t unit = 0; unit < units.size(); ++unit) {
    const size_t leader = leader_of(leaders, unit);
    if (leader == unit) continue;
    std::vector<Object> objects = std::exchange(units[unit].objects, {});
    append(units[leader].objects, std::move(objects));
  }
}

/// Objects of one name with different uids are different objects. The nodes of a Pod's replicas are all kept, since
/// each dump may have seen other replicas.
void drop_repeated_objects(std::vector<Object>& objects) {
  if (!any_of(objects, [](const Object& each) { return each.live.has_value(); })) return;
  std::map<std::string, size_t> places;
  std::vector<Object> kept;
  kept.reserve(objects.size());
  for (Object& object : objects) {
    if (!object.live) {
      kept.push_back(std::move(object));
      continue;
    }
    const auto [place, is_new] =
        places.try_emplace(format("{} {} {}", object.group, object.id(), object.live->uid), kept.size());
    if (is_new) {
      kept.push_back(std::move(object));
      continue;
    }
    Object& known = kept[place->second];
    if (is_later_dump(object, known)) std::swap(known, object);
    if (known.live->owner) append(known.live->nodes, object.live->nodes);
  }
  objects = std::move(kept);
}

}  // namespace gpulint::deploy
