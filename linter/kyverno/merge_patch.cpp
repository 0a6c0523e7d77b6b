// `patchStrategicMerge`: its anchors are settled against the object, which leaves a plain strategic merge.
#include "kyverno/action.hpp"
#include "objects/merge.hpp"

namespace gpulint::kyverno {
namespace {

using yaml::Node;

bool is_condition(const Template& entry) { return entry.anchor == Anchor::condition || entry.anchor == Anchor::global; }

bool has_patch_anchors(const Template& patch) { return patch.has_conditions() || patch.uses(Anchor::addition); }

/// It has no span, so that it stays the tenant's.
Node name_from(const Value& item) { return item.node() != nullptr ? (*item.node())["name"] : Node(); }

class PatchResolver {
 public:
  explicit PatchResolver(Scope& scope) : scope_(scope) {}

  /// Which kind of condition was not met, if any. Nothing is then patched, unless a list takes a plain condition to
  /// leave out one item.
  Anchor unmet = Anchor::none;
  Trail trail;

  /// What is to be merged into `value`; missing for nothing.
  Node resolve(const Template& patch, const Value& value) {
    scope_.place = patch.node.span();
    if (patch.node.is_map()) return resolve_map(patch, known(value));
    if (patch.node.is_list() && !patch.children.empty()) return resolve_list(patch, known(value));
    const cel::Written written =
        cel::to_node(patch.fill(scope_.names), patch.node.value_span().otherwise(patch.node.span()), &patch);
    trail |= written.trail;
    return written.node;
  }

  /// Records how the items of keyed lists are paired. Maps merge alike whatever they hold.
  void trace_merge(const Node& patch, const Value& value, const void* site) {
    for (const Node& entry : patch.entries()) {
      if (!entry.children().empty()) trace_merge(entry, value.select(entry.key()), site);
    }
    const std::string_view key = patch.is_list() ? merge_key_of(patch) : "";
    if (key.empty()) return;
    trail |= value.extent(site);
    for (const Node& item : patch.items()) {
      for (const Value& old : value.items()) {
        const Value same = known(cel::equals(old.select(key), Value::of(item[key]), site));
        if (item[key].value_span()) trail |= same.trail();
        if (holds(same)) trace_merge(item, old, site);
      }
    }
  }

 private:
  Value child(const Value& holder, const Template& entry) {
    const Value name = entry.name(scope_.names);
    trail |= name.trail();
    return holder.select(name.text());
  }

  /// A condition over a map with `+()` in it only asks that the key is there.
  bool is_met(const Template& condition, const Value& value) {
    trail |= value.trail();
    if (!value.exists()) return false;
    if (any_of(condition.children, [](const Template& each) { return each.anchor == Anchor::addition; })) return true;
    Outcome outcome;
    if (condition.node.is_scalar() && !known(value).is_collection()) {
      // Two scalars are both taken as text.
      const Value wanted = cel::frozen(condition.fill(scope_.names), &condition);
      const Value fits = fits_scalar(value, Value::string(printed(wanted)), &condition);
      outcome = {holds(fits) ? Status::pass : Status::fail, fits.trail() | wanted.trail()};
    } else {
      outcome = match_pattern(value, condition, scope_);
    }
    trail |= outcome.trail;
    return outcome.status == Status::pass;
  }

  /// What a condition holds is a pattern, and is not merged, unless it has something to add.
  Node resolve_map(const Template& patch, const Value& value) {
    for (const Anchor anchor : {Anchor::global, Anchor::condition}) {
      for (const Template& entry : patch.children) {
        if (entry.anchor != anchor || is_met(entry, child(value, entry))) continue;
        unmet = anchor;
        return {};
      }
    }
    std::vector<Node> entries;
    for (const Template& entry : patch.children) {
      const Node resolved = resolve_entry(entry, value);
      if (unmet != Anchor::none) return {};
      if (resolved.exists()) entries.push_back(resolved.keyed(entry.name(scope_.names).text(), entry.node.key_span()));
    }
    return entries.empty() ? Node() : Node::map(std::move(entries), patch.node.value_span());
  }

