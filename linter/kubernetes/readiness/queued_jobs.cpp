// Asks of each GPU job whether its queue could admit it with nothing else running. If not, it waits for ever.
#include "kubernetes/readiness/readiness.hpp"
#include "kubernetes/resources.hpp"
#include "kubernetes/workloads/gpu_use.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The templates of one object, of which at least one asks for GPUs.
struct QueuedJob {
  std::vector<PodWorkload*> parts;
  /// The first that does.
  const Workload* workload = nullptr;
  const Pod* pod = nullptr;
  /// Null unless its pods are of use only together.
  const CoupledJob* gang = nullptr;

  std::string title() const { return format("{} {}", workload->name.kind, workload->name.name); }
};

/// Whether the pod's object, even if it has several templates, need not run them together.
bool runs_by_itself(const Pod& pod) {
  return pod.origin.trait == PodTrait::none && pod.origin.holder->group != "ray.io";
}

/// What one pod asks for, by resource. An amount that is unknown is left out.
using Demands = std::map<std::string, Located<double>>;

/// A request defaults to the limit. Init containers and sidecars are counted only for GPUs, so this never errs high.
Demands demands_of(const Pod& pod) {
  Demands all;
  for (const Node& container : pod.spec["containers"].items()) {
    const Node asked =
        merge_values(container.at("resources.limits"), container.at("resources.requests").otherwise(Node::map({}, {})));
    for (const Node& entry : asked.entries()) {
      const double amount = parse_quantity(entry.text()).value_or(0);
      if (amount <= 0) continue;
      Located<double>& total = all.try_emplace(entry.key(), Located<double>{0, entry.span()}).first->second;
      total.value += amount;
    }
  }
  for (auto& [resource, amount] : all) {
    if (gpu_vendor(resource)) amount.value = pod_total(pod, resource).value_or(amount.value);
  }
  return all;
}

/// The least that `count` of the job's pods need together; all of them if there is no count.
double gang_need(const QueuedJob& job, const std::string& resource, std::optional<int64_t> count) {
  std::vector<std::pair<double, int64_t>> sizes;
  for (const PodWorkload* part : job.parts) {
    const Demands demands = demands_of(part->pod);
    const Located<double>* amount = lookup(demands, resource);
    sizes.emplace_back(amount != nullptr ? amount->value : 0, part->pod.origin.replicas.value);
  }
  std::sort(sizes.begin(), sizes.end());
  double total = 0;
  double largest = 0;
  int64_t left = count.value_or(INT64_MAX);
  for (const auto& [amount, replicas] : sizes) {
    const int64_t taken = std::clamp<int64_t>(left, 0, replicas);
    total += amount * static_cast<double>(taken);
    left -= taken;
    if (replicas > 0) largest = amount;
  }
  return std::max(total, largest);
}

std::string amount_in_words(double amount, const std::string& resource) {
  constexpr double gibibyte = 1 << 30;
  const bool is_bytes = resource == "memory" || resource == "ephemeral-storage" || resource.starts_with("hugepages-");
  return is_bytes ? format("{:g}Gi", amount / gibibyte) : format("{:g}", amount);
}

/// `why` completes "the queue ...".
Fault& add_refusal(const QueuedJob& job, const Object& queue, Span at, const Evidence& why, QueueAnswer& answer) {
  const bool is_partial = queue.partial || job.pod->origin.partial;
  return answer.judged.faults.emplace_back(answer.judged.object, job.workload->doubts)
      .assuming(doubt_if(is_partial, Doubt::partial_workload, queue.partial ? queue.span : job.workload->span))
      .at(at, "{} {} never admits {}: it {}", queue.kind, queue.name, job.title(), why.text)
      .because(why.span, "it {}", why.text)
      .harm("the job waits for ever, even on an idle cluster");
}

/// The ClusterQueues and Cohorts of each tree of cohorts, by its root.
using CohortTrees = std::map<std::string, std::vector<const Object*>>;

CohortTrees cohort_trees(const Inventory& inventory) {
  CohortTrees trees;
  for (const char* kind : {"ClusterQueue", "Cohort"}) {
    for (const Object* each : inventory.of(kind, kueue_group)) trees[root_cohort(*each, inventory)].push_back(each);
  }
  trees.erase("");
  return trees;
}

