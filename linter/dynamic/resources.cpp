#include "dynamic/resources.hpp"

namespace gpulint::dynamic {
namespace {

bool names_or_all(const Strings& names, std::string_view wanted) { return has(names, "*") || has(names, wanted); }

}  // namespace

ResourceMatcher::Rule::Rule(const yaml::Node& rule)
    : node(rule),
      resources(rule["resources"].texts()),
      operations(rule["operations"].texts()),
      is_of_core(names_or_all(rule["apiGroups"].texts(), "") && names_or_all(rule["apiVersions"].texts(), "v1")),
      unfilled(first_unfilled(rule.without("resourceNames"))) {}

bool ResourceMatcher::Rule::takes_resource(std::string_view resource, std::string_view subresource) const {
  const char* other_scope = resource == "namespaces" ? "Namespaced" : "Cluster";
  if (!is_of_core || node["scope"].text() == other_scope) return false;
  return any_of(resources, [&](const std::string& each) {
    return is_one_of(before(each, "/"), {"*", resource}) && is_one_of(after(each, "/"), {"*", subresource});
  });
}

Match ResourceMatcher::Rule::match(const Request& request) const {
  if (unfilled) return {Fit::unknown, unfilled};
  if (!takes_resource(request.resource, request.subresource)) return {Fit::no};
  if (!names_or_all(operations, name_of(request.operation))) {
    return excused({Fit::no}, node["operations"].span(), format("it leaves out {}", name_of(request.operation)));
  }
  const yaml::Node& names = node["resourceNames"];
  if (names.items().empty()) return {};
  const cel::Value name = object_of(request).select("metadata").select("name");
  const cel::Value is_named = has_item(cel::Value::of(names, cel::Placeholders::are_unknown), name, this);
  return excused(match_of(is_named, names.span()), names.span(), "it takes only objects of these names");
}

ResourceMatcher::ResourceMatcher(const yaml::Node& criteria)
    : namespaces_(optional_selector(criteria["namespaceSelector"])),
      objects_(optional_selector(criteria["objectSelector"])) {
  const auto read = [](const yaml::Node& list, std::vector<Rule>& rules) {
    if (!list) return;
    for (const yaml::Node& rule : list.items_or_self()) rules.emplace_back(rule);
  };
  read(criteria["resourceRules"].otherwise(criteria["rules"]), rules_);
  read(criteria["excludeResourceRules"], exclusions_);
  if (criteria.is_scalar()) read(criteria, rules_);
}

Match ResourceMatcher::match(const Request& request, bool traces_scope) const {
  Match all{rules_.empty() ? Fit::yes : Fit::no};
  for (const Rule& rule : rules_) all = either(all, rule.match(request));
  if (all.fit == Fit::no && !all.cause) return all;
  // What lets a request by is worth naming only in a namespace that the policy is meant for.
  if (!namespaces_.empty()) all = both(match_labels(namespaces_, selected_namespace(request, traces_scope)), all);
  for (const Rule& rule : exclusions_) {
    all = both(all, excused(opposite(rule.match(request)), rule.node.span(), "it excludes such requests"));
  }
  if (all.fit == Fit::no || objects_.empty()) return all;
  Match labelled = match_labels(objects_, object_of(request));
  if (request.old_object) {
    const cel::Value old_object = input_value(request.old_object, "oldObject", request.is_traced);
    labelled = either(labelled, match_labels(objects_, old_object));
  }
  return both(all, excused(labelled, objects_[0].span, "it selects by labels, which whoever asks can choose"));
}

bool ResourceMatcher::may_take(std::string_view resource, std::string_view subresource) const {
  return rules_.empty() ||
         any_of(rules_, [&](const Rule& rule) { return rule.unfilled || rule.takes_resource(resource, subresource); });
}

bool ResourceMatcher::is_relevant() const {
  for (const std::string_view each : {"pods", "pods/binding", "pods/ephemeralcontainers", "pods/resize", "pods/status",
                                      "bindings", "namespaces", "namespaces/status", "resourcequotas", "configmaps"}) {
    if (may_take(before(each, "/"), after(each, "/"))) return true;
  }
  return false;
}

std::string ResourceMatcher::scope_in(const yaml::Node& namespace_object) const {
  return scope_text(match_labels(namespaces_, untraced_value(namespace_object)), may_take("namespaces", ""));
}

std::string scope_text(const Match& match, bool sees_namespaces) {
  if (match.fit == Fit::no) return sees_namespaces ? "out" : "";
  return match.fit == Fit::yes ? "in" : "maybe";
}

}  // namespace gpulint::dynamic