  /// Whether the path is that of the `name` of an item of the list that is being patched.
  bool is_name_of_item(const cel::Path& path) const {
    return path.size() == list_path_.size() + 2 && path.back() == "name" &&
           std::equal(list_path_.begin(), list_path_.end(), path.begin());
  }

  Node resolve_entry(const Template& entry, const Value& holder) {
    if (is_condition(entry) && entry.node.is_scalar()) return {};
    if (entry.anchor == Anchor::equality || entry.anchor == Anchor::negation || entry.anchor == Anchor::existence) {
      scope_.place = entry.node.span();
      throw NotUnderstood("this anchor has no meaning in a patch");
    }
    const Value value = child(holder, entry);
    if (entry.anchor == Anchor::addition) {
      trail |= value.trail();
      if (value.exists()) return {};
    }
    if (entry.node.key() == "name" && entry.node.is_scalar() && !entry.constant.exists() && !list_path_.empty()) {
      // An item that is picked by the name that it has is picked whatever that name is.
      const Value name = entry.fill(scope_.names);
      trail |= name.trail();
      if (is_name_of_item(name.path()) && !holder.exists()) return Node::scalar(name.text(), {});
    }
    return resolve(entry, value);
  }

  /// An item with anchors is tried on each item of the list, and gives a patch under the name of each that meets its
  /// conditions. One with a global condition gives no patch, and only asks that some item meets it.
  void resolve_anchored_item(const Template& patch, const Value& list, std::vector<Node>& items) {
    const bool is_global = patch.uses(Anchor::global);
    bool is_satisfied = false;
    bool has_failed = false;
    trail |= list.extent(&patch);
    // Where there is no list, the patch is tried once, on an item that is not there either.
    const std::vector<Value> candidates = list.exists() ? known_items(list) : std::vector<Value>{list};
    for (const Value& item : candidates) {
      const Node resolved = resolve(patch, item);
      has_failed = has_failed || unmet == Anchor::global;
      is_satisfied = is_satisfied || unmet == Anchor::none;
      unmet = Anchor::none;
      if (is_global || !resolved.exists()) continue;
      trail |= item.select("name").trail();
      if (name_from(item)) items.push_back(resolved.with(name_from(item)));
    }
    if (has_failed && !is_satisfied) unmet = Anchor::global;
  }

  Node resolve_list(const Template& patch, const Value& list) {
    std::vector<Node> items;
    std::vector<Node> named;
    for (const Template& item : patch.children) {
      if (has_patch_anchors(item)) {
        resolve_anchored_item(item, list, named);
        if (unmet != Anchor::none) return {};
        continue;
      }
      const cel::Path outer = std::exchange(list_path_, list.path());
      const Node resolved = resolve(item, {});
      list_path_ = outer;
      if (resolved.exists()) items.push_back(resolved);
    }
    append(items, named);
    return items.empty() ? Node() : Node::list(std::move(items), patch.node.value_span());
  }

  Scope& scope_;
  /// Of the list whose plain item is being resolved.
  cel::Path list_path_;
};

}  // namespace

cel::Written merge_into(const Value& object, const Template& patch, Scope& scope) {
  PatchResolver resolver(scope);
  const Node resolved = resolver.resolve(patch, object);
  if (!resolved.exists()) return {*object.node(), resolver.trail};
  scope.place = patch.node.span();
  if (!resolved.is_map()) throw NotUnderstood("the patch is no map");
  if (resolved.at("metadata.name") || resolved.at("metadata.namespace")) throw NotUnderstood("it renames the object");
  resolver.trace_merge(resolved, object, &patch);
  return {strategic_merge(Object{*object.node()}, resolved), resolver.trail};
}

}  // namespace gpulint::kyverno
