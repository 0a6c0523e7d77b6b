// Terraform's functions. One that is not here gives an unknown value.
#pragma once

#include "hcl/convert.hpp"
#include "hcl/evaluator.hpp"

namespace gpulint::hcl {

/// The arguments of one call. Asking for one as a type that it cannot have throws Failure.
struct Call {
  Evaluator& evaluator;
  Span span;
  Values arguments;

  const Value& operator[](size_t i) const { return arguments[i]; }
  size_t size() const { return arguments.size(); }
  std::string text(size_t i) const { return to_text(arguments[i], span); }
  double number(size_t i) const { return to_number(arguments[i], span); }
  int64_t integer(size_t i) const { return to_integer(arguments[i], span); }
  std::span<const Value> items(size_t i) const;
  Values copy_of_items(size_t i) const { return {items(i).begin(), items(i).end()}; }
  std::span<const Entry> entries(size_t i) const;

  [[noreturn]] void fail(const std::string& message) const { throw Failure(span, message); }
  Value boolean(bool truth) const { return Value::boolean(truth, span); }
  Value amount(double result) const { return Value::number(result, span); }
  Value list(Values results) const { return Value::list(std::move(results), span); }
  Value string(std::string result) const { return Value::string(std::move(result), span); }
  /// A string made from the first argument, which keeps that argument's place.
  Value edited(std::string result) const { return Value::string(std::move(result), arguments[0].span()); }
};

/// How much of its arguments a function must know, or else its result is unknown.
enum class Needs : uint8_t {
  nothing,
  /// Their outermost values. It does not go through their children, and costs one step.
  a_glance,
  outermost,
  everything,
};

constexpr size_t any_number = std::string::npos;

struct Function {
  std::string_view name;
  size_t fewest_arguments;
  size_t most_arguments;
  Needs needs;
  Value (*run)(const Call&);
};

std::span<const Function> collection_functions();
std::span<const Function> number_functions();
std::span<const Function> string_functions();
std::span<const Function> format_functions();
std::span<const Function> encoding_functions();

Value call_function(const std::string& name, const Call& call);

}  // namespace gpulint::hcl
