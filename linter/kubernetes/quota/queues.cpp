#include "kubernetes/quota/queues.hpp"

#include "kubernetes/resources.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr std::string_view kueue_group = "kueue.x-k8s.io";
constexpr std::string_view kai_group = "scheduling.run.ai";
constexpr std::string_view volcano_group = "scheduling.volcano.sh";

/// A GPU resource in one flavor of a ClusterQueue.
struct Share {
  std::string flavor;
  const Node* quota;
  const std::string& resource() const { return (*quota)["name"].text(); }
};

std::vector<Share> gpu_shares(const Object& queue) {
  std::vector<Share> shares;
  for (const Node& group : queue.spec()["resourceGroups"].items()) {
    for (const Node& flavor : group["flavors"].items()) {
      for (const Node& quota : flavor["resources"].items()) {
        if (!gpu_vendor(quota["name"].text()).empty()) shares.push_back({flavor["name"].text(), &quota});
      }
    }
  }
  return shares;
}

const Node& cohort_of(const Object& queue) { return queue.spec()["cohortName"].otherwise(queue.spec()["cohort"]); }

const std::string& kai_queue(const Pod& pod) {
  return pod.mark(pod.mark("kai.scheduler/queue").value.empty() ? "runai/queue" : "kai.scheduler/queue").value;
}

bool is_scheduled_by_volcano(const PodWorkload& member) {
  return member.pod->scheduler.value == "volcano" ||
         !member.pod->mark("scheduling.volcano.sh/queue-name").value.empty();
}

bool names_gpus(const Node& map) {
  return any_of(map.entries(), [](const Node& each) { return !gpu_vendor(each.key()).empty(); });
}

/// The line of Volcano's scheduler config that leaves out `reclaim`; nowhere if there is none.
Span actions_without_reclaim(const Objects& objects) {
  for (const Object* config : objects.of("ConfigMap", "")) {
    const Excerpt text = yaml::embedded_text(config->root["data"]["volcano-scheduler.conf"]);
    for (const std::string_view line : lines_of(text.text())) {
      if (line.starts_with("actions:") && line.size() > 10 && !contains(line, "reclaim")) return text.span(line);
    }
  }
  return {};
}

}  // namespace

bool is_scheduled_by_kai(const Pod& pod) {
  return is_one_of(pod.scheduler.value, {"kai-scheduler", "runai-scheduler"});
}

const Object* Queues::queue_of(std::string_view group, const std::string& name) const {
  const Object* queue = objects_.find("Queue", name);
  return queue != nullptr && queue->group == group ? queue : nullptr;
}

/// A LocalQueue called `default` adopts the jobs that name none.
std::string Queues::local_queue(const PodWorkload& member) const {
  const std::string& named = member.pod->mark("kueue.x-k8s.io/queue-name").value;
  if (!named.empty()) return named;
  const bool is_job = member.is_stand_in || contains(before(member.object, "/"), "Job");
  return is_job && !member.name_space.empty() && objects_.find("LocalQueue", "default", member.name_space) != nullptr
             ? "default"
             : "";
}

const Object* Queues::cluster_queue(const PodWorkload& member) const {
  const Object* local = objects_.find("LocalQueue", local_queue(member), member.name_space);
  return local != nullptr ? objects_.find("ClusterQueue", local->spec()["clusterQueue"].text()) : nullptr;
}

std::vector<const Object*> Queues::flavors(const PodWorkload& member, const Workload& workload) const {
  const Object* queue = workload.uses_gpu() ? cluster_queue(member) : nullptr;
  std::vector<const Object*> found;
  for (const Share& share : queue != nullptr ? gpu_shares(*queue) : std::vector<Share>()) {
    if (share.resource() == workload.requests[0].resource)
      add_once(found, objects_.find("ResourceFlavor", share.flavor));
  }
  return found;
}

