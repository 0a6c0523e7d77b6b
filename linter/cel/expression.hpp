// The tree that the parser makes and the evaluator walks.
#pragma once

#include "cel/program.hpp"

namespace gpulint::cel {

struct Function;
class Regexes;

struct Expression {
  enum class Kind : uint8_t {
    constant,
    /// One of the scope's, by `name`.
    variable,
    /// One that a macro binds, by `slot`.
    local,
    /// The field `name` of the operand; whether it has that field.
    select,
    has,
    index,
    /// A member's target is the first operand. An operator is a function that is named by its symbol.
    call,
    /// `&&` and `||`, of two operands or more; `?:`.
    conjunction,
    disjunction,
    choice,
    /// `or` and `orValue`, whose argument is evaluated only if it is needed.
    fallback,
    list,
    /// Keys and values alternate. An object literal has its type as its `name`.
    map,
    // Macros. The operands are the range, perhaps a predicate, and the body.
    all,
    exists,
    exists_one,
    filter,
    transform_list,
    transform_map,
    transform_entries,
    optional_map,
    optional_flat_map,
    bind,
  };

  Kind kind = Kind::constant;
  std::string name{};
  std::vector<Expression> operands{};
  Value constant{};
  /// `.?` or `[?]`.
  bool is_optional = false;
  /// An item or a value of a literal that is marked with `?`.
  bool is_omissible = false;
  /// For a local: its place among those that are bound.
  size_t slot = 0;
  /// For a macro that loops: how many variables it binds.
  size_t variable_count = 0;
  /// Of the tree from here down.
  size_t height = 1;
  std::vector<const Function*> overloads{};
  std::shared_ptr<Regexes> regexes{};
};

/// Throws InputError.
Expression parse(std::string_view text, Span span, Placeholders placeholders);

}  // namespace gpulint::cel
