#include "objects/json_patch.hpp"

#include "source/diagnostics.hpp"
#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint {
namespace {

using yaml::Node;

/// `-` is the place after the last item, and a negative index counts from there. Any other word is out of range.
size_t list_index(const Node& list, const std::string& step) {
  if (step == "-") return list.items().size();
  const int64_t size = std::ssize(list.items());
  const int64_t index = parse_integer(step).value_or(size + 1);
  return static_cast<size_t>(index < 0 ? index + size : index);
}

Node pointed_at(Node node, const Strings& steps) {
  for (const std::string& step : steps) {
    Node child = node[step];
    if (const size_t index = list_index(node, step); index < node.items().size()) child = node.items()[index];
    node = std::move(child);
  }
  return node;
}

/// `node` with `value` at the end of the steps, rebuilding only the collections on the way. A missing `value` removes.
/// In a list, `inserts` makes room for it instead of replacing an item. Throws InputError if the way is not there.
Node edited(const Node& node, std::span<const std::string> steps, const Node& value, bool inserts,
            const Node& pointer) {
  const auto fail = [&] {
    return InputError(Unread::invalid, pointer.span(),
                      format("this patch does not apply: {} is not in its target", pointer.text()));
  };
  const bool last = steps.size() == 1;
  if (node.is_map()) {
    const Node& old = node[steps[0]];
    if (!old.exists() && (!last || !value.exists())) throw fail();
    if (!last) return node.with(steps[0], edited(old, steps.subspan(1), value, inserts, pointer));
    return value.exists() ? node.with(steps[0], value) : node.without(steps[0]);
  }
  std::vector<Node> items(node.items().begin(), node.items().end());
  const size_t index = list_index(node, steps[0]);
  if (!node.is_list() || index >= items.size() + (last && inserts ? 1 : 0)) throw fail();
  const auto place = items.begin() + static_cast<ptrdiff_t>(index);
  if (!last) {
    *place = edited(*place, steps.subspan(1), value, inserts, pointer);
  } else if (!value.exists()) {
    items.erase(place);
  } else if (inserts) {
    items.insert(place, value.keyed("", {}));
  } else {
    *place = value.keyed("", {});
  }
  return node.with_children(std::move(items));
}

}  // namespace

Strings pointer_steps(const Node& pointer) {
  Strings steps;
  for (std::string_view rest = pointer.text(); !rest.empty();) {
    if (rest[0] == '/') rest.remove_prefix(1);
    const std::string_view step = before(rest, "/");
    steps.push_back(replace_all(replace_all(step, "~1", "/"), "~0", "~"));
    rest.remove_prefix(step.size());
  }
  if (steps.empty()) throw InputError(Unread::invalid, pointer.span(), "a JSON patch operation needs a `path`");
  if (steps.size() > limits::nesting) throw InputError(Unread::limit, pointer.span(), limits::nested_too_deep);
  return steps;
}

Node json_patch(Node root, const Node& operations) {
  for (const Node& operation : operations.items()) {
    const std::string& verb = operation["op"].text();
    const Node& path = operation["path"].otherwise(operation);
    const Strings steps = pointer_steps(path);
    Node value = operation["value"];
    if (verb == "move" || verb == "copy") {
      const Strings from = pointer_steps(operation["from"].otherwise(operation));
      value = pointed_at(root, from);
      if (verb == "move") root = edited(root, from, {}, false, operation["from"]);
    }
    if (!is_one_of(verb, {"add", "replace", "remove", "move", "copy", "test"}) ||
        (verb != "remove" && !value.exists())) {
      throw InputError(Unread::invalid, operation.span(), "this is no complete JSON patch operation");
    }
    if (verb != "test") {
      root = edited(root, steps, verb == "remove" ? Node() : value, verb != "replace" && verb != "remove", path);
    } else if (!is_same_value(pointed_at(root, steps), value)) {
      throw InputError(Unread::invalid, operation.span(), "this patch's `test` fails on its target");
    }
    yaml::refuse_oversized(root, operation.span());
  }
  return root;
}

}  // namespace gpulint
