#include "engine/live/kubernetes.hpp"

#include "analysis/walls.hpp"
#include "engine/live/blame.hpp"
#include "engine/live/nodes.hpp"
#include "engine/live/weakenings.hpp"
#include "engine/live/workloads.hpp"
#include "kubernetes/platform/nodes.hpp"
#include "objects/stacks.hpp"

namespace gpulint::live {
namespace {

using kubernetes::NodeClass;

/// Those that any cluster has say nothing of which one it is.
std::set<std::string> own_namespaces(std::span<const Object> objects) {
  std::set<std::string> names;
  for (const Object& object : objects) names.insert(object.kind == "Namespace" ? object.name : object.name_space);
  std::erase_if(names, [](const std::string& name) {
    return name.empty() || name == "default" || name == "monitoring" || name.starts_with("kube-") ||
           contains_any(name, {"gpu-operator", "nvidia"});
  });
  return names;
}

std::map<std::string_view, const Pool*> pools_by_source(const Cluster& cluster) {
  std::map<std::string_view, const Pool*> pools;
  for (const Pool& pool : cluster.pools) {
    for (const PoolSource& source : pool.sources) pools.emplace(source.object, &pool);
  }
  return pools;
}

/// Empty if the input does not settle it.
Stated sharing_on(const Pool& pool) {
  Strings ways;
  Span span;
  for (const Offer& offer : pool.offers) {
    if (offer.is_presumed || !offer.doubts.is_firm()) return {};
    if (offer.layers.empty()) ways.emplace_back(in_words(Mechanism::whole));
    for (const Layer& layer : offer.layers) {
      ways.emplace_back(in_words(layer.mechanism));
      span = span.otherwise(layer.source.span);
    }
  }
  sort_unique(ways);
  return {prose_list(ways), span};
}

/// The sharing of each config of the device plugin, wherever it is written.
StatedSettings profile_settings(const kubernetes::Plugin& plugin) {
  StatedSettings settings;
  for (const kubernetes::Profile& profile : plugin.profiles) {
    for (const kubernetes::Sharing& each : profile.sharing) {
      settings[format("the sharing of {} in config {}", each.resource, profile.name)] = {
          format("{} with {} replicas", in_words(each.mechanism), each.replicas.value_or(0)), each.span};
    }
  }
  return settings;
}

class KubernetesComparison {
 public:
  KubernetesComparison(const KubernetesSides& sides, const Policy& policy, LiveCheck& check)
      : sides_(sides), keys_(policy), check_(check) {
    keys_.add(sides.files, sides.declared.kubernetes);
    for (const Object& object : sides.overlay.dumped().all()) dumped_files_.insert(object.span.file);
    for (const Tenant* tenant : gpu_tenants(sides.running.cluster)) {
      for (const std::string& name : tenant->namespaces()) tenant_spaces_.insert(name);
    }
  }

  std::vector<ObjectDrift> drifts() && {
    for (const Object& written : sides_.files.all()) compare_written(written);
    // Files can hold several variants of an object, of which the cluster has one.
    std::erase_if(found_, [&](const ObjectDrift& each) { return as_written_.contains(each.running); });
    for (const Object& running : sides_.overlay.dumped().all()) {
      if (is_notable_addition(running)) add(undeclared(subject_of(running, {}, running.span)), nullptr, &running);
    }
    compare_releases();
    compare_nodes();
    for (WorkloadDrift& each :
         workload_differences(sides_.declared, sides_.files, sides_.running, sides_.cluster, dumped_files_)) {
      add(std::move(each.fault), each.written, each.running);
    }
    note_unseen_workloads();
    return std::move(found_);
  }

 private:
  static Counterparts subject_of(const Object& object, Span in_files, Span in_cluster) {
    const std::string title = format("{} {}", object.kind, object.name);
    if (is_cluster_scoped(object)) return {object.cluster_id(), title, in_files, in_cluster};
    const std::string place = object.name_space.empty() ? "" : " in " + object.name_space;
    return {object.id(), title + place, in_files, in_cluster};
  }

  ObjectDrift& add(Fault fault, const Object* written, const Object* running) {
    const Object* object = running != nullptr ? running : written;
    if (object != nullptr && topic_of(*object) == Topic::sharing) has_sharing_drift_ = true;
    return found_.emplace_back(ObjectDrift{std::move(fault), written, running, object != nullptr ? object->id() : ""});
  }

  void note_unseen(const std::string& what, bool can_hold_a_wall) {
    add_once(check_.unseen, what);
    if (can_hold_a_wall) check_.shows_all_walls = false;
  }

