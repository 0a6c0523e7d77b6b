// A small immutable tree with spans. Copies share their children, so aliases and patches are cheap.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint::yaml {

enum class Type : uint8_t { missing, null, boolean, number, string, list, map };

/// How a scalar was written. Only a plain one can be a boolean or a number; a verbatim one is a whole file.
enum class Style : uint8_t { plain, single_quoted, double_quoted, block, verbatim };

/// A value, with its key when it is an entry of a map. Asking for what is not there gives a missing node.
class Node {
 public:
  /// A plain scalar is typed by YAML 1.1, as Kubernetes types it.
  static Node scalar(std::string text, Span span, Style style = Style::single_quoted);
  /// A string that is set, though the input does not show to what. It is a placeholder, and prints as `<unknown>`.
  static Node unknown(Span span);
  static Node list(std::vector<Node> items, Span span);
  /// Of entries with one key, the last stays.
  static Node map(std::vector<Node> entries, Span span);

  Type type() const { return type_; }
  Style style() const { return style_; }
  /// Present and not null.
  explicit operator bool() const { return type_ > Type::null; }
  bool exists() const { return type_ != Type::missing; }
  bool is_map() const { return type_ == Type::map; }
  bool is_list() const { return type_ == Type::list; }
  bool is_scalar() const { return type_ > Type::null && type_ < Type::list; }

  /// A scalar as written; empty for anything else.
  const std::string& text() const { return text_; }
  std::string text_or(std::string_view fallback) const { return text_.empty() ? std::string(fallback) : text_; }
  Located<std::string> located() const { return {text_, span(), is_placeholder()}; }
  std::optional<bool> boolean() const;
  /// A boolean, or a string that spells one, as environment variables and Helm parameters do.
  std::optional<bool> flag() const;
  /// A number, or a string that spells one.
  std::optional<double> number() const;
  std::optional<int64_t> integer() const;
  /// A list's scalars, or the one scalar.
  Strings texts() const;
  /// Is `unknown`, or holds a `${VAR}`, `$(VAR)` or `{{ x }}` that nothing has filled in.
  bool is_placeholder() const { return placeholder_; }
  /// Took the default of a `${VAR:=default}`.
  bool is_defaulted() const { return defaulted_; }

  std::span<const Node> children() const;
  std::span<const Node> items() const { return is_list() ? children() : std::span<const Node>(); }
  std::span<const Node> entries() const { return is_map() ? children() : std::span<const Node>(); }
  /// A list's items, or else this node alone.
  std::span<const Node> items_or_self() const { return is_list() ? children() : std::span(this, 1); }
  const Node& operator[](std::string_view key) const;
  /// Follows keys separated by dots.
  const Node& at(std::string_view path) const;
  /// The first item of a list whose `name` is this.
  const Node& named(std::string_view name) const;
  const Node& otherwise(const Node& other) const { return *this ? *this : other; }

  const std::string& key() const { return key_; }
  Span key_span() const { return key_span_.otherwise(span_); }
  Span value_span() const { return span_; }
  /// What a finding underlines: `key: value` if they stand together, else the key.
  Span span() const;

  Node keyed(std::string key, Span key_span) const&;
  Node keyed(std::string key, Span key_span) &&;
  /// This map with `entry` added, or in place of the entry of its key. Anything else counts as an empty map.
  Node with(Node entry) const;
  Node with(std::string key, const Node& value) const { return with(value.keyed(std::move(key), value.key_span_)); }
  /// The same at a dotted path, making the maps on the way.
  Node with_at(std::string_view path, const Node& value) const;
  Node without(std::string_view key) const;
  /// The same key and place, with other children or other text.
  Node with_children(std::vector<Node> children) const;
  Node with_text(std::string text, bool defaulted = false) const;

 private:
  Type type_ = Type::missing;
  Style style_ = Style::plain;
  bool defaulted_ = false;
  bool placeholder_ = false;
  std::string key_;
  std::string text_;
  Span key_span_;
  Span span_;
  std::shared_ptr<const std::vector<Node>> children_;
};

bool is_placeholder(std::string_view text);

/// Whether the two would give the same JSON, wherever they were written.
bool is_same_value(const Node& one, const Node& other);

/// Helm's way to combine values: maps merge, anything else replaces, and null removes.
Node merge_values(const Node& base, const Node& over);

/// Throws InputError if patches have grown the tree past the limits that a parsed document has.
void refuse_oversized(const Node& node, Span cause);

/// The tree as JSON text, which is also YAML.
std::string to_json(const Node& node);
/// The tree as one YAML document in block style, with its line end. Every string reads back as a string.
std::string to_yaml(const Node& node);

}  // namespace gpulint::yaml
