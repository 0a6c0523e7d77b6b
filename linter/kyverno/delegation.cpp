// Source: the chart's values.yaml and templates/rbac/policies.yaml.
#include "kyverno/delegation.hpp"

#include "kyverno/installation.hpp"

namespace gpulint::kyverno {

bool gives_policies_to_admins(const Inventory& inventory) {
  const auto is_its_role = [](const Object* role) { return role->name.ends_with(":admin:policies"); };
  if (any_of(inventory.of("ClusterRole"), is_its_role)) return false;
  const Object* chart = kyverno_release(inventory);
  if (chart == nullptr) return any_of(inventory.all(), is_of_kyverno);
  return chart->release->values.at("rbac.roles.aggregate.admin").boolean() != false;
}

std::set<std::string> exception_namespaces(const Inventory& inventory) {
  std::set<std::string> names;
  if (const Object* chart = kyverno_release(inventory)) {
    const yaml::Node& feature = chart->release->values.at("features.policyExceptions");
    const yaml::Node& name = feature["namespace"];
    // Older releases take no namespace for all.
    if (feature["enabled"] && feature["enabled"].boolean() != false) {
      names.insert(name.is_placeholder() ? "*" : name.text_or("*"));
    }
    return names;
  }
  for (const Object* exception : inventory.of("PolicyException")) names.insert(exception->name_space);
  return names;
}

}  // namespace gpulint::kyverno
