// ValidatingAdmissionPolicy and MutatingAdmissionPolicy. Each binding of a policy is one step.
#include "dynamic/cel_policy.hpp"
#include "dynamic/params.hpp"
#include "dynamic/readers.hpp"
#include "dynamic/resources.hpp"

namespace gpulint::dynamic {
namespace {

/// What all the bindings of a policy share.
struct AdmissionPolicy {
  const Object& object;
  std::string title;
  bool mutates;
  ResourceMatcher constraints;
  /// Nothing if it is opaque.
  std::optional<CelPolicy> body{};
  Evidence opaque{};
};

struct PolicyBinding {
  ResourceMatcher resources;
  Params params;
  /// Set if it enforces nothing.
  Evidence waiver{};
};

class BoundPolicy : public Step {
 public:
  BoundPolicy(Description about, std::shared_ptr<const AdmissionPolicy> policy, PolicyBinding binding)
      : Step(std::move(about)), policy_(std::move(policy)), binding_(std::move(binding)) {}

  std::string scope_in(const yaml::Node& namespace_object) const override {
    const std::string of_policy = policy_->constraints.scope_in(namespace_object);
    const std::string of_binding = binding_.resources.scope_in(namespace_object);
    const bool is_out = of_policy == "out" || of_binding == "out";
    if (of_policy.empty() || of_binding.empty() || (is_out && !sees_namespaces())) return "";
    const std::string& name = namespace_object.at("metadata.name").text();
    return format("{} {} {}", of_policy, of_binding, binding_.params.lie_in(name) ? name : "");
  }

  Decision decide(const Request& request, bool traces_scope) const override {
    Match match = policy_->constraints.match(request, traces_scope);
    if (match.fit != Fit::no || match.cause) {
      const Match bound = binding_.resources.match(request, traces_scope);
      match = bound.cause ? both(match, bound) : both(bound, match);
    }
    if (match.fit == Fit::no) return under(match, {}, description.title);
    return waived(under(match, evaluate(request), description.title), binding_.waiver);
  }

 private:
  bool sees_namespaces() const {
    return policy_->constraints.may_take("namespaces", "") && binding_.resources.may_take("namespaces", "");
  }

  Decision evaluate(const Request& request) const {
    if (description.opaque) return {Answer::unknown, description.opaque};
    if (!policy_->body) return {Answer::unknown, policy_->opaque};
    const Params::Found params = binding_.params.for_request(request);
    Decision decision = with_params(request, params.values);
    decision.trail |= params.trail;
    if (!params.is_unseen) return decision;
    // The cluster may have such params or none, which matters unless both come to the same.
    if (decision.answer == without_params().answer && !decision.changed.exists()) return decision;
    return {.answer = Answer::unknown,
            .cause = {binding_.params.span(), format("the params of {} are not in the input", description.title)},
            .trail = decision.trail};
  }

  Decision without_params() const {
    const bool refuses = !binding_.params.allows_absence() && policy_->body->fails_closed();
    const std::string why =
        format("{} finds no params, and so {} it", description.title, refuses ? "refuses" : "admits");
    return {refuses ? Answer::refused : Answer::admitted, {binding_.params.span(), why}};
  }

  Decision with_params(const Request& request, const std::vector<cel::Value>& params) const {
    if (params.empty()) return without_params();
    return policy_->mutates ? mutate_with_each(request, params) : validate_with_each(request, params);
  }

  /// Any one refusal is final.
  Decision validate_with_each(const Request& request, const std::vector<cel::Value>& params) const {
    Decision all;
    for (const cel::Value& each : params) {
      Decision one = policy_->body->validate(request, each);
      if (one.answer == Answer::refused) return one;
      all.take_in(one);
    }
    return all;
  }

  /// Mutations build on each other.
  Decision mutate_with_each(const Request& request, const std::vector<cel::Value>& params) const {
    Decision all;
    std::optional<Request> changed;
    for (const cel::Value& each : params) {
      const Decision one = policy_->body->mutate(changed ? *changed : request, each);
      if (one.answer != Answer::admitted) return {one.answer, one.cause, {}, all.trail | one.trail};
      all.take_in(one);
      if (!one.changed.exists()) continue;
      changed = request;
      changed->object = one.changed;
      all.changed = one.changed;
    }
    return all;
  }

