#include "kubernetes/platform/queues.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr std::string_view volcano_queue_key = "scheduling.volcano.sh/queue-name";

const std::string& kai_queue(const Pod& pod) {
  const std::string& named = pod.mark("kai.scheduler/queue").value;
  return named.empty() ? pod.mark("runai/queue").value : named;
}

bool is_scheduled_by_volcano(const Pod& pod) {
  return pod.scheduler.value == "volcano" || !pod.mark(volcano_queue_key).value.empty();
}

Evidence evictable_by_kai(const Pod& pod, const Located<std::optional<int64_t>>& priority) {
  constexpr int64_t protected_from = 100;
  const Located<std::string>& chosen = pod.mark("kai.scheduler/preemptibility");
  if (chosen.value == "preemptible") return {chosen.span, "it is marked preemptible"};
  if (!chosen.value.empty() || !priority.value || *priority.value >= protected_from) return {};
  return {priority.span.otherwise(pod.scheduler.span), "KAI preempts workloads with a priority below 100"};
}

}  // namespace

bool is_scheduled_by_kai(const Pod& pod) {
  return is_one_of(pod.scheduler.value, {"kai-scheduler", "runai-scheduler"});
}

bool QueueShare::is_zero(std::string_view key) const { return parse_quantity((*quota)[key].text()) == 0.0; }

std::vector<QueueShare> gpu_shares(const Object& cluster_queue) {
  std::vector<QueueShare> shares;
  for (const Node& group : cluster_queue.spec()["resourceGroups"].items()) {
    for (const Node& flavor : group["flavors"].items()) {
      for (const Node& quota : flavor["resources"].items()) {
        if (gpu_vendor(quota["name"].text())) shares.push_back({flavor["name"].text(), quota["name"].text(), &quota});
      }
    }
  }
  return shares;
}

const Node& cohort_of(const Object& cluster_queue) {
  return cluster_queue.spec()["cohortName"].otherwise(cluster_queue.spec()["cohort"]);
}

/// A LocalQueue called `default` adopts the jobs that name none.
std::string Queues::local_queue(const Pod& pod) const {
  const std::string& named = pod.mark("kueue.x-k8s.io/queue-name").value;
  if (!named.empty()) return named;
  const bool is_job = pod.origin.source == WorkloadSource::possible || contains(pod.origin.name.kind, "Job");
  if (!is_job || pod.name_space().empty()) return "";
  return inventory_.find("LocalQueue", "default", pod.name_space()) != nullptr ? "default" : "";
}

const Object* Queues::cluster_queue(const Pod& pod) const {
  const Object* local = inventory_.find("LocalQueue", local_queue(pod), pod.name_space());
  return local != nullptr ? inventory_.find("ClusterQueue", local->spec()["clusterQueue"].text()) : nullptr;
}

std::vector<const Object*> Queues::flavors(const Pod& pod, const std::string& resource) const {
  const Object* queue = cluster_queue(pod);
  if (queue == nullptr) return {};
  std::vector<const Object*> found;
  for (const QueueShare& share : gpu_shares(*queue)) {
    if (share.resource == resource) add_once(found, inventory_.find("ResourceFlavor", share.flavor));
  }
  return found;
}

/// Kueue admits no job that asks for a resource which its queue does not cover. In KAI and Volcano a limit on the
/// queue, or on any above it, caps.
std::optional<bool> Queues::caps(const Pod& pod, const std::string& resource) const {
  if (!local_queue(pod).empty()) {
    if (cluster_queue(pod) == nullptr) return std::nullopt;
    return true;
  }
  const bool kai = is_scheduled_by_kai(pod);
  if (!kai && !is_scheduled_by_volcano(pod)) return false;
  std::string name = kai ? kai_queue(pod) : pod.mark(volcano_queue_key).value;
  constexpr int deepest = 32;
  for (int depth = 0; depth < deepest && !name.empty(); ++depth) {
    const Object* queue = inventory_.find("Queue", name);
    if (queue == nullptr || queue->group != (kai ? kai_group : volcano_group)) {
      if (name == "root" || name == "default") return false;
      return std::nullopt;
    }
    const Node& spec = queue->spec();
    if (kai && spec.at("resources.gpu.limit").number().value_or(0) >= 0) return true;
    if (!kai && spec["capability"][resource].exists()) return true;
    name = spec[kai ? "parentQueue" : "parent"].text();
  }
  return false;
}

