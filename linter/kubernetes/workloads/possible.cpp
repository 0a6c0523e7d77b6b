#include "kubernetes/workloads/possible.hpp"

#include "kubernetes/admission/steps.hpp"
#include "kubernetes/resources.hpp"
#include "kubernetes/trees.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Pod possible_pod(const Namespace& space, const Node& limits, const std::vector<Toleration>& tolerations) {
  std::vector<Node> items;
  items.reserve(tolerations.size());
  for (const Toleration& each : tolerations) items.push_back(toleration_tree(each));
  Node spec = harmless_pod(space.name)["spec"];
  if (!limits.children().empty()) {
    spec = spec.with("containers", Node::list({spec["containers"].items()[0].with_at("resources.limits", limits)}, {}));
  }
  if (!items.empty()) spec = spec.with("tolerations", Node::list(std::move(items), {}));
  return read_possible_pod(space.name, {}, spec);
}

Pod gpu_pod(const Namespace& space, const std::string& resource, Span span) {
  std::vector<Toleration> tolerations{{.key = std::string(nvidia_gpu), .any_value = true},
                                      {.key = resource, .any_value = true}};
  if (space.whitelist && !all_of(tolerations, [&](const Toleration& each) { return space.whitelist->allows(each); })) {
    tolerations = space.whitelist->allowed;
    std::erase_if(tolerations, [&](const Toleration& each) { return !is_one_of(each.key, {nvidia_gpu, resource}); });
  }
  const Node limits = no_default_gpus(space).with(Node::scalar("1", span).keyed(resource, span));
  Pod pod = possible_pod(space, limits, tolerations);
  pod.origin.span = span;
  // Whoever writes it gives it what admission asks for.
  pod.origin.completed_elsewhere = true;
  return pod;
}

}  // namespace

Node no_default_gpus(const Namespace& space) {
  Node limits = Node::map({}, {});
  for (const Node& limit : space.default_limits.entries()) {
    if (gpu_vendor(limit.key())) limits = limits.with(limit.key(), Node::scalar("0", {}));
  }
  return limits;
}

Pod quota_pod(const NamespaceQuota& quota, const Namespace& space, std::string role) {
  Pod pod = gpu_pod(space, quota.quota.resource, quota.quota.span);
  pod.origin.name = {quota.object->kind, space.name, quota.object->name, std::move(role)};
  return pod;
}

Pod self_service_pod(const Namespace& space, const std::string& resource, std::string role) {
  Pod pod = gpu_pod(space, resource, space.rights.self_service.span);
  pod.origin.name = {"RoleBinding", space.name, space.rights.binding, std::move(role)};
  pod.origin.is_self_service = true;
  return pod;
}

std::vector<ProbePod> probe_pods(const Namespace& space) {
  const Node limits = no_default_gpus(space);
  // The whitelist may not be in force, so the pod that tolerates everything is tried beside it.
  std::vector<std::vector<Toleration>> widest;
  if (space.whitelist) widest.push_back(space.whitelist->allowed);
  widest.push_back({{.any_value = true}});

  std::vector<ProbePod> probes;
  probes.push_back({WayIn::plain_pod, possible_pod(space, limits, {})});
  for (const WayIn way : {WayIn::toleration, WayIn::node_name}) {
    for (const std::vector<Toleration>& tolerations : widest) {
      probes.push_back({way, possible_pod(space, limits, tolerations)});
      probes.back().pod.origin.names_any_node = way == WayIn::node_name;
    }
  }
  return probes;
}

std::string admission_class(const Namespace& space) {
  if (space.no_pods) return "no pods";
  std::string key = space.default_limits ? to_json(no_default_gpus(space)) : "";
  const auto add_place = [&](Span span) { key += format(" {}:{}", span ? span.file->path : "", span.begin); };
  key += join(space.disputed, " ");
  for (const Requirement& each : space.node_selector) {
    key += "\npin " + each.text();
    add_place(each.span);
  }
  for (const Toleration& each : space.default_tolerations) {
    key += "\ndefault " + to_json(toleration_tree(each));
    add_place(each.span);
  }
  if (!space.whitelist) return key;
  for (const Toleration& each : space.whitelist->allowed) key += "\nallowed " + to_json(toleration_tree(each));
  if (!space.whitelist->doubts.empty()) add_place(space.whitelist->span);
  return key;
}

}  // namespace gpulint::kubernetes
