#include "kyverno/cel_step.hpp"

#include "dynamic/cel_policy.hpp"
#include "dynamic/readers.hpp"
#include "dynamic/resources.hpp"

namespace gpulint::kyverno {
namespace {

using dynamic::Answer;
using dynamic::CelPolicy;
using dynamic::Decision;
using dynamic::Fit;

struct CelException {
  const Object* object;
  CelPolicy conditions;
};

struct CelParts {
  dynamic::ResourceMatcher constraints;
  /// Nothing if it is opaque.
  std::optional<CelPolicy> body{};
  /// The match conditions, if errors in them are ignored and those in the validations are not.
  std::optional<CelPolicy> gate{};
  std::vector<CelException> exceptions{};
  /// Set if it enforces nothing.
  Evidence waiver{};
};

class CelStep : public dynamic::Step {
 public:
  CelStep(Description about, CelParts parts, std::shared_ptr<const Setting> setting)
      : Step(std::move(about)), parts_(std::move(parts)), setting_(std::move(setting)) {}

  std::string scope_in(const yaml::Node& namespace_object) const override {
    std::string marks;
    for (const Subject& subject : possible_subjects(Value::of(namespace_object, cel::Placeholders::are_unknown))) {
      marks += mark_of(both(is_at_home(subject, *description.object), setting_->installation.sees(subject)));
    }
    const std::string own = parts_.constraints.scope_in(namespace_object);
    const bool is_out = own.empty() || (own == "out" && !parts_.constraints.may_take("namespaces", ""));
    return is_out || marks.find_first_not_of('-') == std::string::npos ? "" : own + marks;
  }

  Decision decide(const dynamic::Request& request, bool traces_scope) const override {
    const Subject subject(request, traces_scope);
    const Object& policy = *description.object;
    dynamic::Match match = parts_.constraints.match(request, traces_scope);
    match = dynamic::both(dynamic::match_of(is_at_home(subject, policy), policy.span), match);
    if (match.fit == Fit::no) return under(match, {}, description.title);
    const Span filters = setting_->installation.span().otherwise(policy.span);
    const dynamic::Match is_seen = dynamic::match_of(setting_->installation.sees(subject), filters);
    match = dynamic::both(match, excused(is_seen, filters, "Kyverno's filters skip such a request"));
    const Decision decision = evaluate(request);
    if (decision.answer != Answer::admitted || decision.changed) match = unless_excepted(match, request);
    return waived(under(match, decision, description.title), parts_.waiver);
  }

 private:
  dynamic::Match unless_excepted(dynamic::Match match, const dynamic::Request& request) const {
    for (const CelException& exception : parts_.exceptions) {
      const dynamic::Match is_bound = opposite(exception.conditions.conditions(request, Value::null()));
      const Object& object = *exception.object;
      match =
          dynamic::both(match, excused(is_bound, object.span, format("PolicyException {} exempts it", object.name)));
    }
    return match;
  }

  Decision evaluate(const dynamic::Request& request) const {
    if (description.opaque) return {Answer::unknown, description.opaque};
    if (description.phase == Phase::mutating_webhook) {
      // An error that is ignored drops the policy's other mutations too.
      Decision decision = parts_.body->mutate(request, Value::null());
      if (decision.cause) decision.changed = {};
      return decision;
    }
    const dynamic::Match match = parts_.gate ? parts_.gate->conditions(request, Value::null()) : dynamic::Match();
    return under(match, parts_.body->validate(request, Value::null()), description.title);
  }

  CelParts parts_;
  std::shared_ptr<const Setting> setting_;
};

/// One that lists images or values exempts nothing by itself, but offers them to the policy's expressions.
std::vector<CelException> exceptions_to(const Object& policy, const Inventory& inventory) {
  const auto names_policy = [&](const yaml::Node& reference) {
    const yaml::Node& name = reference["name"];
    return reference["kind"].text() == policy.kind && (name.text() == policy.name || name.is_placeholder());
  };
  std::vector<CelException> exceptions;
  for (const Object* object : inventory.of("PolicyException", policy.group)) {
    const yaml::Node& spec = object->spec();
    const bool is_whole = spec["images"].items().empty() && spec["allowedValues"].items().empty();
    if (!is_whole || !any_of(spec["policyRefs"].items(), names_policy)) continue;
    exceptions.push_back({object, CelPolicy(spec, "PolicyException " + object->name, dynamic::Engine::kyverno)});
  }
  return exceptions;
}

Evidence waiver_of(const yaml::Node& spec, const std::string& title) {
  const yaml::Node& is_enabled = spec.at("evaluation.admission.enabled");
  if (is_enabled.boolean() == false) return {is_enabled.span(), format("{} takes no part in admission", title)};
  const yaml::Node& actions = spec["validationActions"];
  if (actions.items().empty() || has(actions.texts(), "Deny") || dynamic::first_unfilled(actions)) return {};
  return {actions.span(), format("{} does not have the action Deny", title)};
}

/// Throws InputError.
void compile_parts(const Object& policy, const dynamic::Step::Description& about, const Inventory& inventory,
                   CelParts& parts) {
  yaml::Node spec = policy.spec();
  for (const char* key : {"validationActions", "evaluation", "failurePolicy"}) {
    if (const Evidence unfilled = dynamic::first_unfilled(spec[key])) {
      throw InputError(Unread::unfilled_template, unfilled.span, format("{}: {}", about.title, unfilled.text));
    }
  }
  if (const yaml::Node& setting = spec.at("evaluation.useServerSideApply"); setting.boolean() == true) {
    throw InputError(Unread::unsupported, setting.span(),
                     format("{} merges in a way that gpulint does not", about.title));
  }
  if (about.phase == dynamic::Step::Phase::validating_webhook && ignores_errors(policy)) {
    parts.gate.emplace(spec.without("validations"), about.title, dynamic::Engine::kyverno);
    spec = spec.without("failurePolicy").without("matchConditions");
  }
  parts.body.emplace(spec, about.title, dynamic::Engine::kyverno);
  parts.exceptions = exceptions_to(policy, inventory);
}

}  // namespace

void add_cel_step(const Object& policy, const std::shared_ptr<const Setting>& setting, Diagnostics& diagnostics,
                  dynamic::Steps& steps) {
  const yaml::Node& spec = policy.spec();
  const bool is_for_others = spec.at("evaluation.mode").text() == "JSON" || spec["targetMatchConstraints"];
  if (is_for_others || !spec.at("matchConstraints.resourceRules")) return;
  CelParts parts{dynamic::ResourceMatcher(spec["matchConstraints"])};
  if (!parts.constraints.is_relevant()) return;
  dynamic::Step::Description about = setting->describe(policy, contains(policy.kind, "Mutating"));
  parts.waiver = policy.partial ? Evidence() : waiver_of(spec, about.title);
  about.opaque = dynamic::if_partial(policy);
  if (about.home.key.empty()) about.home = dynamic::home_in(parts.constraints.namespaces());
  try {
    compile_parts(policy, about, setting->inventory, parts);
    for (const CelException& each : parts.exceptions) about.sources.push_back(each.object);
  } catch (const InputError& error) {
    about.opaque = dynamic::skipped(error, diagnostics);
  }
  steps.push_back(std::make_unique<const CelStep>(std::move(about), std::move(parts), setting));
}

}  // namespace gpulint::kyverno
