#include "deploy/kustomize/transform.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

Node with_entries(const Node& root, std::string_view path, const Node& pairs) {
  if (pairs.entries().empty()) return root;
  Node map = root.at(path);
  for (const Node& pair : pairs.entries()) map = map.with(pair);
  return root.with_at(path, map);
}

/// The metadata of the pod template, in the kinds that Kustomize knows.
Strings template_paths(const Object& object) {
  if (object.kind == "CronJob") return {"spec.jobTemplate.metadata", "spec.jobTemplate.spec.template.metadata"};
  const bool known =
      is_one_of(object.kind, {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController"}) ||
      object.is("batch", "Job");
  return known ? Strings{"spec.template.metadata"} : Strings{};
}

/// Adds the pairs to the map at `path`, where `[]` stands for each item of a list. Only `creates` makes a missing map.
Node with_entries_at(const Node& node, std::string_view path, const Node& pairs, bool creates = false) {
  if (!contains(path, "[].")) return creates || node.at(path) ? with_entries(node, path, pairs) : node;
  const Node& list = node.at(before(path, "[]."));
  if (!list.is_list()) return node;
  std::vector<Node> items;
  for (const Node& item : list.items()) items.push_back(with_entries_at(item, after(path, "[]."), pairs, creates));
  return node.with_at(before(path, "[]."), list.with_children(std::move(items)));
}

/// The label selectors that Kustomize extends only if they have `matchLabels` already.
Strings optional_selector_paths(const Object& object) {
  if (object.kind == "NetworkPolicy") {
    return {"spec.podSelector", "spec.ingress[].from[].podSelector", "spec.egress[].to[].podSelector"};
  }
  if (object.kind == "CronJob") return {"spec.jobTemplate.spec.selector"};
  if (object.is("batch", "Job") || object.kind == "PodDisruptionBudget") return {"spec.selector"};
  if (!object.is("apps", "Deployment") && !object.is("apps", "StatefulSet")) return {};
  Strings paths{"spec.template.spec.topologySpreadConstraints[].labelSelector"};
  for (const char* affinity : {"podAffinity", "podAntiAffinity"}) {
    for (const char* terms : {"requiredDuringSchedulingIgnoredDuringExecution[]",
                              "preferredDuringSchedulingIgnoredDuringExecution[].podAffinityTerm"}) {
      paths.push_back(format("spec.template.spec.affinity.{}.{}.labelSelector", affinity, terms));
    }
  }
  return paths;
}

/// Where labels are added. Each takes in those before it.
enum class LabelReach : uint8_t { metadata, templates, selectors };

LabelReach label_reach(const Node& labels) {
  if (labels["includeSelectors"].boolean() == true) return LabelReach::selectors;
  return labels["includeTemplates"].boolean() == true ? LabelReach::templates : LabelReach::metadata;
}

Node with_labels(Node root, const Object& object, const Node& pairs, LabelReach reach) {
  root = with_entries(root, "metadata.labels", pairs);
  if (reach == LabelReach::metadata) return root;
  for (const std::string& path : template_paths(object)) root = with_entries(root, path + ".labels", pairs);
  if (object.is("apps", "StatefulSet")) {
    root = with_entries_at(root, "spec.volumeClaimTemplates[].metadata.labels", pairs, /*creates=*/true);
  }
  if (reach == LabelReach::templates) return root;
  if (object.is("", "Service") || object.kind == "ReplicationController") {
    return with_entries(root, "spec.selector", pairs);
  }
  if (is_one_of(object.kind, {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"})) {
    root = with_entries(root, "spec.selector.matchLabels", pairs);
  }
  for (const std::string& path : optional_selector_paths(object)) {
    root = with_entries_at(root, path + ".matchLabels", pairs);
  }
  return root;
}

/// Each rule sees the image as the rules before it have left it. A changed image points at the last rule to match.
Node with_image(const Node& image, const Node& rules) {
  std::string text = image.text();
  Span span = image.value_span();
  for (const Node& rule : rules.items()) {
    const std::string_view tagged = before(text, "@");
    const std::string name = image_name(text);
    if (name != rule["name"].text() && tagged != rule["name"].text()) continue;
    const std::string version =
        (rule["newTag"] ? ":" + rule["newTag"].text() : "") + (rule["digest"] ? "@" + rule["digest"].text() : "");
    text = rule["newName"].text_or(name) + (version.empty() ? text.substr(name.size()) : version);
    span = rule["newTag"].otherwise(rule["newName"]).otherwise(rule).span();
  }
  return text == image.text() ? image : Node::scalar(text, span).keyed("image", span);
}

Node with_images(const Node& node, const Node& rules) {
  if (node.children().empty()) return node;
  const bool holds_containers = node.is_list() && is_one_of(node.key(), {"containers", "initContainers"});
  std::vector<Node> children;
  for (const Node& child : node.children()) {
    children.push_back(holds_containers && child["image"].is_scalar() ? child.with(with_image(child["image"], rules))
                                                                      : with_images(child, rules));
  }
  return node.with_children(std::move(children));
}

}  // namespace

bool is_cluster_scoped(const Object& object) {
  return is_one_of(object.kind,
                   {"Namespace", "Node", "PersistentVolume", "ClusterRole", "ClusterRoleBinding",
                    "CustomResourceDefinition", "StorageClass", "PriorityClass", "RuntimeClass", "IngressClass",
                    "APIService", "CSIDriver", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
                    "CSINode", "VolumeAttachment", "PodSecurityPolicy", "CertificateSigningRequest"});
}

std::string image_name(std::string_view image) {
  const std::string_view tagged = before(image, "@");
  const bool has_tag = contains(after_last(tagged, '/'), ":");
  return std::string(has_tag ? tagged.substr(0, tagged.rfind(':')) : tagged);
}

void transform_metadata(const Node& kustomization, Object& object) {
  Node root = object.root;
  const Node& name_space = kustomization["namespace"];
  std::string name = object.name;
  if (!name_space.text().empty() && object.is("", "Namespace")) name = name_space.text();
  if (!name_space.text().empty() && !is_cluster_scoped(object)) {
    add_once(object.former_namespaces, root.at("metadata.namespace").text_or("default"));
    root = root.with_at("metadata.namespace", name_space);
  }
  if (!is_one_of(object.kind, {"Namespace", "CustomResourceDefinition", "APIService"})) {
    name = kustomization["namePrefix"].text() + name + kustomization["nameSuffix"].text();
  }
  if (name != object.name && root.at("metadata.name")) {
    add_once(object.former_names, object.name);
    root = root.with_at("metadata.name", root.at("metadata.name").with_text(name));
  }
  for (const Node& labels : kustomization["labels"].items()) {
    root = with_labels(root, object, labels["pairs"], label_reach(labels));
  }
  if (const Node& labels = kustomization["commonLabels"]) {
    root = with_labels(root, object, labels, LabelReach::selectors);
  }
  if (const Node& annotations = kustomization["commonAnnotations"]) {
    root = with_entries(root, "metadata.annotations", annotations);
    for (const std::string& path : template_paths(object)) {
      root = with_entries(root, path + ".annotations", annotations);
    }
  }
  object.set_root(std::move(root));
}

void transform_specs(const Node& kustomization, Object& object) {
  for (const Node& rule : kustomization["replicas"].items()) {
    if (object.is_called(rule["name"].text()) &&
        is_one_of(object.kind, {"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"})) {
      object.root = object.root.with_at("spec.replicas", rule["count"]);
    }
  }
  if (const Node& rules = kustomization["images"].otherwise(kustomization["imageTags"])) {
    object.root = with_images(object.root, rules);
  }
}

}  // namespace gpulint::deploy
