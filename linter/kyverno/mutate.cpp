// `mutate`: patches, and `foreach`.
#include "kyverno/action.hpp"
#include "kyverno/scalars.hpp"
#include "source/diagnostics.hpp"

namespace gpulint::kyverno {
namespace {

using yaml::Node;

/// One operation of a JSON patch. Unlike the API server, Kyverno makes the way to what is added, lets what is not there
/// be removed, and counts negative indexes from the end.
struct PatchOperation {
  /// Missing if it cannot be applied.
  Node apply(const Value& holder, std::string_view pointer) {
    const std::string step = replace_all(replace_all(before(pointer, "/"), "~1", "/"), "~0", "~");
    trail |= known(holder).trail();
    if (is_nothing(holder) && verb == "add") {
      const bool is_list = step == "-" || parse_integer(step);
      return apply(Value::of(is_list ? Node::list({}, span) : Node::map({}, span)), pointer);
    }
    if (holder.is(Type::list)) return apply_to_list(holder, step, pointer);
    if (!holder.is(Type::map)) return {};
    const Value old = holder.select(step);
    const bool is_last = !contains(pointer, "/");
    if (verb != "add") trail |= old.trail();
    if (verb != "add" && !old.exists()) return verb == "remove" ? *holder.node() : Node();
    if (is_last && verb == "remove") return holder.node()->without(step);
    const Node child = is_last ? value : apply(old, after(pointer, "/"));
    return child.exists() ? holder.node()->with(step, child) : child;
  }

  Node apply_to_list(const Value& list, const std::string& step, std::string_view pointer) {
    std::vector<Node> items(list.node()->items().begin(), list.node()->items().end());
    const bool is_last = !contains(pointer, "/");
    const auto count = static_cast<int64_t>(items.size());
    const int64_t end = is_last && verb == "add" ? count + 1 : count;
    int64_t index = step == "-" ? count : parse_integer(step).value_or(end);
    if (index < 0) index += end;
    trail |= list.extent(site);
    if (index < 0 || index >= end) {
      if (verb == "add" && !is_last) throw NotUnderstood("gpulint does not pad a list to reach an index");
      return verb == "remove" ? *list.node() : Node();
    }
    const auto place = items.begin() + index;
    if (!is_last) {
      *place = apply(list.item(static_cast<size_t>(index), site), after(pointer, "/"));
      if (!place->exists()) return {};
    } else if (verb == "replace") {
      *place = value;
    } else if (verb == "add") {
      items.insert(place, value);
    } else {
      items.erase(place);
    }
    return list.node()->with_children(std::move(items));
  }

