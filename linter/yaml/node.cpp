#include "yaml/node.hpp"

#include <charconv>
#include <cmath>
#include <unordered_map>

#include "source/decimal.hpp"
#include "source/diagnostics.hpp"
#include "source/limits.hpp"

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

/// An integer with a leading zero and no sign: `010` and `0o10` are 8, `0x10` is 16, and `0b11` is 3.
std::optional<uint64_t> prefixed_integer(std::string_view digits) {
  constexpr int binary = 2;
  constexpr int octal = 8;
  constexpr int hexadecimal = 16;
  if (digits.size() < 2 || digits[0] != '0') return std::nullopt;
  digits.remove_prefix(1);
  const std::string mark = lower(digits.substr(0, 1));
  int base = octal;
  if (mark == "x") base = hexadecimal;
  if (mark == "b") base = binary;
  if (is_one_of(mark, {"x", "b", "o"})) digits.remove_prefix(1);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

/// `08`, which is no octal number, is 8, and `1_000` and `1e3` are 1000.
std::optional<double> plain_number(std::string_view text) {
  if (text.empty() || (!is_digit(text[0]) && text[0] != '-' && text[0] != '+' && text[0] != '.')) return std::nullopt;
  const std::string bare = replace_all(text, "_", "");
  const bool negative = bare[0] == '-';
  std::string_view digits = bare;
  if (negative || bare[0] == '+') digits.remove_prefix(1);
  if (const std::optional<uint64_t> value = prefixed_integer(digits)) {
    return static_cast<double>(*value) * (negative ? -1 : 1);
  }
  return parse_decimal(bare);
}

Type plain_type(std::string_view text) {
  constexpr size_t longest_keyword = std::string_view("false").size();
  if (text.size() <= longest_keyword) {
    if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Type::null;
    if (plain_boolean(text)) return Type::boolean;
  }
  return plain_number(text) ? Type::number : Type::string;
}

/// Most maps are small and have no repeat, which comparing all pairs shows sooner than a hash table could be built.
bool may_repeat_a_key(const std::vector<Node>& entries) {
  constexpr size_t few = 24;
  if (entries.size() > few) return true;
  for (size_t i = 1; i < entries.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (entries[i].key() == entries[j].key()) return true;
    }
  }
  return false;
}

/// Leaves each key once, at its first place and with its last value.
void drop_repeated_keys(std::vector<Node>& entries) {
  if (!may_repeat_a_key(entries)) return;
  std::unordered_map<std::string, size_t> places;
  std::vector<Node> kept;
  for (Node& entry : entries) {
    const auto [place, is_new] = places.try_emplace(entry.key(), kept.size());
    if (is_new) {
      kept.push_back(std::move(entry));
    } else {
      kept[place->second] = std::move(entry);
    }
  }
  entries = std::move(kept);
}

}  // namespace

Node Node::scalar(std::string text, Span span, Style style) {
  Node node;
  node.type_ = style == Style::plain ? plain_type(text) : Type::string;
  node.style_ = style;
  node.placeholder_ = node.type_ == Type::string && yaml::is_placeholder(text);
  if (node.type_ != Type::null) node.text_ = std::move(text);
  node.span_ = span;
  return node;
}

Node Node::unknown(Span span) {
  Node node;
  node.type_ = Type::string;
  node.style_ = Style::single_quoted;
  node.placeholder_ = true;
  node.text_ = "<unknown>";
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
  return type_ == Type::number ? plain_number(text_) : parse_decimal(text_);
}

std::optional<int64_t> Node::integer() const {
  // A double holds every integer up to this exactly.
  constexpr double largest = 1e15;
  const std::optional<double> value = number();
  if (!value || std::abs(*value) > largest || std::floor(*value) != *value) return std::nullopt;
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
  std::vector<Node> all;
  all.reserve(entries().size() + 1);
  all.assign(entries().begin(), entries().end());
  Node* same = first_where(all, [&](const Node& each) { return each.key_ == entry.key_; });
  const Span place = span_.otherwise(entry.span());
  if (same != nullptr) {
    *same = std::move(entry);
  } else {
    all.push_back(std::move(entry));
  }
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

bool is_same_value(const Node& one, const Node& other) {
  if (!one || !other) return !one && !other;
  if (one.type() != other.type()) return false;
  if (one.type() == Type::number) return one.number() == other.number();
  if (one.type() == Type::boolean) return one.boolean() == other.boolean();
  if (one.type() == Type::string) return one.text() == other.text();
  const std::span<const Node> ours = one.children();
  const std::span<const Node> theirs = other.children();
  if (ours.size() != theirs.size()) return false;
  if (ours.data() == theirs.data()) return true;
  for (size_t i = 0; i < ours.size(); ++i) {
    if (one.is_map() && ours[i].key() != theirs[i].key()) return false;
    if (!is_same_value(ours[i], theirs[i])) return false;
  }
  return true;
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
  std::vector<std::pair<const Node*, size_t>> pending{{&node, 0}};
  while (!pending.empty()) {
    const auto [next, depth] = pending.back();
    pending.pop_back();
    if (depth > limits::nesting) throw InputError(Unread::limit, cause, limits::nested_too_deep);
    if (++nodes > limits::document_nodes) throw InputError(Unread::limit, cause, limits::too_many_nodes);
    bytes += next->key().size() + next->text().size();
    if (bytes > limits::document_bytes) throw InputError(Unread::limit, cause, limits::document_too_large);
    for (const Node& child : next->children()) pending.emplace_back(&child, depth + 1);
  }
}

}  // namespace gpulint::yaml
