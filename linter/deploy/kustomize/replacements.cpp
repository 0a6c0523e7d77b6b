#include <functional>

#include "deploy/kustomize/patch.hpp"
#include "source/diagnostics.hpp"
#include "source/limits.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// `spec.containers.[name=main].image` and `metadata.annotations.[a.b/c]`.
Strings field_steps(const Node& path) {
  Strings steps{""};
  bool bracketed = false;
  const std::string& text = path.text();
  for (size_t at = 0; at < text.size(); ++at) {
    bracketed = text[at] == '[' || (bracketed && text[at] != ']');
    if (text[at] == '.' && !bracketed) {
      steps.emplace_back();
    } else {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      steps.back() += text[at];
    }
  }
  for (std::string& step : steps) {
    if (step.starts_with('[') && step.ends_with(']') && !contains(step, "=")) step = step.substr(1, step.size() - 2);
  }
  std::erase(steps, "");
  if (steps.size() > limits::nesting) throw InputError(Unread::limit, path.span(), limits::nested_too_deep);
  return steps;
}

bool step_takes(const std::string& step, const Node& item, size_t index) {
  if (!step.starts_with('[')) return step == "*" || step == std::to_string(index);
  const std::string_view key = before(std::string_view(step).substr(1), "=");
  return (key.empty() ? item : item[key]).text() + "]" == after(step, "=");
}

/// `node` with `change` applied at every place that the steps lead to. With `creates`, a missing key is added,
/// and so is a list item for a `[key=value]` that matches none.
Node changed_at(const Node& node, std::span<const std::string> steps, bool creates,
                const std::function<Node(const Node&)>& change) {
  if (steps.empty()) return change(node);
  const std::string& step = steps[0];
  if (!node.is_list() && !step.starts_with('[')) {
    if (!node[step].exists() && !creates) return node;
    return node.with(step, changed_at(node[step], steps.subspan(1), creates, change));
  }
  std::vector<Node> items(node.items().begin(), node.items().end());
  bool found = false;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!step_takes(step, items[i], i)) continue;
    items[i] = changed_at(items[i], steps.subspan(1), creates, change).keyed("", {});
    found = true;
  }
  if (!found && creates && step.starts_with('[')) {
    const Strings pair = split(step, "[=]");
    if (pair.size() == 2) {
      items.push_back(
          changed_at(Node().with(pair[0], Node::scalar(pair[1], node.span())), steps.subspan(1), creates, change));
    }
  }
  return items.empty() ? node : Node::list(std::move(items), node.value_span()).keyed(node.key(), node.key_span());
}

/// The value at the last place that the path leads to; missing if there is none.
Node field_at(const Node& root, const Node& path) {
  Node value;
  changed_at(root, field_steps(path), /*creates=*/false, [&](const Node& found) {
    value = found;
    return found;
  });
  return value;
}

Strings delimited(std::string_view text, const std::string& delimiter) {
  Strings parts{std::string(before(text, delimiter))};
  while (contains(text, delimiter)) {
    text = after(text, delimiter);
    parts.emplace_back(before(text, delimiter));
  }
  return parts;
}

Node source_value(const Node& replacement, const std::vector<Object>& objects) {
  const Node& source = replacement["source"];
  if (replacement["sourceValue"]) return replacement["sourceValue"];
  const Object* object = first_where(objects, [&](const Object& each) { return is_target(source, each); });
  const Node path = source["fieldPath"].otherwise(Node::scalar("metadata.name", {}));
  Node value = object != nullptr ? field_at(object->root, path) : Node();
  if (!value.exists()) {
    throw InputError(Unread::not_in_input, source.otherwise(replacement).span(),
                     "the source of this replacement is not among the resources");
  }
  const std::string& delimiter = source.at("options.delimiter").text();
  if (delimiter.empty()) return value;
  const Strings parts = delimited(value.text(), delimiter);
  const auto index = static_cast<size_t>(source.at("options.index").integer().value_or(0));
  return value.with_text(index < parts.size() ? parts[index] : "");
}

/// A string stays a string, even if its new text spells a number.
Node retexted(const Node& old, const std::string& text) {
  Node node = old.with_text(text);
  if (old.type() != yaml::Type::string || node.type() == yaml::Type::string) return node;
  return Node::scalar(text, old.value_span()).keyed(old.key(), old.key_span());
}

Node replaced(const Node& old, const Node& value, const Node& options) {
  const std::string& delimiter = options["delimiter"].text();
  // A field that is created takes the type that its text spells.
  if (delimiter.empty() && !old.exists() && value.is_scalar() && !value.text().empty()) {
    return Node::scalar(value.text(), value.value_span(), yaml::Style::plain);
  }
  if (delimiter.empty()) return old.is_scalar() && value.is_scalar() ? retexted(old, value.text()) : value;
  Strings parts = delimited(old.text(), delimiter);
  const int64_t index = options["index"].integer().value_or(0);
  if (index < 0) {
    parts.insert(parts.begin(), value.text());
  } else if (index >= std::ssize(parts)) {
    parts.push_back(value.text());
  } else {
    parts[static_cast<size_t>(index)] = value.text();
  }
  return retexted(old, join(parts, delimiter));
}

}  // namespace

void apply_replacement(const Node& replacement, std::vector<Object>& objects) {
  const Node value = source_value(replacement, objects);
  for (const Node& target : replacement["targets"].items()) {
    const Node& options = target["options"];
    const Node paths = target["fieldPaths"].otherwise(Node::list({Node::scalar("metadata.name", {})}, {}));
    for (Object& object : objects) {
      if (!object.root || !is_target(target["select"], object)) continue;
      if (any_of(target["reject"].items(), [&](const Node& rejected) { return is_target(rejected, object); })) continue;
      for (const Node& path : paths.items()) {
        object.set_root(changed_at(object.root, field_steps(path), options["create"].boolean() == true,
                                   [&](const Node& old) { return replaced(old, value, options); }));
        yaml::refuse_oversized(object.root, path.span());
      }
    }
  }
}

}  // namespace gpulint::deploy
