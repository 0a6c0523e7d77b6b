// The attempts that searches start from.
#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/proof/trial.hpp"
#include "kubernetes/witness.hpp"
#include "kubernetes/workloads/possible.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The path of a field of the first container's security context.
Path in_first_context(const char* key) { return {"object", "spec", "containers", "[0]", "securityContext", key}; }

Node pod_for(const Namespace& space, const Goal& goal) {
  Node tree = Node().with("pod", harmless_pod(space.name));
  const auto set = [&](const Path& path, const Node& value) { tree = with_field(tree, in_pod(path), value); };
  const Node limits = no_default_gpus(space);
  for (const Node& limit : limits.entries()) set(cel::below(first_limits(), limit.key()), limit);
  if (!goal.resource.empty()) set(cel::below(first_limits(), goal.resource), text_node("1"));
  if (goal.power == Goal::Power::privileged) {
    set(in_first_context("allowPrivilegeEscalation"), {});
    set(in_first_context("privileged"), json_node("true"));
  }
  if (goal.power == Goal::Power::host_path) {
    set(in_spec("volumes"), json_node(R"([{"name": "host", "hostPath": {"path": "/dev"}}])"));
  }
  // Only a pod that tolerates everything is sure to pass taints that the input does not show.
  if (!goal.nodes->taints || goal.nodes->tainted_by_cloud) {
    set(in_spec("tolerations"), json_node(R"([{"operator": "Exists"}])"));
  }
  return tree["pod"];
}

/// What the goal itself asks of the pod.
Literals goal_constraints(const Goal& goal, const Node& attempt) {
  Literals constraints;
  cel::Trail trail;
  if (!goal.resource.empty()) trail = limit_reads(goal.resource);
  if (goal.power == Goal::Power::privileged) {
    trail = cel::equality_of(in_first_context("privileged"), json_node("true"));
  }
  if (goal.power == Goal::Power::host_path) trail = cel::presence_of({"object", "spec", "volumes", "[0]", "hostPath"});
  for (const cel::Read* read : trail.reads()) add_literals(attempt, {"pod"}, *read, constraints);
  return constraints;
}

std::vector<Node> displacing_tolerations(Route::Defaults defaults) {
  const Node keyless = Node().with("operator", text_node("Exists"));
  if (defaults == Route::Defaults::keyless) return {keyless};
  std::vector<Node> own;
  if (defaults == Route::Defaults::given) return own;
  for (const char* key : default_toleration_keys) own.push_back(keyless.with("key", text_node(key)));
  return own;
}

/// Each of those keeps its key, or its lack of one, and an effect that covers NoExecute. Its site keeps a policy that
/// looks for more items from counting it as its own.
void hold_displacing_tolerations(Route::Defaults defaults, Literals& constraints) {
  size_t number = 0;
  for (const Node& toleration : displacing_tolerations(defaults)) {
    const Path item = cel::below({"pod", "spec", "tolerations"}, number++);
    const Node& key = toleration["key"];
    constraints.push_back({.path = item, .site = &default_toleration_keys});
    constraints.push_back({.kind = key ? Literal::Kind::equality : Literal::Kind::presence,
                           .path = cel::below(item, "key"),
                           .operand = key,
                           .truth = !!key});
    for (const char* effect : {"NoSchedule", "PreferNoSchedule"}) {
      constraints.push_back({.kind = Literal::Kind::equality,
                             .path = cel::below(item, "effect"),
                             .operand = text_node(effect),
                             .truth = false});
    }
  }
}

std::string name_among(const NodeClass& nodes) {
  return nodes.is_node ? nodes.name : node_name_in({.name = nodes.name});
}

}  // namespace

Node first_attempt(const Setting& setting, const Goal& goal, const Route& route) {
  Node pod = pod_for(setting.space, goal);
  const Node node = text_node(name_among(*goal.nodes));
  if (std::vector<Node> tolerations = displacing_tolerations(route.defaults); !tolerations.empty()) {
    for (const Node& each : pod.at("spec.tolerations").items()) tolerations.push_back(each);
    pod = pod.with_at("spec.tolerations", Node::list(std::move(tolerations), {}));
  }
  if (route.names_node) pod = pod.with_at("spec.nodeName", node);
  // No scheduler has this name, so the pod waits to be bound.
  if (route.binds_pod) pod = pod.with_at("spec.schedulerName", text_node("gpulint-none"));
  if (!route.controller.empty()) {
    const Node owner =
        json_node(R"({"apiVersion": "apps/v1", "name": "gpulint-witness", "uid": "1", "controller": true})");
    pod = pod.with_at("metadata.ownerReferences", Node::list({owner.with("kind", text_node(route.controller))}, {}));
  }
  Node attempt = Node().with("pod", pod).with("quota", json_node(R"({"hard": true})"));
  if (route.updates_pod) attempt = attempt.with("later", json_node(R"({"metadata": {}, "spec": {}})"));
  if (route.binds_pod) {
    const Node binding =
        json_node(R"({"apiVersion": "v1", "kind": "Binding", "target": {"apiVersion": "v1", "kind": "Node"}})");
    attempt = attempt.with(
        "binding", binding.with("metadata", pod["metadata"].without("ownerReferences")).with_at("target.name", node));
  }
  if (may_edit_namespace(setting.space.rights)) attempt = attempt.with("namespace", setting.space.object);
  if (setting.own_params.size() == 1) attempt = attempt.with("params", setting.own_params[0]->root);
  return attempt;
}

Literals first_constraints(const Goal& goal, const Route& route, const Node& attempt) {
  Literals constraints = goal_constraints(goal, attempt);
  // A controller gives its pods their owner.
  if (!route.controller.empty()) {
    const Path kind{"pod", "metadata", "ownerReferences", "[0]", "kind"};
    constraints.push_back({.kind = Literal::Kind::equality, .path = kind, .operand = text_node(route.controller)});
  }
  hold_displacing_tolerations(route.defaults, constraints);
  return constraints;
}

Node with_one_gpu(const Node& attempt, const std::string& resource) {
  return with_field(attempt, in_pod(cel::below(first_limits(), resource)), text_node("1"));
}

Node with_placement_of(const Node& attempt, const Node& other) {
  Node spec = attempt.at("pod.spec");
  for (const char* key : placement_fields) {
    const Node& field = other.at("pod.spec")[key];
    spec = field ? spec.with(field) : spec.without(key);
  }
  return other.with("pod", attempt["pod"].with("spec", spec));
}

}  // namespace gpulint::kubernetes
