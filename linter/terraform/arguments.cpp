#include "terraform/arguments.hpp"

#include "hcl/convert.hpp"
#include "source/decimal.hpp"

namespace gpulint::terraform {

using hcl::Value;

bool is_left_out(const Value& value) { return value.is_null() || (value.is_sequence() && value.items().empty()); }

Value first_of(const Value& blocks) {
  if (!blocks.is_sequence()) return blocks;
  return blocks.items().empty() ? Value() : blocks.items()[0];
}

Value without(const Value& map, std::initializer_list<std::string_view> keys) {
  std::vector<hcl::Entry> entries(map.entries().begin(), map.entries().end());
  std::erase_if(entries, [&](const hcl::Entry& each) { return is_one_of(each.key, keys); });
  return Value::map(std::move(entries), map.span());
}

std::string known_text(const Value& value) {
  if (value.is_null() || value.is_unknown() || value.is_collection()) return "";
  return hcl::to_text(value, {});
}

std::string name_or(const Value& name, const std::string& fallback) {
  return known_text(name).empty() ? fallback : known_text(name);
}

std::optional<bool> flag_of(const Value& value) {
  const std::string text = known_text(value);
  if (!is_one_of(text, {"true", "false"})) return std::nullopt;
  return text == "true";
}

std::optional<double> number_of(const Value& value) { return parse_decimal(known_text(value)); }

}  // namespace gpulint::terraform
