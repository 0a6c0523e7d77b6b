#include "rules/fixes.hpp"

namespace gpulint {
namespace {

using yaml::Node;

/// From the object's name, by its kind.
struct TaintRoute {
  std::string_view kind;
  std::string_view route;
  /// It lists `key=value:Effect` strings, and not maps.
  bool is_text = false;
};

constexpr std::array<TaintRoute, 7> taint_routes{{
    {"Node", "../../spec/taints"},
    {"NodePool", "../../spec/template/spec/taints"},
    {"Provisioner", "../../spec/taints"},
    {"MachineSet", "../../spec/template/spec/taints"},
    {"AzureManagedMachinePool", "../../spec/taints"},
    {"ManagedClustersAgentPool", "../../spec/nodeTaints", true},
    {"ClusterConfig", "../taints"},
}};

std::string taint_map(const Taint& taint, std::string_view effect) {
  return format("{{key: {}, value: \"{}\", effect: {}}}", taint.key, taint.value, effect);
}

/// A pool of Terraform's stands at its block, or at the key that a module or a `for_each` makes it from.
std::string_view text_from(const PoolSource& source) {
  return std::string_view(source.span.file->text).substr(source.span.begin);
}

bool is_resource_block(const PoolSource& source) { return text_from(source).starts_with("resource "); }

void add_aks_taint(const PoolSource& source, const Taint& taint, Fix& fix) {
  if (text_from(source).starts_with("default_node_pool")) {
    fix.obstacle = "the provider takes no taints for the default pool; give the GPUs a pool of their own";
    return;
  }
  // The key that a `for_each` reads is its author's choice. The trial shows whether this is the one.
  const bool has_short_key = !is_resource_block(source) && contains(source.span.file->text, " taints");
  const char* key = has_short_key ? "taints" : "node_taints";
  fix.edits.push_back({Edit::Action::merge, source.span, {key}, format("[\"{}\"]", taint.text())});
}

void add_eks_taint(const PoolSource& source, const kubernetes::NodeClass& nodes, const Taint& taint, Fix& fix) {
  const std::string map = taint_map(taint, "NO_SCHEDULE");
  if (is_resource_block(source)) {
    fix.edits.push_back({Edit::Action::merge, source.span, {"taint"}, map});
  } else if (nodes.known_taints().empty()) {
    fix.edits.push_back({Edit::Action::merge, source.span, {"taints", "gpu"}, map});
  } else {
    // They may stand under the same key, or in the module's defaults, which a group's own taints replace.
    fix.obstacle = "a new taint could replace those that the group has";
  }
}

/// Gives the fix an edit that taints these nodes, or else an obstacle.
void add_taint(const PoolSource& source, const kubernetes::NodeClass& nodes, const Taint& taint, Fix& fix) {
  constexpr const char* unknown_place = "gpulint does not write the taints of this kind of pool";
  if (source.group == "cluster.x-k8s.io") {
    fix.obstacle = "the taint goes in its bootstrap config, which may serve other machines too";
    return;
  }
  if (source.group == "terraform.gpulint") {
    if (nodes.labels.contains("kubernetes.azure.com/agentpool")) {
      add_aks_taint(source, taint, fix);
    } else if (nodes.labels.contains("eks.amazonaws.com/nodegroup")) {
      add_eks_taint(source, nodes, taint, fix);
    } else {
      fix.obstacle = unknown_place;
    }
    return;
  }
  const std::string_view kind = before(source.object, "/");
  const TaintRoute* place = first_where(taint_routes, [&](const TaintRoute& each) { return each.kind == kind; });
  if (place == nullptr) {
    fix.obstacle = kind == "Pool" ? "the policy only describes that pool; taint it where it is made" : unknown_place;
    return;
  }
  const std::string item = place->is_text ? "\"" + taint.text() + "\"" : taint_map(taint, taint.effect);
  fix.edits.push_back({Edit::Action::merge, source.span, split(place->route, "/"), "[" + item + "]"});
}

bool is_tolerated_by(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return any_of(tolerations, [&](const Toleration& each) { return each.tolerates(taint); });
}

/// Some charts tolerate the key with one value alone.
std::string value_for_stack(const std::vector<kubernetes::Daemon>& daemons, const std::string& key) {
  for (const kubernetes::Daemon& daemon : daemons) {
    for (const Toleration& each : read_tolerations(daemon.spec["tolerations"])) {
      if (each.key == key && !each.any_value && !each.value.empty() && all_of(each.value, is_word)) return each.value;
    }
  }
  return "true";
}

/// Whether it asks for GPU nodes, or for a label of these nodes that says more than their system, place or price.
bool picks_out(const Selector& selector, const kubernetes::NodeClass& nodes) {
  return any_of(selector, [&](const Requirement& each) {
    if (each.relation == Operator::not_in || each.relation == Operator::does_not_exist) return false;
    if (mentions_gpus(each.text())) return true;
    const bool is_common = contains_any(each.key, {"kubernetes.io/os", "kubernetes.io/arch", "topology.", "/capacity"});
    return !is_common && nodes.labels.contains(each.key);
  });
}

/// Other pods are just what the taint is to keep off.
bool belongs_on(const kubernetes::NodeClass& nodes, const Workload& workload, const kubernetes::Pod& pod) {
  if (workload.uses_gpu()) return true;
  if (workload.infrastructure && pod.origin.trait == kubernetes::PodTrait::daemon) return true;
  if (picks_out(pod.node_selector, nodes)) return true;
  return !pod.affinity_terms.empty() &&
         all_of(pod.affinity_terms, [&](const Selector& term) { return picks_out(term, nodes); });
}

/// The list that is in force, wherever a patch or other values have put it. Without one, a new one at `route` from the
/// first entry of `holder`.
Edit toleration_edit(const Node& written, const Node& holder, std::string_view route, const std::string& key) {
  const std::string list = format("[{{key: {}, operator: Exists, effect: NoSchedule}}]", key);
  if (written.exists()) return {Edit::Action::merge, written.key_span(), {}, list};
  Strings steps{step_up};
  append(steps, split(route, "."));
  return {Edit::Action::merge, holder.entries().empty() ? Span() : holder.entries()[0].key_span(), steps, list};
}

void add_pod_tolerations(const Scope& scope, const Pool& pool, const Taint& taint, Fix& fix) {
  const kubernetes::NodeClass& nodes = scope.kubernetes.samples[pool.index.number];
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    const auto is_here = [&](const Reach& each) { return each.pool == pool.index; };
    if (workload.source == WorkloadSource::possible || !any_of(workload.reach, is_here)) continue;
    if (!belongs_on(nodes, workload, member.pod) || member.is_bound) continue;
    const std::vector<Toleration> own = read_tolerations(member.pod.origin.spec["tolerations"]);
    const auto is_sure = [&](const Toleration& each) { return each.doubts.empty() && each.tolerates(taint); };
    if (is_tolerated_by(own, taint) || any_of(member.pod.tolerations, is_sure)) continue;

    const kubernetes::PodOrigin& origin = member.pod.origin;
    const Node& written = origin.spec["tolerations"];
    if (!written.exists() && (origin.partial || origin.completed_elsewhere) && fix.obstacle.empty()) {
      fix.obstacle =
          format("{} would need a toleration, and its chart or operator says where that goes", workload.title);
    }
    fix.edits.push_back(toleration_edit(written, Node::map({origin.spec["containers"]}, {}), "tolerations", taint.key));
  }
}

void add_stack_tolerations(const Scope& scope, const Taint& taint, Fix& fix) {
  for (const kubernetes::Daemon& daemon : scope.kubernetes.stack_daemons) {
    const Object& holder = *daemon.holder;
    // A written DaemonSet is among the pods.
    if (holder.kind == "DaemonSet" || is_tolerated_by(read_tolerations(daemon.spec["tolerations"]), taint)) continue;
    const Node& settings = holder.release ? holder.release->values : holder.spec();
    add_once(fix.edits,
             toleration_edit(settings.at(daemon.tolerations_key), settings, daemon.tolerations_key, taint.key));
  }
}

}  // namespace

SharedFix taint_with_tolerations(const Scope& scope, const Pool& pool, const std::string& key) {
  const Taint taint{key, value_for_stack(scope.kubernetes.stack_daemons, key), "NoSchedule"};
  Fix fix{.title = format("add the taint {}", taint.text()), .is_unsafe = true};
  for (const PoolSource& source : pool.sources) {
    add_taint(source, scope.kubernetes.samples[pool.index.number], taint, fix);
  }
  const size_t taints = fix.edits.size();
  add_pod_tolerations(scope, pool, taint, fix);
  if (pool.vendor == Vendor::nvidia) add_stack_tolerations(scope, taint, fix);
  if (fix.edits.size() > taints) {
    fix.title += format(", and {} of it", counted(fix.edits.size() - taints, "toleration"));
  }
  return std::make_shared<const Fix>(std::move(fix));
}

}  // namespace gpulint
