#include "deploy/kustomize/substitute.hpp"

#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

struct VariableReference {
  std::string_view name;
  std::optional<std::string_view> fallback{};
};

/// Reads what stands between the braces: `VAR`, or `VAR` with a default after `:=`, `:-`, `=` or `-`.
/// Nothing for the shell's other forms, such as `VAR:0:3`.
std::optional<VariableReference> read_variable_reference(std::string_view inside) {
  const std::string_view name = inside.substr(0, inside.find_first_of(":=-"));
  std::string_view rest = inside.substr(name.size());
  if (rest.empty()) return VariableReference{name};
  if (rest.starts_with(':')) rest.remove_prefix(1);
  if (!rest.starts_with('=') && !rest.starts_with('-')) return std::nullopt;
  return VariableReference{name, rest.substr(1)};
}

/// Copies the text from left to right, and never looks again at what it has put in. `$${VAR}` is an escape.
Node substituted(const Node& scalar, const Variables& variables, bool use_defaults) {
  constexpr std::string_view opener = "${";
  std::string_view rest = scalar.text();
  if (!contains(rest, opener)) return scalar;
  std::string text;
  bool defaulted = false;
  while (text.size() < limits::document_bytes) {
    const size_t open = rest.find(opener);
    const size_t close = rest.find('}', open);
    if (close == std::string::npos) break;
    const std::string_view lead = rest.substr(0, open);
    const std::string_view written = rest.substr(open, close + 1 - open);
    rest.remove_prefix(close + 1);
    text += lead;

    const auto reference = read_variable_reference(before(after(written, opener), "}"));
    if (!reference || lead.ends_with('$')) {
      text += written;
      continue;
    }
    if (const std::optional<std::string>* value = lookup(variables, reference->name)) {
      text += value->value_or(format("${{{}}}", reference->name));
    } else if (reference->fallback && use_defaults) {
      text += *reference->fallback;
      defaulted = true;
    } else {
      text += written;
    }
  }
  return scalar.with_text(text.append(rest), defaulted);
}

/// Nothing if the tree holds no brace. What does not change is shared, not copied.
std::optional<Node> with_scalars_changed(const Node& node, const ScalarChange& change) {
  std::optional<Node> result;
  if (contains(node.text(), "{")) result = change(node);
  const std::span<const Node> old_children = node.children();
  std::vector<Node> children;
  for (size_t i = 0; i < old_children.size(); ++i) {
    std::optional<Node> child = with_scalars_changed(old_children[i], change);
    if (!child) continue;
    if (children.empty()) children.assign(old_children.begin(), old_children.end());
    children[i] = std::move(*child);
  }
  if (!children.empty()) result = node.with_children(std::move(children));
  if (!contains(node.key(), "{")) return result;
  return result.value_or(node).keyed(change(Node::scalar(node.key(), {})).text(), node.key_span());
}

}  // namespace

Node map_scalars(const Node& node, const ScalarChange& change) {
  return with_scalars_changed(node, change).value_or(node);
}

Node substitute(const Node& node, const Variables& variables, bool use_defaults) {
  return map_scalars(node, [&](const Node& scalar) { return substituted(scalar, variables, use_defaults); });
}

}  // namespace gpulint::deploy
