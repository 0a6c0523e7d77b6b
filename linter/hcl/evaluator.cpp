#include "hcl/evaluator.hpp"

#include <cmath>
#include <map>

#include "hcl/convert.hpp"
#include "hcl/functions/function.hpp"
#include "hcl/operators.hpp"
#include "hcl/text_builder.hpp"
#include "source/decimal.hpp"
#include "source/format.hpp"

namespace gpulint::hcl {
namespace {

/// Throwing and catching takes as long as this many steps.
constexpr size_t steps_a_failure = 20;

Value constant_value(const Expression& expression) {
  if (expression.text == "null") return Value::null(expression.span);
  if (is_one_of(expression.text, {"true", "false"})) return Value::boolean(expression.text == "true", expression.span);
  const std::optional<double> amount = parse_decimal(expression.text);
  if (amount && std::abs(*amount) < largest_exact_number) return Value::number(*amount, expression.span);
  return Value::unknown("this number is out of range", expression.span);
}

/// The map that a `for` makes. Only one with `...` may give a key twice, and then each value is a list.
Value grouped(const std::vector<Entry>& entries, const Expression& loop) {
  std::map<std::string, Values> groups;
  std::vector<Entry> firsts;
  for (const Entry& entry : entries) {
    Values& group = groups[entry.key];
    if (!group.empty() && !loop.has_ellipsis) throw Failure(loop.span, format("the key `{}` comes twice", entry.key));
    if (group.empty()) firsts.push_back(entry);
    group.push_back(entry.value);
  }
  if (loop.has_ellipsis) {
    for (Entry& entry : firsts) entry.value = Value::list(std::move(groups[entry.key]), loop.span);
  }
  return Value::map(std::move(firsts), loop.span);
}

/// What a splat goes through. Null has no items, and anything else that is no list or set is its own only item.
std::span<const Value> splat_items(const Value& subject) {
  if (subject.is_sequence() || subject.is_null()) return subject.items();
  return {&subject, 1};
}

/// What `can` says of an attempt. An unknown part may yet fail.
Value can_be_evaluated(const std::optional<Value>& attempted, Span span) {
  if (!attempted) return Value::boolean(false, span);
  const Value* unknown = attempted->first_unknown();
  return unknown != nullptr ? unknown_like(*unknown) : Value::boolean(true, span);
}

}  // namespace

Scope Scope::with(std::string name, Value value) const {
  Scope inner(globals_);
  inner.innermost_ = std::make_shared<const Binding>(Binding{std::move(name), std::move(value), innermost_});
  return inner;
}

Value Scope::find(const std::string& name, Span use) const {
  for (const Binding* each = innermost_.get(); each != nullptr; each = each->outer.get()) {
    if (each->name == name) return each->value;
  }
  return attribute_of(globals_, name, use);
}

Value unknown_after(const Failure& failure) {
  return Value::unknown(format("this cannot be evaluated: {}", failure.what()), failure.span);
}

void Evaluator::spend(size_t steps, Span cause) {
  spent_ += steps;
  if (spent_ > most_steps) throw InputError(Unread::limit, cause, too_many_steps);
}

Value Evaluator::evaluate(const Expression& expression, const Scope& scope) {
  struct Depth {
    size_t& count;
    ~Depth() { --count; }
  };
  const Depth depth{++depth_};
  if (depth_ > deepest_evaluation) throw InputError(Unread::limit, expression.span, evaluated_too_deep);
  spend(1 + expression.text.size() / bytes_a_step, expression.span);
  return by_form(expression, scope);
}

Value Evaluator::evaluate_or_unknown(const Expression& expression, const Scope& scope) {
  try {
    return evaluate(expression, scope);
  } catch (const Failure& failure) {
    spend(steps_a_failure, expression.span);
    return unknown_after(failure);
  }
}

/// Nothing if it fails.
std::optional<Value> Evaluator::attempt(const Expression& expression, const Scope& scope) {
  const size_t earlier = spent_;
  try {
    return evaluate(expression, scope);
  } catch (const Failure&) {
    spend(steps_a_failure * std::min<size_t>(expression.height, spent_ - earlier), expression.span);
    return std::nullopt;
  }
}

Value Evaluator::by_form(const Expression& expression, const Scope& scope) {
  const Span span = expression.span;
  const auto operand = [&](size_t i) { return evaluate(expression.operands[i], scope); };
  switch (expression.form) {
    case Form::constant: return constant_value(expression);
    case Form::text: return Value::string(expression.text, span);
    case Form::quoted:
    case Form::heredoc:
    case Form::bare_template: return text(expression, scope);
    case Form::tuple: return tuple(expression, scope);
    case Form::object: return object(expression, scope);
    case Form::variable: return scope.find(expression.text, span);
    case Form::attribute: return attribute_of(operand(0), expression.text, span);
    case Form::index: return index(expression, scope);
    case Form::splat: return splat(expression, scope);
    case Form::call: return call(expression, scope);
    case Form::unary: return apply_unary(expression.text, operand(0), span);
    case Form::binary: return binary(expression, scope);
    case Form::conditional: return conditional(expression, scope);
    case Form::for_tuple:
    case Form::for_object:
    case Form::for_text: break;
  }
  return loop(expression, scope);
}

Value Evaluator::text(const Expression& expression, const Scope& scope) {
  yaml::Style style = yaml::Style::verbatim;
  if (expression.form == Form::quoted) style = yaml::Style::double_quoted;
  if (expression.form == Form::heredoc) style = yaml::Style::block;
  TextBuilder builder(expression.span, style);
  for (const Expression& part : expression.operands) {
    if (part.form == Form::text) {
      builder.add_literal(part.text, part.span);
    } else {
      builder.add(evaluate(part, scope), part.span);
    }
  }
  Value made = builder.finish();
  spend(made.weight(), expression.span);
  return made;
}

Value Evaluator::tuple(const Expression& expression, const Scope& scope) {
  Values items;
  for (const Expression& each : expression.operands) items.push_back(evaluate(each, scope));
  return Value::list(std::move(items), expression.span);
}

Value Evaluator::object(const Expression& expression, const Scope& scope) {
  std::vector<Entry> entries;
  for (size_t i = 0; i < expression.operands.size(); i += 2) {
    const Span span = expression.operands[i].span;
    const Value key = evaluate(expression.operands[i], scope);
    if (key.is_unknown()) return unknown_like(key);
    spend(key.weight(), span);
    std::string name = to_text(key, span);
    entries.push_back({std::move(name), evaluate(expression.operands[i + 1], scope), span});
  }
  return Value::map(std::move(entries), expression.span);
}

Value Evaluator::index(const Expression& expression, const Scope& scope) {
  const Value collection = evaluate(expression.operands[0], scope);
  const Value key = evaluate(expression.operands[1], scope);
  spend(key.weight(), expression.span);
  return item_of(collection, key, expression.span);
}

Value Evaluator::splat(const Expression& expression, const Scope& scope) {
  const Value subject = evaluate(expression.operands[0], scope);
  if (subject.is_unknown()) return unknown_like(subject);
  Values results;
  for (const Value& item : splat_items(subject)) {
    results.push_back(evaluate(expression.operands[1], scope.with("*", item)));
  }
  return Value::list(std::move(results), expression.span);
}

Value Evaluator::call(const Expression& expression, const Scope& scope) {
  if (is_one_of(expression.text, {"try", "can"})) return guarded_call(expression, scope);
  Call made{*this, expression.span, {}};
  for (const Expression& each : expression.operands) made.arguments.push_back(evaluate(each, scope));
  if (expression.has_ellipsis) {
    const Value last = made.arguments.back();
    if (last.is_unknown()) return unknown_like(last);
    if (!last.is_sequence()) throw Failure(expression.span, "only a list or a set can be expanded");
    spend(last.items().size(), expression.span);
    made.arguments.pop_back();
    made.arguments.insert(made.arguments.end(), last.items().begin(), last.items().end());
  }
  return call_function(expression.text, made);
}

/// `try` and `can`, whose arguments may fail.
Value Evaluator::guarded_call(const Expression& expression, const Scope& scope) {
  for (const Expression& each : expression.operands) {
    const std::optional<Value> value = attempt(each, scope);
    if (expression.text == "can") return can_be_evaluated(value, expression.span);
    if (value) return *value;
  }
  throw Failure(expression.span, "every argument of `try` fails");
}

Value Evaluator::binary(const Expression& expression, const Scope& scope) {
  if (is_one_of(expression.text, {"&&", "||"})) return logical(expression, scope);
  const Value left = evaluate(expression.operands[0], scope);
  const Value right = evaluate(expression.operands[1], scope);
  spend(right.weight(), expression.span);
  if (!left.is_collection()) spend(left.weight(), expression.span);
  return apply_binary(expression.text, left, right, expression.span);
}

/// One side that settles the result does so even if the other fails, or is unknown.
Value Evaluator::logical(const Expression& expression, const Scope& scope) {
  const bool settling = expression.text == "||";
  std::optional<Value> unknown;
  bool fails = false;
  for (const Expression& each : expression.operands) {
    const std::optional<Value> side = attempt(each, scope);
    if (!side || side->is_null()) {
      fails = true;
    } else if (side->is_unknown()) {
      unknown = unknown_like(*side);
    } else if (to_boolean(*side, each.span) == settling) {
      return Value::boolean(settling, expression.span);
    }
  }
  if (unknown) return *unknown;
  if (fails) throw Failure(expression.span, "true or false is needed on both sides");
  return Value::boolean(!settling, expression.span);
}

/// The result that is not taken still has a say in the type.
Value Evaluator::conditional(const Expression& expression, const Scope& scope) {
  const Value condition = evaluate(expression.operands[0], scope);
  if (condition.is_unknown()) return unknown_like(condition);
  const bool holds = to_boolean(condition, expression.operands[0].span);
  Value taken = evaluate(expression.operands[holds ? 1 : 2], scope);
  if (taken.is(Type::string) || taken.is_null() || taken.is_unknown()) return taken;
  const Value other = attempt(expression.operands[holds ? 2 : 1], scope).value_or(Value());
  spend(taken.weight() + other.weight(), expression.span);
  return unified({taken, other})[0];
}

Value Evaluator::loop(const Expression& expression, const Scope& scope) {
  const std::vector<Expression>& parts = expression.operands;
  const Value collection = evaluate(parts[loop_collection], scope);
  if (collection.is_unknown()) return unknown_like(collection);
  spend(collection.count(), expression.span);
  Values items;
  std::vector<Entry> entries;
  for (const auto& [key, item] : pairs_of(collection, parts[loop_collection].span)) {
    const Scope inner = scope.with(parts[loop_key_name].text, key).with(parts[loop_value_name].text, item);
    const Value condition = evaluate(parts[loop_condition], inner);
    if (condition.is_unknown()) return unknown_like(condition);
    if (!to_boolean(condition, parts[loop_condition].span)) continue;
    if (expression.form != Form::for_object) {
      items.push_back(evaluate(parts[loop_value], inner));
      continue;
    }
    const Value name = evaluate(parts[loop_key], inner);
    if (name.is_unknown()) return unknown_like(name);
    spend(name.weight(), expression.span);
    std::string key_text = to_text(name, parts[loop_key].span);
    entries.push_back({std::move(key_text), evaluate(parts[loop_value], inner), name.span()});
  }
  if (expression.form == Form::for_object) return grouped(entries, expression);
  if (expression.form == Form::for_tuple) return Value::list(std::move(items), expression.span);
  TextBuilder builder(expression.span, yaml::Style::verbatim);
  for (const Value& item : items) builder.add(item, expression.span);
  return builder.finish();
}

}  // namespace gpulint::hcl
