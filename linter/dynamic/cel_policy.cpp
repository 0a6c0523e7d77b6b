#include "dynamic/cel_policy.hpp"

#include "dynamic/patch.hpp"
#include "source/diagnostics.hpp"

namespace gpulint::dynamic {

/// What the match conditions say. One that is false outweighs an error in another.
struct CelPolicy::Gate {
  Match match{};
  /// Set if none is false and one errs: what the policy then decides.
  std::optional<Decision> on_error{};

  /// Whether the policy's validations or mutations are never run.
  bool is_shut() const { return match.fit == Fit::no || on_error; }
};

CelPolicy::CelPolicy(const yaml::Node& spec, std::string title, Engine engine)
    : title_(std::move(title)),
      engine_(engine),
      has_params_(engine == Engine::gatekeeper || spec["paramKind"]),
      failure_policy_(spec["failurePolicy"]) {
  const auto items = [&](const char* key) {
    const yaml::Node& list = spec[key];
    if (list && !list.is_list()) throw InputError(Unread::invalid, list.span(), format("`{}` must be a list", key));
    return list.items();
  };
  const auto read = [&](const char* list, const char* label, const char* key, std::vector<Clause>& clauses) {
    for (const yaml::Node& item : items(list)) {
      clauses.push_back(compile(item[key].otherwise(item), item[label].text(), list));
    }
  };
  if (engine == Engine::gatekeeper) {
    variables_.push_back({"anyObject", cel::Program("object"), {}});
    variables_.push_back({"params", cel::Program("params.?spec.?parameters.orValue(null)"), {}});
  }
  read("variables", "name", "expression", variables_);
  read("matchConditions", "name", "expression", conditions_);
  read("validations", "message", "expression", validations_);
  read("auditAnnotations", "key", "valueExpression", annotations_);
  for (const yaml::Node& item : items("mutations")) {
    const bool is_json_patch = item["patchType"].text() == "JSONPatch";
    const yaml::Node& expression = item[is_json_patch ? "jsonPatch" : "applyConfiguration"]["expression"];
    mutations_.push_back({compile(expression.otherwise(item), "", "mutations"), is_json_patch});
  }
}

Clause CelPolicy::compile(const yaml::Node& expression, std::string label, std::string_view list) const {
  const Span span = expression.span();
  Strings declared{"object", "oldObject", "request", "namespaceObject", "authorizer"};
  if (has_params_) declared.emplace_back("params");
  if (list != "matchConditions" || engine_ != Engine::kubernetes) declared.emplace_back("variables");
  const bool is_condition = list == "matchConditions" || list == "validations";
  try {
    cel::Program program(expression.text(), span, cel::Placeholders::are_unknown);
    const std::string objection = engine_ == Engine::kyverno ? "" : program.objection(declared, is_condition);
    if (!objection.empty()) throw InputError(Unread::invalid, span, objection);
    return {std::move(label), std::move(program), span};
  } catch (const InputError& error) {
    const bool is_template = error.code == Unread::syntax && cel::is_unfilled(expression.text());
    throw InputError(is_template ? Unread::unfilled_template : error.code, span,
                     format("{} does not compile: {}", title_, is_template ? "it holds a placeholder" : error.what()));
  }
}

RequestScope CelPolicy::scope_for(const Request& request, const cel::Value& params) const {
  RequestScope scope(request, params, variables_);
  scope.rules_out_errors = failure_policy_.text_or("Fail") != "Fail";
  return scope;
}

/// What comes of an expression that errs or is unknown.
Decision CelPolicy::failed(const cel::Value& failure, Span span) const {
  Decision decision{.trail = failure.trail()};
  if (failure.is(cel::Type::unknown) || failure_policy_.is_placeholder()) {
    decision.answer = Answer::unknown;
    decision.cause = {span, format("{} cannot be evaluated: {}", title_, failure.text())};
  } else if (fails_closed()) {
    decision.answer = Answer::refused;
    decision.cause = {span, format("{} refuses it on an error: {}", title_, failure.text())};
  } else {
    decision.cause = {failure_policy_.span(), format("{} ignores an error: {}", title_, failure.text())};
  }
  return decision;
}

CelPolicy::Gate CelPolicy::gate(const Request& request, const cel::Value& params) const {
  Gate result;
  if (conditions_.empty()) return result;
  RequestScope scope = scope_for(request, params);
  scope.hides_namespace = engine_ != Engine::kyverno;
  for (const Clause& condition : conditions_) {
    const cel::Value holds = condition.program.decide(scope);
    if (holds.is(cel::Type::error)) {
      if (!result.on_error) result.on_error = failed(holds, condition.span);
      result.match.trail |= holds.trail();
      continue;
    }
    result.match = both(result.match, match_of(holds, condition.span));
    if (result.match.fit == Fit::no) {
      return {excused(result.match, condition.span, format("its condition {} is false", condition.label))};
    }
  }
  return result;
}

Match CelPolicy::conditions(const Request& request, const cel::Value& params) const {
  const Gate found = gate(request, params);
  return found.on_error ? Match{Fit::unknown, found.on_error->cause, found.match.trail} : found.match;
}

Decision CelPolicy::validate(const Request& request, const cel::Value& params) const {
  const Gate found = gate(request, params);
  if (found.is_shut()) return under(found.match, found.on_error.value_or(Decision()), title_);
  return under(found.match, run_validations(request, params), title_);
}

Decision CelPolicy::mutate(const Request& request, const cel::Value& params) const {
  const Gate found = gate(request, params);
  if (found.is_shut()) return under(found.match, found.on_error.value_or(Decision()), title_);
  return under(found.match, run_mutations(request, params), title_);
}

Decision CelPolicy::run_validation(const Clause& validation, RequestScope& scope) const {
  const cel::Value holds = validation.program.decide(scope);
  if (holds.is_failure()) return failed(holds, validation.span);
  if (holds.as_boolean()) return {.trail = holds.trail()};
  const std::string_view message = trim(validation.label);
  return {.answer = Answer::refused,
          .cause = {validation.span, format("{} refuses it{}{}", title_, message.empty() ? "" : ": ", message)},
          .trail = holds.trail()};
}

/// A refusal rests on the first validation that refuses; any other answer rests on them all.
Decision CelPolicy::run_validations(const Request& request, const cel::Value& params) const {
  RequestScope scope = scope_for(request, params);
  Decision all;
  for (const Clause& validation : validations_) {
    Decision one = run_validation(validation, scope);
    if (one.answer == Answer::refused) return one;
    all.take_in(one);
  }
  // An annotation for the audit log decides nothing, unless it errs.
  for (const Clause& annotation : annotations_) {
    const cel::Value value = annotation.program.evaluate(scope);
    if (!value.is(cel::Type::error)) continue;
    Decision one = failed(value, annotation.span);
    if (one.answer == Answer::refused) return one;
    all.take_in(one);
  }
  return all;
}

/// A mutation whose error is ignored is left out, and the later ones still run.
Decision CelPolicy::run_mutations(const Request& request, const cel::Value& params) const {
  Request current = request;
  Decision result;
  for (const auto& [clause, is_json_patch] : mutations_) {
    RequestScope scope = scope_for(current, params);
    const cel::Value patch = clause.program.evaluate(scope);
    const auto apply = is_json_patch ? apply_json_patch : apply_configuration;
    const Patched patched = apply(current.object, current.is_traced, patch, clause.span, &clause);
    result.trail |= patched.trail;
    if (patched.failure.exists()) {
      const Decision failure = failed(patched.failure, clause.span);
      if (failure.answer != Answer::admitted) return {failure.answer, failure.cause, {}, result.trail};
      result.cause = failure.cause;
    } else if (patched.object.exists()) {
      current.object = patched.object;
      result.changed = patched.object;
    }
  }
  return result;
}

}  // namespace gpulint::dynamic
