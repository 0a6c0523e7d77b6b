// Open Cluster Management's policies, which deploy the objects that they enforce.
#include "deploy/deployer.hpp"
#include "objects/selector.hpp"
#include "source/glob.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

bool enforces(const Node& spec) { return equal_ignoring_case(spec["remediationAction"].text(), "enforce"); }

/// A Policy hands its `remediationAction` down to its templates.
std::vector<Object> policy_templates(const Node& spec) {
  std::vector<Object> objects;
  for (const Node& entry : spec["policy-templates"].items()) {
    Node definition = entry["objectDefinition"];
    const bool is_policy = definition["kind"].text() == "ConfigurationPolicy";
    if (is_policy && spec["remediationAction"]) {
      definition = definition.with_at("spec.remediationAction", spec["remediationAction"]);
    }
    if (definition["kind"] && (is_policy || enforces(spec))) objects.push_back(make_object(definition));
  }
  return objects;
}

/// Of the Namespaces in the input and the names that `include` spells out, those that meet all parts of the selector.
Strings selected_namespaces(const Node& selector, Manifests& manifests) {
  const Strings include = selector["include"].texts();
  const Strings exclude = selector["exclude"].texts();
  const Selector by_labels = selector ? read_label_selector(selector) : Selector();
  Strings names;
  if (by_labels.empty()) std::ranges::remove_copy_if(include, std::back_inserter(names), is_glob);
  const auto is_among = [](const std::string& name, const Strings& globs) {
    return any_of(globs, [&](const std::string& each) { return glob_match(each, name); });
  };
  if (!by_labels.empty() || any_of(include, is_glob)) {
    for (const Object& each : manifests.all_of_kind("Namespace", "Namespace")) {
      const bool is_included = include.empty() || is_among(each.name, include);
      if (is_included && selects(by_labels, read_labels(each.root.at("metadata.labels")))) names.push_back(each.name);
    }
  }
  std::erase_if(names, [&](const std::string& each) { return is_among(each, exclude); });
  sort_unique(names);
  return names;
}

/// The selector is for objects of namespaced kinds that name no namespace themselves.
bool takes_selected_namespaces(const Object& object) {
  return object.name_space.empty() && !is_cluster_scoped(object) && !object.kind.starts_with("Cluster") &&
         object.group != "admissionregistration.k8s.io";
}

}  // namespace

/// One that only informs changes nothing. An object for which the input has no namespace stays without one.
std::vector<Object> Deployer::managed_policy(const Object& object) {
  const Node& spec = object.spec();
  if (spec["disabled"].boolean() == true) return {};
  std::vector<Object> objects = policy_templates(spec);
  if (enforces(spec)) {
    const Node templates = spec["object-templates"].otherwise(embedded_values(spec["object-templates-raw"]));
    const Strings spaces = selected_namespaces(spec["namespaceSelector"], manifests_);
    for (const Node& entry : templates.items()) {
      const Node& definition = entry["objectDefinition"];
      if (!definition["kind"] || equal_ignoring_case(entry["complianceType"].text(), "mustnothave")) continue;
      const Object made = make_object(definition);
      if (spaces.empty() || !takes_selected_namespaces(made)) {
        objects.push_back(made);
        continue;
      }
      for (const std::string& space : spaces) objects.emplace_back(made).name_space = space;
    }
  }
  std::erase_if(objects, std::mem_fn(&Object::is_values));
  return objects;
}

}  // namespace gpulint::deploy
