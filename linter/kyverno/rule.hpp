// One rule of a ClusterPolicy or a Policy.
#pragma once

#include "kyverno/action.hpp"
#include "kyverno/cel_rule.hpp"
#include "kyverno/installation.hpp"

namespace gpulint::kyverno {

inline bool applies_one(const Object& policy) { return policy.spec()["applyRules"].text() == "One"; }

/// Whether a rule is enforced, and the line that says so.
struct Enforcement {
  Value is_on;
  Span span;
};

class Rule {
 public:
  enum class Kind : uint8_t { validate, mutate, verify_images };

  struct Result {
    /// It is skipped if the rule does not match, or is not understood.
    Outcome outcome{};
    /// Set if it is not understood.
    Evidence doubt{};
    /// Set if it would have had an effect but for this line, in which case it is skipped.
    Evidence excuse{};
  };

  Rule(const Object& policy, const yaml::Node& node, Kind kind, std::shared_ptr<const Setting> setting);

  const std::string& name() const { return node_["name"].text(); }
  /// "rule pin of ClusterPolicy pools".
  const std::string& title() const { return title_; }
  /// Whether it is about any kind that gpulint asks about.
  bool is_relevant() const;
  /// Compiles its CEL, and finds whether it can be evaluated at all. It must come before all that follows.
  void compile(Diagnostics& diagnostics);
  /// As `Step::scope_in`.
  std::string scope_in(const Value& name_space) const;
  Requirement home() const { return match_.home(); }
  /// Adds its ConfigMaps, exceptions and assumptions.
  void describe(dynamic::Step::Description& description) const;

  /// `object` starts as the request's, and is patched if a mutation passes. With `errors_refuse`, the trail of a
  /// failure need not tell it from an error.
  Result run(const dynamic::Request& request, bool traces_scope, bool errors_refuse, yaml::Node& object) const;

 private:
  struct Exception {
    const Object* object;
    Match match;
    Conditions conditions;
  };

  void read_exceptions();
  Value selects(const Subject& subject) const;
  Enforcement enforcement(const Subject& subject) const;
  /// The rule's `failureAction`, or else its policy's.
  const yaml::Node& failure_action() const;
  bool allows_existing_violations() const;
  Outcome act(Scope& scope, yaml::Node& object) const;
  Outcome check(Scope& scope) const;
  Outcome old_outcome(Scope& scope, Subject subject) const;
  Result attempt(const dynamic::Request& request, const Subject& subject, bool errors_refuse, yaml::Node& object) const;
  void excuse(Result& result, const dynamic::Request& request, Subject subject) const;

  const Object& policy_;
  yaml::Node node_;
  Kind kind_;
  std::shared_ptr<const Setting> setting_;
  std::string title_;
  /// Empty for a ClusterPolicy.
  std::string home_;
  Match match_;
  Match exclude_;
  Context context_;
  Conditions preconditions_;
  Action action_;
  std::vector<Exception> exceptions_;
  std::optional<CelCheck> cel_check_;
  /// The policy's `webhookConfiguration.matchConditions`.
  std::optional<dynamic::CelPolicy> webhook_conditions_;
  /// Set if it cannot be evaluated.
  Evidence opaque_;
};

}  // namespace gpulint::kyverno
