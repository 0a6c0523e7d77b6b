#include "dynamic/readers.hpp"

namespace gpulint::dynamic {

Kinds kinds_read() {
  return {"ValidatingAdmissionPolicy",
          "ValidatingAdmissionPolicyBinding",
          "MutatingAdmissionPolicy",
          "MutatingAdmissionPolicyBinding",
          "ValidatingWebhookConfiguration",
          "MutatingWebhookConfiguration",
          "ConfigMap",
          "Assign",
          "AssignImage",
          "AssignMetadata",
          "ModifySet",
          "ConstraintTemplate",
          "Config"};
}

Steps read_steps(const Inventory& inventory, Diagnostics& diagnostics) {
  Steps steps;
  read_admission_policies(inventory, diagnostics, steps);
  read_gatekeeper_mutators(inventory, diagnostics, steps);
  read_gatekeeper_constraints(inventory, diagnostics, steps);
  read_webhooks(inventory, diagnostics, steps);
  sort_stably(steps,
              [](const auto& left, const auto& right) { return left->description.phase < right->description.phase; });
  return steps;
}

Evidence skipped(const InputError& error, Diagnostics& diagnostics) {
  diagnostics.skip(error.code, error.span, error.what());
  return {error.span, error.what()};
}

Evidence if_partial(const Object& object) {
  if (!object.partial) return {};
  return {object.span, format("a patch that gpulint cannot apply may change {} {}", object.kind, object.name)};
}

}  // namespace gpulint::dynamic
