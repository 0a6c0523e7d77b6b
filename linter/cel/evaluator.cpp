#include "cel/evaluator.hpp"

#include <cmath>

#include "cel/junction.hpp"
#include "cel/library/function.hpp"
#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::cel {
namespace {

/// What a selection or an index gives, once it is known what is there.
Value reached(Value found, bool is_optional, std::string_view key) {
  if (found.is_failure()) return found;
  if (is_optional) return Value::optional(std::move(found));
  return found.exists() ? found : Value::error("no such key: " + std::string(key)).resting_on(found.trail());
}

Value list_item(const Value& list, const Value& position, const void* site) {
  if (!position.is_number()) return wrong_type("a list's index", position).resting_on(list.trail());
  const long double number = position.as_number();
  const Trail trail = frozen(position, site).trail();
  if (std::floor(number) != number) return Value::error("an index is no whole number").resting_on(list.trail() | trail);
  const bool is_within = number >= 0 && number < static_cast<long double>(list.count());
  return list.item(is_within ? static_cast<size_t>(number) : list.count(), site).resting_on(trail);
}

bool can_be_key(const Value& value) {
  return value.is(Type::string) || value.is(Type::boolean) || value.is(Type::integer) ||
         value.is(Type::unsigned_integer);
}

Value wrongly_marked(const Value& item) { return wrong_type("what is marked with `?`", item); }

Value list_literal(const Expression& expression, const std::vector<Value>& values, const Trail& trail) {
  std::vector<Value> items;
  for (size_t place = 0; place < values.size(); ++place) {
    Value item = values[place];
    if (expression.operands[place].is_omissible) {
      if (!item.is(Type::optional)) return wrongly_marked(item).resting_on(trail);
      item = item.content();
    }
    if (item.exists()) items.push_back(std::move(item));
  }
  return Value::list(std::move(items)).resting_on(trail);
}

}  // namespace

Value wrong_type(std::string_view what, const Value& value) {
  if (value.is_failure()) return value;
  return Value::error(format("{} cannot be of type {}", what, type_name(value))).resting_on(value.trail());
}

Value truth_of(const Value& value, const void* site) {
  return value.is(Type::boolean) ? condition(value, site) : wrong_type("a condition", value);
}

Value Entries::add(const Value& key, const Value& item, const void* site, Repeat repeat) {
  if (!can_be_key(key)) return wrong_type("a map's key", key);
  const Value fixed = frozen(key, site);
  trail |= fixed.trail();
  const Value* same = first_where(keys, [&](const Value& each) { return equals(each, fixed, site).as_boolean(); });
  if (same != nullptr) {
    if (repeat == Repeat::fails) return Value::error("a map has a key twice: " + key.json()).resting_on(trail);
    items[static_cast<size_t>(same - keys.data())] = item;
    return {};
  }
  keys.push_back(fixed);
  items.push_back(item);
  return {};
}

void Evaluator::charge(size_t cost) {
  cost_ += cost;
  if (cost_ > limits::expression_cost) throw TooCostly();
}

Value Evaluator::evaluate(const Expression& expression) {
  using Kind = Expression::Kind;
  charge(1);
  switch (expression.kind) {
    case Kind::constant: return expression.constant;
    case Kind::variable: return variable(expression);
    case Kind::local: return locals_[expression.slot];
    case Kind::select:
    case Kind::has: return select(expression);
    case Kind::index: return index(expression);
    case Kind::call: return call(expression);
    case Kind::conjunction:
    case Kind::disjunction: return junction(expression);
    case Kind::choice: return choice(expression);
    case Kind::fallback: return fallback(expression);
    case Kind::list:
    case Kind::map: return literal(expression);
    case Kind::optional_map:
    case Kind::optional_flat_map: return map_optional(expression);
    case Kind::bind: return evaluate_with(expression.operands[1], evaluate(expression.operands[0]));
    default: return loop(expression);
  }
}

Value Evaluator::variable(const Expression& expression) {
  const std::string& name = expression.name;
  if (Value value = scope_.variable(name); value.exists()) return value;
  if (is_type_name(name)) return Value::type_named(name);
  return Value::unknown(format("gpulint has no value for `{}`", name));
}

Value Evaluator::select(const Expression& expression) {
  const Expression& from = expression.operands[0];
  bool is_optional = expression.is_optional;
  std::optional<Value> found;
  if (from.kind == Expression::Kind::variable) found = scope_.field(from.name, expression.name);
  if (!found) {
    Value target = evaluate(from);
    if (target.is(Type::optional)) {
      is_optional = true;
      target = target.content();
    }
    // cel-go takes a test for presence on what has no fields as false, and only a plain selection as an error.
    found = target.select(expression.name);
  }
  if (expression.kind != Expression::Kind::has || found->is_failure()) {
    return reached(*std::move(found), is_optional, expression.name);
  }
  return Value::boolean(found->exists()).resting_on(found->trail());
}

