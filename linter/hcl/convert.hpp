// Conversions between types. Each throws Failure where HCL has none, and blames `use`.
#pragma once

#include "hcl/value.hpp"

namespace gpulint::hcl {

/// Numbers are doubles here, which hold every whole number up to this.
constexpr double largest_exact_number = 9e15;

/// The items of a list or a set, or the values of a map.
Values children_of(const Value& collection);
/// The same collection with other children, of which a map takes one for each key.
Value with_children(const Value& collection, Values children);

/// In full, with no exponent.
std::string number_text(double amount);

std::string to_text(const Value& value, Span use);
double to_number(const Value& value, Span use);
int64_t to_integer(const Value& value, Span use);
bool to_boolean(const Value& value, Span use);

/// The value as a string, number or boolean, at its own place. Null and unknown values stay as they are.
Value to_primitive(const Value& value, Type type, Span use);

/// Gives the values one type, as the items of a list and the results of a conditional must have: where a string stands
/// beside numbers or booleans, at any depth, those become strings. What has no common type is left alone.
Values unified(Values values);

}  // namespace gpulint::hcl
