#include "engine/live/workloads.hpp"

namespace gpulint::live {
namespace {

using kubernetes::Pod;

/// What decides where a pod goes, and what it can reach there. Admission adds to a Pod, though not to a template.
StatedSettings pod_settings(const Pod& admitted) {
  const Pod pod = kubernetes::read_pod({}, admitted.origin.spec);
  StatedSettings settings;
  for (const kubernetes::Container& container : pod.containers) {
    for (const kubernetes::Amount& amount : container.amounts) {
      const Stated stated{amount.value ? format("{}", *amount.value) : amount.text, amount.span};
      settings.emplace(format("the request for {} by container {}", amount.resource, container.name), stated);
    }
    if (container.privileged) {
      settings["the privilege of container " + container.name] = {"granted", container.privileged.span};
    }
  }
  for (const Located<std::string>& each : pod.host_namespaces) settings[each.value] = {"on", each.span};
  for (const Located<std::string>& each : pod.host_paths) {
    settings["the host path " + each.value] = {"mounted", each.span};
  }
  if (admitted.origin.holder->is("", "Pod")) return settings;
  settings["the runtime class"] = {pod.runtime_class.value, pod.runtime_class.span};
  settings["the node name"] = {pod.node_name.value, pod.node_name.span};
  for (const Requirement& each : pod.node_selector) {
    settings["the node selector " + each.key] = {join(each.values, ", "), each.span};
  }
  for (const Toleration& each : pod.tolerations) {
    if (each.key.starts_with("node.kubernetes.io/")) continue;
    const std::string value = each.any_value ? "" : "=" + each.value;
    settings[format("the toleration of {}{}", each.key.empty() ? "any taint" : each.key, value)] = {"set", each.span};
  }
  return settings;
}

/// None if the file leaves something to be filled in.
std::vector<Fault> pod_differences(const Counterparts& subject, const Pod& written, const Pod& running) {
  if (written.origin.partial || written.origin.completed_elsewhere) return {};
  const StatedSettings declared = pod_settings(written);
  const auto is_open = [](const auto& each) { return is_left_open(each.first + each.second.value); };
  if (any_of(declared, is_open)) return {};
  return changed_settings(subject, declared, pod_settings(running));
}

class WorkloadComparison {
 public:
  WorkloadComparison(const ClusterModel& declared, const Inventory& files, const Inventory& cluster)
      : declared_(declared), files_(files), cluster_(cluster) {
    for (const kubernetes::PodWorkload& member : declared.kubernetes.pods) {
      const kubernetes::PodOrigin& origin = member.pod.origin;
      if (origin.holder == nullptr) continue;
      written_[origin.name.id()].push_back(&member.pod);
      names_.emplace(origin.name.scope, origin.holder->name);
    }
    for (const Object& object : files.all()) {
      if (object.release) releases_.insert({object.name, object.release->name});
      has_loose_values_ = has_loose_values_ || object.is_values();
    }
    releases_.erase("");
  }

  void compare(const Workload& workload, const Pod& pod, std::vector<WorkloadDrift>& found) const {
    const Object& holder = *pod.origin.holder;
    Counterparts subject{workload.id, format("{} in {}", workload.title, workload.name.scope), {}, workload.span};
    if (const std::vector<const Pod*>* variants = written_as(workload.name)) {
      if (any_of(*variants, [&](const Pod* each) { return pod_differences(subject, *each, pod).empty(); })) return;
      const Pod& written = *variants->front();
      subject.in_files = written.origin.span;
      for (Fault& fault : pod_differences(subject, written, pod)) {
        found.push_back({std::move(fault), &holder, written.origin.holder});
      }
      return;
    }
    if (has_declared_maker(holder)) return;
    subject.title += ", which holds GPUs,";
    Fault fault = undeclared(subject);
    if (declared_.cluster.unread_inputs > 0 || (has_loose_values_ && !release_of(holder).empty())) {
      fault.rated(Severity::note).harm("it may come of a chart or a file that was not read");
    }
    found.push_back({std::move(fault), &holder, nullptr});
  }

 private:
  /// A file may leave the namespace to whoever applies it.
  const std::vector<const Pod*>* written_as(WorkloadName name) const {
    const std::vector<const Pod*>* found = lookup(written_, name.id());
    name.scope.clear();
    return found != nullptr ? found : lookup(written_, name.id());
  }

  /// Empty if neither Helm nor a GitOps controller has marked it.
  static std::string release_of(const Object& object) {
    const yaml::Node& labels = object.root.at("metadata.labels");
    const yaml::Node& annotations = object.root.at("metadata.annotations");
    const yaml::Node& name = labels["helm.toolkit.fluxcd.io/name"]
                                 .otherwise(annotations["meta.helm.sh/release-name"])
                                 .otherwise(annotations["argocd.argoproj.io/tracking-id"])
                                 .otherwise(labels["argocd.argoproj.io/instance"])
                                 .otherwise(labels["app.kubernetes.io/instance"]);
    return std::string(before(name.text(), ":"));
  }

  /// Whether the files hold the object, its release, or a controller above it. Where the dump lacks a link of that
  /// chain, or the name is generated, a declared name with a suffix counts.
  bool has_declared_maker(const Object& object) const {
    constexpr int deepest = 8;
    const Object* link = &object;
    for (int depth = 0; depth < deepest; ++depth) {
      if (is_in_files(link->kind, link->name, object) || releases_.contains(release_of(*link))) return true;
      const Owner* owner = link->owner();
      if (owner == nullptr) return link->root.at("metadata.generateName") && extends_a_name(link->name, object);
      link = cluster_.find(owner->kind, owner->name, object.name_space);
      if (link == nullptr) return is_in_files(owner->kind, owner->name, object) || extends_a_name(owner->name, object);
    }
    return false;
  }

  bool is_in_files(const std::string& kind, const std::string& name, const Object& neighbor) const {
    return files_.find(kind, name, neighbor.name_space) != nullptr;
  }

  bool extends_a_name(const std::string& name, const Object& neighbor) const {
    for (size_t dash = name.find('-'); dash != std::string::npos; dash = name.find('-', dash + 1)) {
      for (const std::string& stem : {name.substr(0, dash), name.substr(0, dash + 1)}) {
        if (names_.contains({neighbor.name_space, stem}) || names_.contains({"", stem})) return true;
      }
    }
    return false;
  }

  const ClusterModel& declared_;
  const Inventory& files_;
  const Inventory& cluster_;
  std::map<std::string, std::vector<const Pod*>> written_;
  std::set<std::pair<std::string, std::string>> names_;
  std::set<std::string> releases_;
  bool has_loose_values_ = false;
};

}  // namespace

std::vector<WorkloadDrift> workload_differences(const ClusterModel& declared, const Inventory& files,
                                                const ClusterModel& running, const Inventory& cluster,
                                                const std::set<const SourceFile*>& dumped) {
  const WorkloadComparison comparison(declared, files, cluster);
  std::vector<WorkloadDrift> found;
  for (const kubernetes::PodWorkload& member : running.kubernetes.pods) {
    const Workload& workload = running.cluster.workloads[member.workload];
    const Object* holder = member.pod.origin.holder;
    if (holder == nullptr || !dumped.contains(holder->span.file)) continue;
    if (!workload.infrastructure && workload.holds_gpus()) comparison.compare(workload, member.pod, found);
  }
  return found;
}

}  // namespace gpulint::live
