// `validate`: patterns, `deny` and `foreach`.
#include "kyverno/action.hpp"

namespace gpulint::kyverno {
namespace {

Outcome check_action(const Action& action, const Value& target, size_t depth, Scope& scope);

Outcome check_denial(const Action& action, Scope& scope) {
  const Value is_denied = action.denial.evaluate(scope, scope.errors_refuse);
  if (is_denied.is_failure()) return error_of(is_denied, scope.place);
  const bool has_conditions = static_cast<bool>(action.node.at("deny.conditions"));
  const Span span = has_conditions ? scope.place : action.node["deny"].span();
  return {holds(is_denied) ? Status::fail : Status::pass, is_denied.trail(), span};
}

/// One pattern that passes is enough. Otherwise it fails if any does, whatever the others skip.
Outcome check_any_pattern(const Template& patterns, const Value& target, Scope& scope) {
  Outcome result{patterns.children.empty() ? Status::pass : Status::skip, {}, patterns.node.span()};
  for (const Template& pattern : patterns.children) {
    Outcome outcome = match_pattern(target, pattern, scope);
    if (outcome.status == Status::pass) return outcome;
    if (outcome.is_bad()) result.status = Status::fail;
    result.trail |= outcome.trail;
  }
  return result;
}

Outcome check_patterns(const Action& action, const Value& target, Scope& scope) {
  scope.place = action.pattern.node.span();
  const Value filled = action.pattern.fill(scope.names);
  if (filled.is_failure()) return error_of(filled, action.pattern.node.span());
  const bool is_one = static_cast<bool>(action.node["pattern"]);
  const Outcome outcome =
      is_one ? match_pattern(target, action.pattern, scope) : check_any_pattern(action.pattern, target, scope);
  return outcome.resting_on(filled.trail());
}

/// An error in an element's preconditions skips it. A pattern is matched against the element if that is a map.
Outcome check_element(const Action& loop, const Value& element, const Value& target, size_t depth, Scope& scope) {
  const bool is_scoped = loop.node["elementScope"].boolean().value_or(element.is(Type::map));
  if (is_scoped && !element.is(Type::map)) {
    return {Status::error, {}, loop.node["elementScope"].span(), "the element is no map"};
  }
  scope.declare(loop.context);
  const Value applies = loop.preconditions.evaluate(scope, /*errors_count=*/false);
  if (!holds(applies)) return {Status::skip, applies.trail()};
  return check_action(loop, is_scoped ? element : target, depth + 1, scope).resting_on(applies.trail());
}

/// The first element that fails decides. Those before it matter only in that one could have given an error.
Outcome check_loops(const Action& action, const Value& target, size_t depth, Scope& scope) {
  Outcome result;
  for (const Action& loop : action.loops) {
    const Elements elements(loop, scope);
    if (elements.list.is_failure() && result.status != Status::pass) {
      result = error_of(elements.list, loop.node["list"].span()).resting_on(result.trail);
    }
    for (size_t position = 0; position < elements.items.size(); ++position) {
      const Value& element = elements.items[position];
      if (is_nothing(element)) continue;
      const size_t outer = scope.size();
      scope.enter(element, elements.index(position), depth);
      const Outcome outcome = check_element(loop, element, target, depth, scope).resting_on(element.trail());
      scope.shrink(outer);
      if (outcome.is_bad()) return scope.errors_refuse ? outcome : outcome.resting_on(result.trail | elements.extent);
      if (outcome.status == Status::pass) result.status = Status::pass;
      result.trail |= outcome.trail;
    }
    result.trail |= elements.extent;
  }
  return result;
}

Outcome check_action(const Action& action, const Value& target, size_t depth, Scope& scope) {
  if (action.node["deny"].is_map()) return check_denial(action, scope);
  if (action.pattern.node.is_map() || action.pattern.node.is_list()) return check_patterns(action, target, scope);
  if (action.node["foreach"].is_list()) return check_loops(action, target, depth, scope);
  scope.place = action.node.span();
  throw NotUnderstood("it has no check that gpulint evaluates");
}

}  // namespace

Outcome validate(const Action& action, Scope& scope) { return check_action(action, scope.object(), 0, scope); }

}  // namespace gpulint::kyverno
