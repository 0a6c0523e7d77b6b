#include "kubernetes/workloads/live.hpp"

#include <set>
#include <tuple>

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// What rules can hold against a pod, and what widens its reach. A pod folds into any that has all of its own.
using Hazards = std::set<std::string>;

void add_hazards(const Container& container, Hazards& hazards) {
  const auto add = [&](std::string_view what, std::string_view value) {
    hazards.insert(format("{} {} {}", container.name, what, value));
  };
  if (container.privileged) add("privilege", container.privileged.text);
  if (!container.has_memory_limit) add("lacks", "memory limit");
  for (const MissingSetting& missing : container.missing_settings) add("lacks", missing.field);
  for (const Amount& amount : container.amounts) add(amount.resource, format("{}", amount.value.value_or(-1)));
  for (const Located<std::string>& source : container.environment_sources) add("envFrom", source.value);
  if (const auto* devices = lookup(container.environment, "NVIDIA_VISIBLE_DEVICES")) add("sees", devices->value);
}

Hazards hazards_of(const Pod& pod) {
  Hazards hazards{"runtime " + pod.runtime_class.value};
  for (const Container& container : pod.containers) add_hazards(container, hazards);
  for (const Located<std::string>& each : pod.host_namespaces) hazards.insert(each.value);
  for (const Located<std::string>& each : pod.host_paths) hazards.insert("mounts " + each.value);
  for (const ClaimReference& each : pod.claims) hazards.insert("claims " + each.name);
  for (const char* key : {"gpu-fraction", "gpu-memory"}) {
    if (pod.annotations.contains(key)) hazards.insert(key);
  }
  if (any_of(pod.tolerations, [](const Toleration& each) { return each.tolerates_any_key(); })) {
    hazards.insert("tolerates any key");
  }
  return hazards;
}

bool is_automatic(const Toleration& toleration, const Pod& pod) {
  return any_of(pod.containers, [&](const Container& each) { return each.amount(toleration.key) != nullptr; });
}

bool has_gpu_toleration(const Pod& pod) {
  return any_of(pod.tolerations, [&](const Toleration& each) { return is_automatic(each, pod); });
}

Strings affinity_texts(const Pod& pod) {
  Strings texts;
  for (const Selector& term : pod.affinity_terms) texts.push_back(selector_text(term));
  return texts;
}

/// Whether a pod could be given a node that the other could not.
bool may_go_further(const Pod& pod, const Pod& other) {
  const auto is_known = [&](const Toleration& own) {
    return own.key.starts_with("node.kubernetes.io/") || is_automatic(own, pod) ||
           any_of(other.tolerations, [&](const Toleration& each) { return each.covers(own); });
  };
  const auto is_kept = [&](const Requirement& theirs) {
    return any_of(pod.node_selector,
                  [&](const Requirement& each) { return each.key == theirs.key && each.values == theirs.values; });
  };
  const bool keeps_affinity = other.affinity_terms.empty() || affinity_texts(pod) == affinity_texts(other);
  return !all_of(pod.tolerations, is_known) || !all_of(other.node_selector, is_kept) || !keeps_affinity;
}

/// The DaemonSet controller narrows each term of a pod's affinity to one node.
Node without_node_fields(const Node& spec) {
  const Node& written = spec.at(required_terms_path);
  if (!written) return spec;
  std::vector<Node> terms;
  for (const Node& term : written.items()) {
    if (!term["matchExpressions"].items().empty()) terms.push_back(term.without("matchFields"));
  }
  return spec.with_at(required_terms_path, written.with_children(std::move(terms)));
}

/// The scheduler wrote a live Pod's `nodeName`, unless what was applied had one. A Pod with an owner stands for
/// replicas that may be put anywhere; any other stays where it is.
void unbind(Pod& pod) {
  const Object& object = *pod.origin.holder;
  if (!object.live || !object.is("", "Pod")) return;
  const Owner* owner = object.owner();
  pod.origin.running_on = object.live->nodes;
  pod.origin.is_admitted = !pod.origin.running_on.empty();
  pod.origin.is_settled = pod.origin.is_admitted && owner == nullptr;
  const Node& applied = object.root.at("metadata.annotations")["kubectl.kubernetes.io/last-applied-configuration"];
  if (contains(applied.text(), "\"nodeName\"")) return;
  Node spec = pod.spec.without("nodeName");
  if (owner != nullptr && owner->kind == "DaemonSet") {
    pod.origin.trait = PodTrait::daemon;
    spec = without_node_fields(spec);
  }
  pod.set_spec(std::move(spec));
}

/// A controller whose pods a higher one may describe.
bool is_intermediate(const Object& object) {
  return is_one_of(object.kind,
                   {"Pod", "ReplicaSet", "Job", "StatefulSet", "Deployment", "RayCluster", "VirtualMachineInstance"});
}

class PodFolder {
 public:
  PodFolder(std::vector<Pod> pods, const Inventory& inventory)
      : pods_(std::move(pods)), inventory_(inventory), homes_(pods_.size()), hazards_(pods_.size()) {
    for (size_t number = 0; number < pods_.size(); ++number) {
      unbind(pods_[number]);
      const PodOrigin& origin = pods_[number].origin;
      // An operator's own resource may leave the GPU request to what it makes, so only whole templates count.
      if (!origin.completed_elsewhere || pods_[number].asks_for_gpus()) {
        templates_[{origin.name.scope, {origin.name.kind, origin.name.name}}].push_back(number);
      }
    }
  }