std::optional<bool> Queues::caps(const PodWorkload& member, const std::string& resource) const {
  if (!local_queue(member).empty()) {
    // Kueue does not admit a job that asks for a resource which its queue does not cover.
    return cluster_queue(member) != nullptr ? std::optional(true) : std::nullopt;
  }
  const bool kai = is_scheduled_by_kai(*member.pod);
  if (!kai && !is_scheduled_by_volcano(member)) return false;
  std::string name = kai ? kai_queue(*member.pod) : member.pod->mark("scheduling.volcano.sh/queue-name").value;
  constexpr int deepest = 32;
  for (int depth = 0; depth < deepest && !name.empty(); ++depth) {
    const Object* queue = queue_of(kai ? kai_group : volcano_group, name);
    if (queue == nullptr) return name == "root" || name == "default" ? std::optional(false) : std::nullopt;
    if (kai ? queue->spec().at("resources.gpu.limit").number().value_or(0) >= 0
            : queue->spec()["capability"][resource].exists())
      return true;
    name = queue->spec()[kai ? "parentQueue" : "parent"].text();
  }
  return false;
}

bool Queues::admits_whole(const PodWorkload& member) const {
  const Pod& pod = *member.pod;
  return !local_queue(member).empty() || is_scheduled_by_kai(pod) || is_scheduled_by_volcano(member) ||
         contains_any(pod.scheduler.value, {"yunikorn", "coscheduling", "scheduler-plugins", "koord"});
}

Evidence Queues::evictable(const PodWorkload& member, const Cluster& cluster) const {
  const Pod& pod = *member.pod;
  const Located<std::optional<int64_t>>& priority = member.workload->priority;
  if (is_scheduled_by_kai(pod)) {
    constexpr int64_t protected_from = 100;
    const Located<std::string>& chosen = pod.mark("kai.scheduler/preemptibility");
    if (chosen.value == "preemptible") return {chosen.span, "it is marked preemptible"};
    if (chosen.value.empty() && priority.value && *priority.value < protected_from)
      return {priority.span.otherwise(pod.scheduler.span), "KAI preempts workloads with a priority below 100"};
  }
  if (const Located<std::string>& marked = pod.mark("volcano.sh/preemptable"); marked.value == "true")
    return {marked.span, "it is marked preemptable"};
  const Object* queue = cluster_queue(member);
  if (queue == nullptr) return {};
  const std::vector<Share> shares = gpu_shares(*queue);
  if (cohort_of(*queue) && !shares.empty() &&
      all_of(shares, [](const Share& each) { return parse_quantity((*each.quota)["nominalQuota"].text()) == 0.0; })) {
    for (const Object* owner : objects_.of("ClusterQueue", kueue_group)) {
      const Node& reclaim = owner->spec().at("preemption.reclaimWithinCohort");
      if (owner == queue || cohort_of(*owner).text() != cohort_of(*queue).text() || reclaim.text() != "Any") continue;
      return {reclaim.span(), format("it runs only on borrowed GPUs, which ClusterQueue {} reclaims", owner->name)};
    }
  }
  const Node& within = queue->spec().at("preemption.withinClusterQueue");
  const bool outranked = priority.value && !cluster.priorities.empty() && *priority.value < cluster.priorities.back();
  const bool preempts = within.text() == "LowerOrNewerEqualPriority" || (within.text() == "LowerPriority" && outranked);
  return preempts ? Evidence{within.span(), format("ClusterQueue {} preempts its own workloads", queue->name)}
                  : Evidence();
}

void Queues::add_guarantees(Cluster& cluster) const {
  const auto add = [&](const Object& queue, const std::string& resource, const Node& amount) {
    if (parse_quantity(amount.text()) > 0.0)
      cluster.quotas.push_back(
          {queue.cluster_id(), resource, resource, parse_quantity(amount.text()), amount.span(), nullptr, true});
  };
  for (const Object* queue : objects_.of("ClusterQueue", kueue_group)) {
    for (const Share& share : gpu_shares(*queue)) add(*queue, share.resource(), (*share.quota)["nominalQuota"]);
  }
  // A parent's guarantee is made of its children's, so only the leaves count.
  Strings parents;
  for (const Object* queue : objects_.of("Queue"))
    parents.push_back(queue->spec()["parentQueue"].otherwise(queue->spec()["parent"]).text());
  for (const Object* queue : objects_.of("Queue")) {
    if (has(parents, queue->name)) continue;
    if (queue->group == kai_group) add(*queue, std::string(nvidia_gpu), queue->spec().at("resources.gpu.quota"));
    for (const Node& entry : queue->spec().at("guarantee.resource").entries()) {
      if (!gpu_vendor(entry.key()).empty()) add(*queue, entry.key(), entry);
    }
  }
}

