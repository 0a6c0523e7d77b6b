#include <set>

#include "hcl/functions/function.hpp"

namespace gpulint::hcl {
namespace {

struct ByContent {
  bool operator()(const Value& left, const Value& right) const { return compare(left, right) < 0; }
};
using ValueSet = std::set<Value, ByContent>;

Value length_of(const Call& call) {
  if (!call[0].is_collection() && !call[0].is(Type::string)) call.fail("only a string or a collection has a length");
  return call.amount(static_cast<double>(count_code_points(call[0].text()) + call[0].count()));
}

Value merged(const Call& call) {
  std::vector<Entry> entries;
  for (size_t i = 0; i < call.size(); ++i) {
    if (!call[i].is_null()) entries.insert(entries.end(), call.entries(i).begin(), call.entries(i).end());
  }
  return Value::map(std::move(entries), call.span);
}

Value concatenated(const Call& call) {
  Values all;
  for (size_t i = 0; i < call.size(); ++i) {
    if (!call[i].is(Type::list)) call.fail("`concat` takes lists");
    append(all, call.copy_of_items(i));
  }
  return call.list(std::move(all));
}

Value looked_up(const Call& call) {
  if (!call[0].is(Type::map)) call.fail("a map is needed here");
  if (const Entry* entry = call[0].find(call.text(1))) return entry->value;
  if (call.size() < 3) call.fail("there is no such key");
  return call[2];
}

Value keys_of(const Call& call) {
  Values keys;
  for (const Entry& entry : call.entries(0)) keys.push_back(Value::string(entry.key, entry.span.otherwise(call.span)));
  return call.list(std::move(keys));
}

Value values_of(const Call& call) {
  Values values;
  for (const Entry& entry : call.entries(0)) values.push_back(entry.value);
  return call.list(std::move(values));
}

void add_leaves(const Value& value, Values& leaves) {
  if (!value.is_sequence()) leaves.push_back(value);
  for (const Value& item : value.items()) add_leaves(item, leaves);
}

Value flattened(const Call& call) {
  Values leaves;
  for (const Value& item : call.items(0)) add_leaves(item, leaves);
  const Value* may_be_list = first_where(leaves, std::mem_fn(&Value::is_opaque));
  return may_be_list != nullptr ? unknown_like(*may_be_list) : call.list(std::move(leaves));
}

Value without_repeats(const Call& call) {
  ValueSet seen;
  Values kept;
  for (const Value& item : unified(call.copy_of_items(0))) {
    if (seen.insert(item).second) kept.push_back(item);
  }
  return call.list(std::move(kept));
}

Values as_strings(const Call& call) {
  Values items = call.copy_of_items(0);
  for (Value& item : items) item = to_primitive(item, Type::string, call.span);
  return items;
}

Value compacted(const Call& call) {
  Values items = as_strings(call);
  std::erase_if(items, [](const Value& each) { return each.text().empty(); });
  return call.list(std::move(items));
}

Value sorted(const Call& call) {
  Values items = as_strings(call);
  if (any_of(items, std::mem_fn(&Value::is_null))) call.fail("null cannot be sorted");
  sort_stably(items, [](const Value& left, const Value& right) { return left.text() < right.text(); });
  return call.list(std::move(items));
}

Value first_present(const Call& call) {
  for (const Value& each : unified(call.arguments)) {
    if (!each.is_null() && !(each.is(Type::string) && each.text().empty())) return each;
  }
  call.fail("every argument is null or empty");
}

bool is_given_a_set(const Call& call) {
  return any_of(call.arguments, [](const Value& each) { return each.is(Type::set); });
}

void refuse_sets(const Call& call) {
  if (is_given_a_set(call)) call.fail("a set has no order");
}

Value first_filled(const Call& call) {
  refuse_sets(call);
  for (size_t i = 0; i < call.size(); ++i) {
    if (call[i].is_unknown() || (!call[i].is_null() && !call.items(i).empty())) return call[i];
  }
  call.fail("every list is empty");
}

Value element_at(const Call& call) {
  const int64_t size = std::ssize(call.items(0));
  if (size == 0 || call[0].is(Type::set)) call.fail("a list with items is needed here");
  return call.items(0)[static_cast<size_t>((call.integer(1) % size + size) % size)];
}

const Value* equal_item(const Call& call) {
  const std::span<const Value> items = call.items(0);
  return first_where(items, [&](const Value& each) { return compare(each, call[1]) == 0; });
}

Value index_of(const Call& call) {
  refuse_sets(call);
  const Value* found = equal_item(call);
  if (found == nullptr) call.fail("there is no such item");
  return call.amount(static_cast<double>(found - call.items(0).data()));
}

Value only_item(const Call& call) {
  if (call.items(0).size() > 1) call.fail("there is more than one item");
  return call.items(0).empty() ? Value::null(call.span) : call.items(0)[0];
}

Value sliced(const Call& call) {
  refuse_sets(call);
  const int64_t from = call.integer(1);
  const int64_t to = call.integer(2);
  if (from < 0 || from > to || to > std::ssize(call.items(0))) call.fail("the slice is out of range");
  return call.list({call.items(0).begin() + from, call.items(0).begin() + to});
}

Value chunked(const Call& call) {
  const int64_t size = call.integer(1);
  if (size < 0) call.fail("the size is negative");
  const Values items = unified(call.copy_of_items(0));
  Values chunks;
  for (auto from = items.begin(); from != items.end();) {
    const auto to = size == 0 ? items.end() : from + std::min<int64_t>(size, items.end() - from);
    chunks.push_back(call.list({from, to}));
    from = to;
  }
  return call.list(std::move(chunks));
}

Value zipped(const Call& call) {
  if (call[1].is(Type::set)) call.fail("a set has no order");
  if (const Value* unknown = call[0].first_unknown()) return unknown_like(*unknown);
  if (call.items(0).size() != call.items(1).size()) call.fail("the lists differ in length");
  std::vector<Entry> entries;
  for (const Value& key : call.items(0)) {
    entries.push_back({to_text(key, call.span), call.items(1)[entries.size()], key.span()});
  }
  return Value::map(std::move(entries), call.span);
}

Value product(const Call& call) {
  std::vector<Values> rows(1);
  for (size_t i = 0; i < call.size(); ++i) {
    const Values items = unified(call.copy_of_items(i));
    call.evaluator.spend(rows.size() * items.size() * (i + 1), call.span);
    for (const Values& row : std::exchange(rows, {})) {
      for (const Value& item : items) rows.emplace_back(row).push_back(item);
    }
  }
  Values results;
  for (Values& row : rows) results.push_back(call.list(std::move(row)));
  Value all = call.list(results);
  return is_given_a_set(call) ? Value::set(std::move(results), call.span) : all;
}

/// The items of all the arguments, in their order and with one type.
Values pooled_items(const Call& call) {
  Values all;
  for (size_t i = 0; i < call.size(); ++i) append(all, call.copy_of_items(i));
  return unified(std::move(all));
}

Value set_union(const Call& call) { return Value::set(pooled_items(call), call.span); }

/// Which items of the first set stay: those that every other has, or those that no other has.
enum class Kept : uint8_t { shared, unshared };

Value filtered_set(const Call& call, Kept wanted) {
  const Values all = pooled_items(call);
  auto next = all.begin() + std::ssize(call.items(0));
  Values kept(all.begin(), next);
  for (size_t i = 1; i < call.size(); ++i) {
    const auto end = next + std::ssize(call.items(i));
    const ValueSet other(next, end);
    std::erase_if(kept, [&](const Value& each) { return other.contains(each) != (wanted == Kept::shared); });
    next = end;
  }
  return Value::set(std::move(kept), call.span);
}

Value set_intersection(const Call& call) { return filtered_set(call, Kept::shared); }
Value set_difference(const Call& call) { return filtered_set(call, Kept::unshared); }

Value as_sequence(const Call& call, Type type) {
  if (call[0].is_null()) return call[0];
  Values items = unified(call.copy_of_items(0));
  return type == Type::set ? Value::set(std::move(items), call[0].span())
                           : Value::list(std::move(items), call[0].span());
}

Value as_map(const Call& call) {
  if (call[0].is_null()) return call[0];
  if (!call[0].is(Type::map)) call.fail("a map is needed here");
  return with_children(call[0], unified(children_of(call[0])));
}

Value reversed(const Call& call) { return call.list({call.items(0).rbegin(), call.items(0).rend()}); }

size_t count_true(const Call& call) {
  const auto is_true = [&](const Value& each) { return !each.is_null() && to_boolean(each, call.span); };
  return static_cast<size_t>(std::ranges::count_if(call.items(0), is_true));
}

constexpr Function collection_table[] = {
    {"alltrue", 1, 1, Needs::everything, [](const Call& c) { return c.boolean(count_true(c) == c.items(0).size()); }},
    {"anytrue", 1, 1, Needs::everything, [](const Call& c) { return c.boolean(count_true(c) > 0); }},
    {"chunklist", 2, 2, Needs::outermost, chunked},
    {"coalesce", 1, any_number, Needs::nothing, first_present},
    {"coalescelist", 1, any_number, Needs::nothing, first_filled},
    {"compact", 1, 1, Needs::everything, compacted},
    {"concat", 1, any_number, Needs::outermost, concatenated},
    {"contains", 2, 2, Needs::everything, [](const Call& c) { return c.boolean(equal_item(c) != nullptr); }},
    {"distinct", 1, 1, Needs::everything, without_repeats},
    {"element", 2, 2, Needs::a_glance, element_at},
    {"flatten", 1, 1, Needs::outermost, flattened},
    {"index", 2, 2, Needs::everything, index_of},
    {"keys", 1, 1, Needs::outermost, keys_of},
    {"length", 1, 1, Needs::a_glance, length_of},
    {"lookup", 2, 3, Needs::a_glance, looked_up},
    {"merge", 0, any_number, Needs::outermost, merged},
    {"one", 1, 1, Needs::a_glance, only_item},
    {"reverse", 1, 1, Needs::outermost, reversed},
    {"setintersection", 1, any_number, Needs::everything, set_intersection},
    {"setproduct", 2, any_number, Needs::outermost, product},
    {"setsubtract", 2, 2, Needs::everything, set_difference},
    {"setunion", 1, any_number, Needs::everything, set_union},
    {"slice", 3, 3, Needs::outermost, sliced},
    {"sort", 1, 1, Needs::everything, sorted},
    {"tolist", 1, 1, Needs::outermost, [](const Call& c) { return as_sequence(c, Type::list); }},
    {"tomap", 1, 1, Needs::outermost, as_map},
    {"toset", 1, 1, Needs::outermost, [](const Call& c) { return as_sequence(c, Type::set); }},
    {"values", 1, 1, Needs::outermost, values_of},
    {"zipmap", 2, 2, Needs::outermost, zipped},
};

}  // namespace

std::span<const Function> collection_functions() { return collection_table; }

}  // namespace gpulint::hcl
