// Kubernetes' quantities, such as `500m` and `2Gi`.
#include <array>
#include <cmath>

#include "cel/library/function.hpp"

namespace gpulint::cel {
namespace {

constexpr int nano_digits = 9;
constexpr long double nanos_in_one = 1e9L;

/// The power of ten that a suffix such as `k` or `e3` stands for.
std::optional<int64_t> decimal_power(std::string_view suffix) {
  constexpr std::string_view letters = "num kMGTPE";
  constexpr int64_t largest = 1000;
  if (suffix.empty()) return 0;
  if (const size_t place = letters.find(suffix); suffix.size() == 1 && suffix != " " && place != std::string::npos) {
    return static_cast<int64_t>(place) * 3 - nano_digits;
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const std::optional<int64_t> power = parse_integer(suffix.substr(1));
  return power ? std::optional(std::clamp(*power, -largest, largest)) : std::nullopt;
}

/// The power of two that a suffix such as `Ki` stands for.
std::optional<int> binary_power(std::string_view suffix) {
  constexpr std::string_view letters = "KMGTPE";
  constexpr int bits_a_letter = 10;
  if (suffix.size() != 2 || suffix[1] != 'i') return std::nullopt;
  const size_t place = letters.find(suffix[0]);
  if (place == std::string::npos) return std::nullopt;
  return bits_a_letter * (static_cast<int>(place) + 1);
}

/// It is rounded away from zero. The digits are scaled as a whole number, so that 0.1 is exact. Kubernetes takes it for
/// an integer by how it is written: `1.5k` is one, and `1.0` and `1000m` are none.
Value parsed_quantity(const Value& written) {
  const auto invalid = [&] { return Value::error(written.json() + " is no quantity"); };
  std::string_view text = written.text();
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view suffix = text.substr(number.size());
  const std::string_view fraction = after(number, ".");
  if (written.text().empty() || contains(fraction, ".")) return invalid();
  long double amount = std::strtold(replace_all(number, ".", "").c_str(), nullptr);
  const std::optional<int> bits = binary_power(suffix);
  if (bits) amount = std::ldexp(amount, *bits);
  const std::optional<int64_t> power = bits ? 0 : decimal_power(suffix);
  if (!power) return invalid();
  const int64_t shift = *power + nano_digits - std::ssize(fraction);
  const long double scale = std::pow(10.0L, static_cast<long double>(std::abs(shift)));
  amount = std::ceil(shift < 0 ? amount / scale : amount * scale);
  return Value::quantity(is_negative ? -amount : amount, shift >= nano_digits);
}

bool is_whole_quantity(const Value& quantity) {
  return quantity.as_boolean() && std::abs(quantity.as_number() / nanos_in_one) < 0x1p63L;
}

Value quantity_as_integer(const Call& call) {
  if (!is_whole_quantity(call[0])) return Value::error("the quantity is no integer");
  return Value::integer(static_cast<int64_t>(call[0].as_number() / nanos_in_one));
}

template <int sign>
Value add_quantities(const Call& call) {
  const long double unit = call[1].is(Type::integer) ? nanos_in_one : 1;
  const bool both_are_integers = call[0].as_boolean() && (call[1].is(Type::integer) || call[1].as_boolean());
  return Value::quantity(call[0].as_number() + sign * unit * call[1].as_number(), both_are_integers);
}

template <int sign>
Value exceeds_quantity(const Call& call) {
  return test(sign * call[0].as_number() > sign * call[1].as_number(), call[0], "order", call[1], call.site);
}

Value quantity_sign(const Call& call) { return order_of(call[0], Value::quantity(0), call.site); }

}  // namespace

std::optional<long double> quantity_nanos(std::string_view text) {
  if (text.find_first_of("0123456789") == std::string_view::npos) return std::nullopt;
  const Value quantity = parsed_quantity(Value::string(std::string(text)));
  return quantity.is_failure() ? std::nullopt : std::optional(quantity.as_number());
}

std::span<const Function> quantity_functions() {
  using enum Reading;
  using enum Style;
  static constexpr auto table = std::to_array<Function>({
      {"quantity", global, "s", parsing, [](const Call& call) { return parsed_quantity(call[0]); }},
      {"isQuantity", global, "s", total,
       [](const Call& call) { return Value::boolean(!parsed_quantity(call[0]).is_failure()); }},
      {"sign", global, "q", own, quantity_sign},
      {"isGreaterThan", member, "qq", own, exceeds_quantity<1>},
      {"isLessThan", member, "qq", own, exceeds_quantity<-1>},
      {"compareTo", member, "qq", own, [](const Call& call) { return order_of(call[0], call[1], call.site); }},
      {"isInteger", member, "q", total, [](const Call& call) { return Value::boolean(is_whole_quantity(call[0])); }},
      {"asInteger", member, "q", partial, quantity_as_integer},
      {"asApproximateFloat", member, "q", total,
       [](const Call& call) { return Value::real(static_cast<double>(call[0].as_number() / nanos_in_one)); }},
      {"add", member, "qq", total, add_quantities<1>},
      {"add", member, "qi", total, add_quantities<1>},
      {"sub", member, "qq", total, add_quantities<-1>},
      {"sub", member, "qi", total, add_quantities<-1>},
  });
  return table;
}

}  // namespace gpulint::cel
