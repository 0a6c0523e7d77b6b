#include "kubernetes/workloads/live.hpp"

#include <set>

#include "kubernetes/workloads/finder.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

std::string controller_of(const Node& metadata) {
  const Node* reference = nullptr;
  for (const Node& each : metadata["ownerReferences"].items()) {
    if (reference == nullptr || each["controller"].boolean() == true) reference = &each;
  }
  if (reference == nullptr || (*reference)["kind"].text() == "Node") return "";
  const std::string& name = (*reference)["name"].text();
  const std::string hash = "-" + metadata.at("labels.pod-template-hash").text();
  if ((*reference)["kind"].text() == "ReplicaSet" && hash.size() > 1 && name.ends_with(hash))
    return "Deployment/" + name.substr(0, name.size() - hash.size());
  return (*reference)["kind"].text() + "/" + name;
}

/// The scheduler wrote a live Pod's `nodeName`, unless what was applied had one.
void unbind(Pod& pod, const Object& object) {
  const std::string& applied =
      object.root.at("metadata.annotations")["kubectl.kubernetes.io/last-applied-configuration"].text();
  if (contains(applied, "\"nodeName\"")) return;
  pod.running_on = std::exchange(pod.node_name, {});
  if (object.owner.empty()) return;
  pod.running_on = {};
  if (!object.owner.starts_with("DaemonSet/")) return;
  pod.trait = "daemon";
  for (Selector& term : pod.affinity_terms)
    std::erase_if(term, [](const Requirement& each) { return each.key == node_name_key; });
}

bool has_gpu_toleration(const Pod& pod) {
  return any_of(pod.tolerations, [&](const Toleration& toleration) {
    return any_of(pod.containers, [&](const Container& each) { return each.amount(toleration.key) != nullptr; });
  });
}

}  // namespace

bool settle_live_object(Object& object, bool keep_all_pods) {
  const Node metadata = object.root["metadata"];
  object.owner = controller_of(metadata);
  const Node status = object.root["status"];
  if (!metadata["uid"] && !status["phase"] && object.owner.empty()) return true;
  if (!object.is("", "Pod")) {
    const Node kept =
        object.is("", "Node") ? status.without("images").without("conditions").without("nodeInfo") : Node();
    object.root = object.root.with("metadata", metadata.without("managedFields")).with("status", kept);
    return true;
  }
  if (is_one_of(status["phase"].text(), {"Succeeded", "Failed"})) return false;
  std::vector<Pod> pods = find_pods(object, Objects({}));
  for (Pod& pod : pods) unbind(pod, object);
  if (pods.empty() || (!keep_all_pods && !pods[0].concerns_gpus())) return false;
  object.pods = std::make_shared<const std::vector<Pod>>(std::move(pods));
  object.root = {};
  return true;
}

std::string fold_key(const Object& object) {
  if (!object.pods || object.owner.empty()) return "";
  std::string key = object.name_space + "/" + object.owner;
  for (const Container& container : object.pods->front().containers) {
    key += " " + container.name + container.privileged.text;
    for (const Amount& amount : container.amounts) key += amount.resource + amount.text;
  }
  return key;
}

void fold_into_owners(std::vector<Object>& objects) {
  if (all_of(objects, [](const Object& each) { return each.owner.empty(); })) return;
  const Objects none({});
  std::map<std::string, Object*> by_id;
  std::map<std::string, const Object*> stand_ins;
  for (Object& object : objects) {
    if (!object.pods) by_id.emplace(object.id(), &object);
    const Object*& first = stand_ins[fold_key(object)];
    if (first == nullptr || object.name < first->name) first = &object;
  }
  const auto is_described = [&](const Object& object) {
    Object* const* owner =
        lookup(by_id, format("{}/{}/{}", before(object.owner, "/"), object.name_space, after(object.owner, "/")));
    if (owner == nullptr || *owner == &object) return false;
    const std::vector<Pod> templates = find_pods(**owner, none);
    // An operator's own resource may leave the GPU request to what it makes, so only whole templates count.
    if (!any_of(templates, [](const Pod& pod) { return !pod.completed_elsewhere || pod.concerns_gpus(); }))
      return false;
    if (object.pods && has_gpu_toleration(object.pods->front()) && !any_of(templates, has_gpu_toleration)) {
      (*owner)->shows_automatic_toleration = true;
    }
    return true;
  };
  std::vector<bool> dropped;
  dropped.reserve(objects.size());
  for (const Object& object : objects) {
    const bool runs_pods = object.pods || is_one_of(object.kind, {"ReplicaSet", "Job", "StatefulSet", "Deployment",
                                                                  "RayCluster", "VirtualMachineInstance"});
    dropped.push_back(runs_pods && !object.owner.empty() &&
                      (is_described(object) || (object.pods && stand_ins[fold_key(object)] != &object)));
  }
  std::vector<Object> kept;
  for (size_t i = 0; i < objects.size(); ++i) {
    if (dropped[i]) continue;
    Object& object = kept.emplace_back(std::move(objects[i]));
    if (!object.pods || object.owner.empty()) continue;
    object.kind = before(object.owner, "/");
    object.name = after(object.owner, "/");
  }
  objects = std::move(kept);
}

}  // namespace gpulint::kubernetes
