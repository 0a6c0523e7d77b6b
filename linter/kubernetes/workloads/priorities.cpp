#include "kubernetes/admission/steps.hpp"
#include "kubernetes/workloads/scheduling.hpp"

namespace gpulint::kubernetes {
namespace {

/// The classes that KAI installs, and the one that it gives each kind.
std::optional<int64_t> kai_priority(std::string_view name, const std::string& kind) {
  if (name.empty()) {
    name = "train";
    if (kind == "Notebook") name = "build";
    if (is_one_of(kind, {"Deployment", "Service", "InferenceService"})) name = "inference";
  }
  constexpr std::array<std::pair<std::string_view, int64_t>, 4> classes{
      {{"train", 50}, {"build-preemptible", 75}, {"build", 100}, {"inference", 125}}};
  const auto* found = first_where(classes, [&](const auto& each) { return each.first == name; });
  if (found == nullptr) return std::nullopt;
  return found->second;
}

Evidence spot_choice(const Pod& pod, const Workload& workload, const Cluster& cluster) {
  Selector all = pod.node_selector;
  for (const Selector& term : pod.affinity_terms) append(all, term);
  const Requirement* spot = first_where(all, [](const Requirement& each) {
    return each.relation == Operator::in && is_spot_label(each.key, each.values);
  });
  if (spot != nullptr) return {spot->span, "it selects spot nodes, which the provider can take away"};
  const bool rules_spot_out = any_of(all, [](const Requirement& each) {
    return is_spot_label(each.key, {"spot", "true"});
  });
  // Described pools come first, and an assumed one says nothing either way.
  const auto may_be_spot = [&](const Assignment& each) {
    return cluster.pools[each.pool].spot || cluster.pools[each.pool].is_assumed();
  };
  if (rules_spot_out || workload.assignments.empty() || !all_of(workload.assignments, may_be_spot)) return {};
  return cluster.pools[workload.assignments[0].pool].spot;
}

}  // namespace

Priorities::Priorities(const Platform& platform)
    : platform_(platform), default_class_(default_priority_class(platform.inventory())) {
  for (const char* kind : {"PriorityClass", "WorkloadPriorityClass"}) {
    for (const Object* each : platform.inventory().of(kind)) {
      const std::optional<int64_t> value = each->root["value"].integer();
      if (value && !each->name.starts_with("system-")) values_.push_back(*value);
    }
  }
  sort_unique(values_);
}

/// Kueue's class wins over the pod's own, and that over KAI's label.
Precedence Priorities::by_class(const Pod& pod) const {
  Located<std::string> named = pod.mark("kueue.x-k8s.io/priority-class");
  const char* kind = named.value.empty() ? "PriorityClass" : "WorkloadPriorityClass";
  if (named.value.empty()) named = pod.priority_class;
  if (named.value.empty()) named = pod.mark("priorityClassName");
  const Object* found = named.value.empty() ? default_class_ : platform_.inventory().find(kind, named.value);

  Precedence precedence{.preempts = found == nullptr || found->root["preemptionPolicy"].text() != "Never"};
  if (is_scheduled_by_kai(pod) && found == nullptr) {
    precedence.priority = {kai_priority(named.value, pod.origin.name.kind), named.span};
  } else if (found != nullptr) {
    precedence.priority = {found->root["value"].integer(), named.span.otherwise(found->root["value"].span())};
  } else if (pod.priority.value || !named.value.empty()) {
    precedence.priority = pod.priority;
  } else if (!pod.origin.partial && pod.origin.source != WorkloadSource::possible) {
    precedence.priority = {0};
  }
  return precedence;
}

Precedence Priorities::precedence_of(const Pod& pod, const Workload& workload, const Cluster& cluster) const {
  Precedence precedence = by_class(pod);
  const std::optional<int64_t> priority = precedence.priority.value;
  const bool is_outranked = priority && !values_.empty() && *priority < values_.back();
  precedence.evictable = platform_.queues().evictable(pod, precedence.priority, is_outranked);
  if (!precedence.evictable) precedence.evictable = spot_choice(pod, workload, cluster);
  return precedence;
}

}  // namespace gpulint::kubernetes
