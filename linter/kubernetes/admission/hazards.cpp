#include "kubernetes/admission/hazards.hpp"

#include "kubernetes/admission/admission.hpp"
#include "kubernetes/trees.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// It is merged into a harmless pod's spec, or into the security context of one container.
struct HazardSample {
  enum Place : uint8_t { pod, container };

  Place place;
  const char* json;
};

/// By Hazard.
constexpr std::array<HazardSample, hazard_count> hazard_samples{{
    {HazardSample::container, R"({"privileged": true, "allowPrivilegeEscalation": null})"},
    {HazardSample::pod, R"({"hostPID": true})"},
    {HazardSample::pod, R"({"hostIPC": true})"},
    {HazardSample::pod, R"({"hostNetwork": true})"},
    {HazardSample::container, R"({"allowPrivilegeEscalation": true})"},
    {HazardSample::container, R"({"runAsNonRoot": null, "runAsUser": 0})"},
    {HazardSample::container, R"({"capabilities": null})"},
    {HazardSample::pod, R"({"volumes": [{"name": "host", "hostPath": {"path": "/dev"}}]})"},
}};

/// A setting of containers is tried on an init container too, which policies often forget.
std::vector<Node> specs_with(const HazardSample& sample, const Node& harmless) {
  if (sample.place == HazardSample::pod) return {merge_values(harmless, json_node(sample.json))};
  const Node& plain = harmless["containers"].items()[0];
  const Node changed = plain.with("securityContext", merge_values(plain["securityContext"], json_node(sample.json)));
  return {harmless.with("containers", Node::list({changed}, {})),
          harmless.with("initContainers", Node::list({changed.with("name", text_node("first"))}, {}))};
}

class HazardTrial {
 public:
  HazardTrial(const Platform& platform, const Namespace& space)
      : platform_(platform),
        space_(space),
        asking_(plain_asking(space)),
        harmless_(harmless_pod(space.name)),
        harmless_object_(mutated(harmless_["spec"]).object) {}

  /// It holds only if every form of the hazard is stopped.
  Safeguard judge(const HazardSample& sample) const {
    Safeguard worst;
    for (const Node& spec : specs_with(sample, harmless_["spec"])) {
      Safeguard each = send(spec);
      if (each.holds == false) return each;
      if (!worst.line || !each.holds) worst = std::move(each);
    }
    return worst;
  }

 private:
  AdmittedPod mutated(const Node& spec) const {
    return mutate(platform_, space_, read_possible_pod(space_.name, harmless_["metadata"], spec), asking_);
  }

  dynamic::Decision decide(const dynamic::Step& step, const Node& object) const {
    dynamic::Request request = asking_.request;
    request.object = object;
    return step.decide(request, /*traces_scope=*/false);
  }

  /// A policy that refuses the harmless pod as well, for its image perhaps, shows nothing about the hazard.
  Safeguard send(const Node& spec) const {
    const AdmittedPod pod = mutated(spec);
    Evidence unsure = pod.unknown.cause ? pod.unknown.cause : pod.refusal.cause;
    const bool is_mended = !find_violation(Node().with("spec", pod.pod.spec), dynamic::PodSecurityLevel::restricted);
    if (is_mended && !unsure) {
      const Ruling* change = pod.first_change();
      if (change != nullptr) return {true, {change->cause.span, change->cause.text + ", and takes it out"}};
    }
    for (const dynamic::Step* step : space_.steps) {
      if (is_mutating(*step)) continue;
      const dynamic::Decision decision = decide(*step, pod.object);
      if (decision.answer != dynamic::Answer::refused && decision.answer != dynamic::Answer::unknown) continue;
      const Span span = decision.cause.span.otherwise(step->description.object->span);
      if (decision.answer == dynamic::Answer::unknown) {
        unsure = {span, format("{} is not understood, and may refuse it", step->description.title)};
      } else if (decide(*step, harmless_object_).answer == dynamic::Answer::refused) {
        unsure = {span, format("{} refuses the test pod with or without it", step->description.title)};
      } else {
        return {true, {span, format("{} refuses a test pod that has it", step->description.title)}};
      }
    }
    return unsure ? Safeguard{std::nullopt, unsure} : Safeguard{false};
  }

  const Platform& platform_;
  const Namespace& space_;
  Asking asking_;
  Node harmless_;
  Node harmless_object_;
};

}  // namespace

bool is_refused_at(dynamic::PodSecurityLevel level, Hazard hazard) {
  const bool is_restricted_only =
      hazard == Hazard::escalation || hazard == Hazard::root || hazard == Hazard::capabilities;
  return level >= (is_restricted_only ? dynamic::PodSecurityLevel::restricted : dynamic::PodSecurityLevel::baseline);
}

Refusals refusals_by_policies(const Platform& platform, const Namespace& space) {
  Refusals refusals;
  refusals.fill({false});
  const dynamic::PodSecurityLevel level = space.pod_security().value;
  if (space.steps.empty() || level == dynamic::PodSecurityLevel::restricted) return refusals;
  const HazardTrial trial(platform, space);
  for (size_t i = 0; i < hazard_count; ++i) {
    if (!is_refused_at(level, static_cast<Hazard>(i))) refusals[i] = trial.judge(hazard_samples[i]);
  }
  return refusals;
}

}  // namespace gpulint::kubernetes
