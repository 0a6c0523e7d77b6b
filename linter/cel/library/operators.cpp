// Arithmetic, comparisons, membership, size and optionals.
#include <array>
#include <cmath>
#include <functional>

#include "cel/library/function.hpp"

namespace gpulint::cel {
namespace {

template <typename Integer>
Value whole_arithmetic(char symbol, Integer left, Integer right, Value (*make)(Integer)) {
  Integer result = 0;
  bool overflows = false;
  switch (symbol) {
    case '+': overflows = __builtin_add_overflow(left, right, &result); break;
    case '-': overflows = __builtin_sub_overflow(left, right, &result); break;
    case '*': overflows = __builtin_mul_overflow(left, right, &result); break;
    default:
      if (right == 0) return Value::error("division by zero");
      if constexpr (std::is_signed_v<Integer>) overflows = left == INT64_MIN && right == -1;
      if (!overflows) result = symbol == '/' ? left / right : left % right;
  }
  return overflows ? Value::error("integer overflow") : make(result);
}

template <char symbol>
Value calculate(const Call& call) {
  return arithmetic(symbol, call[0], call[1]);
}

/// `<`, `<=`, `>` or `>=`. Each is false beside a NaN.
template <typename Comparison>
Value is_ordered(const Call& call) {
  const std::optional<int> order = compare_scalars(call[0], call[1]);
  const bool are_numbers = call[0].is_number() && call[1].is_number();
  if (!order && !are_numbers) {
    return Value::error("no such overload: " + type_name(call[0]) + " has no order with " + type_name(call[1]))
        .resting_on(call[0].trail() | call[1].trail());
  }
  const bool outcome = order && Comparison()(*order, 0);
  return test(outcome, call[0], are_numbers ? "order" : "other", call[1], call.site);
}

Value negation(const Value& truth) {
  return truth.is_failure() ? truth : Value::boolean(!truth.as_boolean()).resting_on(truth.trail());
}

Value has_key(const Call& call) {
  // A placeholder under the key hides the value, and not that the key is there.
  const Value found = look_up(call[1], call[0], call.site);
  return Value::boolean(found.exists()).resting_on(found.trail());
}

Value optional_unless_zero(const Call& call) {
  const Value& value = call[0];
  Value is_zero = Value::boolean(value.is(Type::null)).resting_on(value.trail());
  if (value.is_collection()) is_zero = equals(size_of(value, call.site), Value::integer(0), call.site);
  if (value.is_number()) is_zero = equals(value, Value::integer(0), call.site);
  if (value.is(Type::boolean)) is_zero = equals(value, Value::boolean(false), call.site);
  if (value.is(Type::string)) is_zero = equals(value, Value::string(""), call.site);
  if (value.is(Type::bytes)) is_zero = equals(value, Value::bytes(""), call.site);
  return Value::optional(is_zero.as_boolean() ? Value() : value).resting_on(is_zero.trail());
}

Value optional_value(const Call& call) {
  const Value content = call[0].content();
  return content.exists() ? content : Value::error("the optional is empty").resting_on(content.trail());
}

Value argument_size(const Call& call) { return size_of(call[0], call.site); }

}  // namespace

Value arithmetic(char symbol, const Value& left, const Value& right) {
  if (left.type() != right.type() || !left.is_number()) return Value::error("no such overload: the types differ");
  if (left.is(Type::integer)) return whole_arithmetic(symbol, left.as_integer(), right.as_integer(), Value::integer);
  if (left.is(Type::unsigned_integer)) {
    return whole_arithmetic(symbol, left.as_unsigned(), right.as_unsigned(), Value::unsigned_integer);
  }
  const auto one = static_cast<double>(left.as_number());
  const auto other = static_cast<double>(right.as_number());
  switch (symbol) {
    case '+': return Value::real(one + other);
    case '-': return Value::real(one - other);
    case '*': return Value::real(one * other);
    default: return Value::real(one / other);
  }
}

std::optional<int> compare_scalars(const Value& left, const Value& right) {
  if (left.type() == right.type() && (left.is(Type::string) || left.is(Type::bytes))) {
    return left.text().compare(right.text());
  }
  const bool are_booleans = left.is(Type::boolean) && right.is(Type::boolean);
  if (!are_booleans && !(left.is_number() && right.is_number())) return std::nullopt;
  // Beside a double, an integer is rounded to one.
  const bool rounds = left.is(Type::real) || right.is(Type::real);
  const long double one = rounds ? static_cast<double>(left.as_number()) : left.as_number();
  const long double other = rounds ? static_cast<double>(right.as_number()) : right.as_number();
  if (std::isnan(one) || std::isnan(other)) return std::nullopt;
  if (one == other) return 0;
  return one < other ? -1 : 1;
}

std::span<const Function> operator_functions() {
  using enum Reading;
  using enum Style;
  static constexpr auto table = std::to_array<Function>({
      {"+", global, "nn", partial, calculate<'+'>},
      {"-", global, "nn", partial, calculate<'-'>},
      {"*", global, "nn", partial, calculate<'*'>},
      {"/", global, "nn", partial, calculate<'/'>},
      {"%", global, "ii", partial, calculate<'%'>},
      {"%", global, "uu", partial, calculate<'%'>},
      {"-", global, "i", partial, [](const Call& call) { return arithmetic('-', Value::integer(0), call[0]); }},
      {"-", global, "d", total, [](const Call& call) { return arithmetic('*', Value::real(-1), call[0]); }},
      {"+", global, "ss", total, [](const Call& call) { return Value::string(call.text(0) + call.text(1)); }},
      {"+", global, "yy", total, [](const Call& call) { return Value::bytes(call.text(0) + call.text(1)); }},
      {"+", global, "ll", own, [](const Call& call) { return Value::joined(call[0], call[1]); }},
      {"!", global, "b", own, [](const Call& call) { return negation(condition(call[0], call.site)); }},
      {"==", global, "**", own, [](const Call& call) { return equals(call[0], call[1], call.site); }},
      {"!=", global, "**", own, [](const Call& call) { return negation(equals(call[0], call[1], call.site)); }},
      {"<", global, "**", own, is_ordered<std::less<>>},
      {"<=", global, "**", own, is_ordered<std::less_equal<>>},
      {">", global, "**", own, is_ordered<std::greater<>>},
      {">=", global, "**", own, is_ordered<std::greater_equal<>>},
      {"in", global, "*l", own, [](const Call& call) { return has_item(call[1], call[0], call.site); }},
      {"in", global, "*m", own, has_key},
      {"size", global, "s", own, argument_size},
      {"size", global, "y", own, argument_size},
      {"size", global, "l", own, argument_size},
      {"size", global, "m", own, argument_size},
      {"size", member, "s", own, argument_size},
      {"size", member, "y", own, argument_size},
      {"size", member, "l", own, argument_size},
      {"size", member, "m", own, argument_size},
      {"optional.of", global, "*", own, [](const Call& call) { return Value::optional(call[0]); }},
      {"optional.none", global, "", own, [](const Call&) { return Value::optional({}); }},
      {"optional.ofNonZeroValue", global, "*", own, optional_unless_zero},
      {"value", member, "o", own, optional_value},
      {"hasValue", member, "o", own,
       [](const Call& call) { return Value::boolean(call[0].content().exists()).resting_on(call[0].trail()); }},
  });
  return table;
}

}  // namespace gpulint::cel
