#include "hcl/convert.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "source/decimal.hpp"

namespace gpulint::hcl {
namespace {

bool have_one_shape(const Value& left, const Value& right) {
  return left.items().size() == right.items().size() &&
         std::ranges::equal(left.entries(), right.entries(), {}, &Entry::key, &Entry::key);
}

/// Collections of one shape are unified place by place. Otherwise all their children must have one type.
void unify_collections(const std::vector<Value*>& collections) {
  const bool by_place = all_of(collections, [&](const Value* each) { return have_one_shape(*each, *collections[0]); });
  std::vector<Values> children;
  for (const Value* each : collections) children.push_back(children_of(*each));
  std::vector<std::vector<Value*>> groups(by_place ? children[0].size() : 1);
  for (Values& row : children) {
    for (size_t i = 0; i < row.size(); ++i) groups[by_place ? i : 0].push_back(&row[i]);
  }
  for (const std::vector<Value*>& group : groups) {
    Values together;
    for (const Value* each : group) together.push_back(*each);
    together = unified(std::move(together));
    for (size_t i = 0; i < group.size(); ++i) *group[i] = std::move(together[i]);
  }
  for (size_t i = 0; i < collections.size(); ++i) {
    *collections[i] = with_children(*collections[i], std::move(children[i]));
  }
}

}  // namespace

Values children_of(const Value& collection) {
  Values children(collection.items().begin(), collection.items().end());
  for (const Entry& entry : collection.entries()) children.push_back(entry.value);
  return children;
}

Value with_children(const Value& collection, Values children) {
  if (collection.is(Type::list)) return Value::list(std::move(children), collection.span());
  if (collection.is(Type::set)) return Value::set(std::move(children), collection.span());
  std::vector<Entry> entries(collection.entries().begin(), collection.entries().end());
  for (size_t i = 0; i < entries.size(); ++i) entries[i].value = std::move(children[i]);
  return Value::map(std::move(entries), collection.span());
}

std::string number_text(double amount) {
  constexpr size_t longest_double = 400;
  std::array<char, longest_double> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), amount, std::chars_format::fixed).ptr;
  return {digits.data(), end};
}

std::string to_text(const Value& value, Span use) {
  if (value.is(Type::string)) return value.text();
  if (value.is(Type::number)) return number_text(value.amount());
  if (value.is(Type::boolean)) return value.amount() != 0 ? "true" : "false";
  throw Failure(use, "a string is needed here");
}

double to_number(const Value& value, Span use) {
  if (value.is(Type::number)) return value.amount();
  if (const std::optional<double> amount = parse_decimal(value.text())) return *amount;
  throw Failure(use, "a number is needed here");
}

int64_t to_integer(const Value& value, Span use) {
  const double amount = to_number(value, use);
  if (std::floor(amount) != amount || std::abs(amount) > largest_exact_number) {
    throw Failure(use, "a whole number is needed here");
  }
  return static_cast<int64_t>(amount);
}

bool to_boolean(const Value& value, Span use) {
  if (value.is(Type::boolean)) return value.amount() != 0;
  if (is_one_of(value.text(), {"true", "1"})) return true;
  if (is_one_of(value.text(), {"false", "0"})) return false;
  throw Failure(use, "true or false is needed here");
}

Value to_primitive(const Value& value, Type type, Span use) {
  if (value.is(type) || value.is_null() || value.is_unknown()) return value;
  if (type == Type::number) return Value::number(to_number(value, use), value.span());
  if (type == Type::boolean) return Value::boolean(to_boolean(value, use), value.span());
  return Value::string(to_text(value, use), value.span());
}

Values unified(Values values) {
  std::vector<Value*> collections;
  bool has_string = false;
  bool has_primitive = false;
  for (Value& each : values) {
    if (each.is_collection()) collections.push_back(&each);
    has_string = has_string || each.is(Type::string);
    has_primitive = has_primitive || each.is(Type::string) || each.is(Type::number) || each.is(Type::boolean);
  }
  if (collections.size() > 1 && !has_primitive) unify_collections(collections);
  if (!has_string || !collections.empty()) return values;
  for (Value& each : values) each = to_primitive(each, Type::string, each.span());
  return values;
}

}  // namespace gpulint::hcl
