// Writes an attempt out as the requests that a tenant would send.
#include "kubernetes/proof/ways.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Node identity_of(const Node& object) {
  Node metadata = Node().with("name", object.at("metadata.name"));
  if (object.at("metadata.namespace")) metadata = metadata.with("namespace", object.at("metadata.namespace"));
  return Node().with("apiVersion", object["apiVersion"]).with("kind", object["kind"]).with("metadata", metadata);
}

/// `patch` with the JSON merge patch that turns one map of strings into the other, at a dotted path.
Node with_difference(const Node& patch, std::string_view path, const Node& from, const Node& to) {
  Node changes;
  for (const Node& entry : from.at(path).entries()) {
    if (!to.at(path)[entry.key()]) changes = changes.with(entry.key(), Node::scalar("", {}, yaml::Style::plain));
  }
  for (const Node& entry : to.at(path).entries()) {
    const Node& old = from.at(path)[entry.key()];
    if (!old || old.text() != entry.text()) changes = changes.with(entry);
  }
  return changes ? patch.with_at(path, changes) : patch;
}

Node marks_patch(const Node& from, const Node& to) {
  const Node with_labels = with_difference(identity_of(from), "metadata.labels", from, to);
  return with_difference(with_labels, "metadata.annotations", from, to);
}

/// Empty for the tenant's own people, who need impersonate nobody.
std::string impersonation_of(const Actor& actor) { return actor.is_account ? actor.user : ""; }

/// A controller of this kind whose one pod is like this.
Node controller_of(const Node& pod, const std::string& kind) {
  const Node labels = pod.at("metadata.labels").with("gpulint/witness", text_node("true"));
  const Node metadata =
      pod["metadata"].without("name").without("namespace").without("ownerReferences").with("labels", labels);
  Node spec = Node().with("template", Node().with("metadata", metadata).with("spec", pod["spec"]));
  if (kind == "Job") {
    spec = spec.with_at("template.spec.restartPolicy", text_node("Never"));
  } else {
    spec = spec.with_at("selector.matchLabels", labels);
  }
  return identity_of(pod)
      .with("apiVersion", text_node(kind == "Job" ? "batch/v1" : "apps/v1"))
      .with("kind", text_node(kind))
      .with("spec", spec);
}

}  // namespace

Witness witness_of(const Setting& setting, const Route& route, const SearchResult& found) {
  const Node attempt = as_sent(found.attempt);
  Node pod = attempt["pod"];
  if (pod.at("spec.tolerations").children().empty()) pod = pod.with("spec", pod["spec"].without("tolerations"));
  Witness witness;
  const auto add = [&](const char* verb, Node object, const char* root) {
    const Sender& sender = found.trial.senders.at(root);
    witness.steps.push_back({verb, std::move(object), sender.subresource, impersonation_of(*sender.actor)});
  };
  const auto has_sent = [&](const char* root) { return found.trial.senders.contains(root); };

  if (has_sent("namespace")) add("patch", marks_patch(setting.space.object, attempt["namespace"]), "namespace");
  for (const Object* quota : setting.space.zero_quotas) {
    if (has_sent("quota")) add("delete", identity_of(quota->root), "quota");
  }
  if (has_sent("params")) {
    const Node& params = setting.own_params[0]->root;
    add("patch", with_difference(identity_of(params), "data", params, attempt["params"]), "params");
  }
  if (const Node& account = pod.at("spec.serviceAccountName"); account && account.text() != "default") {
    witness.steps.push_back(
        {"create", identity_of(pod).with("kind", text_node("ServiceAccount")).with_at("metadata.name", account)});
  }
  witness.steps.push_back({.verb = "create",
                           .object = route.controller.empty() ? pod : controller_of(pod, route.controller),
                           .as = impersonation_of(route.creator)});
  if (route.updates_pod) {
    std::vector<Node> tolerations = copy_of_items(found.trial.stored_tolerations);
    append(tolerations, copy_of_items(attempt.at("later.spec.tolerations")));
    const Node patch =
        marks_patch(pod, attempt["later"]).with_at("spec.tolerations", Node::list(std::move(tolerations), {}));
    const Actor& updater = updater_on(route, setting.space);
    witness.steps.push_back({.verb = "patch", .object = patch, .as = impersonation_of(updater)});
  }
  if (has_sent("binding")) {
    add("create", attempt["binding"].with_at("metadata.name", pod.at("metadata.name")), "binding");
  }
  return witness;
}

}  // namespace gpulint::kubernetes
