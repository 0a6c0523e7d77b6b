#include "dynamic/gatekeeper/criteria.hpp"

#include "dynamic/readers.hpp"

namespace gpulint::dynamic {
namespace {

/// A `*` counts only at either end.
Match match_wildcard(const yaml::Node& wildcard, const cel::Value& name) {
  if (const Evidence unfilled = first_unfilled(wildcard)) return {Fit::unknown, unfilled};
  if (name.is_failure()) return match_of(name, wildcard.span());
  if (!name.is(cel::Type::string)) return {Fit::no, {}, name.trail()};
  std::string_view part = wildcard.text();
  const bool is_open_at_start = part.starts_with('*');
  if (is_open_at_start) part.remove_prefix(1);
  const bool is_open_at_end = part.ends_with('*');
  if (is_open_at_end) part.remove_suffix(1);
  if (part.empty() && is_open_at_start) return {Fit::yes, {}, name.trail()};
  const cel::Value operand = cel::Value::string(std::string(part));
  const auto tested = [&](bool outcome, const char* operation) {
    return match_of(test(outcome, name, operation, operand, &wildcard), wildcard.span());
  };
  if (is_open_at_start && is_open_at_end) return tested(contains(name.text(), part), "contains");
  if (is_open_at_start) return tested(name.text().ends_with(part), "endsWith");
  if (is_open_at_end) return tested(name.text().starts_with(part), "startsWith");
  return match_of(equals(name, operand, &wildcard), wildcard.span());
}

Match match_any_wildcard(const yaml::Node& wildcards, const cel::Value& name) {
  Match any{Fit::no};
  if (!wildcards) return any;
  for (const yaml::Node& wildcard : wildcards.items_or_self()) any = either(any, match_wildcard(wildcard, name));
  return any;
}

bool is_empty_or_names(const yaml::Node& list, std::string_view wanted) {
  const Strings names = list.texts();
  return names.empty() || has(names, "*") || has(names, wanted);
}

}  // namespace

GatekeeperReach::GatekeeperReach(const Inventory& inventory, Step::Phase phase)
    : mutates_(phase == Step::Phase::mutating_webhook),
      namespaces_(parse_selector({"!admission.gatekeeper.sh/ignore,kubernetes.io/metadata.name!=gatekeeper-system"})) {
  const char* kind = mutates_ ? "MutatingWebhookConfiguration" : "ValidatingWebhookConfiguration";
  const char* name = mutates_ ? "mutation.gatekeeper.sh" : "validation.gatekeeper.sh";
  const char* process = mutates_ ? "mutation-webhook" : "webhook";
  for (const Object* object : inventory.of(kind, registration_group)) {
    const yaml::Node& webhook = object->root["webhooks"].named(name);
    if (!webhook) continue;
    webhook_.emplace(webhook.without("namespaceSelector"));
    namespaces_ = optional_selector(webhook["namespaceSelector"]);
    fails_open_ = webhook["failurePolicy"].text_or("Fail") != "Fail";
    if (!webhook["matchConditions"].items().empty()) {
      unread_ = {webhook["matchConditions"].span(), "gpulint does not read the conditions of Gatekeeper's webhook"};
    }
  }
  for (const Object* config : inventory.of("Config", "config.gatekeeper.sh")) {
    for (const yaml::Node& entry : config->spec()["match"].items()) {
      const Strings processes = entry["processes"].texts();
      if (has(processes, "*") || has(processes, process)) excluded_.push_back(entry["excludedNamespaces"]);
    }
  }
}

Match GatekeeperReach::match_namespace(const cel::Value& name_space) const {
  Match all = match_labels(namespaces_, name_space);
  for (const yaml::Node& names : excluded_) {
    const Match is_excluded = match_any_wildcard(names, name_space.select("metadata").select("name"));
    all = both(all, excused(opposite(is_excluded), names.span(), "Gatekeeper's Config excludes this namespace"));
  }
  return all;
}

Match GatekeeperReach::match(const Request& request, bool traces_scope) const {
  Match sent;
  if (webhook_) {
    sent = webhook_->match(request, traces_scope);
  } else if (!request.subresource.empty()) {
    const bool is_listed = request.resource == "pods" && request.subresource != "status";
    sent.fit = !mutates_ && is_listed ? Fit::yes : Fit::no;
  }
  if (unread_) sent = both(sent, {Fit::unknown, unread_});
  // Gatekeeper lets nobody add the label that its default selector looks for, so that is no way out.
  const cel::Value name_space =
      webhook_ ? selected_namespace(request, traces_scope) : untraced_value(request.namespace_object);
  return both(sent, match_namespace(name_space));
}

Strings GatekeeperReach::assumptions() const {
  if (!fails_open_) return {};
  return {"Gatekeeper is running: while it is down, its webhooks admit everything"};
}

GatekeeperCriteria::GatekeeperCriteria(const yaml::Node& spec, std::shared_ptr<const GatekeeperReach> reach)
    : reach_(std::move(reach)),
      match_(spec["match"]),
      apply_to_(spec["applyTo"]),
      labels_(optional_selector(match_["labelSelector"])),
      namespaces_(optional_selector(match_["namespaceSelector"])) {
  for (const yaml::Node& part :
       {apply_to_, match_["kinds"], match_["scope"], match_.is_map() ? match_["source"] : match_}) {
    if (!unfilled_) unfilled_ = first_unfilled(part);
  }
}

/// `applyTo` knows no wildcard, but for operations.
bool GatekeeperCriteria::takes_kind(std::string_view kind, std::optional<Operation> operation) const {
  if (unfilled_) return true;
  if (match_["source"].text() == "Generated") return false;
  const char* other_scope = kind == "Namespace" ? "Namespaced" : "Cluster";
  if (match_["scope"].text() == other_scope) return false;
  const auto is_matched = [&](const yaml::Node& entry) {
    return is_empty_or_names(entry["apiGroups"], "") && is_empty_or_names(entry["kinds"], kind);
  };
  const auto is_applied = [&](const yaml::Node& entry) {
    return has(entry["groups"].texts(), "") && has(entry["versions"].texts(), "v1") &&
           has(entry["kinds"].texts(), kind) &&
           (!operation || is_empty_or_names(entry["operations"], name_of(*operation)));
  };
  const std::span<const yaml::Node> kinds = match_["kinds"].items();
  return (kinds.empty() || any_of(kinds, is_matched)) && (!apply_to_ || any_of(apply_to_.items(), is_applied));
}

bool GatekeeperCriteria::is_relevant() const {
  return any_of(Strings{"Pod", "Binding", "Namespace", "ResourceQuota", "ConfigMap"},
                [&](const std::string& kind) { return takes_kind(kind); });
}

Match GatekeeperCriteria::match_namespace(const cel::Value& name_space) const {
  const cel::Value name = name_space.select("metadata").select("name");
  Match all =
      both(match_labels(namespaces_, name_space), opposite(match_any_wildcard(match_["excludedNamespaces"], name)));
  const yaml::Node& listed = match_["namespaces"];
  return listed.texts().empty() ? all : both(all, match_any_wildcard(listed, name));
}

/// A wildcard that is open at its end also takes the prefix from which a name is generated.
Match GatekeeperCriteria::match_name(const cel::Value& metadata) const {
  const yaml::Node& wildcard = match_["name"];
  if (wildcard.text().empty()) return {};
  Match named = match_wildcard(wildcard, metadata.select("name"));
  if (wildcard.text().ends_with('*')) named = either(named, match_wildcard(wildcard, metadata.select("generateName")));
  return excused(named, wildcard.span(), "it takes only objects of this name");
}

Match GatekeeperCriteria::match(const Request& request, bool traces_scope) const {
  if (!takes_kind(request.kind, request.operation)) return {Fit::no};
  Match all = both(match_namespace(selected_namespace(request, traces_scope)), reach_->match(request, traces_scope));
  if (unfilled_) all = both(all, {Fit::unknown, unfilled_});
  if (all.fit == Fit::no) return all;
  const cel::Value object = object_of(request);
  all = both(all, excused(match_labels(labels_, object), match_["labelSelector"].span(),
                          "it selects by labels, which whoever asks can choose"));
  return both(all, match_name(object.select("metadata")));
}

Requirement GatekeeperCriteria::home() const {
  Requirement listed = home_among(match_["namespaces"]);
  return listed.key.empty() ? home_in(namespaces_) : listed;
}

std::string GatekeeperCriteria::scope_in(const yaml::Node& namespace_object) const {
  const cel::Value name_space = untraced_value(namespace_object);
  const Match reached = reach_->match_namespace(name_space);
  const Match all = both(reached, match_namespace(name_space));
  if (all.fit != Fit::no || !takes_kind("Namespace")) return scope_text(all, /*sees_namespaces=*/false);
  return scope_text(all, /*sees_namespaces=*/true) + " " + scope_text(reached, /*sees_namespaces=*/true);
}

}  // namespace gpulint::dynamic
