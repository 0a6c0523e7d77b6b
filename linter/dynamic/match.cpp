#include "dynamic/match.hpp"

namespace gpulint::dynamic {
namespace {

Match match_requirement(const Requirement& requirement, const cel::Value& labels) {
  if (!requirement.doubts.empty()) {
    return {Fit::unknown, {requirement.span, format("nothing fills in the selector {}", requirement.text())}};
  }
  const cel::Value label = labels.select(requirement.key);
  Match found{label.exists() ? Fit::yes : Fit::no, {}, label.trail()};
  if (label.exists() && (requirement.relation == Operator::in || requirement.relation == Operator::not_in)) {
    std::vector<cel::Value> values;
    for (const std::string& value : requirement.values) values.push_back(cel::Value::string(value));
    found = match_of(has_item(cel::Value::list(std::move(values)), label, &requirement), requirement.span);
  }
  switch (requirement.relation) {
    case Operator::in:
    case Operator::exists: return found;
    case Operator::not_in:
    case Operator::does_not_exist: return opposite(found);
    default: return {Fit::unknown, {requirement.span, "a label selector has no such operator"}};
  }
}

}  // namespace

Match match_of(const cel::Value& truth, Span span) {
  if (truth.is_failure()) return {Fit::unknown, {span, truth.text()}, truth.trail()};
  return {truth.as_boolean() ? Fit::yes : Fit::no, {}, truth.trail()};
}

Match both(const Match& first, const Match& second) {
  if (first.fit == Fit::no) return first;
  if (second.fit == Fit::no) return second;
  const Match& weaker = first.fit == Fit::unknown ? first : second;
  return {weaker.fit, weaker.cause, first.trail | second.trail};
}

Match either(const Match& first, const Match& second) {
  if (first.fit == Fit::yes) return first;
  if (second.fit == Fit::yes) return second;
  const bool is_first_nearer = first.fit > second.fit || (first.fit == second.fit && first.cause);
  const Match& nearer = is_first_nearer ? first : second;
  return {nearer.fit, nearer.cause, first.trail | second.trail};
}

Match opposite(const Match& match) {
  if (match.fit == Fit::unknown) return match;
  return {match.fit == Fit::yes ? Fit::no : Fit::yes, {}, match.trail};
}

Match excused(Match match, Span span, std::string_view why) {
  if (match.fit == Fit::no && span) match.cause = {span, std::string(why)};
  return match;
}

Decision under(const Match& match, Decision decision, std::string_view title) {
  if (match.fit == Fit::no) {
    Decision passed{.trail = match.trail};
    if (match.cause) passed.cause = {match.cause.span, format("{} does not apply: {}", title, match.cause.text)};
    return passed;
  }
  decision.trail = match.trail | decision.trail;
  if (match.fit == Fit::yes || decision.has_no_effect()) return decision;
  return {.answer = Answer::unknown,
          .cause = {match.cause.span, format("{} may apply: {}", title, match.cause.text)},
          .trail = decision.trail};
}

Decision waived(const Decision& decision, const Evidence& waiver) {
  if (!waiver || decision.has_no_effect()) return decision;
  return {.cause = waiver};
}

cel::Value input_value(const yaml::Node& node, const char* root, bool is_traced) {
  if (!node || !is_traced) return untraced_value(node);
  return cel::Value::traced(node, root, cel::Placeholders::are_unknown);
}

cel::Value untraced_value(const yaml::Node& node) {
  return node ? cel::Value::of(node, cel::Placeholders::are_unknown) : cel::Value::null();
}

cel::Value object_of(const Request& request) { return input_value(request.object, "object", request.is_traced); }

cel::Value selected_namespace(const Request& request, bool traces_scope) {
  if (request.resource == "namespaces" && request.subresource.empty()) return object_of(request);
  return input_value(request.namespace_object, "namespaceObject", request.is_traced && traces_scope);
}

std::string_view name_of(Operation operation) { return operation == Operation::create ? "CREATE" : "UPDATE"; }

Evidence first_unfilled(const yaml::Node& tree) {
  if (cel::is_unfilled(tree.key())) return {tree.span(), "nothing fills in " + tree.key()};
  if (cel::is_unfilled(tree.text())) return {tree.span(), "nothing fills in " + tree.text()};
  for (const yaml::Node& child : tree.children()) {
    if (Evidence found = first_unfilled(child)) return found;
  }
  return {};
}

Selector optional_selector(const yaml::Node& selector) {
  if (!selector) return {};
  const bool is_whole =
      selector.is_map() && !selector["matchLabels"].is_scalar() && !selector["matchExpressions"].is_scalar();
  if (!is_whole) return {{.relation = Operator::never, .span = selector.span()}};
  return read_label_selector(selector);
}

Requirement home_in(const Selector& namespaces) {
  Requirement home;
  for (const Requirement& each : namespaces) {
    if (each.relation != Operator::in || !each.doubts.empty()) continue;
    if (home.key.empty() || each.key == namespace_name_label) home = each;
  }
  return home;
}

Requirement home_among(const yaml::Node& names) {
  const auto is_plain = [](const yaml::Node& name) {
    return name.is_scalar() && !contains_any(name.text(), {"*", "?"}) && !cel::is_unfilled(name.text());
  };
  if (names.items().empty() || !all_of(names.items(), is_plain)) return {};
  return {std::string(namespace_name_label), Operator::in, names.texts()};
}

Match match_labels(const Selector& selector, const cel::Value& object) {
  Match all;
  if (selector.empty()) return all;
  const cel::Value labels = object.select("metadata").select("labels");
  if (labels.is_failure()) return match_of(labels, selector[0].span);
  for (const Requirement& requirement : selector) all = both(all, match_requirement(requirement, labels));
  return all;
}

}  // namespace gpulint::dynamic
