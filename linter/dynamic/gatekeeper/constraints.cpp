// Gatekeeper's constraints. One whose template has CEL is evaluated; Rego is opaque.
#include <map>

#include "dynamic/cel_policy.hpp"
#include "dynamic/gatekeeper/criteria.hpp"
#include "dynamic/readers.hpp"

namespace gpulint::dynamic {
namespace {

struct ConstraintParts {
  GatekeeperCriteria criteria;
  /// Nothing if it is opaque.
  std::optional<CelPolicy> body{};
  /// The constraint itself.
  cel::Value params{};
  Evidence waiver{};
};

class Constraint : public Step {
 public:
  Constraint(Description about, ConstraintParts parts) : Step(std::move(about)), parts_(std::move(parts)) {}

  std::string scope_in(const yaml::Node& namespace_object) const override {
    return parts_.criteria.scope_in(namespace_object);
  }

  Decision decide(const Request& request, bool traces_scope) const override {
    const Match match = parts_.criteria.match(request, traces_scope);
    Decision decision{Answer::unknown, description.opaque};
    if (match.fit != Fit::no && parts_.body) decision = parts_.body->validate(request, parts_.params);
    return waived(under(match, decision, description.title), parts_.waiver);
  }

 private:
  ConstraintParts parts_;
};

/// The API server fills in a constraint's parameters from its template's schema.
yaml::Node with_schema_defaults(const yaml::Node& value, const yaml::Node& schema) {
  if (!value.exists()) return schema["default"].exists() ? with_schema_defaults(schema["default"], schema) : value;
  if (value.is_list()) {
    std::vector<yaml::Node> items;
    for (const yaml::Node& item : value.items()) items.push_back(with_schema_defaults(item, schema["items"]));
    return value.with_children(std::move(items));
  }
  if (!value.is_map()) return value;
  yaml::Node filled = value;
  for (const yaml::Node& property : schema["properties"].entries()) {
    const yaml::Node field = with_schema_defaults(value[property.key()], property);
    if (field.exists()) filled = filled.with(property.key(), field);
  }
  return filled;
}

/// For an item of `scopedEnforcementActions`.
bool denies_at_admission(const yaml::Node& scoped) {
  const auto is_admission = [](const yaml::Node& point) {
    return is_one_of(point["name"].text(), {"*", "validation.gatekeeper.sh", "vap.k8s.io"});
  };
  return scoped["action"].text() == "deny" && any_of(scoped["enforcementPoints"].items(), is_admission);
}

/// Empty if it denies.
Evidence constraint_waiver(const yaml::Node& spec, const std::string& title) {
  const yaml::Node& action = spec["enforcementAction"];
  if (action.text_or("deny") == "deny") return {};
  if (action.text() == "scoped" && any_of(spec["scopedEnforcementActions"].items(), denies_at_admission)) return {};
  return {action.span(), format("{} refuses nothing: its action at admission is not deny", title)};
}

/// Sets the body and the params, or gives the reason why the constraint is opaque.
Evidence read_template(const Object& constraint, const Object* definition, const std::string& title,
                       ConstraintParts& parts, Diagnostics& diagnostics) {
  if (definition == nullptr) return {constraint.span, format("the template of {} is not in the input", title)};
  if (definition->partial) return if_partial(*definition);
  for (const yaml::Node& target : definition->spec()["targets"].items()) {
    for (const yaml::Node& code : target["code"].items()) {
      if (code["engine"].text() != "K8sNativeValidation") continue;
      try {
        parts.body.emplace(code["source"], title, Engine::gatekeeper);
      } catch (const InputError& error) {
        return skipped(error, diagnostics);
      }
      const yaml::Node parameters = with_schema_defaults(constraint.spec()["parameters"],
                                                         definition->spec().at("crd.spec.validation.openAPIV3Schema"));
      const yaml::Node& root = constraint.root;
      parts.params = untraced_value(parameters.exists() ? root.with_at("spec.parameters", parameters) : root);
      return {};
    }
  }
  return {constraint.span, format("{} is written in Rego, which gpulint does not evaluate", title)};
}

}  // namespace

void read_gatekeeper_constraints(const Inventory& inventory, Diagnostics& diagnostics, Steps& steps) {
  const auto reach = std::make_shared<const GatekeeperReach>(inventory, Step::Phase::validating_webhook);
  std::map<std::string, const Object*> templates;
  for (const Object* each : inventory.of("ConstraintTemplate", "templates.gatekeeper.sh")) {
    templates[each->spec().at("crd.spec.names.kind").text()] = each;
  }
  for (const Object& object : inventory.all()) {
    if (object.group != constraint_group) continue;
    const yaml::Node& spec = object.spec();
    ConstraintParts parts{GatekeeperCriteria(spec, reach)};
    if (!parts.criteria.is_relevant()) continue;
    Step::Description about{Step::Phase::validating_webhook, &object, object.kind + " " + object.name};
    about.assumptions = reach->assumptions();
    about.home = parts.criteria.home();
    const Object* definition = templates[object.kind];
    if (definition != nullptr) about.sources.push_back(definition);
    about.opaque = if_partial(object);
    for (const char* key : {"enforcementAction", "scopedEnforcementActions"}) {
      const Evidence unfilled = first_unfilled(spec[key]);
      if (unfilled) about.opaque = {unfilled.span, format("{} may be enforced: {}", about.title, unfilled.text)};
    }
    if (!about.opaque) {
      parts.waiver = constraint_waiver(spec, about.title);
      const Evidence opaque = read_template(object, definition, about.title, parts, diagnostics);
      if (!parts.waiver) about.opaque = opaque;
    }
    steps.push_back(std::make_unique<Constraint>(std::move(about), std::move(parts)));
  }
}

}  // namespace gpulint::dynamic
