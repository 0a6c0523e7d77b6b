// Works out expressions. Whatever depends on an unknown value is unknown, and the rest of a collection stays known.
#pragma once

#include <utility>

#include "hcl/limits.hpp"
#include "hcl/syntax.hpp"
#include "hcl/value.hpp"

namespace gpulint::hcl {

/// The names that an expression can use. Cheap to copy.
class Scope {
 public:
  Scope() = default;
  /// `globals` is a map, or lazy.
  explicit Scope(Value globals) : globals_(std::move(globals)) {}

  Scope with(std::string name, Value value) const;
  /// Throws Failure.
  Value find(const std::string& name, Span use) const;

 private:
  struct Binding {
    std::string name;
    Value value;
    std::shared_ptr<const Binding> outer;
  };

  Value globals_;
  std::shared_ptr<const Binding> innermost_;
};

/// What `file`, `templatefile` and `fileset` can see. Paths are as the expression gave them.
class Files {
 public:
  virtual ~Files() = default;

  virtual std::string absolute(const std::string& path) const = 0;
  /// Null if it is not in the input.
  virtual const SourceFile* open(const std::string& path) = 0;
  /// Every file at any depth, relative to the folder; nothing if that is not in the input.
  virtual std::optional<Strings> list(const std::string& folder) = 0;
};

class Evaluator {
 public:
  explicit Evaluator(Files& reachable) : files(reachable) {}

  /// Throws Failure, and InputError at a limit.
  Value evaluate(const Expression& expression, const Scope& scope);
  /// The same, but a failure gives an unknown value with the failure as its reason.
  Value evaluate_or_unknown(const Expression& expression, const Scope& scope);

  /// Counts work towards the limit. Throws InputError.
  void spend(size_t steps, Span cause);
  /// Starts the count again, and gives what it had come to.
  size_t take_spent() { return std::exchange(spent_, 0); }

  Files& files;

 private:
  Value by_form(const Expression& expression, const Scope& scope);
  std::optional<Value> attempt(const Expression& expression, const Scope& scope);
  Value text(const Expression& expression, const Scope& scope);
  Value tuple(const Expression& expression, const Scope& scope);
  Value object(const Expression& expression, const Scope& scope);
  Value index(const Expression& expression, const Scope& scope);
  Value splat(const Expression& expression, const Scope& scope);
  Value call(const Expression& expression, const Scope& scope);
  Value guarded_call(const Expression& expression, const Scope& scope);
  Value binary(const Expression& expression, const Scope& scope);
  Value logical(const Expression& expression, const Scope& scope);
  Value conditional(const Expression& expression, const Scope& scope);
  Value loop(const Expression& expression, const Scope& scope);

  size_t spent_ = 0;
  size_t depth_ = 0;
};

/// The unknown value that stands for what failed.
Value unknown_after(const Failure& failure);

}  // namespace gpulint::hcl
