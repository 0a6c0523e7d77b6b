// The defaults that the API server gives a Pod before any policy sees it, and what a controller adds to its template.
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/trees.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Node with_defaults(const Node& written, const Node& defaults) {
  std::vector<Node> entries;
  entries.reserve(written.entries().size() + defaults.entries().size());
  // The server drops a null, an empty list, and `false` for a field that is no pointer.
  for (const Node& entry : written.entries()) {
    const bool is_unset = entry.boolean() == false && is_one_of(entry.key(), {"hostNetwork", "hostPID", "hostIPC"});
    const bool is_empty = entry.is_list() && entry.items().empty() && entry.span();
    if (entry && !is_unset && !is_empty) entries.push_back(entry);
  }
  for (const Node& entry : defaults.entries()) {
    if (!written[entry.key()]) entries.push_back(entry);
  }
  return Node::map(std::move(entries), written.value_span());
}

/// Quantities are strings, and a limit with no request is the request too.
Node settled_resources(Node resources) {
  for (const char* key : {"limits", "requests"}) {
    const Node amounts = resources[key];
    for (const Node& amount : amounts.entries()) {
      if (amount.type() != yaml::Type::number) continue;
      resources = resources.with(key, resources[key].with(amount.key(), Node::scalar(amount.text(), amount.span())));
    }
  }
  const Node& limits = resources["limits"];
  if (limits.entries().empty()) return resources;
  return resources.with("requests", merge_values(limits, resources["requests"].otherwise(limits)));
}

Node settled_container(const Node& written) {
  static const Node defaults = json_node(
      R"({"resources": {}, "imagePullPolicy": "IfNotPresent", "terminationMessagePath": "/dev/termination-log",
          "terminationMessagePolicy": "File"})");
  Node container = with_defaults(written, defaults);
  const std::string_view image = after_last(written["image"].text(), '/');
  if (!written["imagePullPolicy"] && (!contains(image, ":") || image.ends_with(":latest"))) {
    container = container.with("imagePullPolicy", Node::scalar("Always", {}));
  }
  if (!written["ports"].items().empty()) {
    static const Node port_defaults = json_node(R"({"protocol": "TCP"})");
    std::vector<Node> ports;
    for (const Node& port : written["ports"].items()) ports.push_back(with_defaults(port, port_defaults));
    container = container.with(written["ports"].with_children(std::move(ports)));
  }
  return written["resources"] ? container.with("resources", settled_resources(written["resources"])) : container;
}

Node settled_spec(const PodReview& review) {
  static const Node defaults = json_node(
      R"({"restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler",
          "securityContext": {}, "terminationGracePeriodSeconds": 30, "enableServiceLinks": true, "priority": 0,
          "preemptionPolicy": "PreemptLowerPriority", "serviceAccountName": "default"})");
  Node spec = with_defaults(review.spec(), defaults);
  for (const char* key : {"containers", "initContainers"}) {
    if (!spec[key]) continue;
    std::vector<Node> containers;
    for (const Node& each : spec[key].items()) containers.push_back(settled_container(each));
    spec = spec.with(spec[key].with_children(std::move(containers)));
  }
  // A search writes volumes where a policy needs them, and its witness must not rest on a token that may be declined.
  if (!review.asking.request.is_traced) spec = with_account_token(spec);
  return with_priority(spec, review);
}

Node with_marks(const Node& metadata, const char* key, const Labels& marks) {
  std::vector<Node> entries;
  for (const auto& [name, value] : marks) {
    entries.push_back(Node::scalar(value.value, value.span).keyed(name, value.span));
  }
  return entries.empty() ? metadata : metadata.with(key, Node::map(std::move(entries), {}));
}

/// The kind of the object that owns the pods of a workload of this kind.
std::string owning_kind(const std::string& kind) {
  if (kind == "Deployment") return "ReplicaSet";
  if (kind == "CronJob") return "Job";
  return kind;
}

/// A controller's pod has a generated name, and an owner.
Node head_of(const Pod& pod) {
  static const Node head = json_node(R"({"apiVersion": "v1", "kind": "Pod"})");
  const WorkloadName& name = pod.origin.name;
  Node metadata = Node().with("name", text_node(name.name)).with("namespace", text_node(name.scope));
  if (name.kind != "Pod") {
    const Node owner = Node().with("kind", text_node(owning_kind(name.kind))).with("name", text_node(name.name));
    metadata = metadata.with("name", text_node(name.name + "-abcde"))
                   .with("generateName", text_node(name.name + "-"))
                   .with("ownerReferences", Node::list({owner}, {}));
  }
  return head.with("metadata", with_marks(with_marks(metadata, "labels", pod.labels), "annotations", pod.annotations));
}

}  // namespace

Node pod_object(const PodReview& review) {
  const Node& sent = review.result.object.otherwise(review.asking.request.object);
  return (sent ? sent : head_of(review.pod())).with("spec", settled_spec(review));
}

}  // namespace gpulint::kubernetes
