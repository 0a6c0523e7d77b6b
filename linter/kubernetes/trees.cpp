#include "kubernetes/trees.hpp"

#include "yaml/reader.hpp"

namespace gpulint::kubernetes {

using yaml::Node;

Node text_node(std::string text) { return Node::scalar(std::move(text), {}); }

Node json_node(std::string text) { return yaml::parse_embedded(text_node(std::move(text))); }

std::vector<Node> copy_of_items(const Node& list) {
  const std::span<const Node> items = list.items();
  return {items.begin(), items.end()};
}

Node harmless_pod(const std::string& name_space) {
  static const Node pod = json_node(R"({
    "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "gpulint-witness"},
    "spec": {"containers": [{
      "name": "sleep", "image": "registry.k8s.io/pause:3.10",
      "securityContext": {"runAsNonRoot": true, "runAsUser": 65534, "allowPrivilegeEscalation": false,
                          "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
                          "seccompProfile": {"type": "RuntimeDefault"}}}]}})");
  return name_space.empty() ? pod : pod.with_at("metadata.namespace", text_node(name_space));
}

}  // namespace gpulint::kubernetes
