#include "kubernetes/platform/policies.hpp"

#include "cel/value.hpp"
#include "dynamic/steps.hpp"
#include "kyverno/delegation.hpp"
#include "kyverno/steps.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool selects_by_label(const Node& node) {
  if (node.key() == "namespaceSelector") {
    const auto is_other_label = [](const Node& each) { return each.key() != dynamic::namespace_name_label; };
    const auto tests_other_label = [](const Node& each) { return each["key"].text() != dynamic::namespace_name_label; };
    return any_of(node["matchLabels"].entries(), is_other_label) ||
           any_of(node["matchExpressions"].items(), tests_other_label);
  }
  const std::string& text = node.text();
  if (contains(text, "namespaceObject") && contains_any(text, {"labels", "annotations"})) return true;
  return contains(text, "namespaceLabels") || any_of(node.children(), selects_by_label);
}

bool may_list_pods(const Node& rule) {
  const auto may_be_pods = [](const std::string& each) { return each == "pods" || contains(each, "*"); };
  return !rule["resources"].is_list() || any_of(rule["resources"].texts(), may_be_pods);
}

/// One that matches only bindings or namespaces meets no request of a tenant that holds no more than `edit`.
bool may_match_pods(const Object& policy) {
  const Node& rules = policy.spec().at("matchConstraints.resourceRules");
  return rules.items().empty() || any_of(rules.items(), may_list_pods);
}

/// Every `matchConditions` in the tree, and all that a rule of Kyverno matches or excludes.
Node conditions_of(const Node& tree) {
  if (is_one_of(tree.key(), {"matchConditions", "match", "exclude"})) return tree;
  std::vector<Node> found;
  for (const Node& child : tree.children()) found.push_back(conditions_of(child));
  return Node::list(std::move(found), {});
}

Node marks_tree(const Labels& marks) {
  std::vector<Node> entries;
  for (const auto& [key, value] : marks) entries.push_back(Node::scalar(value.value, {}).keyed(key, {}));
  return Node::map(std::move(entries), {});
}

}  // namespace

bool is_mutating(const dynamic::Step& step) { return step.description.phase < dynamic::Step::Phase::validating_policy; }

Node namespace_object(const Namespace& space) {
  Node metadata = Node().with("name", Node::scalar(space.name, {})).with("labels", marks_tree(space.labels));
  if (!space.annotations.empty()) metadata = metadata.with("annotations", marks_tree(space.annotations));
  return Node()
      .with("apiVersion", Node::scalar("v1", {}))
      .with("kind", Node::scalar("Namespace", {}))
      .with("metadata", metadata);
}

Kinds Policies::kinds_read() {
  Kinds kinds = dynamic::kinds_read();
  kinds.merge(kyverno::kinds_read());
  kinds.insert(format("{}/*", dynamic::constraint_group));
  return kinds;
}

Policies::Policies(const Inventory& inventory, Diagnostics& diagnostics)
    : has_kyverno_(any_of(inventory.all(), kyverno::is_of_kyverno)),
      exception_spaces_(kyverno::exception_namespaces(inventory)) {
  const size_t earlier = diagnostics.skipped.size();
  steps_ = dynamic::read_steps(inventory, diagnostics);
  for (auto& step : kyverno::read_steps(inventory, diagnostics)) steps_.push_back(std::move(step));
  sort_stably(steps_,
              [](const auto& left, const auto& right) { return left->description.phase < right->description.phase; });
  for (Diagnostic& each : std::span(diagnostics.skipped).subspan(earlier)) each.is_in_model = true;

  std::vector<const Object*> objects;
  for (size_t number = 0; number < steps_.size(); ++number) {
    const dynamic::Step::Description& about = steps_[number]->description;
    objects.push_back(about.object);
    note_texts(*steps_[number]);
    if (about.home.key.empty()) homeless_.push_back(number);
    for (const std::string& value : about.home.values) by_home_[about.home.key][value].push_back(number);
  }
  for (const char* kind : {"ValidatingAdmissionPolicy", "MutatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
                           "MutatingAdmissionPolicyBinding"}) {
    append(objects, inventory.of(kind));
  }
  append(objects, inventory.of("ClusterPolicy", "kyverno.io"));
  for (const Object* object : objects) {
    names_.insert(object->name);
    reads_namespace_labels_ = reads_namespace_labels_ || selects_by_label(object->root);
  }
}

