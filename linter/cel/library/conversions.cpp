// From one type to another.
#include <array>
#include <charconv>
#include <cmath>

#include "cel/library/function.hpp"
#include "source/decimal.hpp"
#include "source/format.hpp"

namespace gpulint::cel {
namespace {

constexpr long double two_to_the_63 = 0x1p63L;
constexpr long double two_to_the_64 = 0x1p64L;

Value unchanged(const Call& call) { return call[0]; }

Value not_convertible(const Value& value, std::string_view type) {
  return Value::error(format("{} cannot be converted to {}", value.json(), type));
}

Value number_to_int(const Call& call) {
  const long double number = call[0].as_number();
  if (std::isnan(number) || std::abs(number) >= two_to_the_63) return not_convertible(call[0], "int");
  return Value::integer(static_cast<int64_t>(number));
}

Value number_to_uint(const Call& call) {
  const long double number = call[0].as_number();
  if (std::isnan(number) || number < 0 || number >= two_to_the_64) return not_convertible(call[0], "uint");
  return Value::unsigned_integer(static_cast<uint64_t>(number));
}

Value string_to_int(const Call& call) {
  const std::optional<int64_t> number = parse_integer(call.text(0));
  return number ? Value::integer(*number) : not_convertible(call[0], "int");
}

Value string_to_uint(const Call& call) {
  const std::string& text = call.text(0);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return not_convertible(call[0], "uint");
  return Value::unsigned_integer(number);
}

Value string_to_double(const Call& call) {
  const std::string text = lower(call.text(0));
  if (is_one_of(text, {"inf", "+inf", "infinity", "+infinity"})) return Value::real(HUGE_VAL);
  if (is_one_of(text, {"-inf", "-infinity"})) return Value::real(-HUGE_VAL);
  if (text == "nan") return Value::real(std::nan(""));
  const std::optional<double> number = parse_decimal(text);
  return number ? Value::real(*number) : not_convertible(call[0], "double");
}

Value string_to_bool(const Call& call) {
  if (is_one_of(call.text(0), {"1", "t", "T", "true", "True", "TRUE"})) return Value::boolean(true);
  if (is_one_of(call.text(0), {"0", "f", "F", "false", "False", "FALSE"})) return Value::boolean(false);
  return not_convertible(call[0], "bool");
}

Value bytes_to_string(const Call& call) {
  // Writing JSON puts a replacement character in the place of each bad sequence.
  const std::string_view replacement = "\xEF\xBF\xBD";
  const Value rest = Value::string(replace_all(call.text(0), replacement, "?"));
  return contains(rest.json(), replacement) ? Value::error("the bytes are not UTF-8") : Value::string(call.text(0));
}

/// As Go's `%g`: the fewest digits that read back, with an exponent from a million up.
Value double_to_string(const Call& call) {
  const auto number = static_cast<double>(call[0].as_number());
  if (std::isnan(number)) return Value::string("NaN");
  if (std::isinf(number)) return Value::string(number < 0 ? "-Inf" : "+Inf");
  if (std::abs(number) < 1e6) return Value::string(call[0].json());
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number, std::chars_format::scientific).ptr;
  return Value::string({digits.data(), end});
}

Value scalar_to_string(const Call& call) { return Value::string(call[0].json()); }

}  // namespace

std::span<const Function> conversion_functions() {
  using enum Reading;
  using enum Style;
  static constexpr auto table = std::to_array<Function>({
      {"dyn", global, "*", own, unchanged},
      {"type", global, "*", own,
       [](const Call& call) { return Value::type_named(type_name(call[0])).resting_on(call[0].trail()); }},
      {"int", global, "i", own, unchanged},
      {"int", global, "n", partial, number_to_int},
      {"int", global, "s", parsing, string_to_int},
      {"uint", global, "n", partial, number_to_uint},
      {"uint", global, "s", parsing, string_to_uint},
      {"double", global, "n", total,
       [](const Call& call) { return Value::real(static_cast<double>(call[0].as_number())); }},
      {"double", global, "s", parsing, string_to_double},
      {"bool", global, "b", own, unchanged},
      {"bool", global, "s", parsing, string_to_bool},
      {"string", global, "s", own, unchanged},
      {"string", global, "d", total, double_to_string},
      {"string", global, "n", total, scalar_to_string},
      {"string", global, "b", total, scalar_to_string},
      {"string", global, "y", partial, bytes_to_string},
      {"bytes", global, "y", own, unchanged},
      {"bytes", global, "s", total, [](const Call& call) { return Value::bytes(call.text(0)); }},
  });
  return table;
}

}  // namespace gpulint::cel
