#include "yaml/node.hpp"

#include "source/diagnostics.hpp"
#include "source/format.hpp"
#include "source/limits.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <unordered_map>

namespace gpulint::yaml {
namespace {

const Node& missing_node() {
  static const Node node;
  return node;
}

std::optional<bool> plain_boolean(std::string_view text) {
  if (is_one_of(text, {"true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"})) return true;
  if (is_one_of(text, {"false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"})) return false;
  return std::nullopt;
}

std::optional<double> decimal_number(const std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// `010` and `0o10` are 8, `08` is 8, `0x10` is 16, `0b11` is 3, and `1_000` and `1e3` are 1000.
std::optional<double> plain_number(std::string_view text) {
  if (text.empty() || (!is_digit(text[0]) && text[0] != '-' && text[0] != '+' && text[0] != '.')) return std::nullopt;
  const std::string bare = replace_all(text, "_", "");
  std::string_view digits = std::string_view(bare).substr(bare[0] == '-' || bare[0] == '+' ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0') {
    const std::string mark = lower(digits.substr(1, 1));
    const int base = mark == "x" ? 16 : mark == "b" ? 2 : 8;
    digits.remove_prefix(base != 8 || mark == "o" ? 2 : 1);
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error == std::errc() && end == digits.data() + digits.size()) {
      return static_cast<double>(value) * (bare[0] == '-' ? -1 : 1);
    }
  }
  return decimal_number(bare);
}

Type plain_type(std::string_view text) {
  if (text.size() <= 5) {
    if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Type::null;
    if (plain_boolean(text)) return Type::boolean;
  }
  return plain_number(text) ? Type::number : Type::string;
}

void drop_repeated_keys(std::vector<Node>& entries) {
  constexpr size_t few = 12;
  bool may_repeat = entries.size() > few;
  for (size_t i = 1; !may_repeat && i < entries.size(); ++i) {
    for (size_t j = 0; j < i; ++j) may_repeat = may_repeat || entries[i].key() == entries[j].key();
  }
  if (!may_repeat) return;
  std::unordered_map<std::string, size_t> places;
  std::vector<Node> kept;
  for (Node& entry : entries) {
    const auto [place, is_new] = places.try_emplace(entry.key(), kept.size());
    (is_new ? kept.emplace_back() : kept[place->second]) = std::move(entry);
  }
  entries = std::move(kept);
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool plain = c != '"' && c != '\\' && static_cast<uint8_t>(c) >= 0x20;
    quoted += plain ? std::string(1, c) : format("\\u{:04x}", static_cast<int>(c));
  }
  return quoted + '"';
}

}  // namespace

Node Node::scalar(std::string text, Span span, Style style) {
  Node node;
  node.type_ = style == Style::plain ? plain_type(text) : Type::string;
  node.style_ = style;
  if (node.type_ != Type::null) node.text_ = std::move(text);
  node.span_ = span;
  return node;
}

Node Node::list(std::vector<Node> items, Span span) {
  Node node;
  node.type_ = Type::list;
  node.span_ = span;
  node.children_ = std::make_shared<const std::vector<Node>>(std::move(items));
  return node;
}

Node Node::map(std::vector<Node> entries, Span span) {
  drop_repeated_keys(entries);
  Node node = list(std::move(entries), span);
  node.type_ = Type::map;
  return node;
}

std::optional<bool> Node::boolean() const { return type_ == Type::boolean ? plain_boolean(text_) : std::nullopt; }

std::optional<bool> Node::flag() const {
  if (type_ == Type::boolean) return plain_boolean(text_);
  if (is_one_of(lower(text_), {"true", "1", "t"})) return true;
  if (is_one_of(lower(text_), {"false", "0", "f"})) return false;
  return std::nullopt;
}

std::optional<double> Node::number() const {
  return type_ == Type::number ? plain_number(text_) : decimal_number(text_);
}

std::optional<int64_t> Node::integer() const {
  const std::optional<double> value = number();
  if (!value || std::abs(*value) > 1e15 || std::floor(*value) != *value) return std::nullopt;
  return static_cast<int64_t>(*value);
}

Strings Node::texts() const {
  if (is_scalar()) return {text_};
  Strings result;
  for (const Node& item : items()) {
    if (item.is_scalar()) result.push_back(item.text_);
  }
  return result;
}

bool is_placeholder(std::string_view text) {
  return text.find('$') != std::string::npos || contains(text, "{{") || (text.starts_with('<') && text.ends_with('>'));
}

