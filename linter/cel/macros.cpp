// The macros, which bind variables.
#include "cel/evaluator.hpp"
#include "cel/junction.hpp"

namespace gpulint::cel {

/// What a loop goes through.
struct Evaluator::Range {
  Value collection;
  /// What the first variable takes: a list's items, or its positions if there are two variables; a map's keys.
  std::vector<Value> firsts{};
  /// Empty if there is one variable.
  std::vector<Value> seconds{};

  /// That the element is there.
  Trail presence(size_t position) const {
    return seconds.empty() ? firsts[position].trail() : seconds[position].trail();
  }
};

struct Evaluator::Gathered {
  Entries entries;
  /// What was read of every element, kept or not.
  Trail trail;
};

Value Evaluator::loop(const Expression& macro) {
  Range range{evaluate(macro.operands[0])};
  const Value& collection = range.collection;
  if (!collection.is_collection()) return wrong_type("the range of a macro", collection);
  charge(collection.count());
  if (macro.variable_count == 2) range.seconds = collection.items();
  if (collection.is(Type::map)) {
    range.firsts = collection.keys();
  } else if (macro.variable_count == 1) {
    range.firsts = collection.items();
  } else {
    const Trail order = collection.node() == nullptr ? collection.extent(&macro) : Trail();
    for (size_t position = 0; position < collection.count(); ++position) {
      range.firsts.push_back(Value::integer(static_cast<int64_t>(position)).resting_on(order));
    }
  }
  const bool quantifies = macro.kind == Expression::Kind::all || macro.kind == Expression::Kind::exists;
  return quantifies ? quantify(macro, range) : gather(macro, range);
}

Value Evaluator::evaluate_at(const Expression& body, const Range& range, size_t position) {
  const size_t bound = locals_.size();
  locals_.push_back(range.firsts[position]);
  if (!range.seconds.empty()) locals_.push_back(range.seconds[position]);
  Value result = evaluate(body).resting_on(range.presence(position));
  locals_.resize(bound);
  return result;
}

Value Evaluator::quantify(const Expression& macro, const Range& range) {
  const Expression& body = macro.operands[1];
  Junction joined(macro.kind == Expression::Kind::all ? Quantifier::all : Quantifier::any);
  for (size_t position = 0; position < range.firsts.size(); ++position) {
    if (Value value = truth_of(evaluate_at(body, range, position), &body); joined.is_decided_by(value)) return value;
  }
  return joined.undecided().resting_on(range.collection.extent(&macro));
}

/// Adds what one element gives. Absent, or a failure.
Value Evaluator::gather_one(const Expression& macro, const Range& range, size_t position, Gathered& gathered) {
  using Kind = Expression::Kind;
  const bool only_filters = macro.kind == Kind::filter || macro.kind == Kind::exists_one;
  Value is_kept = Value::boolean(true);
  if (only_filters || macro.operands.size() == 3) {
    is_kept = truth_of(evaluate_at(macro.operands[1], range, position), &macro.operands[1]);
    gathered.trail |= is_kept.trail();
    if (is_kept.is_failure()) return is_kept;
    if (!is_kept.as_boolean()) return {};
  }
  Value item = only_filters ? range.firsts[position] : evaluate_at(macro.operands.back(), range, position);
  item = std::move(item).resting_on(is_kept.trail());
  gathered.trail |= item.trail();
  if (item.is_failure() && !only_filters) return item;
  charge(item.weight());
  if (macro.kind == Kind::transform_map) {
    charge(gathered.entries.keys.size());
    return gathered.entries.add(range.firsts[position].resting_on(item.trail()), item, &macro);
  }
  if (macro.kind == Kind::transform_entries) return gather_entries(macro, item, gathered);
  gathered.entries.items.push_back(std::move(item));
  return {};
}

/// Adds the entries that the body of `transformMapEntry` gives. Absent, or a failure.
Value Evaluator::gather_entries(const Expression& macro, const Value& map, Gathered& gathered) {
  if (!map.is(Type::map)) return wrong_type("an entry", map);
  gathered.trail |= map.extent(&macro);
  const std::vector<Value> keys = map.keys();
  const std::vector<Value> items = map.items();
  for (size_t place = 0; place < keys.size(); ++place) {
    charge(gathered.entries.keys.size());
    if (Value failure = gathered.entries.add(keys[place], items[place], &macro); failure.exists()) return failure;
  }
  return {};
}

/// The macros that visit every element, and fail if any does. That none does rests on them all; where errors need not
/// be ruled out, an item of the result rests only on the element that it came from.
Value Evaluator::gather(const Expression& macro, const Range& range) {
  using Kind = Expression::Kind;
  Gathered gathered;
  Value unknown;
  for (size_t position = 0; position < range.firsts.size(); ++position) {
    Value failure = gather_one(macro, range, position, gathered);
    if (failure.is(Type::error)) return failure;
    if (failure.exists() && !unknown.exists()) unknown = std::move(failure);
  }
  Entries& entries = gathered.entries;
  const Trail whole = gathered.trail | entries.trail | range.collection.extent(&macro);
  if (unknown.exists()) return unknown.resting_on(whole);
  if (macro.kind == Kind::exists_one) return Value::boolean(entries.items.size() == 1).resting_on(whole);
  if (macro.kind == Kind::transform_map || macro.kind == Kind::transform_entries) {
    return Value::map(std::move(entries.keys), std::move(entries.items)).resting_on(whole);
  }
  return Value::list(std::move(entries.items), whole)
      .resting_on(scope_.rules_out_errors ? whole : range.collection.trail());
}

Value Evaluator::evaluate_with(const Expression& body, const Value& local) {
  locals_.push_back(local);
  Value result = evaluate(body);
  locals_.pop_back();
  return result;
}

/// `optMap` and `optFlatMap`.
Value Evaluator::map_optional(const Expression& macro) {
  const Value target = evaluate(macro.operands[0]);
  if (!target.is(Type::optional)) return wrong_type("the target of " + macro.name, target);
  const Value content = target.content();
  if (!content.exists()) return Value::optional(content);
  Value result = evaluate_with(macro.operands[1], content).resting_on(content.trail());
  if (result.is_failure()) return result;
  if (macro.kind == Expression::Kind::optional_map) return Value::optional(result);
  return result.is(Type::optional) ? result : wrong_type("the result of optFlatMap", result);
}

}  // namespace gpulint::cel