  void compare_written(const Object& written) {
    const Topic topic = topic_of(written);
    if (topic == Topic::none || topic == Topic::node || written.unused) return;
    const Object* twin = sides_.overlay.twin_of(written);
    const bool bears = bears_on_tenancy(written, sides_.files, keys_);
    if (bears) declared_kinds_.insert(written.kind);
    if (twin != nullptr) {
      if (!bears && !bears_on_tenancy(*twin, sides_.cluster, keys_)) return;
      const Counterparts subject = subject_of(*twin, written.span, twin->span);
      add_once(check_.compared, written.kind);
      check_.examined.push_back({twin->span, subject.id});
      std::vector<Fault> faults = object_differences(subject, written, *twin, keys_);
      if (faults.empty()) as_written_.insert(twin);
      for (Fault& fault : faults) {
        if (written.partial) fault.rated(Severity::note).harm("a patch that was not applied may explain it");
        add(std::move(fault), &written, twin);
      }
    } else if (bears && sides_.overlay.covers(written)) {
      add_once(check_.compared, written.kind);
      add(missing_from_cluster(subject_of(written, written.span, sides_.overlay.first_like(written)->span)), &written,
          nullptr);
    } else if (bears) {
      const bool holds_kind = sides_.overlay.first_like(written) != nullptr;
      note_unseen(holds_kind ? subject_of(written, {}, {}).title : written.kind, topic != Topic::other);
    }
  }

  /// A cluster is full of objects that its add-ons bring, so one that no file declares counts only if it is of a kind
  /// that the files look after, and concerns tenants or the placing of pods.
  bool is_notable_addition(const Object& running) const {
    const Topic topic = topic_of(running);
    if (topic == Topic::none || topic == Topic::node || topic == Topic::name_space) return false;
    if (running.owner() != nullptr || find_twin(sides_.files, running) != nullptr) return false;
    if (!bears_on_tenancy(running, sides_.cluster, keys_)) return false;
    if (running.kind == "PolicyException") return true;
    if (topic == Topic::admission) {
      const Object* policy = sides_.cluster.find(before(running.kind, "Binding"), running.spec()["policyName"].text());
      const std::string text = to_json((policy != nullptr ? *policy : running).spec());
      return running.kind != "LimitRange" && contains_any(text, {"olerations", "nodeSelector", "nodeName", "/gpu"});
    }
    if (topic == Topic::sharing || !declared_kinds_.contains(running.kind)) return false;
    if (running.kind != "ClusterRoleBinding") {
      return running.kind != "Role" && tenant_spaces_.contains(running.name_space);
    }
    return !contains(running.name, ":") && any_of(running.root["subjects"].items(), [&](const yaml::Node& subject) {
      if (subject["kind"].text() == "ServiceAccount") return tenant_spaces_.contains(subject["namespace"].text());
      return !contains(subject["name"].text(), ":");
    });
  }

  /// The files give the stack as a chart's values, and the dump as what Helm made of them.
  void compare_releases() {
    const auto& declared = sides_.declared.kubernetes.stack.plugins;
    const auto& running = sides_.running.kubernetes.stack.plugins;
    if (declared.size() != 1 || declared[0].view < StackView::release || declared[0].profiles.empty()) return;
    if (has_sharing_drift_ || declared_kinds_.contains("ConfigMap")) return;
    if (running.size() != 1 || !dumped_files_.contains(running[0].span.file) || running[0].lacks_config) {
      note_unseen("the device plugin with its ConfigMap", true);
      return;
    }
    add_once(check_.compared, std::string("ConfigMap"));
    const Counterparts subject{declared[0].object, "the device plugin", declared[0].span, running[0].span};
    for (Fault& fault : changed_settings(subject, profile_settings(declared[0]), profile_settings(running[0]))) {
      add(std::move(fault), nullptr, nullptr);
      has_sharing_drift_ = true;
    }
  }

  void compare_nodes() {
    const std::vector<const Object*> nodes = sides_.overlay.dumped().of("Node", "");
    if (nodes.empty()) note_unseen("Node", true);
    const std::vector<NodeClass> described =
        kubernetes::described_classes(sides_.files, sides_.declared.kubernetes.stack);
    // Files that describe no GPU node leave them to something else.
    if (nodes.empty() || described.empty()) return;
    check_.compared.emplace_back("Node");
    const auto declared_pools = pools_by_source(sides_.declared.cluster);
    const auto running_pools = pools_by_source(sides_.running.cluster);
    for (const Object* node : nodes) {
      const Pool* const* pool = lookup(running_pools, node->cluster_id());
      const NodeClass* description = description_of(*node, described);
      if (description != nullptr && (pool != nullptr || description->is_node)) {
        const Pool* const* was = lookup(declared_pools, description->source.object);
        compare_node(*description, *node, was != nullptr ? *was : nullptr, pool != nullptr ? *pool : nullptr);
      } else if (pool != nullptr) {
        add(undeclared({node->cluster_id(), "GPU node " + node->name, {}, node->span}), find_twin(sides_.files, *node),
            node)
            .group = "undeclared " + (*pool)->name;
      }
    }
    for (const NodeClass& each : described) {
      if (!each.is_node || sides_.overlay.dumped().find("Node", each.name) != nullptr) continue;
      const Object& written = *sides_.files.find("Node", each.name);
      if (written.unused || !sides_.overlay.covers(written)) continue;
      const Counterparts subject{each.source.object, "GPU node " + each.name, written.span, nodes[0]->span};
      add(missing_from_cluster(subject).rated(Severity::note), nullptr, nullptr);
    }
  }

