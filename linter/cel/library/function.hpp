// The functions and operators that an expression can call. Each file here holds a table of them.
#pragma once

#include <optional>

#include "cel/value.hpp"

namespace gpulint::cel {

/// The patterns that one call has met, each compiled once. It may be used from any thread.
class Regexes;
std::shared_ptr<Regexes> make_regexes();
bool is_regex(Regexes& regexes, const std::string& pattern);

struct Call {
  /// A member's target comes first. None is a failure.
  std::span<const Value> arguments;
  const void* site = nullptr;
  Regexes* regexes = nullptr;

  const Value& operator[](size_t index) const { return arguments[index]; }
  const std::string& text(size_t index) const { return arguments[index].text(); }
  size_t size() const { return arguments.size(); }
};

/// For a pair of functions that differ only in the end from which they work.
enum class End : uint8_t { first, last };

enum class Style : uint8_t { global, member };

/// Who records what a function reads.
enum class Reading : uint8_t {
  /// The function does, through value.hpp.
  own,
  /// Its result is derived from all its arguments.
  total,
  /// Likewise, and it fails on some.
  partial,
  /// Likewise, and so readily that its success is always a read: a search then sees both ways.
  parsing,
};

struct Function {
  std::string_view name;
  Style style;
  /// A letter for each argument: `b`ool, `i`nt, `u`int, `d`ouble, any `n`umber, `s`tring, b`y`tes, `l`ist, `m`ap,
  /// `o`ptional, `q`uantity, or `*`.
  std::string_view signature;
  Reading reading;
  Value (*body)(const Call&);
};

std::span<const Function> operator_functions();
std::span<const Function> conversion_functions();
std::span<const Function> string_functions();
std::span<const Function> regex_functions();
std::span<const Function> list_functions();
std::span<const Function> quantity_functions();

bool is_function(std::string_view name);
/// Empty if gpulint lacks it.
std::vector<const Function*> overloads_of(std::string_view name, Style style, size_t arguments);
/// Calls the first overload that takes the arguments; an error if none does.
Value invoke(const std::vector<const Function*>& overloads, const Call& call, bool rules_out_errors);

std::string type_name(const Value& value);
bool is_type_name(std::string_view name);
/// Negative, zero or positive; nothing for values that have no order. It records no read.
std::optional<int> compare_scalars(const Value& left, const Value& right);
/// `+`, `-`, `*`, `/` or `%` of two numbers of one type. It records no read.
Value arithmetic(char symbol, const Value& left, const Value& right);

}  // namespace gpulint::cel
