// The part of a policy that is written in CEL. Kubernetes, Gatekeeper and Kyverno give it the same shape.
#pragma once

#include "dynamic/request_scope.hpp"

namespace gpulint::dynamic {

/// Who evaluates the policy.
enum class Engine : uint8_t {
  /// Match conditions see no variables, and a null `namespaceObject`.
  kubernetes,
  /// Match conditions see a null `namespaceObject`. It adds the variables `anyObject` and `params`.
  gatekeeper,
  /// It has more of CEL than the API server would store.
  kyverno,
};

class CelPolicy {
 public:
  /// Reads `variables`, `matchConditions`, `validations`, `auditAnnotations`, `mutations` and `failurePolicy` of
  /// `spec`, any of which may be missing. Throws InputError, at its line, for an expression that does not compile.
  CelPolicy(const yaml::Node& spec, std::string title, Engine engine);

  /// Whether the match conditions hold. An error in them is unknown.
  Match conditions(const Request& request, const cel::Value& params) const;
  /// The match conditions, and then the validations. `params` is null if there are none.
  Decision validate(const Request& request, const cel::Value& params) const;
  /// The match conditions, and then each mutation on what the last one left.
  Decision mutate(const Request& request, const cel::Value& params) const;

  /// Whether an error refuses the request.
  bool fails_closed() const { return failure_policy_.text() != "Ignore"; }

 private:
  struct Mutation {
    Clause clause;
    bool is_json_patch;
  };
  struct Gate;

  /// `list` is the key of `spec` under which it stands.
  Clause compile(const yaml::Node& expression, std::string label, std::string_view list) const;
  RequestScope scope_for(const Request& request, const cel::Value& params) const;
  Gate gate(const Request& request, const cel::Value& params) const;
  Decision failed(const cel::Value& failure, Span span) const;
  Decision run_validation(const Clause& validation, RequestScope& scope) const;
  Decision run_validations(const Request& request, const cel::Value& params) const;
  Decision run_mutations(const Request& request, const cel::Value& params) const;

  std::string title_;
  Engine engine_;
  bool has_params_;
  yaml::Node failure_policy_;
  std::vector<Clause> variables_;
  std::vector<Clause> conditions_;
  std::vector<Clause> validations_;
  std::vector<Clause> annotations_;
  std::vector<Mutation> mutations_;
};

}  // namespace gpulint::dynamic
