// Kubernetes' library of lists, and CEL's libraries of lists and sets.
#include <array>

#include "cel/junction.hpp"
#include "cel/library/function.hpp"
#include "source/limits.hpp"

namespace gpulint::cel {
namespace {

Value unordered_items() { return Value::error("no such overload: the items have no order"); }

bool have_order(const std::vector<Value>& items) {
  return all_of(items, [&](const Value& item) { return compare_scalars(items[0], item).has_value(); });
}

bool comes_before(const Value& left, const Value& right) { return compare_scalars(left, right) < 0; }

/// For the functions that compare every item with every other.
bool is_too_costly(const Value& one, const Value& other) {
  return one.weight() * other.weight() > limits::expression_cost;
}

Value sum_items(const Call& call) {
  Value sum;
  for (const Value& item : call[0].items()) {
    if (!item.is_number()) return Value::error("no such overload: only numbers have a sum");
    sum = sum.exists() ? arithmetic('+', sum, item) : item;
    if (sum.is_failure()) return sum;
  }
  return sum.exists() ? sum : Value::integer(0);
}

/// The item that would stand at this end if the list were sorted.
template <End end>
Value extreme_item(const Call& call) {
  const std::vector<Value> items = call[0].items();
  if (items.empty()) return Value::error("an empty list has no least or greatest item");
  if (!have_order(items)) return unordered_items();
  if (end == End::last) return *std::max_element(items.begin(), items.end(), comes_before);
  return *std::min_element(items.begin(), items.end(), comes_before);
}

Value are_sorted(const Call& call) {
  const std::vector<Value> items = call[0].items();
  if (!have_order(items)) return unordered_items();
  return Value::boolean(std::is_sorted(items.begin(), items.end(), comes_before));
}

Value sorted_items(const Call& call) {
  std::vector<Value> items = call[0].items();
  if (!have_order(items)) return unordered_items();
  sort_stably(items, comes_before);
  return Value::list(std::move(items));
}

template <End end>
Value position_in_list(const Call& call) {
  const std::vector<Value> items = call[0].items();
  Trail trail = call[0].extent(call.site) | call[1].trail();
  for (size_t step = 0; step < items.size(); ++step) {
    const size_t place = end == End::last ? items.size() - 1 - step : step;
    const Value same = equals(items[place], call[1], call.site);
    trail |= same.trail();
    if (same.is_failure()) return same.resting_on(trail);
    if (same.as_boolean()) return Value::integer(static_cast<int64_t>(place)).resting_on(trail);
  }
  return Value::integer(-1).resting_on(trail);
}

Value distinct_items(const Call& call) {
  if (is_too_costly(call[0], call[0])) return Value::unknown(limits::expression_too_costly);
  Trail trail = call[0].extent(call.site);
  std::vector<Value> kept;
  for (const Value& item : call[0].items()) {
    const Value is_repeat = has_item(Value::list(kept), item, call.site);
    trail |= is_repeat.trail();
    if (is_repeat.is_failure()) return is_repeat.resting_on(trail);
    if (!is_repeat.as_boolean()) kept.push_back(item);
  }
  return Value::list(std::move(kept)).resting_on(trail);
}

Value reversed_items(const Call& call) {
  std::vector<Value> items = call[0].items();
  std::reverse(items.begin(), items.end());
  return Value::list(std::move(items), call[0].extent(call.site)).resting_on(call[0].trail());
}

Value sliced_items(const Call& call) {
  const std::vector<Value> items = call[0].items();
  const Trail trail =
      call[0].extent(call.site) | frozen(call[1], call.site).trail() | frozen(call[2], call.site).trail();
  const int64_t from = call[1].as_integer();
  const int64_t to = call[2].as_integer();
  if (from < 0 || from > to || to > std::ssize(items)) return Value::error("a slice is out of range").resting_on(trail);
  return Value::list({items.begin() + from, items.begin() + to}).resting_on(trail);
}

void flatten_into(const Value& list, int64_t depth, const void* site, std::vector<Value>& items, Trail& extent) {
  extent |= list.extent(site);
  for (const Value& item : list.items()) {
    if (item.is(Type::list) && depth > 0) {
      flatten_into(item, depth - 1, site, items, extent);
    } else {
      items.push_back(item);
    }
  }
}

Value flattened_items(const Call& call) {
  const Value depth = call.size() > 1 ? frozen(call[1], call.site) : Value::integer(1);
  const Trail trail = call[0].trail() | depth.trail();
  if (depth.as_integer() < 0) return Value::error("a depth cannot be negative").resting_on(trail);
  std::vector<Value> items;
  Trail extent;
  flatten_into(call[0], depth.as_integer(), call.site, items, extent);
  return Value::list(std::move(items), extent).resting_on(trail);
}

Value number_range(const Call& call) {
  const int64_t count = call[0].as_integer();
  if (count > static_cast<int64_t>(limits::expression_cost)) return Value::unknown(limits::expression_too_costly);
  std::vector<Value> numbers;
  for (int64_t number = 0; number < count; ++number) numbers.push_back(Value::integer(number));
  return Value::list(std::move(numbers));
}

template <End end>
Value end_item(const Call& call) {
  const Value& list = call[0];
  if (end == End::first) return Value::optional(list.item(0, call.site));
  const size_t last = list.count() > 0 ? list.count() - 1 : 0;
  return Value::optional(list.item(last, call.site).resting_on(list.extent(call.site)));
}

Value has_items(const Value& list, Quantifier quantifier, const Value& wanted, const void* site) {
  if (is_too_costly(list, wanted)) return Value::unknown(limits::expression_too_costly);
  Junction junction(quantifier);
  for (const Value& item : wanted.items()) {
    if (Value found = has_item(list, item, site); junction.is_decided_by(found)) return found;
  }
  return junction.undecided().resting_on(list.trail() | wanted.extent(site));
}

Value are_same_set(const Call& call) {
  Junction both(Quantifier::all);
  for (const size_t side : {0U, 1U}) {
    Value covers = has_items(call[side], Quantifier::all, call[1 - side], call.site);
    if (both.is_decided_by(covers)) return covers;
  }
  return both.undecided();
}

}  // namespace

std::span<const Function> list_functions() {
  using enum Reading;
  using enum Style;
  static constexpr auto table = std::to_array<Function>({
      {"sum", member, "l", partial, sum_items},
      {"min", member, "l", total, extreme_item<End::first>},
      {"max", member, "l", total, extreme_item<End::last>},
      {"isSorted", member, "l", total, are_sorted},
      {"sort", member, "l", total, sorted_items},
      {"indexOf", member, "l*", own, position_in_list<End::first>},
      {"lastIndexOf", member, "l*", own, position_in_list<End::last>},
      {"distinct", member, "l", own, distinct_items},
      {"reverse", member, "l", own, reversed_items},
      {"slice", member, "lii", own, sliced_items},
      {"flatten", member, "l", own, flattened_items},
      {"flatten", member, "li", own, flattened_items},
      {"first", member, "l", own, end_item<End::first>},
      {"last", member, "l", own, end_item<End::last>},
      {"lists.range", global, "i", total, number_range},
      {"sets.contains", global, "ll", own,
       [](const Call& call) { return has_items(call[0], Quantifier::all, call[1], call.site); }},
      {"sets.intersects", global, "ll", own,
       [](const Call& call) { return has_items(call[0], Quantifier::any, call[1], call.site); }},
      {"sets.equivalent", global, "ll", own, are_same_set},
  });
  return table;
}

}  // namespace gpulint::cel
