// Fences as ValidatingAdmissionPolicies and their bindings.
#include "kubernetes/guard/expression.hpp"
#include "kubernetes/guard/fence.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Node text_entry(const char* key, std::string text) { return Node::scalar(std::move(text), {}).keyed(key, {}); }
Node map_entry(const char* key, std::vector<Node> entries) { return Node::map(std::move(entries), {}).keyed(key, {}); }

Node texts_entry(const char* key, const Strings& texts) {
  std::vector<Node> items;
  for (const std::string& text : texts) items.push_back(Node::scalar(text, {}));
  return Node::list(std::move(items), {}).keyed(key, {});
}

/// A list of one map.
Node single_entry(const char* key, std::vector<Node> entries) {
  return Node::list({Node::map(std::move(entries), {})}, {}).keyed(key, {});
}

Node guard_object(const char* kind, const std::string& name, std::vector<Node> spec) {
  const Node labels = map_entry("labels", {text_entry("app.kubernetes.io/managed-by", "gpulint")});
  return Node::map({text_entry("apiVersion", "admissionregistration.k8s.io/v1"), text_entry("kind", kind),
                    map_entry("metadata", {text_entry("name", std::string(guard_prefix) + name), labels}),
                    map_entry("spec", std::move(spec))},
                   {});
}

Node guard_policy(const std::string& name, const Strings& operations, const Strings& resources,
                  const std::string& expression, const std::string& message) {
  const Node rules =
      single_entry("resourceRules", {texts_entry("apiGroups", {""}), texts_entry("apiVersions", {"v1"}),
                                     texts_entry("operations", operations), texts_entry("resources", resources)});
  const Node validations = single_entry(
      "validations", {text_entry("expression", expression + '\n'), text_entry("message", printable(message))});
  return guard_object("ValidatingAdmissionPolicy", name,
                      {text_entry("failurePolicy", "Fail"), map_entry("matchConstraints", {rules}), validations});
}

/// For the namespaces whose names are `In` these, or `NotIn` them. The API server sets the label to the namespace's
/// name, and lets nobody change it.
Node guard_binding(const std::string& name, const char* relation, const Strings& namespaces) {
  const Node selector =
      single_entry("matchExpressions", {text_entry("key", "kubernetes.io/metadata.name"),
                                        text_entry("operator", relation), texts_entry("values", namespaces)});
  return guard_object(
      "ValidatingAdmissionPolicyBinding", name,
      {text_entry("policyName", std::string(guard_prefix) + name), texts_entry("validationActions", {"Deny"}),
       map_entry("matchResources", {map_entry("namespaceSelector", {selector})})});
}

}  // namespace

std::vector<Node> guard_objects(const std::vector<Fence>& fences, const Strings& trusted) {
  std::vector<Node> objects;
  for (const Fence& fence : fences) {
    // Of all that a fence reads, only tolerations can be widened once a pod exists.
    const Strings operations = fence.taints.empty() ? Strings{"CREATE"} : Strings{"CREATE", "UPDATE"};
    objects.push_back(guard_policy(fence.name, operations, {"pods"}, fence_expression(fence),
                                   format("{}, so this pod must {}", fence.purpose, fence.demand())));
    objects.push_back(guard_binding(fence.name, fence.is_by_exclusion ? "NotIn" : "In", fence.namespaces));
  }
  // The kubelet checks a bound pod's selector again, but not its tolerations of NoSchedule taints.
  if (all_of(fences, [](const Fence& each) { return each.taints.empty(); })) return objects;
  Strings groups;
  for (const std::string& name : trusted) groups.push_back("system:serviceaccounts:" + name);
  const std::string expression = format(
      "request.userInfo.username == 'system:kube-scheduler' ||\n"
      "request.userInfo.groups.exists(group, group in {})",
      cel_literals(groups));
  objects.push_back(guard_policy("bindings", {"CREATE"}, {"pods/binding", "bindings"}, expression,
                                 "only a scheduler may bind a pod to a node"));
  objects.push_back(guard_binding("bindings", "NotIn", trusted));
  return objects;
}

}  // namespace gpulint::kubernetes
