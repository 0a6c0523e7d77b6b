// Gatekeeper's Assign, AssignMetadata and ModifySet.
#include "dynamic/gatekeeper/criteria.hpp"
#include "dynamic/gatekeeper/location.hpp"
#include "dynamic/readers.hpp"

namespace gpulint::dynamic {
namespace {

struct Edit {
  enum class Kind : uint8_t { assign, merge, prune };

  Kind kind = Kind::assign;
  std::vector<LocationStep> location{};
  /// What is assigned, or the list of what is merged or pruned.
  yaml::Node value{};
  /// In place of a value: `name` or `namespace`.
  yaml::Node from_metadata{};
};

/// One edit of one object. Each function gives what takes the place of a node, or a missing node to leave it as it is.
class Editor {
 public:
  Editor(const Edit& edit, cel::Value object) : edit_(edit), object_(std::move(object)) {}

  /// `node`, which `value` stands for, is what the steps before `depth` lead to. It is missing if it must be made.
  yaml::Node below(const yaml::Node& node, const cel::Value& value, size_t depth) {
    const LocationStep& step = edit_.location[depth];
    trail |= value.trail();
    const bool has_shape = step.is_in_list ? node.is_list() : node.is_map();
    if (node && !has_shape) {
      is_misfit = true;
      return {};
    }
    if (step.is_in_list) return in_list(node ? node : yaml::Node::list({}, span()), value, depth);
    const yaml::Node& old = node[step.key];
    const cel::Value field = value.select(step.key);
    if (step.must_exist || step.must_not_exist) trail |= field.trail();
    const bool fails_test = old.exists() ? step.must_not_exist : step.must_exist;
    if (fails_test) return {};
    const yaml::Node made = is_last(depth) ? at_end(old, field) : below(old, field, depth + 1);
    return made.exists() ? node.with(step.key, made) : made;
  }

  cel::Trail trail;
  /// The object does not have the shape that the location says.
  bool is_misfit = false;

 private:
  bool is_last(size_t depth) const { return depth + 1 == edit_.location.size(); }
  Span span() const { return edit_.value.span(); }

  bool holds(const cel::Value& truth) {
    trail |= truth.trail();
    if (truth.is_failure()) is_misfit = true;
    return truth.as_boolean();
  }

  yaml::Node in_list(const yaml::Node& list, const cel::Value& value, size_t depth) {
    const LocationStep& step = edit_.location[depth];
    const bool takes_all = !step.wanted.exists();
    if (takes_all && step.must_not_exist) return {};
    trail |= value.extent(&step);
    std::vector<yaml::Node> nodes(list.items().begin(), list.items().end());
    const std::vector<cel::Value> items = value.items();
    bool is_found = takes_all;
    bool has_changed = false;
    const auto edit_item = [&](yaml::Node& node, const cel::Value& item) {
      const yaml::Node made = is_last(depth) ? edit_.value : below(node, item, depth + 1);
      if (!made.exists()) return;
      node = made.keyed("", {});
      has_changed = true;
    };
    for (size_t place = 0; place < items.size(); ++place) {
      if (!takes_all && !holds(equals(items[place].select(step.key), cel::Value::of(step.wanted), &step))) continue;
      if (step.must_not_exist) return {};
      is_found = true;
      edit_item(nodes[place], items[place]);
    }
    if (!is_found && !step.must_exist) {
      nodes.push_back(yaml::Node().with(step.key, step.wanted));
      edit_item(nodes.back(), cel::Value::of(nodes.back()));
    }
    return has_changed ? list.with_children(std::move(nodes)) : yaml::Node();
  }

  yaml::Node at_end(const yaml::Node& old, const cel::Value& field) {
    if (edit_.from_metadata) {
      const cel::Value source = object_.select("metadata").select(edit_.from_metadata.text());
      const cel::Written copy = to_node(source, edit_.from_metadata.span(), &edit_);
      trail |= copy.trail;
      return yaml::Node::scalar(copy.node.text(), edit_.from_metadata.span());
    }
    if (edit_.kind == Edit::Kind::assign) return edit_.value;
    trail |= field.extent(&edit_);
    if (old && !old.is_list()) is_misfit = true;
    if (!old.is_list()) return edit_.kind == Edit::Kind::merge ? edit_.value : yaml::Node();
    std::vector<yaml::Node> items = edit_.kind == Edit::Kind::merge ? merged(old, field) : pruned(old, field);
    return items.size() == old.items().size() ? yaml::Node() : old.with_children(std::move(items));
  }

  std::vector<yaml::Node> merged(const yaml::Node& old, const cel::Value& field) {
    std::vector<yaml::Node> items(old.items().begin(), old.items().end());
    for (const yaml::Node& value : edit_.value.items()) {
      if (!holds(has_item(field, cel::Value::of(value), &value))) items.push_back(value);
    }
    return items;
  }