  std::string_view verb;
  Node value;
  Span span;
  const void* site;
  Trail trail{};
};

Outcome apply_json_patch(const Template& patch, Scope& scope, Node& object) {
  const Span span = patch.node.span();
  scope.place = span;
  const Value text = cel::frozen(patch.fill(scope.names), &patch);
  if (text.is_failure()) return error_of(text, span);
  const Node operations = parse_document(text.text());
  if (!operations.is_list()) throw NotUnderstood("the patch is no list");
  Trail trail = text.trail();
  for (const Node& each : operations.items()) {
    const std::string& pointer = each["path"].text();
    const Node value = cel::to_node(Value::of(each["value"]), span, &patch).node;
    PatchOperation operation{.verb = each["op"].text(), .value = value, .span = span, .site = &patch};
    if (!is_one_of(operation.verb, {"add", "replace", "remove"}) || !pointer.starts_with('/')) {
      throw NotUnderstood(format("gpulint does not apply `{}` at `{}`", operation.verb, pointer));
    }
    object = operation.apply(root_of(scope.request, object, "object"), after(pointer, "/"));
    trail |= operation.trail;
    if (!object.exists()) return {Status::error, trail, span, format("the patch cannot be applied at {}", pointer)};
  }
  return {Status::pass, trail, span};
}

/// A merge puts the items that it names first. What a later merge reads is therefore also recorded against the
/// request's own object, where each item still has the index that the tenant gave it.
Outcome apply_merge_patch(const Template& patch, Scope& scope, Node& object, bool is_in_loop) {
  const Span span = patch.node.span();
  scope.place = span;
  const Value filled = patch.fill(scope.names);
  if (filled.is_failure()) return error_of(filled, span);
  cel::Written merged = merge_into(root_of(scope.request, object, "object"), patch, scope);
  if (is_in_loop && scope.request.is_traced) {
    merged.trail |= merge_into(root_of(scope.request, scope.request.object, "object"), patch, scope).trail;
  }
  object = std::move(merged.node);
  return {Status::pass, filled.trail() | merged.trail, span};
}

Outcome apply_action(const Action& action, Scope& scope, Node& object, size_t depth);

/// A loop of merges runs backwards, which leaves the items in their order.
Outcome apply_loop(const Action& loop, Scope& scope, Node& object, size_t depth) {
  const Elements elements(loop, scope);
  if (elements.list.is_failure()) return error_of(elements.list, scope.place);
  if (!elements.list.exists()) return {Status::error, elements.extent, scope.place, "the list is not there"};
  const bool runs_backwards = loop.node["order"].text_or(loop.merge_patch ? "Descending" : "") == "Descending";
  Outcome result{Status::pass, elements.extent};
  for (size_t done = 0; done < elements.items.size() && !result.is_bad(); ++done) {
    const size_t position = runs_backwards ? elements.items.size() - 1 - done : done;
    if (is_nothing(elements.items[position])) continue;
    const size_t outer = scope.size();
    scope.enter(elements.items[position], elements.index(position), depth);
    scope.declare(loop.context);
    const Value applies = loop.preconditions.evaluate(scope, /*errors_count=*/false);
    result.trail |= applies.trail();
    if (applies.is_failure()) result = error_of(applies, scope.place).resting_on(result.trail);
    if (holds(applies)) result = apply_action(loop, scope, object, depth + 1).resting_on(result.trail);
    scope.shrink(outer);
  }
  return result;
}

Outcome apply_action(const Action& action, Scope& scope, Node& object, size_t depth) {
  if (action.loops.empty()) {
    if (action.merge_patch) return apply_merge_patch(action.merge_patch, scope, object, depth > 0);
    if (action.json_patch) return apply_json_patch(action.json_patch, scope, object);
    scope.place = action.node.span();
    throw NotUnderstood("it has no patch that gpulint applies");
  }
  Outcome result;
  for (const Action& loop : action.loops) {
    result = apply_loop(loop, scope, object, depth).resting_on(result.trail);
    if (result.is_bad()) break;
    if (depth == 0) scope.set_object(root_of(scope.request, object, "object"));
  }
  return result;
}

/// Whether `now` holds, outside its lists, a scalar of the tenant's that `old` did not hold in that place.
bool has_arrival(const Node& old, const Node& now) {
  if (now.is_scalar()) return !now.value_span() && now.text() != old.text();
  return any_of(now.entries(), [&](const Node& entry) { return has_arrival(old[entry.key()], entry); });
}

/// Later steps name fields by their places in the patched object. So a list whose items have moved counts as read.
Trail moved_fields(const Value& old, const Node& now, const void* site) {
  if (old.node() == nullptr || old.node()->children().data() == now.children().data()) return {};
  Trail trail;
  for (const Node& entry : now.entries()) {
    if (!entry.children().empty()) trail |= moved_fields(old.select(entry.key()), entry, site);
  }
  const std::span<const Node> former = old.node()->items();
  for (size_t index = 0; index < now.items().size(); ++index) {
    const Node& item = now.items()[index];
    const bool has_partner = index < former.size() && former.size() <= now.items().size();
    if (has_arrival(has_partner ? former[index] : Node(), item)) return cel::to_node(old, {}, site).trail;
    if (has_partner) trail |= moved_fields(old.item(index, site), item, site);
  }
  return trail;
}

}  // namespace

Outcome mutate(const Action& action, Scope& scope, Node& object, bool tells_repeats) {
  Node patched = object;
  Outcome outcome = apply_action(action, scope, patched, 0);
  if (outcome.is_bad()) return outcome;
  try {
    yaml::refuse_oversized(patched, action.node.span());
  } catch (const InputError& error) {
    throw NotUnderstood(error.what());
  }
  const Value old = root_of(scope.request, object, "object");
  const Value is_same = cel::equals(tells_repeats ? old : Value::of(object), Value::of(patched), &action);
  outcome.status = holds(known(is_same)) ? Status::skip : Status::pass;
  outcome.trail |= is_same.trail();
  if (scope.request.is_traced) outcome.trail |= moved_fields(old, patched, &action);
  object = std::move(patched);
  return outcome;
}

}  // namespace gpulint::kyverno