bool Node::is_placeholder() const { return yaml::is_placeholder(text_); }

std::span<const Node> Node::children() const { return children_ ? std::span(*children_) : std::span<const Node>(); }

const Node& Node::operator[](std::string_view key) const {
  for (const Node& entry : entries()) {
    if (entry.key_ == key) return entry;
  }
  return missing_node();
}

const Node& Node::at(std::string_view path) const {
  const Node* node = this;
  for (; !path.empty(); path = after(path, ".")) node = &(*node)[before(path, ".")];
  return *node;
}

const Node& Node::named(std::string_view name) const {
  for (const Node& item : items()) {
    if (item["name"].text_ == name) return item;
  }
  return missing_node();
}

Span Node::span() const {
  if (!key_span_) return children().empty() ? span_ : children()[0].span().otherwise(span_);
  constexpr uint32_t widest_gap = 24;
  const bool together = is_scalar() && style_ != Style::block && span_.file == key_span_.file &&
                        span_.begin >= key_span_.end && span_.begin - key_span_.end < widest_gap;
  return together ? Span{span_.file, key_span_.begin, span_.end} : key_span_;
}

Node Node::keyed(std::string key, Span key_span) const& { return Node(*this).keyed(std::move(key), key_span); }

Node Node::keyed(std::string key, Span key_span) && {
  key_ = std::move(key);
  key_span_ = key_span;
  return std::move(*this);
}

Node Node::with(Node entry) const {
  std::vector<Node> all(entries().begin(), entries().end());
  Node* same = first_where(all, [&](const Node& each) { return each.key_ == entry.key_; });
  const Span place = span_.otherwise(entry.span());
  (same != nullptr ? *same : all.emplace_back()) = std::move(entry);
  Node node = list(std::move(all), place).keyed(key_, key_span_);
  node.type_ = Type::map;
  return node;
}

Node Node::with_at(std::string_view path, const Node& value) const {
  const std::string key(before(path, "."));
  return with(key, key.size() == path.size() ? value : (*this)[key].with_at(after(path, "."), value));
}

Node Node::without(std::string_view key) const {
  if (!(*this)[key].exists()) return *this;
  std::vector<Node> rest(entries().begin(), entries().end());
  std::erase_if(rest, [&](const Node& entry) { return entry.key_ == key; });
  return with_children(std::move(rest));
}

Node Node::with_children(std::vector<Node> children) const {
  return (is_list() ? list(std::move(children), span_) : map(std::move(children), span_)).keyed(key_, key_span_);
}

Node Node::with_text(std::string text, bool defaulted) const {
  Node node = scalar(std::move(text), span_, exists() ? style_ : Style::single_quoted).keyed(key_, key_span_);
  node.defaulted_ = defaulted || defaulted_;
  return node;
}

Node merge_values(const Node& base, const Node& over) {
  if (!over.exists()) return base;
  if (!base.is_map() || !over.is_map()) return over;
  std::vector<Node> entries(base.entries().begin(), base.entries().end());
  for (const Node& entry : over.entries()) entries.push_back(merge_values(base[entry.key()], entry));
  return over.with_children(std::move(entries));
}

void refuse_oversized(const Node& node, Span cause) {
  size_t nodes = 0;
  size_t bytes = 0;
  for (std::vector<std::pair<const Node*, size_t>> pending{{&node, 0}}; !pending.empty();) {
    const auto [next, depth] = pending.back();
    pending.pop_back();
    if (depth > limits::nesting) throw InputError(cause, limits::nested_too_deep);
    if (++nodes > limits::document_nodes) throw InputError(cause, limits::too_many_nodes);
    bytes += next->key().size() + next->text().size();
    if (bytes > limits::document_bytes) throw InputError(cause, limits::document_too_large);
    for (const Node& child : next->children()) pending.emplace_back(&child, depth + 1);
  }
}

std::string to_json(const Node& node) {
  Strings parts;
  for (const Node& child : node.children()) {
    parts.push_back((node.is_map() ? json_string(child.key()) + ":" : "") + to_json(child));
  }
  switch (node.type()) {
    case Type::map: return "{" + join(parts, ",") + "}";
    case Type::list: return "[" + join(parts, ",") + "]";
    case Type::string: return json_string(node.text());
    case Type::number: return format("{}", node.number().value_or(0));
    case Type::boolean: return node.boolean() == true ? "true" : "false";
    default: return "null";
  }
}

}  // namespace gpulint::yaml