void Policies::note_texts(const dynamic::Step& step) {
  const dynamic::Step::Description& about = step.description;
  const Node policy = about.object->root.without("metadata").without("status");
  std::string& text = texts_[&step];
  text = to_json(policy);
  for (const Object* source : about.sources) text += to_json(source->spec());
  all_text_ += text;
  for (const Object* params : about.params) {
    if (params_texts_.contains(params)) continue;
    params_texts_[params] = to_json(params->root);
    all_text_ += params_texts_[params];
  }

  Regard& regard = regards_[&step];
  if (!may_match_pods(*about.object)) return;
  // What a step that is not understood would answer is unknown everywhere, but not whether it is asked.
  regard.add(about.opaque ? conditions_of(policy) : policy);
  for (const Object* source : about.sources) {
    if (!about.opaque || kyverno::is_of_kyverno(*source)) regard.add(source->spec());
  }
}

bool Policies::mentions(const dynamic::Step& step, std::string_view text) const {
  const auto has_it = [&](const Object* params) { return contains(params_texts_.at(params), text); };
  return contains(text_of(step), text) || any_of(step.description.params, has_it);
}

std::vector<size_t> Policies::candidates_for(const Namespace& space) const {
  std::vector<size_t> numbers = homeless_;
  for (const auto& [key, mark] : space.labels) {
    const auto* by_value = lookup(by_home_, key);
    if (by_value == nullptr) continue;
    if (const std::vector<size_t>* own = lookup(*by_value, mark.value)) append(numbers, *own);
    if (!cel::is_unfilled(mark.value)) continue;
    for (const auto& [value, others] : *by_value) append(numbers, others);
  }
  sort_unique(numbers);
  return numbers;
}

std::vector<const dynamic::Step*> Policies::within_reach_of(const Namespace& space) const {
  std::vector<const dynamic::Step*> steps;
  for (const auto& step : steps_) {
    const Requirement& home = step->description.home;
    const bool is_elsewhere = home.key == dynamic::namespace_name_label && !has(home.values, space.name);
    if (!is_elsewhere || cel::is_unfilled(space.name)) steps.push_back(step.get());
  }
  return steps;
}

void Policies::apply_to(Namespace& space) const {
  if (steps_.empty() || space.name.empty()) return;
  space.object = namespace_object(space);
  for (const size_t number : candidates_for(space)) {
    const std::string scope = steps_[number]->scope_in(space.object);
    if (scope.empty()) continue;
    space.steps.push_back(steps_[number].get());
    space.scope.append(std::to_string(number)).append(scope).append(1, '\n');
  }
}

std::string Policies::view_of(const Namespace& space) const {
  std::string view = space.scope;
  for (const dynamic::Step* step : space.steps) {
    const Regard& regard = regards_.at(step);
    const auto is_its_own = [&](const Object* params) { return params->name_space == space.name; };
    if (regard.tells_all_apart || regard.names.contains(space.name) || any_of(step->description.params, is_its_own)) {
      return "only " + space.name;
    }
    for (const std::string& key : regard.keys) {
      for (const Labels* marks : {&space.labels, &space.annotations}) {
        view += marks->contains(key) ? "=" + label(*marks, key).value + "\n" : "\n";
      }
    }
  }
  return view;
}

bool Policies::is_named_in(std::string_view text) const {
  return any_of(split(text, " ,;/`'\"()"), [&](const std::string& word) { return names_.contains(word); });
}

}  // namespace gpulint::kubernetes
