#include "kubernetes/pools/pools.hpp"
#include "kubernetes/quota/quotas.hpp"

namespace gpulint::kubernetes {
namespace {

/// The classes that KAI installs, and the one that it gives each kind.
std::optional<int64_t> kai_priority(const std::string& name, const std::string& kind) {
  if (name.empty())
    return is_one_of(kind, {"Deployment", "Service", "InferenceService"}) ? 125 : kind == "Notebook" ? 100 : 50;
  const std::map<std::string, int64_t> classes{
      {"train", 50}, {"build-preemptible", 75}, {"build", 100}, {"inference", 125}};
  const int64_t* value = lookup(classes, name);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

void set_priority(const Objects& objects, const Object* default_class, PodWorkload& member, Workload& workload) {
  const Pod& pod = *member.pod;
  const Located<std::string>& by_queue = pod.mark("kueue.x-k8s.io/priority-class");
  const Located<std::string>& named = !by_queue.value.empty()             ? by_queue
                                      : !pod.priority_class.value.empty() ? pod.priority_class
                                                                          : pod.mark("priorityClassName");
  const Object* found =
      named.value.empty()
          ? default_class
          : objects.find(by_queue.value.empty() ? "PriorityClass" : "WorkloadPriorityClass", named.value);
  member.priority_class = named.value;
  workload.preempts = found == nullptr || found->root["preemptionPolicy"].text() != "Never";
  if (is_scheduled_by_kai(pod) && (named.value.empty() || found == nullptr)) {
    workload.priority = {kai_priority(named.value, workload.kind), named.span};
  } else if (found != nullptr) {
    workload.priority = {found->root["value"].integer(), named.span.otherwise(found->root["value"].span())};
  } else if (pod.priority.value || !named.value.empty()) {
    workload.priority = pod.priority;
  } else if (!pod.partial && !member.is_stand_in) {
    workload.priority = {0};
  }
}

Evidence spot_choice(const Pod& pod, const Workload& workload) {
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
  const auto may_be_spot = [](const Placement& each) { return each.pool->spot || each.pool->is_assumed(); };
  return !rules_spot_out && !workload.placements.empty() && all_of(workload.placements, may_be_spot)
             ? workload.placements[0].pool->spot
             : Evidence();
}

}  // namespace

void add_priorities(const Objects& objects, const Queues& queues, std::vector<PodWorkload>& members, Cluster& cluster) {
  const Object* default_class = nullptr;
  for (const char* kind : {"PriorityClass", "WorkloadPriorityClass"}) {
    for (const Object* each : objects.of(kind)) {
      if (each->root["globalDefault"].boolean() == true) default_class = each;
      if (const std::optional<int64_t> value = each->root["value"].integer();
          value && !each->name.starts_with("system-"))
        cluster.priorities.push_back(*value);
    }
  }
  sort_unique(cluster.priorities);
  for (size_t i = 0; i < members.size(); ++i) {
    Workload& workload = cluster.workloads[i];
    if (!workload.uses_gpu()) continue;
    set_priority(objects, default_class, members[i], workload);
    workload.evictable = queues.evictable(members[i], cluster);
    if (!workload.evictable) workload.evictable = spot_choice(*members[i].pod, workload);
  }
}

}  // namespace gpulint::kubernetes