std::vector<Lender> Queues::kueue_lenders() const {
  std::map<std::string, std::vector<const Object*>> cohorts;
  for (const Object* queue : objects_.of("ClusterQueue", kueue_group)) {
    std::string root = cohort_of(*queue).text();
    for (int depth = 0; depth < 32; ++depth) {
      const Object* cohort = objects_.find("Cohort", root);
      if (cohort != nullptr) root = cohort->spec()["parentName"].otherwise(cohort->spec()["parent"]).text_or(root);
    }
    if (!root.empty() && !gpu_shares(*queue).empty()) cohorts[root].push_back(queue);
  }
  const auto is_zero = [](const Share& share, const char* key) {
    return parse_quantity((*share.quota)[key].text()) == 0.0;
  };
  std::vector<Lender> lenders;
  for (const auto& [cohort, queues] : cohorts) {
    for (const Object* queue : queues) {
      const std::vector<Share> own = gpu_shares(*queue);
      const Object* const* borrower = first_where(queues, [&](const Object* other) {
        return other != queue && any_of(gpu_shares(*other), [&](const Share& theirs) {
                 return !is_zero(theirs, "borrowingLimit") && any_of(own, [&](const Share& lent) {
                   return lent.flavor == theirs.flavor && lent.resource() == theirs.resource() &&
                          !is_zero(lent, "nominalQuota") && !is_zero(lent, "lendingLimit");
                 });
               });
      });
      if (borrower == nullptr) continue;
      Lender& lender =
          lenders.emplace_back(Lender{queue->cluster_id(),
                                      queue->span,
                                      {},
                                      {(*borrower)->span, format("ClusterQueue {} can borrow them", (*borrower)->name)},
                                      "set `preemption.reclaimWithinCohort: Any`, or `lendingLimit: 0` on its GPUs"});
      const Node& reclaim = queue->spec().at("preemption.reclaimWithinCohort");
      if (reclaim.text_or("Never") == "Never")
        lender.no_reclaim = {
            reclaim.otherwise(cohort_of(*queue)).span(),
            format("ClusterQueue {} lends its GPUs to cohort {} and never reclaims them", queue->name, cohort)};
    }
  }
  return lenders;
}

std::vector<Lender> Queues::lenders() const {
  std::vector<Lender> all = kueue_lenders();
  const std::vector<const Object*> queues = objects_.of("Queue", volcano_group);
  const Span actions = queues.size() > 1 ? actions_without_reclaim(objects_) : Span();
  for (const Object* queue : queues) {
    const Object* const* owner = first_where(
        queues, [&](const Object* other) { return other != queue && names_gpus(other->spec()["deserved"]); });
    if (owner == nullptr) continue;
    Lender& lender = all.emplace_back(
        Lender{queue->cluster_id(),
               queue->span,
               {},
               {(*owner)->span, format("Queue {} deserves GPUs that it may have to wait for", (*owner)->name)}});
    if (const Node& reclaimable = queue->spec()["reclaimable"]; reclaimable.boolean() == false) {
      lender.no_reclaim = {reclaimable.span(),
                           format("Queue {} can borrow GPUs and never has to give them back", queue->name)};
      lender.help = "set `reclaimable: true`, or hold its `capability` to what it deserves";
    } else if (actions && !any_of(all, [&](const Lender& each) { return each.no_reclaim.span == actions; })) {
      lender.no_reclaim = {actions, "Volcano's queues lend GPUs, and its scheduler has no `reclaim` action"};
      lender.help = "add `reclaim` to `actions`";
    }
  }
  return all;
}

}  // namespace gpulint::kubernetes
