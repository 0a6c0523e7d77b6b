#include "cel/junction.hpp"

namespace gpulint::cel {

bool Junction::is_decided_by(const Value& operand) {
  if (operand.is(Type::boolean) && operand.as_boolean() == decisive_) return true;
  // What is unknown may yet be decisive, and so outweighs an error.
  if (operand.is_failure() && operand.type() > failure_.type()) failure_ = operand;
  trail_ |= operand.trail();
  return false;
}

Value Junction::undecided() const {
  return (failure_.exists() ? failure_ : Value::boolean(!decisive_)).resting_on(trail_);
}

}  // namespace gpulint::cel
