// The ServiceAccount plugin mounts a token into every container, unless the pod declines it. So a policy can count on
// `volumes` and `volumeMounts` being there.
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/trees.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// `holder` with the item at the end of one of its lists, unless one there has the same value under `identity`.
Node with_item_once(const Node& holder, const char* list, const Node& item, const char* identity) {
  const std::span<const Node> own = holder[list].items();
  const auto is_same = [&](const Node& each) { return each[identity].text() == item[identity].text(); };
  if (holder[list].is_scalar() || any_of(own, is_same)) return holder;
  std::vector<Node> items(own.begin(), own.end());
  items.push_back(item);
  return holder.with(list, Node::list(std::move(items), holder[list].value_span()));
}

}  // namespace

Node with_account_token(const Node& spec) {
  static const Node volume = json_node(
      R"({"name": "kube-api-access-abcde", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}})");
  static const Node mount = json_node(
      R"({"name": "kube-api-access-abcde", "readOnly": true, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"})");
  if (spec["automountServiceAccountToken"].boolean() == false) return spec;
  Node mounted = with_item_once(spec, "volumes", volume, "name");
  for (const char* key : {"containers", "initContainers"}) {
    std::vector<Node> containers;
    for (const Node& each : spec[key].items()) {
      containers.push_back(with_item_once(each, "volumeMounts", mount, "mountPath"));
    }
    if (!containers.empty()) mounted = mounted.with(spec[key].with_children(std::move(containers)));
  }
  return mounted;
}

}  // namespace gpulint::kubernetes
