#include "kyverno/rule.hpp"

#include "dynamic/pod_security.hpp"
#include "dynamic/readers.hpp"
#include "kyverno/scalars.hpp"

namespace gpulint::kyverno {
namespace {

using yaml::Node;

Value is_enforcing(const Node& action) {
  if (cel::is_unfilled(action.text())) return Value::unknown(format("nothing fills in {}", action.text()));
  return Value::boolean(equal_ignoring_case(action.text(), "Enforce"));
}

/// What the first override that takes the namespace says. `combine` joins its list of namespaces to its selector.
Enforcement overridden(const Subject& subject, const Node& overrides, Value (*combine)(const Value&, const Value&),
                       const Enforcement& otherwise) {
  if (overrides.is_scalar()) return {Value::unknown("its overrides are no list"), overrides.span()};
  Trail trail;
  for (const Node& each : overrides.items()) {
    Value applies = is_in_namespaces(subject, each["namespaces"]);
    if (each["namespaces"].texts().empty()) {
      applies = has_labels(subject.name_space, each["namespaceSelector"]);
    } else if (each["namespaceSelector"]) {
      applies = combine(applies, has_labels(subject.name_space, each["namespaceSelector"]));
    }
    trail |= applies.trail();
    if (applies.is_failure()) return {applies, each.span()};
    if (holds(applies)) return {is_enforcing(each["action"]).resting_on(trail), each["action"].span()};
  }
  return {otherwise.is_on.resting_on(trail), otherwise.span};
}

/// `validate.podSecurity`, at the latest version of the standard.
Outcome check_pod_security(const Node& settings, Scope& scope) {
  scope.place = settings.span();
  const std::optional<dynamic::PodSecurityLevel> level =
      term_named<dynamic::PodSecurityLevel>(settings["level"].text());
  const Node* pod = scope.object().node();
  if (!level || pod == nullptr) throw NotUnderstood("gpulint does not evaluate this `podSecurity`");
  const std::optional<dynamic::Violation> violation = dynamic::find_violation(*pod, *level);
  if (!violation) return {Status::pass};
  if (!settings["exclude"].items().empty()) throw NotUnderstood("gpulint does not evaluate `podSecurity.exclude`");
  return {Status::fail, scope.request.is_traced ? violation->trail : Trail(), settings["level"].span()};
}

/// One that is missing or holds a variable may give any name, and an empty name is unknown.
bool may_spell(const Template& wanted, const std::string& name) {
  return !wanted || !wanted.constant.exists() || name.empty() || wanted.node.text() == name;
}

void add_config_maps(const Context& context, const Inventory& inventory, std::vector<const Object*>& maps) {
  for (const Variable& variable : context) {
    if (!variable.map_name) continue;
    for (const Object* map : inventory.of("ConfigMap", "")) {
      if (may_spell(variable.map_name, map->name) && may_spell(variable.map_namespace, map->name_space)) {
        add_once(maps, map);
      }
    }
  }
}

void add_config_maps(const Action& action, const Inventory& inventory, std::vector<const Object*>& maps) {
  add_config_maps(action.context, inventory, maps);
  for (const Action& loop : action.loops) add_config_maps(loop, inventory, maps);
}

}  // namespace

Rule::Rule(const Object& policy, const Node& node, Kind kind, std::shared_ptr<const Setting> setting)
    : policy_(policy),
      node_(node),
      kind_(kind),
      setting_(std::move(setting)),
      title_(format("rule {} of {} {}", name(), policy.kind, policy.name)),
      home_(policy.kind == "Policy" ? policy.name_space : ""),
      match_(node["match"], setting_->has_local_admins),
      exclude_(node["exclude"], setting_->has_local_admins),
      context_(read_context(node["context"])),
      preconditions_(node["preconditions"]),
      action_(node[kind == Kind::mutate ? "mutate" : "validate"]) {
  read_exceptions();
}

void Rule::read_exceptions() {
  const std::string key = home_.empty() ? policy_.name : home_ + "/" + policy_.name;
  const auto names_rule = [&](const Node& entry) {
    const auto fits = [&](const std::string& wildcard) {
      return cel::is_unfilled(wildcard) || wildcard_match(wildcard, name());
    };
    const std::string& named = entry["policyName"].text();
    return (named == key || cel::is_unfilled(named)) && any_of(entry["ruleNames"].texts(), fits);
  };
  for (const Object* object : setting_->inventory.of("PolicyException", "kyverno.io")) {
    const Node& spec = object->spec();
    if (!any_of(spec["exceptions"].items(), names_rule)) continue;
    exceptions_.push_back({object, Match(spec["match"], setting_->has_local_admins), Conditions(spec["conditions"])});
  }
}

void Rule::compile(Diagnostics& diagnostics) {
  opaque_ = dynamic::if_partial(policy_);
  if (kind_ == Kind::verify_images) opaque_ = {node_["verifyImages"].span(), format("{} verifies images", title_)};
  for (const char* key : {"failurePolicy", "applyRules"}) {
    if (const Evidence unfilled = dynamic::first_unfilled(policy_.spec()[key])) {
      opaque_ = {unfilled.span, format("{} is not understood: {}", title_, unfilled.text)};
    }
  }
  try {
    const Node& webhook = policy_.spec()["webhookConfiguration"];
    if (webhook["matchConditions"]) webhook_conditions_.emplace(webhook, title_, dynamic::Engine::kyverno);
    if (kind_ == Kind::validate && action_.node["cel"]) cel_check_.emplace(node_, setting_->inventory);
  } catch (const InputError& error) {
    opaque_ = dynamic::skipped({error.code, error.span, format("{}: {}", title_, error.what())}, diagnostics);
  }
}

Value Rule::selects(const Subject& subject) const {
  Value result = match_.takes(subject);
  if (fails(result)) return result;
  return both(both(result, is_at_home(subject, policy_)), negated(exclude_.takes(subject)));
}

// Kyverno settles this twice: to pick the rules that it runs, and to judge their failures. The first lets an override's
// list or its selector take a namespace, and prefers the policy's overrides to the rule's action. The second needs both
// list and selector, and prefers the rule's action. A request is refused only if both say Enforce.
Enforcement Rule::enforcement(const Subject& subject) const {
  const Node& spec = policy_.spec();
  if (spec["admission"].boolean() == false) return {Value::boolean(false), spec["admission"].span()};
  if (kind_ != Kind::validate || policy_.partial) return {Value::boolean(true), {}};
  const Node& own_overrides = action_.node["failureActionOverrides"];
  const Node& shared_overrides = spec["validationFailureActionOverrides"];
  const Node& action = failure_action();
  const Enforcement stated{is_enforcing(action), action.otherwise(action_.node).span()};
  const Node& first_overrides = own_overrides.items().empty() ? shared_overrides : own_overrides;
  const Enforcement to_run = overridden(subject, first_overrides, either, stated);
  const Enforcement by_default =
      action_.node["failureAction"] ? stated : overridden(subject, shared_overrides, both, stated);
  const Enforcement to_judge = overridden(subject, own_overrides, both, by_default);
  return {both(to_run.is_on, to_judge.is_on), holds(to_run.is_on) ? to_judge.span : to_run.span};
}

const Node& Rule::failure_action() const {
  return action_.node["failureAction"].otherwise(policy_.spec()["validationFailureAction"]);
}

bool Rule::allows_existing_violations() const {
  if (kind_ != Kind::validate || cel_check_) return false;
  return action_.node["allowExistingViolations"].boolean() != false && holds(is_enforcing(failure_action()));
}

bool Rule::is_relevant() const {
  return any_of(possible_subjects(), [&](const Subject& subject) { return !fails(match_.takes(subject)); });
}

std::string Rule::scope_in(const Value& name_space) const {
  const std::vector<Subject> subjects = possible_subjects(name_space);
  std::string marks;
  for (const Subject& subject : subjects) {
    const Value is_selected = selects(subject);
    marks += mark_of(fails(is_selected) ? is_selected : both(is_selected, setting_->installation.sees(subject)));
  }
  if (marks.find_first_not_of('-') == std::string::npos) return "";
  const Subject& pod = subjects[0];
  marks += mark_of(enforcement(pod).is_on) + match_.signature(pod) + exclude_.signature(pod);
  for (const Exception& exception : exceptions_) marks += exception.match.signature(pod);
  return marks;
}

void Rule::describe(dynamic::Step::Description& description) const {
  add_config_maps(context_, setting_->inventory, description.params);
  add_config_maps(action_, setting_->inventory, description.params);
  const auto spares_admins = [](const Exception& each) { return each.match.names_cluster_admin(); };
  if (!setting_->has_local_admins && (exclude_.names_cluster_admin() || any_of(exceptions_, spares_admins))) {
    add_once(description.assumptions, std::string("no tenant is bound to cluster-admin"));
  }
  if (cel_check_) append(description.params, cel_check_->params());
  description.lapses_without_params |= ignores_errors(policy_) || (cel_check_ && cel_check_->allows_absence());
  for (const Exception& each : exceptions_) add_once(description.sources, each.object);
  if (opaque_) description.opaque = opaque_;
}

Outcome Rule::check(Scope& scope) const {
  if (const Node& settings = action_.node["podSecurity"]) return check_pod_security(settings, scope);
  return cel_check_ ? cel_check_->check(scope) : validate(action_, scope);
}

Outcome Rule::act(Scope& scope, Node& object) const {
  const Value applies = preconditions_.evaluate(scope, scope.errors_refuse);
  if (applies.is_failure()) return error_of(applies, scope.place);
  if (!holds(applies)) return {Status::skip, applies.trail()};
  const Outcome outcome = kind_ == Kind::mutate ? mutate(action_, scope, object, applies_one(policy_)) : check(scope);
  return outcome.resting_on(applies.trail());
}

/// What the rule would make of the old object's creation, by nobody.
Outcome Rule::old_outcome(Scope& scope, Subject subject) const {
  scope.rewind();
  scope.errors_refuse = false;
  subject.object = scope.object();
  subject.operation = "CREATE";
  subject.subresource = "";
  subject.user = Value::of(Node().with("username", Node::scalar("kyverno:kyverno-invalid-controller", {})));
  subject.is_nobody = true;
  scope.place = match_.span();
  const Value is_selected = known(selects(subject));
  Node unchanged;
  return (holds(is_selected) ? act(scope, unchanged) : Outcome()).resting_on(is_selected.trail());
}

// An update is let by if the old object fails too. That takes two failures, and no error in either.
Rule::Result Rule::attempt(const dynamic::Request& request, const Subject& subject, bool errors_refuse,
                           Node& object) const {
  if (opaque_) return {.doubt = opaque_};
  Scope scope(request, setting_->inventory, home_);
  scope.errors_refuse = errors_refuse;
  scope.declare(context_);
  try {
    const Outcome outcome = act(scope, object);
    const bool looks_back = request.operation == dynamic::Operation::update && allows_existing_violations();
    if (!outcome.is_bad() || !looks_back) return {outcome};
    const Outcome old = old_outcome(scope, subject);
    if (old.status != Status::fail) return {outcome.resting_on(old.trail)};
    if (outcome.status == Status::error) {
      // It now matters that this is an error and no failure, so the trail must show that.
      if (errors_refuse) return attempt(request, subject, /*errors_refuse=*/false, object);
      return {outcome};
    }
    const Node& allowance = action_.node["allowExistingViolations"];
    return {.outcome = {Status::skip, outcome.trail | old.trail},
            .excuse = {allowance.otherwise(action_.node).span(),
                       format("{} lets an update by if the object broke it before", title_)}};
  } catch (const NotUnderstood& problem) {
    return {.doubt = {scope.place, format("{} is not understood: {}", title_, problem.what())}};
  }
}

/// An exception applies to every operation, and one whose conditions give an error does not apply.
void Rule::excuse(Result& result, const dynamic::Request& request, Subject subject) const {
  subject.ignores_operations = true;
  for (const Exception& exception : exceptions_) {
    Value applies = exception.match.takes(subject);
    try {
      Scope scope(request, setting_->inventory, home_);
      scope.declare(context_);
      const Value is_met = fails(applies) ? applies : exception.conditions.evaluate(scope, /*errors_count=*/false);
      applies = both(applies, truth(holds(is_met), is_met.trail()));
    } catch (const NotUnderstood& problem) {
      applies = Value::unknown(problem.what());
    }
    result.outcome.trail |= applies.trail();
    const Object& object = *exception.object;
    if (applies.is_failure()) {
      result.doubt = {exception.match.span(),
                      format("PolicyException {} may exempt it from {}: {}", object.name, title_, applies.text())};
    } else if (holds(applies) && !object.spec()["podSecurity"]) {
      result.excuse = {exception.match.span(), format("PolicyException {} exempts it from {}", object.name, title_)};
      return;
    }
  }
}

// Whether the rule applies may be unknown, which matters only if it would have an effect. The same goes for all that
// can excuse a request, so those are asked last.
Rule::Result Rule::run(const dynamic::Request& request, bool traces_scope, bool errors_refuse, Node& object) const {
  const Subject subject(request, traces_scope);
  Value is_selected = selects(subject);
  if (webhook_conditions_ && !fails(is_selected)) {
    is_selected = both(is_selected, truth_of(webhook_conditions_->conditions(request, Value::null())));
  }
  if (fails(is_selected)) return {{Status::skip, is_selected.trail()}};
  Node patched = object;
  Result result = attempt(request, subject, errors_refuse, patched);
  const Value is_seen = setting_->installation.sees(subject);
  const Enforcement enforced = enforcement(subject);
  const Value applies = both(is_selected, both(is_seen, enforced.is_on));
  result.outcome.trail |= is_selected.trail() | applies.trail();
  const bool passes_unchanged = result.outcome.status == Status::pass && kind_ != Kind::mutate;
  if (!result.doubt && result.outcome.status == Status::skip) return result;
  if (fails(applies) && passes_unchanged) return {{Status::skip, result.outcome.trail}};
  if (passes_unchanged && (holds(applies) || !applies_one(policy_))) return result;
  if (fails(is_seen)) {
    result.excuse = {setting_->installation.span().otherwise(match_.span()),
                     format("Kyverno's filters keep such a request from {}", title_)};
  } else if (fails(enforced.is_on)) {
    result.excuse = {enforced.span, format("{} only audits", title_)};
  } else {
    excuse(result, request, subject);
  }
  if (result.excuse) return {.outcome = {Status::skip, result.outcome.trail}, .excuse = result.excuse};
  if (applies.is_failure()) {
    const Span span = enforced.is_on.is_failure() ? enforced.span : match_.span();
    result.doubt = {span, format("{} may not apply: {}", title_, applies.text())};
  }
  if (result.doubt) return {.outcome = {Status::skip, result.outcome.trail}, .doubt = result.doubt};
  object = std::move(patched);
  return result;
}

}  // namespace gpulint::kyverno