  FoldedPods fold() && {
    for (size_t number = 0; number < pods_.size(); ++number) homes_[number] = find_home(number);
    FoldedPods folded;
    for (size_t number = 0; number < pods_.size(); ++number) {
      const size_t home = final_home(number);
      if (home == number) continue;
      append(pods_[home].origin.running_on, pods_[number].origin.running_on);
      const bool is_pod_of_template = is_pod(number) && !is_pod(home);
      if (is_pod_of_template && has_gpu_toleration(pods_[number]) && !has_gpu_toleration(pods_[home])) {
        folded.shows_automatic_toleration = true;
      }
    }
    for (size_t number = 0; number < pods_.size(); ++number) {
      if (final_home(number) != number) continue;
      if (is_pod(number)) name_after_owner(pods_[number]);
      folded.pods.push_back(std::move(pods_[number]));
    }
    return folded;
  }

 private:
  using OwnerKey = std::pair<std::string, Owner>;
  static constexpr int deepest = 8;

  bool is_pod(size_t number) const { return pods_[number].origin.holder->is("", "Pod"); }

  const Hazards& hazards(size_t number) {
    if (hazards_[number].empty()) hazards_[number] = hazards_of(pods_[number]);
    return hazards_[number];
  }

  /// Such a Pod can fold whatever it selects, since its nodes go with it.
  bool is_on_known_nodes(const Pod& pod) const {
    const auto is_known = [&](const Located<std::string>& node) {
      return inventory_.find("Node", node.value) != nullptr;
    };
    return !pod.origin.running_on.empty() && all_of(pod.origin.running_on, is_known);
  }

  bool describes(size_t whole, size_t part) {
    const Pod& pod = pods_[part];
    // A ReplicaSet keeps the template of an earlier rollout. Any Pods that it still has are judged by themselves.
    if (pod.origin.name.kind == "ReplicaSet") return true;
    if (is_pod(part) && may_go_further(pod, pods_[whole]) && !is_on_known_nodes(pod)) return false;
    if (pods_[whole].origin.completed_elsewhere) return is_covered_by_operator(whole, part);
    return std::includes(hazards(whole).begin(), hazards(whole).end(), hazards(part).begin(), hazards(part).end());
  }

  /// An operator names and hardens the containers as it likes, so only what reaches past the pod counts.
  bool is_covered_by_operator(size_t whole, size_t part) const {
    const auto reaches_host = [](const Pod& pod) {
      return !pod.host_paths.empty() || !pod.host_namespaces.empty() || pod.privileged_container() != nullptr;
    };
    return !reaches_host(pods_[part]) || reaches_host(pods_[whole]);
  }

  /// A template of the pod's owner, or of an owner further up, that describes it. Failing that, a replica that does.
  /// Failing that, the pod itself.
  size_t find_home(size_t number) {
    const Object* object = pods_[number].origin.holder;
    if (object->owner() == nullptr || !is_intermediate(*object)) return number;
    const OwnerKey own{object->name_space, *object->owner()};
    for (int depth = 0; depth < deepest && object != nullptr && object->owner() != nullptr; ++depth) {
      const Owner& owner = *object->owner();
      for (const size_t candidate : templates_[{own.first, owner}]) {
        if (candidate != number && describes(candidate, number)) return candidate;
      }
      object = inventory_.find(owner.kind, owner.name, own.first);
    }
    if (!is_pod(number)) return number;
    std::vector<size_t>& kept = replicas_[own];
    const size_t* replica = first_where(kept, [&](size_t candidate) { return describes(candidate, number); });
    return replica != nullptr ? *replica : kept.emplace_back(number);
  }

  /// Objects that own each other all stay.
  size_t final_home(size_t number) const {
    size_t home = number;
    for (int depth = 0; depth < deepest; ++depth) home = homes_[home];
    return homes_[home] == home ? home : number;
  }

  /// A Pod's own name changes with each restart, and would change its findings' fingerprints with it.
  void name_after_owner(Pod& pod) const {
    const Owner* owner = pod.origin.holder->owner();
    if (owner == nullptr) return;
    const auto* described = lookup(templates_, OwnerKey{pod.name_space(), *owner});
    const bool has_template = described != nullptr && !described->empty();
    pod.origin.name = {owner->kind, pod.name_space(), owner->name, has_template ? "live" : ""};
  }

  std::vector<Pod> pods_;
  const Inventory& inventory_;
  std::vector<size_t> homes_;
  std::vector<Hazards> hazards_;
  std::map<OwnerKey, std::vector<size_t>> templates_;
  std::map<OwnerKey, std::vector<size_t>> replicas_;
};

}  // namespace

FoldedPods fold_into_owners(std::vector<Pod> pods, const Inventory& inventory) {
  if (!any_of(pods, [](const Pod& each) { return each.origin.source == WorkloadSource::live; })) {
    return {std::move(pods)};
  }
  FoldedPods folded = PodFolder(std::move(pods), inventory).fold();
  // A RuntimeClass that adds tolerations may explain them just as well.
  const auto adds_tolerations = [](const Object* each) { return !!each->root.at("scheduling.tolerations"); };
  if (any_of(inventory.of("RuntimeClass"), adds_tolerations)) folded.shows_automatic_toleration = false;
  return folded;
}

}  // namespace gpulint::kubernetes
