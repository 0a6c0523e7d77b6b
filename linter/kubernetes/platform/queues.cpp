#include "kubernetes/platform/queues.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr std::string_view volcano_queue_key = "scheduling.volcano.sh/queue-name";

std::string kai_queue(const Pod& pod) {
  for (const char* key : {"kai.scheduler/queue", "runai/queue", "project"}) {
    if (const std::string& named = pod.mark(key).value; !named.empty()) return named;
  }
  return "default-queue";
}

const std::string& parent_of(const Object& queue) {
  return queue.spec()["parentQueue"].otherwise(queue.spec()["parent"]).text();
}

/// For a queue of KAI or Volcano. In KAI only a limit below 0 is none.
bool has_limit_on(const Object& queue, const std::string& resource) {
  if (queue.group == kai_group) return queue.spec().at("resources.gpu.limit").number().value_or(0) >= 0;
  return queue.spec()["capability"][resource].exists();
}

bool is_scheduled_by_volcano(const Pod& pod) {
  return pod.scheduler.value == "volcano" || !pod.mark(volcano_queue_key).value.empty();
}

Evidence evictable_by_kai(const Pod& pod, const Located<std::optional<int64_t>>& priority) {
  const Located<std::string>& chosen = pod.mark("kai.scheduler/preemptibility");
  if (chosen.value == "preemptible") return {chosen.span, "it is marked preemptible"};
  if (!chosen.value.empty() || !priority.value || *priority.value >= kai_protected_priority) return {};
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

std::string root_cohort(const Object& member, const Inventory& inventory) {
  constexpr int deepest = 32;
  std::string root = member.kind == "Cohort" ? member.name : cohort_of(member).text();
  for (int depth = 0; depth < deepest; ++depth) {
    const Object* cohort = inventory.find("Cohort", root);
    if (cohort == nullptr) break;
    root = cohort->spec()["parentName"].otherwise(cohort->spec()["parent"]).text_or(root);
  }
  return root;
}

bool covers(const Object& cluster_queue, std::string_view resource) {
  return any_of(cluster_queue.spec()["resourceGroups"].items(),
                [&](const Node& group) { return has(group["coveredResources"].texts(), resource); });
}

/// A LocalQueue called `default` adopts what names none. Where Kueue manages only the pods of an object, a label on
/// the object itself does not reach them.
std::string Queues::local_queue(const Pod& pod) const {
  constexpr std::string_view key = "kueue.x-k8s.io/queue-name";
  std::string named = pod.mark(key).value;
  const bool has_default =
      !pod.name_space().empty() && inventory_.find("LocalQueue", "default", pod.name_space()) != nullptr;
  if (named.empty() && !has_default) return "";
  const KueueConfig::Unit unit = kueue_.unit_of(pod);
  if (unit == KueueConfig::Unit::nothing) return "";
  if (unit == KueueConfig::Unit::pod && pod.origin.trait != PodTrait::none) named = label(pod.labels, key).value;
  return named.empty() && has_default ? "default" : named;
}

std::string Queues::scheduler_queue(const Pod& pod) const {
  if (is_scheduled_by_kai(pod)) return kai_queue(pod);
  if (!is_scheduled_by_volcano(pod)) return "";
  const Object* group = inventory_.find("PodGroup", pod.mark("scheduling.k8s.io/group-name").value, pod.name_space());
  if (group != nullptr) return group->spec()["queue"].text_or("default");
  const std::string& named = pod.mark(volcano_queue_key).value;
  return named.empty() ? "default" : named;
}

std::vector<const Object*> Queues::queue_chain(const Pod& pod) const {
  const std::string_view group = is_scheduled_by_kai(pod) ? kai_group : volcano_group;
  std::vector<const Object*> chain;
  for (std::string name = scheduler_queue(pod); !name.empty(); name = parent_of(*chain.back())) {
    const Object* queue = inventory_.find("Queue", name);
    if (queue == nullptr || queue->group != group || has(chain, queue)) break;
    chain.push_back(queue);
  }
  return chain;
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

/// Unless it is told otherwise, Kueue admits no job that asks for a resource which its queue does not cover. In KAI
/// and Volcano a limit on the queue, or on any above it, caps.
std::optional<bool> Queues::caps(const Pod& pod, const std::string& resource) const {
  if (!local_queue(pod).empty() && !kueue_.excludes(resource)) {
    const Object* queue = cluster_queue(pod);
    if (queue == nullptr) return std::nullopt;
    if (covers(*queue, resource) || kueue_.transforms(resource) || !kueue_.exempts(resource)) return true;
  }
  const std::vector<const Object*> chain = queue_chain(pod);
  if (any_of(chain, [&](const Object* queue) { return has_limit_on(*queue, resource); })) return true;
  // The schedulers make these themselves, with no limit.
  const std::string next = chain.empty() ? scheduler_queue(pod) : parent_of(*chain.back());
  if (is_one_of(next, {"", "root", "default", "default-queue", "default-parent-queue"})) return false;
  return std::nullopt;
}

/// KAI and Volcano make a group of one for each pod of a batch Job, unless an annotation says more.
bool Queues::admits_whole(const Pod& pod) const {
  if (!local_queue(pod).empty() && kueue_.unit_of(pod) == KueueConfig::Unit::job) return true;
  const bool is_batch_job = pod.origin.holder != nullptr && pod.origin.holder->group == "batch";
  if (is_scheduled_by_kai(pod) || is_scheduled_by_volcano(pod)) return !is_batch_job;
  return contains_any(pod.scheduler.value, {"yunikorn", "coscheduling", "scheduler-plugins", "koord"});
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
    parents.insert(parent_of(*queue));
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