/// What Kueue makes of one job in one ClusterQueue.
class KueueTrial {
 public:
  KueueTrial(const Platform& platform, const CohortTrees& trees, const QueuedJob& job, const Object& queue,
             QueueAnswer& answer)
      : platform_(platform),
        job_(job),
        queue_(queue),
        answer_(answer),
        cohort_(lookup(trees, root_cohort(queue, platform.inventory()))) {}

  void run() {
    check_flavors();
    check_namespace();
    Demands all;
    for (const PodWorkload* part : job_.parts) {
      if (part->pod.origin.replicas.value > 0) all.merge(demands_of(part->pod));
    }
    const KueueConfig& config = platform_.queues().kueue();
    Demands uncovered;
    for (const auto& [resource, amount] : all) {
      if (config.excludes(resource) || config.transforms(resource) || resource.starts_with(class_resource_prefix)) {
        continue;
      }
      if (covers(queue_, resource)) {
        check_size(resource, amount.span);
      } else if (!config.exempts(resource)) {
        uncovered.emplace(resource, amount);
      }
    }
    if (!uncovered.empty()) refuse_uncovered(uncovered);
  }

 private:
  /// The most of one resource that the queue can ever hold.
  struct Ceiling {
    double in_all = 0;
    double in_one_flavor = 0;
    Span span{};
    Doubts doubts{};
  };

  /// One flavor that is missing makes the whole queue inactive.
  void check_flavors() {
    const Inventory& inventory = platform_.inventory();
    for (const Node& group : queue_.spec()["resourceGroups"].items()) {
      for (const Node& flavor : group["flavors"].items()) {
        const Node& name = flavor["name"];
        if (name.is_placeholder() || inventory.find("ResourceFlavor", name.text()) != nullptr) continue;
        const bool shows_flavors = !inventory.of("ResourceFlavor").empty();
        refuse(job_.workload->request_span(),
               {name.span(), format("names the flavor {}, which does not exist", name.text())})
            .about("flavor/" + name.text())
            .assuming(shows_flavors ? Doubt::unseen_queue_objects : Doubt::unseen_settings)
            .help("add the ResourceFlavor {}, or correct the name", name.text());
      }
    }
  }

  void check_namespace() {
    const Node& selector = queue_.spec()["namespaceSelector"];
    const std::string& name = job_.pod->name_space();
    const Object* space = platform_.inventory().find("Namespace", name);
    Labels labels = space != nullptr ? read_labels(space->root.at("metadata.labels")) : Labels();
    labels[std::string(dynamic::namespace_name_label)] = {name};
    Selector settled = read_label_selector(selector);
    std::erase_if(settled, [&](const Requirement& each) {
      const bool is_shown = !name.empty() && (space != nullptr || labels.contains(each.key));
      return each.relation != Operator::never && (!is_shown || !each.doubts.empty());
    });
    if (selector.is_placeholder() || selects(settled, labels)) return;
    const Evidence why = selector ? Evidence{selector.span(), format("does not select the namespace {}", name)}
                                  : Evidence{queue_.span, "has no namespaceSelector, and so takes no namespace"};
    refuse(job_.workload->request_span(), why)
        .about("namespaceSelector")
        .assuming(doubt_if(selector && space != nullptr && !space->live, Doubt::labels_as_written))
        .help("make `namespaceSelector` take that namespace; `{{}}` takes all");
  }

  void refuse_uncovered(const Demands& uncovered) {
    const Node& groups = queue_.spec()["resourceGroups"];
    if (yaml::is_placeholder(to_json(groups))) return;
    Strings names;
    for (const auto& [resource, amount] : uncovered) names.push_back(resource);
    const Node& first = groups.items().empty() ? groups : groups.items()[0]["coveredResources"];
    refuse(uncovered.begin()->second.span, {first.span().otherwise(queue_.span), "does not cover " + prose_list(names)})
        .about("coveredResources")
        .facets(names)
        .assuming(doubt_if(!platform_.queues().kueue().is_in_input(), Doubt::queue_defaults))
        .help("add {} to `coveredResources`, with a quota in each flavor", prose_list(names));
  }

