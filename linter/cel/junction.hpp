#pragma once

#include "cel/value.hpp"

namespace gpulint::cel {

/// How many of some booleans must be true: `all` for `&&`, and `any` for `||`.
enum class Quantifier : uint8_t { all, any };

/// Joins booleans as `&&` and `||` do: the order does not matter, and one decisive operand outweighs any failure.
class Junction {
 public:
  explicit Junction(Quantifier quantifier) : decisive_(quantifier == Quantifier::any) {}

  /// Takes a constant boolean or a failure. If this is true, `operand` is the result, and rests on nothing else.
  bool is_decided_by(const Value& operand);
  /// The result if no operand decided it. It rests on them all.
  Value undecided() const;

 private:
  bool decisive_;
  Value failure_;
  Trail trail_;
};

}  // namespace gpulint::cel
