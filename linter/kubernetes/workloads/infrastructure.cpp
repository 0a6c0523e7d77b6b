#include "kubernetes/workloads/infrastructure.hpp"

#include <functional>

#include "catalog/kinds.hpp"
#include "objects/stacks.hpp"

namespace gpulint::kubernetes {
namespace {

bool runs_only(const Pod& pod, const std::function<bool(const std::string&)>& is_wanted_image) {
  return !pod.containers.empty() && all_of(pod.containers, [&](const Container& each) {
    return each.phase == Container::Phase::init || is_wanted_image(each.image.value);
  });
}

bool is_part_of_stack(const Pod& pod) {
  const Object& holder = *pod.origin.holder;
  if (holder.release && (stack_view(holder) || !catalog::stack_component_of_chart(holder.release->chart).empty())) {
    return true;
  }
  return runs_only(pod, [](const std::string& image) { return !catalog::stack_component_of_image(image).empty(); });
}

/// A CSI plugin registers with the kubelet, and a CNI plugin installs itself on the host.
bool is_storage_or_network_agent(const Pod& pod) {
  const auto is_registrar = [](const Container& each) { return contains(each.image.value, "driver-registrar"); };
  const auto is_plugin_folder = [](const Located<std::string>& path) {
    return contains_any(path.value, {"/plugins_registry", "/cni/net.d", "/cni/bin"});
  };
  return any_of(pod.containers, is_registrar) || any_of(pod.host_paths, is_plugin_folder);
}

bool runs_operator(const Object& object) {
  const auto is_operator = [](const yaml::Node& container) {
    return catalog::stack_component_of_image(container["image"].text()) == "operator";
  };
  return object.is("apps", "Deployment") && any_of(object.spec().at("template.spec.containers").items(), is_operator);
}

bool is_daemon(const Pod& pod) { return pod.origin.trait == PodTrait::daemon || pod.origin.name.kind == "DaemonSet"; }

}  // namespace

/// A ClusterPolicy has no namespace of its own, so the operator's release or pod tells it.
Infrastructure::Infrastructure(const Inventory& inventory) {
  for (const Object& object : inventory.all()) {
    const bool is_subscription =
        object.kind == "Subscription" && object.spec()["name"].text().starts_with("gpu-operator");
    const bool is_stack = stack_view(object) && object.kind != "ClusterPolicy";
    if (is_stack || runs_operator(object) || is_subscription) stack_namespaces_.insert(object.name_space);
  }
  stack_namespaces_.erase("");
  stack_namespaces_.erase("default");
}

bool Infrastructure::includes(const Submission& submission, const Namespace& space) const {
  if (space.is_system) return true;
  const Pod& pod = submission.pod;
  if (space.is_declared() || pod.origin.holder == nullptr) return false;
  if (is_part_of_stack(pod)) return true;
  if (!is_daemon(pod) || !submission.use.requests.empty()) return false;
  return stack_namespaces_.contains(space.name) || is_storage_or_network_agent(pod) ||
         runs_only(pod, catalog::is_rebuild_of_stack_image);
}

}  // namespace gpulint::kubernetes
