#include "kyverno/rule_step.hpp"

namespace gpulint::kyverno {
namespace {

/// A rule that changes other objects than the request's, or makes them, takes no part in admission.
bool is_of_kind(const yaml::Node& rule, Rule::Kind kind) {
  if (kind == Rule::Kind::mutate) return rule["mutate"] && !rule.at("mutate.targets");
  return static_cast<bool>(rule[kind == Rule::Kind::validate ? "validate" : "verifyImages"]);
}

void add_step(const Object& policy, Rule::Kind kind, std::vector<Rule> rules, const Setting& setting,
              dynamic::Steps& steps) {
  dynamic::Step::Description description = setting.describe(policy, kind == Rule::Kind::mutate);
  if (rules.size() == 1) description.title = rules[0].title();
  if (rules.size() == 1 && description.home.key.empty()) description.home = rules[0].home();
  for (const Rule& rule : rules) rule.describe(description);
  steps.push_back(std::make_unique<const RuleStep>(std::move(description), std::move(rules)));
}

Evidence refusal_by(const Rule& rule, const Outcome& outcome) {
  if (outcome.status == Status::fail) return {outcome.span, format("{} refuses it", rule.title())};
  return {outcome.span, format("{} refuses it for an error: {}", rule.title(), outcome.problem)};
}

}  // namespace

std::string RuleStep::scope_in(const yaml::Node& namespace_object) const {
  const Value name_space = Value::of(namespace_object, cel::Placeholders::are_unknown);
  Strings scopes;
  for (const Rule& rule : rules) scopes.push_back(rule.scope_in(name_space));
  if (all_of(scopes, [](const std::string& scope) { return scope.empty(); })) return "";
  // A namespace that holds params of its own is unlike any other.
  const std::string& name = namespace_object.at("metadata.name").text();
  if (any_of(description.params, [&](const Object* each) { return each->name_space == name; })) scopes.push_back(name);
  return join(scopes, " ");
}

dynamic::Decision RuleStep::decide(const dynamic::Request& request, bool traces_scope) const {
  const Object& policy = *description.object;
  const bool mutates = description.phase == Phase::mutating_webhook;
  const bool errors_refuse = !ignores_errors(policy);
  dynamic::Decision decision;
  dynamic::Request current = request;
  for (const Rule& rule : rules) {
    yaml::Node object = current.object;
    const auto [outcome, doubt, excuse] = rule.run(current, traces_scope, errors_refuse && !mutates, object);
    decision.trail |= outcome.trail;
    if (excuse) decision.cause = excuse;
    if (doubt) return {dynamic::Answer::unknown, doubt, {}, decision.trail};
    if (outcome.status == Status::fail || (outcome.status == Status::error && errors_refuse)) {
      return {dynamic::Answer::refused, refusal_by(rule, outcome), {}, decision.trail};
    }
    if (outcome.status == Status::error) {
      decision.cause = {outcome.span, format("{} ignores an error: {}", rule.title(), outcome.problem)};
      if (mutates) return {dynamic::Answer::admitted, decision.cause, {}, decision.trail};
    }
    if (outcome.status != Status::pass) continue;
    if (mutates) {
      current.object = std::move(object);
      decision.changed = current.object;
    }
    if (applies_one(policy)) break;
  }
  return decision;
}

void add_rule_steps(const Object& policy, const std::shared_ptr<const Setting>& setting, Diagnostics& diagnostics,
                    dynamic::Steps& steps) {
  for (const Rule::Kind kind : {Rule::Kind::mutate, Rule::Kind::validate, Rule::Kind::verify_images}) {
    const bool are_joined = applies_one(policy) || (kind == Rule::Kind::mutate && ignores_errors(policy));
    std::vector<Rule> rules;
    for (const yaml::Node& node : policy.spec()["rules"].items()) {
      if (!is_of_kind(node, kind)) continue;
      Rule rule(policy, node, kind, setting);
      if (!rule.is_relevant()) continue;
      rule.compile(diagnostics);
      rules.push_back(std::move(rule));
      if (!are_joined) add_step(policy, kind, std::exchange(rules, {}), *setting, steps);
    }
    if (!rules.empty()) add_step(policy, kind, std::move(rules), *setting, steps);
  }
}

}  // namespace gpulint::kyverno