  std::shared_ptr<const AdmissionPolicy> policy_;
  PolicyBinding binding_;
};

Step::Description describe_policy(const AdmissionPolicy& policy) {
  return {.phase = policy.mutates ? Step::Phase::mutating_policy : Step::Phase::validating_policy,
          .object = &policy.object,
          .title = policy.title,
          .home = home_in(policy.constraints.namespaces())};
}

/// Empty if the binding of a validating policy denies.
Evidence binding_waiver(const Object& binding, const std::string& title) {
  const yaml::Node& actions = binding.spec()["validationActions"];
  const Strings names = actions.texts();
  const bool denies = has(names, "Deny");
  if (denies && !has(names, "Warn")) return {};
  const char* why =
      denies ? "the API server refuses a binding with both Deny and Warn" : "its binding does not have the action Deny";
  return {actions.span().otherwise(binding.span), format("{} refuses nothing: {}", title, why)};
}

void add_binding(const std::shared_ptr<const AdmissionPolicy>& policy, const Object& object, const Inventory& inventory,
                 Steps& steps) {
  const yaml::Node& spec = object.spec();
  PolicyBinding binding{ResourceMatcher(spec["matchResources"]),
                        Params(policy->object.spec()["paramKind"], spec["paramRef"], inventory)};
  if (!binding.resources.is_relevant()) return;
  Step::Description about = describe_policy(*policy);
  about.params = binding.params.objects();
  about.lapses_without_params = binding.params.allows_absence() || (policy->body && !policy->body->fails_closed());
  if (about.home.key.empty()) about.home = home_in(binding.resources.namespaces());
  about.opaque = policy->opaque ? policy->opaque : if_partial(object);
  if (spec.at("paramRef.selector")) {
    about.assumptions.push_back(format("{} selects no params but those in the input", policy->title));
  }
  if (const Evidence unfilled = first_unfilled(spec["validationActions"])) {
    about.opaque = {unfilled.span, format("{} may be enforced: {}", policy->title, unfilled.text)};
  } else if (!policy->mutates && !object.partial) {
    binding.waiver = binding_waiver(object, policy->title);
    if (binding.waiver) about.opaque = {};
  }
  steps.push_back(std::make_unique<BoundPolicy>(std::move(about), policy, std::move(binding)));
}

/// Null if it can match nothing that gpulint asks about. The server does not store one with no rules.
std::shared_ptr<const AdmissionPolicy> read_admission_policy(const Object& object, Diagnostics& diagnostics) {
  const yaml::Node& constraints = object.spec()["matchConstraints"];
  auto policy = std::make_shared<AdmissionPolicy>(AdmissionPolicy{
      object, object.kind + " " + object.name, object.kind.starts_with("Mutating"), ResourceMatcher(constraints)});
  if (!policy->constraints.is_relevant()) return nullptr;
  policy->opaque = if_partial(object);
  try {
    if (constraints["resourceRules"].items().empty()) {
      throw InputError(Unread::invalid, constraints.span().otherwise(object.span),
                       format("{} has no list of `resourceRules`", policy->title));
    }
    if (!policy->opaque) policy->body.emplace(object.spec(), policy->title, Engine::kubernetes);
  } catch (const InputError& error) {
    policy->opaque = skipped(error, diagnostics);
  }
  return policy;
}

/// A binding whose policy lies outside the input may still be enforced.
void add_orphan(const Object& binding, const std::string& kind, const Inventory& inventory, Steps& steps) {
  const yaml::Node& name = binding.spec()["policyName"];
  const std::string title = kind + " " + name.text();
  const AdmissionPolicy policy{.object = binding,
                               .title = title,
                               .mutates = kind.starts_with("Mutating"),
                               .constraints = ResourceMatcher(yaml::Node()),
                               .opaque = {name.span().otherwise(binding.span), title + " is not in the input"}};
  add_binding(std::make_shared<const AdmissionPolicy>(policy), binding, inventory, steps);
}

void add_unbound(const std::shared_ptr<const AdmissionPolicy>& policy, const Inventory& inventory, Steps& steps) {
  const Evidence waiver{policy->object.span, format("{} has no binding, and so does nothing", policy->title)};
  PolicyBinding none{ResourceMatcher(yaml::Node()), Params({}, {}, inventory), waiver};
  steps.push_back(std::make_unique<BoundPolicy>(describe_policy(*policy), policy, std::move(none)));
}

void read_policies_of(const std::string& kind, const Inventory& inventory, Diagnostics& diagnostics, Steps& steps) {
  const std::vector<const Object*> bindings = inventory.of(kind + "Binding", registration_group);
  Strings policy_names;
  for (const Object* binding : bindings) policy_names.push_back(binding->spec()["policyName"].text());
  std::vector<bool> has_policy(bindings.size());
  for (const Object* object : inventory.of(kind, registration_group)) {
    const std::shared_ptr<const AdmissionPolicy> policy = read_admission_policy(*object, diagnostics);
    bool is_bound = false;
    for (size_t number = 0; number < bindings.size(); ++number) {
      if (!object->is_called(policy_names[number])) continue;
      is_bound = true;
      has_policy[number] = true;
      if (policy != nullptr) add_binding(policy, *bindings[number], inventory, steps);
    }
    if (policy != nullptr && !is_bound) add_unbound(policy, inventory, steps);
  }
  for (size_t number = 0; number < bindings.size(); ++number) {
    if (!has_policy[number]) add_orphan(*bindings[number], kind, inventory, steps);
  }
}

}  // namespace

void read_admission_policies(const Inventory& inventory, Diagnostics& diagnostics, Steps& steps) {
  read_policies_of("MutatingAdmissionPolicy", inventory, diagnostics, steps);
  read_policies_of("ValidatingAdmissionPolicy", inventory, diagnostics, steps);
}

}  // namespace gpulint::dynamic