  /// Later steps name an item by its new place, so one that moves up counts as copied.
  std::vector<yaml::Node> pruned(const yaml::Node& old, const cel::Value& field) {
    std::vector<yaml::Node> kept;
    const std::vector<cel::Value> items = field.items();
    for (size_t place = 0; place < items.size(); ++place) {
      if (holds(has_item(cel::Value::of(edit_.value), items[place], &edit_.value))) continue;
      if (kept.size() < place) trail |= to_node(items[place], span(), &edit_.value).trail;
      kept.push_back(old.items()[place]);
    }
    return kept;
  }

  const Edit& edit_;
  cel::Value object_;
};

class Mutator : public Step {
 public:
  Mutator(Description about, GatekeeperCriteria criteria, Edit edit)
      : Step(std::move(about)), criteria_(std::move(criteria)), edit_(std::move(edit)) {}

  std::string scope_in(const yaml::Node& namespace_object) const override {
    return criteria_.scope_in(namespace_object);
  }

  Decision decide(const Request& request, bool traces_scope) const override {
    const Match match = criteria_.match(request, traces_scope);
    return under(match, match.fit == Fit::no ? Decision() : apply(request), description.title);
  }

 private:
  Decision apply(const Request& request) const {
    if (description.opaque) return {Answer::unknown, description.opaque};
    const cel::Value object = object_of(request);
    Editor editor(edit_, object);
    Decision decision{.changed = editor.below(request.object, object, 0)};
    decision.trail = editor.trail;
    const yaml::Node& spec = description.object->spec();
    if (editor.is_misfit) {
      const std::string why = format("gpulint cannot follow the location of {} in this object", description.title);
      return {Answer::unknown, {spec["location"].span(), why}, {}, editor.trail};
    }
    const yaml::Node& tests = spec.at("parameters.pathTests");
    if (!decision.changed.exists() && tests) {
      decision.cause = {tests.span(), format("{} leaves it as it is, by a test of its path", description.title)};
    }
    return decision;
  }

  GatekeeperCriteria criteria_;
  Edit edit_;
};

/// Throws InputError for what Gatekeeper refuses, or gpulint cannot evaluate.
Edit read_edit(const Object& object) {
  const yaml::Node& spec = object.spec();
  const yaml::Node& parameters = spec["parameters"];
  const auto fail = [&](Unread code, const std::string& why) {
    return InputError(code, parameters.span().otherwise(object.span), why);
  };
  if (const Evidence unfilled = first_unfilled(spec.without("match").without("applyTo"))) {
    throw InputError(Unread::unfilled_template, unfilled.span, unfilled.text);
  }
  if (object.kind == "AssignImage" || parameters["assignIf"] || parameters.at("assign.externalData")) {
    throw fail(Unread::unsupported, "gpulint does not read AssignImage, `assignIf` or `externalData`");
  }
  Edit edit{.location = read_location(spec),
            .value = parameters.at("assign.value"),
            .from_metadata = parameters.at("assign.fromMetadata.field")};
  LocationStep& last = edit.location.back();
  const bool is_of_metadata = object.kind == "AssignMetadata";
  if (is_of_metadata) last.must_not_exist = true;
  if (object.kind == "ModifySet") {
    edit.kind = parameters["operation"].text() == "prune" ? Edit::Kind::prune : Edit::Kind::merge;
    edit.value = parameters.at("values.fromList");
  }
  if (is_of_metadata != (edit.location[0].key == "metadata")) {
    throw fail(Unread::invalid, "AssignMetadata, and no other mutator, writes under `metadata`");
  }
  if (!is_of_metadata && !spec["applyTo"]) throw fail(Unread::invalid, "it has no `applyTo`");
  if (!edit.value.exists() && !edit.from_metadata) throw fail(Unread::invalid, "it has no value to write");
  if (last.is_in_list && (!last.wanted.exists() || edit.value[last.key].text() != last.wanted.text())) {
    throw fail(Unread::invalid, "its value is not the one item that its location names");
  }
  return edit;
}

}  // namespace

/// Gatekeeper runs them by kind and then by name.
void read_gatekeeper_mutators(const Inventory& inventory, Diagnostics& diagnostics, Steps& steps) {
  const auto reach = std::make_shared<const GatekeeperReach>(inventory, Step::Phase::mutating_webhook);
  for (const char* kind : {"Assign", "AssignImage", "AssignMetadata", "ModifySet"}) {
    for (const Object* object : inventory.of(kind, "mutations.gatekeeper.sh")) {
      GatekeeperCriteria criteria(object->spec(), reach);
      if (!criteria.is_relevant()) continue;
      Step::Description about{Step::Phase::mutating_webhook, object, object->kind + " " + object->name};
      about.assumptions = reach->assumptions();
      about.home = criteria.home();
      about.is_repeated = true;
      about.opaque = if_partial(*object);
      Edit edit;
      try {
        edit = read_edit(*object);
      } catch (const InputError& error) {
        const std::string message = format("{} cannot be evaluated: {}", about.title, error.what());
        about.opaque = skipped(InputError(error.code, error.span.otherwise(object->span), message), diagnostics);
      }
      steps.push_back(std::make_unique<Mutator>(std::move(about), std::move(criteria), std::move(edit)));
    }
  }
}

}  // namespace gpulint::dynamic
