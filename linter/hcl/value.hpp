// What an expression comes to. A value keeps the place where it was written, however far it is passed.
#pragma once

#include <functional>

#include "source/diagnostics.hpp"
#include "yaml/node.hpp"

namespace gpulint::hcl {

/// A tuple is a list here, and an object is a map.
enum class Type : uint8_t { null, boolean, number, string, list, set, map, unknown };

/// An expression that has no value, such as a missing key. `try` catches these, and never an InputError.
struct Failure : std::runtime_error {
  Failure(Span where, const std::string& message) : std::runtime_error(message), span(where) {}

  Span span;
};

/// Stands for an unknown part of a string. YAML takes it for a plain word, and its readers for a placeholder.
constexpr std::string_view hole = "$unknown";

class Value;
struct Entry;
using Values = std::vector<Value>;

/// A string, with what is needed to read it as a document and still know each line's place.
struct Text {
  std::string text{};
  yaml::Style style = yaml::Style::single_quoted;
  /// Into the file of the value's span. Empty if the text was not written out there.
  std::vector<Excerpt::Anchor> anchors{};
  /// What `yamlencode`, `jsonencode` or `base64encode` made it from.
  std::shared_ptr<const Value> source{};
};

/// Immutable, and cheap to copy. Making one past the limits on size and nesting throws InputError.
class Value {
 public:
  /// Is given a member's name, and the place that asks for it.
  using Members = std::function<Value(const std::string&, Span)>;

  Value() = default;
  static Value null(Span span);
  static Value boolean(bool truth, Span span);
  static Value number(double amount, Span span);
  static Value string(std::string text, Span span) { return string(Text{std::move(text)}, span); }
  static Value string(Text text, Span span);
  static Value list(Values items, Span span);
  /// Unknown if any item is, since it may equal another.
  static Value set(Values items, Span span);
  /// Of entries with one key, the last stays.
  static Value map(std::vector<Entry> entries, Span span);
  /// `reason` is a clause, such as "the variable x has no value".
  static Value unknown(std::string reason, Span span);
  /// An unknown string, of which the text around each `hole` is known. `cause` is the first unknown part.
  static Value with_holes(Text text, Span span, const Value& cause);
  /// Unknown as a whole. Its members are worked out when they are asked for.
  static Value lazy(Members members, std::string reason, Span span);

  Type type() const { return type_; }
  bool is(Type type) const { return type_ == type; }
  bool is_null() const { return is(Type::null); }
  bool is_unknown() const { return is(Type::unknown); }
  bool is_sequence() const { return is(Type::list) || is(Type::set); }
  bool is_collection() const { return is_sequence() || is(Type::map); }
  bool has_holes() const { return is_unknown() && !text().empty(); }
  /// Unknown, and no string of which some text is known.
  bool is_opaque() const { return is_unknown() && !has_holes(); }
  Span span() const { return span_; }

  /// Of a number; 1 or 0 for a boolean.
  double amount() const { return amount_; }
  /// Of a string, with or without holes.
  const std::string& text() const { return written().text; }
  const Text& written() const;
  /// Of a list or a set.
  std::span<const Value> items() const;
  /// Of a map, in order of key.
  std::span<const Entry> entries() const;
  /// Of a collection's items or entries; 0 for anything else.
  size_t count() const;
  /// Of an unknown value: why, and where that starts.
  const std::string& reason() const;
  Span cause() const;

  /// A map's entry; null if there is none.
  const Entry* find(std::string_view key) const;
  /// A map's member; null if there is none. Of an unknown value it is unknown, unless that is lazy.
  Value member(const std::string& key, Span reference) const;
  Value operator[](const std::string& key) const { return member(key, span_); }
  const Value& otherwise(const Value& other) const { return is_null() ? other : *this; }
  /// This value or the first within it that is unknown; null if all is known.
  const Value* first_unknown() const;
  /// How many parts it has at any depth, with shared ones counted each time.
  size_t weight() const;

 private:
  struct Data;
  Value(Type type, Span span, Data data);

  Type type_ = Type::null;
  double amount_ = 0;
  Span span_;
  std::shared_ptr<const Data> data_;
};

struct Entry {
  std::string key;
  Value value;
  Span span{};
};

/// An unknown value with the reason and cause of `value`, but without its text or members.
inline Value unknown_like(const Value& value) { return Value::unknown(value.reason(), value.cause()); }

/// Orders known values by content: negative, zero or positive.
int compare(const Value& left, const Value& right);

/// What a `for` goes through: each key or index, with its value. Throws Failure for anything but a collection.
std::vector<std::pair<Value, Value>> pairs_of(const Value& collection, Span use);

}  // namespace gpulint::hcl
