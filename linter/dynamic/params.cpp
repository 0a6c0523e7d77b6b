#include "dynamic/params.hpp"

namespace gpulint::dynamic {

Params::Params(const yaml::Node& kind, const yaml::Node& reference, const Inventory& inventory)
    : kind_(kind["kind"].text()),
      is_of_core_(!contains(kind["apiVersion"].text(), "/")),
      reference_(reference),
      selector_(optional_selector(reference["selector"])) {
  if (kind_.empty() || !reference || first_unfilled(reference)) return;
  const std::string& name = reference["name"].text();
  const std::string& name_space = reference["namespace"].text();
  for (const Object* object : inventory.of(kind_, is_of_core_ ? "" : before(kind["apiVersion"].text(), "/"))) {
    const bool is_elsewhere = !name_space.empty() && !object->name_space.empty() && object->name_space != name_space;
    // Kustomize does not know that a binding refers to a name, so a former one does not count.
    if (is_elsewhere || (!name.empty() && object->name != name)) continue;
    if (selects(selector_, read_labels(object->root.at("metadata.labels")))) objects_.push_back(object);
  }
}

bool Params::lie_in(const std::string& name_space) const {
  return any_of(objects_, [&](const Object* object) { return object->name_space == name_space; });
}

Params::Found Params::for_request(const Request& request) const {
  if (kind_.empty() || !reference_) return {{cel::Value::null()}};
  const std::string name_space = reference_["namespace"].text_or(request.name_space);
  const bool may_be_own = name_space == request.name_space;
  Found found;
  const auto add_own = [&](const yaml::Node& root) {
    const cel::Value value = input_value(root, "params", request.is_traced);
    const Match is_selected = match_labels(selector_, value);
    found.trail |= is_selected.trail;
    if (is_selected.fit == Fit::yes) found.values.push_back(value);
    if (is_selected.fit == Fit::unknown) found.values.push_back(cel::Value::unknown(is_selected.cause.text));
  };
  const bool is_namespaced = (is_of_core_ && kind_ != "Namespace" && kind_ != "Node") || lie_in(name_space);
  if (may_be_own && is_namespaced && request.own_params.exists()) {
    if (request.own_params) add_own(request.own_params);
    return found;
  }
  for (const Object* object : objects_) {
    // One with no namespace is taken to be of a kind that has none, or to be sent where the binding looks.
    const bool is_anywhere = object->name_space.empty() && (!is_namespaced || !may_be_own);
    if (object->name_space != name_space && !is_anywhere) continue;
    if (object->partial) {
      found.values.push_back(
          cel::Value::unknown(format("a patch that gpulint cannot apply may change {}", object->id())));
    } else if (may_be_own && !is_anywhere) {
      add_own(object->root);
    } else {
      found.values.push_back(untraced_value(object->root));
    }
  }
  found.is_unseen = found.values.empty();
  if (found.is_unseen) found.values.push_back(cel::Value::unknown("its params are not in the input"));
  return found;
}

}  // namespace gpulint::dynamic
