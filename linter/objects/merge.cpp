#include "objects/merge.hpp"

namespace gpulint {
namespace {

using yaml::Node;

std::string_view merge_key_of(const Node& list) {
  const std::string& key = list.key();
  if (is_one_of(key, {"containers", "initContainers", "ephemeralContainers", "env", "volumes", "imagePullSecrets",
                      "resourceClaims", "claims", "secrets", "webhooks"}))
    return "name";
  if (key == "volumeMounts") return "mountPath";
  if (key == "ports")
    return any_of(list.items(), [](const Node& item) { return item["port"].exists(); }) ? "port" : "containerPort";
  return key == "hostAliases" ? "ip" : key == "topologySpreadConstraints" ? "topologyKey" : "";
}

Node merge_nodes(const Node& base, const Node& patch, bool by_key);

/// Kustomize puts the patch's items first.
Node merge_lists(const Node& base, const Node& patch, std::string_view key) {
  const auto is_directive = [](const Node& item) {
    return item.entries().size() == 1 && item["$patch"].text() == "replace";
  };
  const bool replaces = key.empty() || any_of(patch.items(), is_directive);
  std::vector<Node> items;
  for (const Node& item : patch.items()) {
    if (is_directive(item)) continue;
    const Node* old = nullptr;
    for (const Node& each : replaces ? std::span<const Node>() : base.items())
      old = each[key].text() == item[key].text() ? &each : old;
    if (Node merged = key.empty() ? item : merge_nodes(old != nullptr ? *old : Node(), item, true); merged.exists())
      items.push_back(std::move(merged));
  }
  for (const Node& old : replaces ? std::span<const Node>() : base.items()) {
    if (!any_of(patch.items(), [&](const Node& item) { return item[key].text() == old[key].text(); }))
      items.push_back(old);
  }
  return patch.with_children(std::move(items));
}

Node merge_nodes(const Node& base, const Node& patch, bool by_key) {
  if (!patch || patch["$patch"].text() == "delete") return {};
  if (patch.is_list()) return merge_lists(base, patch, by_key ? merge_key_of(patch) : "");
  if (!patch.is_map()) return patch.text() == base.text() && patch.type() == base.type() ? base : patch;
  const bool merges = base.is_map() && patch["$patch"].text() != "replace";
  std::vector<Node> entries;
  for (const Node& old : merges ? base.entries() : std::span<const Node>()) entries.push_back(old);
  for (const Node& entry : patch.entries()) {
    if (entry.key() == "$patch" || entry.key().starts_with("$setElementOrder")) continue;
    Node merged = merge_nodes(merges ? base[entry.key()] : Node(), entry, by_key);
    entries.push_back(merged.exists() ? std::move(merged) : Node().keyed(entry.key(), {}));
  }
  const Node all = (merges ? base : patch).with_children(std::move(entries));
  std::vector<Node> kept(all.entries().begin(), all.entries().end());
  std::erase_if(kept, [](const Node& entry) { return !entry.exists(); });
  return all.with_children(std::move(kept));
}

}  // namespace

Node strategic_merge(const Object& object, const Node& patch) {
  const bool built_in =
      !contains(object.group, ".") || (object.group.ends_with(".k8s.io") && !contains(object.group, "gateway"));
  // A patch names its target, and never renames it.
  const Node body = patch.without("apiVersion").without("kind");
  return merge_nodes(
      object.root,
      body["metadata"].is_map() ? body.with("metadata", body["metadata"].without("name").without("namespace")) : body,
      built_in);
}

}  // namespace gpulint
