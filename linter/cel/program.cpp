#include "cel/program.hpp"

#include "cel/evaluator.hpp"
#include "source/limits.hpp"

namespace gpulint::cel {

Program::Program(std::string_view text, Span span, Placeholders placeholders)
    : root_(std::make_shared<const Expression>(parse(text, span, placeholders))) {}

Value Program::evaluate(Scope& scope) const {
  try {
    return Evaluator(scope).evaluate(*root_);
  } catch (const TooCostly&) {
    return Value::unknown(limits::expression_too_costly);
  }
}

Value Program::decide(Scope& scope) const { return truth_of(evaluate(scope), site()); }

}  // namespace gpulint::cel