  /// What the rest of the cohort can lend; unknown if a placeholder counts.
  std::optional<double> lendable(const std::string& flavor, const std::string& resource) const {
    double total = 0;
    for (const Object* member : *cohort_) {
      if (member == &queue_) continue;
      for (const Node& group : member->spec()["resourceGroups"].items()) {
        const Node& quota = group["flavors"].named(flavor)["resources"].named(resource);
        const std::optional<double> amount =
            parse_quantity(quota["lendingLimit"].otherwise(quota["nominalQuota"]).text());
        if (quota && !amount) return std::nullopt;
        total += amount.value_or(0);
      }
    }
    return total;
  }

  /// Adds what one flavor allows, with all that it can borrow. False if that is unknown.
  bool add_flavor(const std::string& flavor, const Node& quota, double need, Ceiling& ceiling) const {
    std::optional<double> most = parse_quantity(quota["nominalQuota"].text());
    if (!most || quota["borrowingLimit"].is_placeholder()) return false;
    if (cohort_ != nullptr) {
      const std::optional<double> limit = parse_quantity(quota["borrowingLimit"].text());
      // If its own limit leaves it short, what the others could lend does not matter.
      const bool is_short_anyway = limit && *most + *limit < need;
      const std::optional<double> lent = is_short_anyway ? limit : lendable(flavor, quota["name"].text());
      if (!lent) return false;
      if (lent != limit) ceiling.doubts |= cohort_->size() > 1 ? Doubt::unseen_queue_objects : Doubt::unseen_settings;
      *most += std::min(*lent, limit.value_or(*lent));
    }
    ceiling.in_all += *most;
    ceiling.in_one_flavor = std::max(ceiling.in_one_flavor, *most);
    ceiling.span = ceiling.span.otherwise(quota["nominalQuota"].span());
    return true;
  }

  /// How many pods must be admitted at once; nothing for all.
  std::optional<int64_t> least_pods() const {
    const Pod& pod = *job_.pod;
    if (platform_.queues().kueue().unit_of(pod) != KueueConfig::Unit::job) return 1;
    if (const auto least = parse_integer(pod.mark("kueue.x-k8s.io/job-min-parallelism").value)) return least;
    const Object& holder = *pod.origin.holder;
    if (holder.is("batch", "Job")) return holder.spec()["completions"].integer();
    if (runs_by_itself(pod)) return 1;
    return std::nullopt;
  }

  /// All the pods of one template get the same flavor.
  void check_size(const std::string& resource, Span at) {
    const double need = gang_need(job_, resource, least_pods());
    Ceiling ceiling;
    for (const Node& group : queue_.spec()["resourceGroups"].items()) {
      for (const Node& flavor : group["flavors"].items()) {
        const Node& quota = flavor["resources"].named(resource);
        if (quota && !add_flavor(flavor["name"].text(), quota, need, ceiling)) return;
      }
    }
    const double most = job_.parts.size() == 1 ? ceiling.in_one_flavor : ceiling.in_all;
    if (!ceiling.span || need <= most) return;
    const std::string why =
        format("can give it at most {} of {}{}, and it needs {} at once", amount_in_words(most, resource), resource,
               cohort_ != nullptr ? ", borrowing included" : "", amount_in_words(need, resource));
    refuse(at, {ceiling.span, why})
        .about(resource)
        .assuming(ceiling.doubts)
        .help("raise the quota, or make the job smaller");
  }

  Fault& refuse(Span at, const Evidence& why) { return add_refusal(job_, queue_, at, why, answer_); }

  const Platform& platform_;
  const QueuedJob& job_;
  const Object& queue_;
  QueueAnswer& answer_;
  /// Null if it is in none.
  const std::vector<const Object*>* cohort_;
};

/// The line that bounds a job in a queue of KAI or Volcano; missing if none does. In KAI -1 is no bound, and a job
/// that cannot be preempted must stay within the quota.
const Node& bound_in(const Object& queue, const std::string& resource, const QueuedJob& job) {
  static const Node none;
  if (queue.group == volcano_group) return queue.spec()["capability"][resource];
  if (resource != nvidia_gpu) return none;
  const Node& gpus = queue.spec().at("resources.gpu");
  const Precedence& precedence = job.workload->precedence;
  const bool is_protected = precedence.priority.value >= kai_protected_priority && !precedence.evictable;
  if (is_protected && gpus["quota"].number() >= 0) return gpus["quota"];
  return gpus["limit"].number() >= 0 ? gpus["limit"] : none;
}