  /// How the GPUs come to be shared is compared only if no label or config has said it already.
  void compare_node(const NodeClass& description, const Object& node, const Pool* was, const Pool* pool) {
    check_.examined.push_back({node.span, node.cluster_id()});
    std::vector<Fault> faults = node_differences(description, node, keys_);
    if (faults.empty() && !has_sharing_drift_ && was != nullptr && pool != nullptr) {
      const Stated declared = sharing_on(*was);
      const Stated running = sharing_on(*pool);
      if (!declared.value.empty() && !running.value.empty() && declared.value != running.value) {
        const Counterparts subject{node.cluster_id(), "node " + node.name, description.source.span, node.span};
        faults.push_back(changed(subject, "the sharing", declared, running));
      }
    }
    std::string group = was != nullptr ? was->name : node.name;
    for (const Fault& fault : faults) group += " " + fault.parts.detail;
    for (Fault& fault : faults) add(std::move(fault), find_twin(sides_.files, node), &node).group = group;
  }

  void note_unseen_workloads() {
    for (const kubernetes::PodWorkload& member : sides_.declared.kubernetes.pods) {
      const Object* holder = member.pod.origin.holder;
      if (holder == nullptr || holder->release || holder->unused || !member.is_tenant_gpu_pod) continue;
      add_once(sides_.overlay.first_like(*holder) != nullptr ? check_.compared : check_.unseen, holder->kind);
    }
  }

  const KubernetesSides& sides_;
  SelectedKeys keys_;
  LiveCheck& check_;
  std::set<const SourceFile*> dumped_files_;
  std::set<const Object*> as_written_;
  std::set<std::string> tenant_spaces_;
  std::set<std::string> declared_kinds_;
  bool has_sharing_drift_ = false;
  std::vector<ObjectDrift> found_;
};

}  // namespace

/// Staging and production often have the same namespaces, so nodes count for most. A dump that is named for the
/// cluster is believed if it has anything in common with it.
Likeness kubernetes_likeness(const Dump& dump, const ClusterModel& declared, const Inventory& files) {
  const std::vector<NodeClass> described = kubernetes::described_classes(files, declared.kubernetes.stack);
  Likeness likeness;
  bool has_nodes = false;
  for (const Object& object : dump.objects) {
    const bool is_node = object.is("", "Node");
    const bool has_twin = find_twin(files, object) != nullptr;
    has_nodes = has_nodes || is_node;
    if (is_node && (has_twin || description_of(object, described) != nullptr)) ++likeness.nodes;
    if (!is_node && has_twin) ++likeness.others;
  }
  const std::set<std::string> written_spaces = own_namespaces(files.all());
  const std::set<std::string> dumped_spaces = own_namespaces(dump.objects);
  const bool shares_space =
      any_of(dumped_spaces, [&](const std::string& each) { return written_spaces.contains(each); });
  if (has_nodes && !described.empty() && likeness.nodes == 0 && (dump.option.cluster.empty() || !shares_space)) {
    likeness.mismatch = "none of its nodes is in the files";
  } else if (likeness.nodes == 0 && !shares_space && !written_spaces.empty() && !dumped_spaces.empty()) {
    likeness.mismatch = "none of its namespaces is in the files";
  }
  return likeness;
}

void compare_kubernetes(const KubernetesSides& sides, const Policy& policy, unsigned threads, LiveCheck& check) {
  std::vector<ObjectDrift> drifts = KubernetesComparison(sides, policy, check).drifts();
  check.walls = compare_walls(&sides.declared.analysis, &sides.running.analysis);
  const std::vector<Weakening> left = find_causes(
      find_weakenings(sides.declared.analysis, sides.running.analysis, check.walls), sides, policy, threads, drifts);
  for (ObjectDrift& drift : drifts) check.drifts.push_back(std::move(drift.fault));
  if (!left.empty()) check.drifts.push_back(unexplained(left[0], check.drifts));
}

}  // namespace gpulint::live