bool Queues::admits_whole(const Pod& pod) const {
  return !local_queue(pod).empty() || is_scheduled_by_kai(pod) || is_scheduled_by_volcano(pod) ||
         contains_any(pod.scheduler.value, {"yunikorn", "coscheduling", "scheduler-plugins", "koord"});
}

/// Set if the ClusterQueue owns no GPUs, and another of its cohort takes back what it borrows.
Evidence Queues::reclaimer_of(const Object& queue) const {
  const std::vector<QueueShare> shares = gpu_shares(queue);
  const auto is_borrowed = [](const QueueShare& each) { return each.is_zero("nominalQuota"); };
  if (!cohort_of(queue) || shares.empty() || !all_of(shares, is_borrowed)) return {};
  for (const Object* owner : inventory_.of("ClusterQueue", kueue_group)) {
    const Node& reclaim = owner->spec().at("preemption.reclaimWithinCohort");
    if (owner == &queue || cohort_of(*owner).text() != cohort_of(queue).text() || reclaim.text() != "Any") continue;
    return {reclaim.span(), format("it runs only on borrowed GPUs, which ClusterQueue {} reclaims", owner->name)};
  }
  return {};
}

Evidence Queues::evictable(const Pod& pod, const Located<std::optional<int64_t>>& priority, bool is_outranked) const {
  if (is_scheduled_by_kai(pod)) {
    if (Evidence by_kai = evictable_by_kai(pod, priority)) return by_kai;
  }
  if (const Located<std::string>& marked = pod.mark("volcano.sh/preemptable"); marked.value == "true") {
    return {marked.span, "it is marked preemptable"};
  }
  const Object* queue = cluster_queue(pod);
  if (queue == nullptr) return {};
  if (Evidence reclaimer = reclaimer_of(*queue)) return reclaimer;
  const Node& within = queue->spec().at("preemption.withinClusterQueue");
  const bool preempts =
      within.text() == "LowerOrNewerEqualPriority" || (within.text() == "LowerPriority" && is_outranked);
  if (!preempts) return {};
  return {within.span(), format("ClusterQueue {} preempts its own workloads", queue->name)};
}

std::vector<Quota> Queues::guarantees() const {
  std::vector<Quota> all;
  const auto add = [&](const Object& queue, const std::string& resource, const Node& written) {
    const std::optional<double> amount = parse_quantity(written.text());
    if (amount.value_or(0) <= 0) return;
    all.push_back({.object = queue.cluster_id(),
                   .key = resource,
                   .resource = resource,
                   .amount = amount,
                   .span = written.span(),
                   .guarantee = true});
  };
  for (const Object* queue : inventory_.of("ClusterQueue", kueue_group)) {
    for (const QueueShare& share : gpu_shares(*queue)) add(*queue, share.resource, (*share.quota)["nominalQuota"]);
  }
  // A parent's guarantee is made of its children's, so only the leaves count.
  std::set<std::string> parents;
  for (const Object* queue : inventory_.of("Queue")) {
    parents.insert(queue->spec()["parentQueue"].otherwise(queue->spec()["parent"]).text());
  }
  for (const Object* queue : inventory_.of("Queue")) {
    if (parents.contains(queue->name)) continue;
    if (queue->group == kai_group) add(*queue, std::string(nvidia_gpu), queue->spec().at("resources.gpu.quota"));
    for (const Node& entry : queue->spec().at("guarantee.resource").entries()) {
      if (gpu_vendor(entry.key())) add(*queue, entry.key(), entry);
    }
  }
  return all;
}

}  // namespace gpulint::kubernetes
