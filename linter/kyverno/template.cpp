#include "kyverno/template.hpp"

#include <mutex>

#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::kyverno {
namespace {

constexpr int deepest_variable = 10;

bool take_prefix(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

/// `$(./path)` refers to another place in the policy, and `${NAME}` is left for Flux or a script. `${1}` is a group of
/// a regular expression.
bool has_other_variable(std::string_view text) {
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const std::string_view rest = text.substr(at + 1);
    if (rest.starts_with('(') && contains(before(rest, " "), ")") && (at == 0 || text[at - 1] != '\\')) return true;
    if (rest.size() > 1 && rest[0] == '{' && (is_letter(rest[1]) || rest[1] == '_')) return true;
  }
  return text == "<unknown>";
}

Value unreadable(std::string_view text) { return Value::unknown(format("gpulint cannot fill in {}", text)); }

/// Takes the anchor off a key.
Anchor take_anchor(std::string_view& key) {
  using Opening = std::pair<std::string_view, Anchor>;
  static constexpr std::array openings = {Opening{"(", Anchor::condition},  Opening{"<(", Anchor::global},
                                          Opening{"=(", Anchor::equality},  Opening{"X(", Anchor::negation},
                                          Opening{"^(", Anchor::existence}, Opening{"+(", Anchor::addition}};
  for (const auto& [opening, anchor] : openings) {
    std::string_view rest = trim(key);
    if (!take_prefix(rest, opening) || rest.size() < 2 || !rest.ends_with(')')) continue;
    key = rest.substr(0, rest.size() - 1);
    return anchor;
  }
  return Anchor::none;
}

}  // namespace

/// An expression with variables in it is parsed once for each text that they give. It is kept, as reads point into it.
struct Text::Parsed {
  const Expression& of(const std::string& text) {
    const std::lock_guard lock(mutex);
    const auto [place, is_new] = by_text.try_emplace(text);
    if (is_new) place->second = parse_expression(text);
    return place->second;
  }

  std::optional<Expression> fixed;
  std::mutex mutex;
  std::map<std::string, Expression> by_text;
};

Text::Text(std::string_view text) {
  std::string_view rest = text;
  try {
    read(rest, 0);
    if (has_other_variable(text)) constant_ = unreadable(text);
  } catch (const NotUnderstood&) {
    constant_ = unreadable(text);
  }
}

Text Text::expression(std::string_view text) {
  Text result(text);
  result.become_expression();
  return result;
}

/// Reads to the end or, within a variable, to its `}}`. A single pair of braces there is part of the expression.
void Text::read(std::string_view& rest, int depth) {
  if (depth > deepest_variable) throw NotUnderstood("variables are nested too deep");
  std::string literal;
  const auto end_literal = [&] {
    if (!literal.empty()) pieces_.emplace_back().constant_ = Value::string(std::exchange(literal, ""));
  };
  int braces = 0;
  while (depth == 0 || braces > 0 || !take_prefix(rest, "}}")) {
    if (rest.empty() && depth > 0) throw NotUnderstood("a variable is not closed");
    if (rest.empty()) break;
    if (rest.starts_with("\\{{") || rest.starts_with("\\$(")) {
      literal += rest.substr(1, 2);
      rest.remove_prefix(3);
    } else if (take_prefix(rest, "{{-") || take_prefix(rest, "{{")) {
      end_literal();
      pieces_.emplace_back().read(rest, depth + 1);
      pieces_.back().become_expression();
    } else {
      if (rest[0] == '{') ++braces;
      if (rest[0] == '}') --braces;
      literal += rest[0];
      rest.remove_prefix(1);
    }
  }
  if (pieces_.empty()) {
    constant_ = Value::string(std::move(literal));
  } else {
    end_literal();
  }
}

void Text::become_expression() {
  parsed_ = std::make_shared<Parsed>();
  if (!constant_.is(Type::string)) return;
  parsed_->fixed = parse_expression(constant_.text());
  constant_ = {};
}

Value Text::joined(const Names& names) const {
  std::vector<Value> parts;
  std::string text;
  Trail trail;
  for (const Text& piece : pieces_) {
    parts.push_back(piece.fill(names));
    trail |= parts.back().trail();
    if (parts.back().is_failure()) return parts.back().resting_on(trail);
    const std::string part = as_text(parts.back());
    if (piece.parsed_ && contains(part, "{{")) throw NotUnderstood("a variable's value holds another variable");
    text += part;
    if (text.size() > limits::document_bytes) throw NotUnderstood("it makes a string of more than 8 MiB");
  }
  return cel::derive(Value::string(std::move(text)), parts, this);
}

Value Text::ask(const Names& names, const Value* document) const {
  if (is_constant()) return known(constant_);
  Value text;
  if (!parsed_->fixed) text = cel::frozen(joined(names), this);
  if (text.is_failure()) return text;
  const Expression& asked = parsed_->fixed ? *parsed_->fixed : parsed_->of(text.text());
  return (document != nullptr ? query(asked, *document) : query(asked, names)).resting_on(text.trail());
}

Value Text::fill(const Names& names) const {
  if (is_constant()) return known(constant_);
  if (!parsed_) return pieces_.size() == 1 ? pieces_[0].fill(names) : joined(names);
  const Value value = ask(names);
  return value.exists() ? value : Value::error("a variable names a key that is not there").resting_on(value.trail());
}

Template::Template(const yaml::Node& tree) : node(tree) {
  std::string_view bare = tree.key();
  anchor = take_anchor(bare);
  key = Text(bare);
  anchors = bit_of(anchor);
  children.reserve(tree.children().size());
  for (const yaml::Node& child : tree.children()) anchors |= children.emplace_back(child).anchors;
  const auto is_literal = [](const std::string& written) { return !contains_any(written, {"{{", "$", "<unknown>"}); };
  const auto is_fixed = [&](const Template& child) { return child.constant.exists() && is_literal(child.node.key()); };
  if (is_literal(tree.text()) && all_of(children, is_fixed)) {
    constant = tree.exists() ? Value::of(tree) : Value::null();
  } else if (tree.is_scalar()) {
    text = Text(tree.text());
  }
}

Value Template::name(const Names& names) const {
  Value value = cel::frozen(key.fill(names), this);
  if (value.is(Type::string) || value.is_failure()) return value;
  throw NotUnderstood("a variable in a key gives no string");
}

Value Template::fill(const Names& names) const {
  if (constant.exists()) return constant;
  if (node.is_scalar()) return text.fill(names);
  std::vector<Value> keys;
  std::vector<Value> items;
  Trail trail;
  for (const Template& child : children) {
    if (node.is_map()) {
      keys.push_back(child.name(names));
      trail |= keys.back().trail();
      if (keys.back().is_failure()) return keys.back().resting_on(trail);
    }
    items.push_back(child.fill(names));
    trail |= items.back().trail();
    if (items.back().is_failure()) return items.back().resting_on(trail);
  }
  const Value whole = node.is_map() ? Value::map(std::move(keys), std::move(items)) : Value::list(std::move(items));
  return whole.resting_on(trail);
}

}  // namespace gpulint::kyverno
