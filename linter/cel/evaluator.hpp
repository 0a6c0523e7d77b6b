// One evaluation of an expression. evaluator.cpp has the operators and literals, and macros.cpp the loops.
#pragma once

#include "cel/expression.hpp"

namespace gpulint::cel {

/// Thrown when an evaluation passes the limit on cost.
struct TooCostly {};

/// A constant boolean, or a failure.
Value truth_of(const Value& value, const void* site);
/// That a function or an operator takes no such value, which rests on the value's type.
Value wrong_type(std::string_view what, const Value& value);

/// A map as it is put together.
struct Entries {
  /// What becomes of a key that is there already.
  enum class Repeat : uint8_t { fails, replaces };

  /// Absent, or the failure that a bad key makes.
  Value add(const Value& key, const Value& item, const void* site, Repeat repeat = Repeat::fails);

  std::vector<Value> keys;
  std::vector<Value> items;
  /// What the keys rest on.
  Trail trail;
};

class Evaluator {
 public:
  explicit Evaluator(Scope& scope) : scope_(scope) {}

  /// Never absent. Throws TooCostly.
  Value evaluate(const Expression& expression);

 private:
  struct Range;
  struct Gathered;

  void charge(size_t cost);
  Value truth(const Expression& expression) { return truth_of(evaluate(expression), &expression); }
  Value variable(const Expression& expression);
  Value select(const Expression& expression);
  Value index(const Expression& expression);
  Value operands(const Expression& expression, std::vector<Value>& values);
  Value call(const Expression& expression);
  Value junction(const Expression& expression);
  Value choice(const Expression& expression);
  Value fallback(const Expression& expression);
  Value literal(const Expression& expression);
  Value map_literal(const Expression& expression, const std::vector<Value>& values, const Trail& trail);

  Value loop(const Expression& macro);
  Value evaluate_at(const Expression& body, const Range& range, size_t position);
  Value quantify(const Expression& macro, const Range& range);
  Value gather(const Expression& macro, const Range& range);
  Value gather_one(const Expression& macro, const Range& range, size_t position, Gathered& gathered);
  Value gather_entries(const Expression& macro, const Value& map, Gathered& gathered);
  Value evaluate_with(const Expression& body, const Value& local);
  Value map_optional(const Expression& macro);

  Scope& scope_;
  std::vector<Value> locals_;
  size_t cost_ = 0;
};

}  // namespace gpulint::cel
