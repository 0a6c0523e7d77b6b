// The steps that objects add: admission policies, Kyverno, Gatekeeper and webhooks.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {
namespace {

using dynamic::Answer;
using yaml::Node;

dynamic::Request request_about(const PodReview& review) {
  dynamic::Request request = review.asking.request;
  request.object = review.result.object;
  return request;
}

void note_decision(const dynamic::Step& step, const dynamic::Decision& decision, PodReview& review) {
  AdmittedPod& result = review.result;
  if (decision.answer == Answer::admitted && decision.cause) result.waivers.push_back(decision.cause);
  if (decision.answer == Answer::unknown && !result.unknown.cause) {
    result.unknown = {decision.cause, &step, decision.trail};
  }
  if (decision.answer == Answer::refused && !result.refusal.cause && review.is_whole()) {
    result.refusal = {decision.cause, &step, decision.trail};
  }
}

/// Whether it changed the pod.
bool apply_step(const dynamic::Step& step, PodReview& review) {
  if (review.result.refusal.cause) return false;
  dynamic::Decision decision = step.decide(request_about(review), review.asking.traces_scope);
  note_decision(step, decision, review);
  Ruling& ruling = review.result.mutations.emplace_back(Ruling{.step = &step, .trail = std::move(decision.trail)});
  if (!decision.changed || decision.answer != Answer::admitted) return false;
  ruling.cause = {step.description.object->span, format("{} changes the pod", step.description.title)};
  review.result.object = std::move(decision.changed);
  return true;
}

/// Gatekeeper runs all its mutators again until the pod stays as it is. A round can add something only if a mutator
/// that had done nothing was followed by one that acted for the first time.
void apply_in_rounds(const std::vector<const dynamic::Step*>& steps, PodReview& review) {
  std::vector<bool> has_acted(steps.size());
  for (bool may_go_on = true; may_go_on;) {
    may_go_on = false;
    bool follows_idle_one = false;
    for (size_t number = 0; number < steps.size(); ++number) {
      if (apply_step(*steps[number], review) && !has_acted[number]) {
        has_acted[number] = true;
        may_go_on = may_go_on || follows_idle_one;
      }
      follows_idle_one = follows_idle_one || !has_acted[number];
    }
  }
}

/// Only the fields that a policy changed are taken back, so that the API's defaults do not count as written.
void adopt_changes(const Node& before, PodReview& review) {
  const Node& after = review.result.object;
  Node spec = review.spec();
  for (const Node& field : before["spec"].entries()) {
    if (!after["spec"][field.key()]) spec = spec.without(field.key());
  }
  for (const Node& field : after["spec"].entries()) {
    const Node& old = before["spec"][field.key()];
    const bool is_same = old.exists() && old.children().data() == field.children().data() && old.text() == field.text();
    if (!is_same) spec = spec.with(field);
  }
  review.set_spec(std::move(spec));
  review.result.pod.labels = read_labels(after.at("metadata.labels"));
  review.result.pod.annotations = read_labels(after.at("metadata.annotations"));
}

}  // namespace

void apply_mutating_policies(PodReview& review) {
  const Node before = review.result.object;
  std::vector<const dynamic::Step*> repeated;
  for (const dynamic::Step* step : review.asking.steps) {
    if (!is_mutating(*step)) continue;
    if (step->description.is_repeated) {
      repeated.push_back(step);
    } else {
      apply_in_rounds(std::exchange(repeated, {}), review);
      apply_step(*step, review);
    }
  }
  apply_in_rounds(repeated, review);
  if (review.result.first_change() != nullptr) adopt_changes(before, review);
}

void check_validating_policies(PodReview& review) {
  if (review.asking.steps.empty()) return;
  const dynamic::Request request = request_about(review);
  for (const dynamic::Step* step : review.asking.steps) {
    if (is_mutating(*step)) continue;
    note_decision(*step, step->decide(request, review.asking.traces_scope), review);
    if (review.result.refusal.cause) return;
  }
}

}  // namespace gpulint::kubernetes