void try_scheduler_queues(const std::vector<const Object*>& chain, const QueuedJob& job, QueueAnswer& answer) {
  std::optional<int64_t> least = 1;
  const bool is_elastic = !!job.pod->origin.holder->spec()["elasticPolicy"];
  if (job.gang != nullptr && job.gang->is_ganged && !is_elastic) least = job.gang->gang_size.value;
  for (const auto& [resource, amount] : demands_of(*job.pod)) {
    const double need = gang_need(job, resource, least);
    for (const Object* queue : chain) {
      const Node& bound = bound_in(*queue, resource, job);
      const std::optional<double> most = parse_quantity(bound.text());
      if (!most || need <= *most) continue;
      const std::string why = format("can give {} at most {} of {}, and it needs {} at once",
                                     bound.key() == "quota" ? "a job that cannot be preempted" : "it",
                                     amount_in_words(*most, resource), resource, amount_in_words(need, resource));
      add_refusal(job, *queue, amount.span, {bound.span(), why}, answer)
          .about(resource)
          .help("raise `{}`, or make the job smaller", queue->group == volcano_group ? "capability" : bound.key());
      break;
    }
  }
}

/// Values and unknown kinds hold pods that have nothing to do with each other, and a live Pod has been admitted.
std::vector<QueuedJob> queued_jobs(const Cluster& cluster, Facts& facts) {
  std::map<std::pair<const Object*, size_t>, QueuedJob> by_holder;
  const auto key_of = [](const PodWorkload& each) {
    return std::pair(each.pod.origin.holder, runs_by_itself(each.pod) ? each.workload.number + 1 : 0);
  };
  for (PodWorkload& each : facts.pods) {
    if (each.pod.origin.holder == nullptr || each.pod.origin.is_admitted) continue;
    QueuedJob& job = by_holder[key_of(each)];
    job.parts.push_back(&each);
    if (job.pod != nullptr || !cluster.workloads[each.workload].uses_gpu()) continue;
    job.workload = &cluster.workloads[each.workload];
    job.pod = &each.pod;
  }
  for (const CoupledJob& gang : facts.jobs) {
    if (QueuedJob* job = lookup(by_holder, key_of(facts.pods[gang.workload.number]))) job->gang = &gang;
  }
  std::vector<QueuedJob> jobs;
  for (auto& [key, job] : by_holder) {
    if (job.pod != nullptr) jobs.push_back(std::move(job));
  }
  return jobs;
}

/// `queue` is null if it is not in the input.
QueueAnswer& add_answer(const QueuedJob& job, const Object* queue, const std::string& stated, Facts& facts) {
  for (PodWorkload* part : job.parts) part->queues.push_back(facts.queues.size());
  const std::string object = job.parts.size() == 1 ? job.workload->id : job.workload->name.object();
  QueueAnswer& answer = facts.queues.emplace_back(QueueAnswer{stated, {object, job.workload->request_span()}});
  if (queue != nullptr) {
    answer.title = format("{} {}", queue->kind, queue->name);
  } else {
    answer.judged.gap = "its queue is not in the input";
  }
  return answer;
}

}  // namespace

void judge_queues(const Platform& platform, const Cluster& cluster, Facts& facts) {
  const Queues& queues = platform.queues();
  const CohortTrees trees = cohort_trees(platform.inventory());
  for (const QueuedJob& job : queued_jobs(cluster, facts)) {
    if (const std::string local = queues.local_queue(*job.pod); !local.empty()) {
      const Object* queue = queues.cluster_queue(*job.pod);
      QueueAnswer& answer = add_answer(job, queue, "LocalQueue " + local, facts);
      if (queue != nullptr) KueueTrial(platform, trees, job, *queue, answer).run();
    }
    if (const std::string name = queues.scheduler_queue(*job.pod); !name.empty()) {
      const std::vector<const Object*> chain = queues.queue_chain(*job.pod);
      try_scheduler_queues(chain, job, add_answer(job, chain.empty() ? nullptr : chain[0], "Queue " + name, facts));
    }
  }
}

}  // namespace gpulint::kubernetes
