#include "hcl/operators.hpp"

#include <cmath>

#include "hcl/convert.hpp"
#include "source/format.hpp"

namespace gpulint::hcl {
namespace {

/// A list never equals a tuple, nor a map an object, and values do not tell those apart. So collections with the same
/// content may or may not be equal.
Value equality(bool wants_equal, const Value& left, const Value& right, Span span) {
  const Value* unknown = left.first_unknown() != nullptr ? left.first_unknown() : right.first_unknown();
  if (left.is_null() != right.is_null()) {
    const Value& other = left.otherwise(right);
    if (!other.is_opaque()) return Value::boolean(!wants_equal, span);
  }
  if (unknown != nullptr) return unknown_like(*unknown);
  const bool are_equal = compare(left, right) == 0;
  if (are_equal && left.is_collection()) return Value::unknown("this comparison depends on exact types", span);
  return Value::boolean(are_equal == wants_equal, span);
}

}  // namespace

Value apply_unary(std::string_view sign, const Value& operand, Span span) {
  if (operand.is_unknown()) return unknown_like(operand);
  if (sign == "!") return Value::boolean(!to_boolean(operand, span), span);
  return Value::number(-to_number(operand, span), span);
}

Value apply_binary(std::string_view sign, const Value& left, const Value& right, Span span) {
  if (sign == "==" || sign == "!=") return equality(sign == "==", left, right, span);
  if (left.is_unknown() || right.is_unknown()) return unknown_like(left.is_unknown() ? left : right);
  const double first = to_number(left, span);
  const double second = to_number(right, span);
  if (sign.ends_with('=') && first == second) return Value::boolean(true, span);
  switch (sign[0]) {
    case '<': return Value::boolean(first < second, span);
    case '>': return Value::boolean(first > second, span);
    case '+': return Value::number(first + second, span);
    case '-': return Value::number(first - second, span);
    case '*': return Value::number(first * second, span);
    default: break;
  }
  if (second == 0) return Value::unknown("this divides by zero", span);
  // Adding zero turns a negative zero into zero.
  return Value::number(sign == "/" ? first / second : std::fmod(first, second) + 0.0, span);
}

Value attribute_of(const Value& subject, const std::string& name, Span span) {
  if (subject.is_unknown()) return subject.member(name, span);
  const Entry* entry = subject.find(name);
  if (entry == nullptr) throw Failure(span, format("there is no `{}`", name));
  return entry->value;
}

Value item_of(const Value& subject, const Value& key, Span span) {
  if (key.is_unknown()) return unknown_like(key);
  if (!subject.is(Type::list)) return attribute_of(subject, to_text(key, span), span);
  const int64_t index = to_integer(key, span);
  if (index < 0 || index >= std::ssize(subject.items())) throw Failure(span, format("there is no item {}", index));
  return subject.items()[static_cast<size_t>(index)];
}

}  // namespace gpulint::hcl
