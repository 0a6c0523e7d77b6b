#include "kyverno/steps.hpp"

#include "kyverno/cel_step.hpp"
#include "kyverno/rule_step.hpp"

namespace gpulint::kyverno {
namespace {

constexpr std::array cel_kinds = {"MutatingPolicy", "NamespacedMutatingPolicy", "ValidatingPolicy",
                                  "NamespacedValidatingPolicy"};

}  // namespace

dynamic::Steps read_steps(const Inventory& inventory, Diagnostics& diagnostics) {
  const auto setting = std::make_shared<const Setting>(inventory);
  dynamic::Steps steps;
  for (const char* kind : {"ClusterPolicy", "Policy"}) {
    for (const Object* policy : inventory.of(kind, "kyverno.io")) {
      const yaml::Node& rules = policy->spec()["rules"];
      if (rules.is_scalar() || any_of(rules.items(), [](const yaml::Node& rule) { return !rule.is_map(); })) {
        diagnostics.skip(Unread::invalid, rules.span(),
                         format("the rules of {} {} are no list of maps", kind, policy->name));
      }
      add_rule_steps(*policy, setting, diagnostics, steps);
    }
  }
  for (const char* kind : cel_kinds) {
    for (const Object* policy : inventory.of(kind, "policies.kyverno.io")) {
      add_cel_step(*policy, setting, diagnostics, steps);
    }
  }
  return steps;
}

Kinds kinds_read() {
  Kinds kinds = {"ClusterPolicy", "Policy", "PolicyException", "ConfigMap", "RoleBinding"};
  kinds.insert(cel_kinds.begin(), cel_kinds.end());
  return kinds;
}

}  // namespace gpulint::kyverno
