// Kyverno policies from text, and pods to ask them about.
#pragma once

#include <doctest/doctest.h>

#include "kyverno/scalars.hpp"
#include "kyverno/steps.hpp"
#include "made_up.hpp"

namespace gpulint::kyverno_test {

using dynamic::Answer;
using dynamic::Decision;
using dynamic::Request;
using kyverno::parse_document;
using yaml::Node;

/// `spec` holds the entries of a flow map. No scalar has a span, so all are the tenant's.
inline Request pod(const std::string& spec, const std::string& metadata = "", const std::string& space = "acme") {
  const std::string own = format("metadata: {{name: job, namespace: {}, {}}}", space, metadata);
  const std::string labels = format("{{kubernetes.io/metadata.name: {0}, team: {0}}}", space);
  return {.object = parse_document(format("{{apiVersion: v1, kind: Pod, {}, spec: {{{}}}}}", own, spec)),
          .name_space = space,
          .namespace_object =
              parse_document(format("{{kind: Namespace, metadata: {{name: {}, labels: {}}}}}", space, labels)),
          .is_traced = true};
}

inline const std::string on_pods = "match: {any: [{resources: {kinds: [Pod]}}]}, ";
inline const std::string enforce = "validationFailureAction: Enforce";
inline const std::string pin = "validate: {pattern: {spec: {nodeSelector: {pool: own}}}}";

/// A ClusterPolicy. `rule` and `settings` hold the entries of flow maps.
inline std::string policy(const std::string& rule, const std::string& settings = enforce) {
  return format(
      "---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: pools}}\n"
      "spec: {{rules: [{{name: pin, {}}}],\n  {}}}\n",
      rule, settings);
}

inline std::string denial(const std::string& condition) { return "deny: {conditions: {any: [{" + condition + "}]}}"; }

/// Three rules that mutate.
inline const std::string env_for_each =
    R"(mutate: {foreach: [{list: request.object.spec.containers, patchStrategicMerge:
  {spec: {containers: [{name: '{{ element.name }}', env: [{name: GPUS, value: none}]}]}}}]})";
inline const std::string added_toleration =
    R"(mutate: {patchesJson6902: '[{op: add, path: /spec/tolerations/-, value: {key: own}}]'})";
inline const std::string default_class =
    "mutate: {patchStrategicMerge: {spec: {+(runtimeClassName): kata, containers: [{(image): 'cuda*', tty: true}]}}}";

/// The steps of one file of manifests.
class Policies {
 public:
  explicit Policies(const std::string& text)
      : file_("/policies.yaml", text), inventory_({"test", &settings_}, test::objects_in(file_)) {
    steps = kyverno::read_steps(inventory_, diagnostics);
  }

  Decision decide(const Request& request) const {
    REQUIRE(steps.size() == 1);
    return steps[0]->decide(request, false);
  }
  Answer answer(const Request& request) const { return decide(request).answer; }
  bool admits(const Request& request) const {
    const Decision decision = decide(request);
    REQUIRE_MESSAGE(decision.answer != Answer::unknown, decision.cause.text);
    return decision.answer == Answer::admitted;
  }
  bool admits(const std::string& spec) const { return admits(pod(spec)); }
  std::string patched(const std::string& spec) const { return yaml::to_json(decide(pod(spec)).changed["spec"]); }
  std::string_view written(const Evidence& cause) const {
    return std::string_view(file_.text).substr(cause.span.begin, cause.span.end - cause.span.begin);
  }

  Diagnostics diagnostics;
  dynamic::Steps steps;

 private:
  SourceFile file_;
  ClusterSettings settings_;
  Inventory inventory_;
};

}  // namespace gpulint::kyverno_test