Value Evaluator::index(const Expression& expression) {
  Value target = evaluate(expression.operands[0]);
  if (target.is_failure()) return target;
  const bool is_optional = expression.is_optional || target.is(Type::optional);
  if (target.is(Type::optional)) target = target.content();
  if (!target.exists()) return Value::optional(target);
  const Value key = evaluate(expression.operands[1]);
  if (key.is_failure()) return key.resting_on(target.trail());
  charge(target.weight());
  const Value found = target.is(Type::list) ? list_item(target, key, &expression) : look_up(target, key, &expression);
  return reached(found, is_optional, found.exists() || key.is(Type::string) ? key.text() : key.json());
}

/// Evaluates them all into `values`. Absent, or the failure that a strict operation on them has: an error is one
/// whatever the others are, and so outweighs what is unknown.
Value Evaluator::operands(const Expression& expression, std::vector<Value>& values) {
  Value unknown;
  values.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) {
    const Value& value = values.emplace_back(evaluate(operand));
    if (value.is(Type::error)) return value;
    if (value.is(Type::unknown) && !unknown.exists()) unknown = value;
    charge(value.weight());
  }
  if (!unknown.exists()) return unknown;
  for (const Value& value : values) unknown = std::move(unknown).resting_on(value.trail());
  return unknown;
}

Value Evaluator::call(const Expression& expression) {
  if (expression.overloads.empty()) return Value::unknown(format("gpulint cannot evaluate `{}`", expression.name));
  std::vector<Value> values;
  if (Value failure = operands(expression, values); failure.exists()) return failure;
  Value result = invoke(expression.overloads, {values, &expression, expression.regexes.get()}, scope_.rules_out_errors);
  charge(result.weight());
  return result;
}

Value Evaluator::junction(const Expression& expression) {
  Junction joined(expression.kind == Expression::Kind::conjunction ? Quantifier::all : Quantifier::any);
  for (const Expression& operand : expression.operands) {
    if (Value value = truth(operand); joined.is_decided_by(value)) return value;
  }
  return joined.undecided();
}

Value Evaluator::choice(const Expression& expression) {
  Value chosen = truth(expression.operands[0]);
  if (chosen.is_failure()) return chosen;
  return evaluate(expression.operands[chosen.as_boolean() ? 1 : 2]).resting_on(chosen.trail());
}

Value Evaluator::fallback(const Expression& expression) {
  Value first = evaluate(expression.operands[0]);
  // cel-go passes on what is no optional, and policies count on that.
  if (!first.is(Type::optional)) return first;
  const bool unwraps = expression.name == "orValue";
  if (Value content = first.content(); content.exists()) return unwraps ? content : first;
  Value second = evaluate(expression.operands[1]).resting_on(first.trail());
  return unwraps || second.is(Type::optional) ? second : wrong_type("the argument of `or`", second);
}

/// A list or a map. It rests on all its parts, since an error in any is an error of the whole.
Value Evaluator::literal(const Expression& expression) {
  if (!expression.name.empty() && !is_one_of(before(expression.name, "."), {"Object", "JSONPatch"})) {
    return Value::unknown(format("gpulint does not know the type {}", expression.name));
  }
  std::vector<Value> values;
  if (Value failure = operands(expression, values); failure.exists()) return failure;
  Trail trail;
  for (const Value& value : values) trail |= value.trail();
  if (expression.kind == Expression::Kind::list) return list_literal(expression, values, trail);
  return map_literal(expression, values, trail);
}

Value Evaluator::map_literal(const Expression& expression, const std::vector<Value>& values, const Trail& trail) {
  Entries entries;
  for (size_t place = 1; place < values.size(); place += 2) {
    const Value& key = values[place - 1];
    Value item = values[place];
    if (expression.operands[place].is_omissible) {
      if (!item.is(Type::optional)) return wrongly_marked(item).resting_on(trail);
      item = item.content();
    }
    if (!item.exists()) continue;
    charge(entries.keys.size());
    // The specification makes a repeated key an error, but the API server takes the last.
    const Value failure = entries.add(key, item, &expression, Entries::Repeat::replaces);
    if (failure.exists()) return failure.resting_on(trail);
  }
  return Value::map(std::move(entries.keys), std::move(entries.items)).resting_on(trail | entries.trail);
}

}  // namespace gpulint::cel
