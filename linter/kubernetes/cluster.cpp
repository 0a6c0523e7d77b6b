// The steps, in order: find the pods; describe the platform; admit each pod; group the nodes into pools by what the
// admitted pods and the policies look at; find what else each tenant could submit; land each pod; and gather what rules
// need to know besides.
#include "kubernetes/cluster.hpp"

#include "kubernetes/alerts.hpp"
#include "kubernetes/config_faults.hpp"
#include "kubernetes/network.hpp"
#include "kubernetes/placement/approaches.hpp"
#include "kubernetes/placement/obstacles.hpp"
#include "kubernetes/proof/prover.hpp"
#include "kubernetes/readiness/readiness.hpp"
#include "kubernetes/reservations.hpp"
#include "kubernetes/workloads/finder.hpp"
#include "kubernetes/workloads/live.hpp"
#include "kubernetes/workloads/scheduling.hpp"
#include "source/parallel.hpp"

namespace gpulint::kubernetes {
namespace {

FoldedPods pods_in(const Inventory& inventory, unsigned threads) {
  const std::span<const Object> objects = inventory.all();
  std::vector<std::vector<Pod>> by_object(objects.size());
  for_each_parallel(objects.size(), threads, [&](size_t i) { by_object[i] = find_pods(objects[i], inventory); });
  std::vector<Pod> pods;
  pods.reserve(objects.size());
  for (std::vector<Pod>& some : by_object) append(pods, std::exchange(some, {}));
  return fold_into_owners(std::move(pods), inventory);
}

/// A hard SLO can be declared on the workload, on its namespace or for its tenant, and none of them can undo it.
Located<Slo> slo_of(const Pod& pod, const Namespace& space, const Tenant* tenant, const Policy& policy) {
  for (const char* key : {"gpulint/slo", policy.slo_key.c_str()}) {
    for (const Labels* marks :
         {&pod.annotations, &pod.labels, &pod.origin.holder_marks, &space.labels, &space.annotations}) {
      const Located<std::string>& mark = label(*marks, key);
      if (equal_ignoring_case(mark.value, "hard")) return {Slo::hard, mark.span};
    }
  }
  return tenant != nullptr ? tenant->promised_slo() : Located<Slo>();
}

/// All that can be said of a workload before it is placed.
Workload workload_of(const SubmittedPod& submitted, const Platform& platform, const Policy& policy,
                     const Cluster& cluster) {
  const Pod& pod = submitted.submission.pod;
  const GpuUse& use = submitted.submission.use;
  const Namespace& space = *submitted.space;
  const PodOrigin& origin = pod.origin;
  Workload workload{.name = origin.name,
                    .id = origin.name.id(),
                    .title = pod.title(),
                    .span = origin.span,
                    .source = origin.source,
                    .is_self_service = origin.is_self_service,
                    .is_admitted = origin.is_admitted,
                    .infrastructure = submitted.is_infrastructure,
                    .doubts = use.doubts,
                    .requests = use.requests,
                    .isolation = use.isolation};
  if (origin.source == WorkloadSource::possible) {
    workload.doubts |= Doubts(origin.is_self_service ? Doubt::self_service : Doubt::quota_stand_in, origin.span);
  }
  if (origin.holder != nullptr && origin.holder->release) workload.doubts |= Doubt::chart_values;
  if (origin.guessed_key) workload.doubts |= Doubts(Doubt::chart_key, origin.guessed_key);
  if (space.owner && !workload.infrastructure) workload.tenant = cluster.find_tenant(space.owner->name)->index;
  if (workload.is_self_service) return workload;
  workload.slo = slo_of(pod, space, cluster.tenant_of(workload), policy);
  for (Request& request : workload.requests) {
    request.cap = platform.quotas().cap_on(pod, request, space, platform.queues());
  }
  return workload;
}

/// Adds a workload for each pod, and returns the pods in the order of their workloads.
std::vector<SubmittedPod> add_workloads(std::vector<SubmittedPod> pods, const Platform& platform, const Policy& policy,
                                        Cluster& cluster) {
  std::vector<Workload> workloads;
  workloads.reserve(pods.size());
  for (const SubmittedPod& pod : pods) workloads.push_back(workload_of(pod, platform, policy, cluster));
  const std::vector<size_t> order = stable_order(
      pods.size(), [&](size_t left, size_t right) { return cluster.precedes(workloads[left], workloads[right]); });
  std::vector<SubmittedPod> ordered;
  ordered.reserve(pods.size());
  cluster.workloads.reserve(pods.size());
  for (const size_t number : order) {
    cluster.workloads.add(std::move(workloads[number]));
    ordered.push_back(std::move(pods[number]));
  }
  return ordered;
}

void add_quotas(const Platform& platform, Roster& roster, Cluster& cluster) {
  // They keep the ids that the platform gave them.
  for (const NamespaceQuota& each : platform.quotas().all()) {
    Quota quota = each.quota;
    if (const Tenant* tenant = cluster.find_tenant(roster.owner_of(each))) quota.tenant = tenant->index;
    cluster.quotas.add(std::move(quota));
  }
  for (Quota& guarantee : platform.queues().guarantees()) cluster.quotas.add(std::move(guarantee));
}

/// What explains a placed pod. The pod itself is moved in later.
PodWorkload explain(const Platform& platform, const Pools& pools, const Submission& submission, Workload& workload) {
  PodWorkload facts{.workload = workload.index, .accesses = submission.use.accesses};
  if (workload.source == WorkloadSource::possible) return facts;
  const std::vector<Reach>& reach = workload.reach.items();
  facts.is_tenant_gpu_pod = !workload.infrastructure && submission.use.wants_gpus();
  facts.taint_bypass = find_taint_bypass(pools, submission, reach);
  if (workload.uses_gpu()) {
    workload.obstacle = find_obstacle(platform, pools, submission, reach);
    facts.mig_miss = find_mig_miss(platform, pools, submission, reach);
  } else if (workload.isolation.unmanaged) {
    facts.approach = find_approach(pools, submission, reach);
  }
  return facts;
}

/// The policy's `enforced-by` is trusted to keep off a pool whatever its outsiders merely could submit.
std::vector<Reach> without_vouched_pools(const Cluster& cluster, const Tenant& tenant, std::vector<Reach> reach) {
  std::erase_if(reach, [&](const Reach& each) {
    return cluster.pools[each.pool].enforced_by && cluster.is_outsider(tenant, cluster.pools[each.pool]);
  });
  return reach;
}

void place_all(const Platform& platform, std::vector<SubmittedPod> pods, Prover prover, unsigned threads,
               BuiltCluster& built) {
  NodeTests tests;
  for (const SubmittedPod& pod : pods) tests.add(pod.submission);
  prover.add_tests(tests);
  auto pools = std::make_unique<const Pools>(platform, tests);
  while (!prover.search(*pools, tests, threads)) pools = std::make_unique<const Pools>(platform, tests);
  Cluster& cluster = built.cluster;
  cluster.pools = pools->table();

  Placer placer(*pools);
  prover.record(*pools, placer, built);
  built.facts.pods.reserve(pods.size());
  for (Workload& workload : cluster.workloads) {
    const SubmittedPod& pod = pods[workload.index.number];
    const Submission& submission = pod.submission;
    SharedList<Reach> reach = prover.reach_of(pod, placer.reach_of(submission));
    if (workload.is_self_service) reach = without_vouched_pools(cluster, *cluster.tenant_of(workload), reach.items());
    placer.place(submission, reach, workload);
    built.facts.pods.push_back(explain(platform, *pools, submission, workload));
    built.diagnostics.take(submission.use.unread);
  }
  add_repulsions(pods, cluster);
  for (PodWorkload& each : built.facts.pods) {
    Submission& submission = pods[each.workload.number].submission;
    each.pod = std::move(submission.pod);
    each.alternatives = std::move(submission.alternatives);
    each.is_bound = submission.is_bound;
  }
  for (const Pool& pool : cluster.pools) built.facts.samples.push_back(pools->sample_of(pool.index));
}

/// What a closed way takes for granted.
Strings assumptions_of(const Platform& platform, Roster& roster, const Cluster& cluster) {
  Strings all{"tenants can create pods in no namespaces but those that the input gives them",
              "tenants hold `edit` in their namespaces, and no rights besides those that the input grants",
              "the API server has no Pod Security defaults or exemptions of its own",
              "there are no runtime classes, priority classes or mutating policies but those in the input"};
  if (!platform.policies().all().empty()) all.emplace_back("the policies are applied, and the API server accepts them");
  const auto has_number = [](const Taint& taint) { return parse_integer(taint.value).has_value(); };
  if (any_of(platform.node_classes(), [&](const NodeClass& each) { return any_of(each.known_taints(), has_number); })) {
    all.emplace_back("tolerations cannot have the operators Gt and Lt");
  }
  for (const auto& step : platform.policies().all()) {
    for (const std::string& text : step->description.assumptions) add_once(all, text);
  }
  Strings roles;
  for (const Tenant& tenant : cluster.tenants) {
    for (const std::string& name : tenant.namespaces()) append(roles, roster.name_space(name).rights.unseen_roles);
  }
  sort_unique(roles);
  if (!roles.empty()) {
    all.push_back(format("roles that are not in the input give no more than `edit`: {}", prose_list(roles, 5)));
  }
  return all;
}

void add_scheduling_facts(const Platform& platform, Cluster& cluster, Facts& facts) {
  const Priorities priorities(platform);
  cluster.priorities = priorities.values();
  for (const PodWorkload& each : facts.pods) {
    Workload& workload = cluster.workloads[each.workload];
    if (workload.uses_gpu()) workload.precedence = priorities.precedence_of(each.pod, workload, cluster);
  }
  facts.jobs = coupled_jobs(platform, cluster, facts.pods);
  for (const CoupledJob& job : facts.jobs) {
    const Evidence distributed{job.pods_span, format("the job has {} GPU pods", job.pods)};
    for (const WorkloadId trainer : job.trainers) cluster.workloads[trainer].distributed = distributed;
  }
  facts.lenders = find_lenders(platform.inventory());
}

}  // namespace

Kinds kinds_read() {
  Kinds kinds;
  for (Kinds some : {Platform::kinds_read(), workload_kinds(), network_kinds(), alert_kinds()}) kinds.merge(some);
  return kinds;
}

BuiltCluster build_cluster(const Inventory& inventory, const Policy& policy, unsigned threads) {
  // Below this, starting threads costs more than they save.
  constexpr size_t few_objects = 256;
  if (inventory.all().size() < few_objects) threads = 1;
  FoldedPods found = pods_in(inventory, threads);
  Assumptions assumptions = assume(found.pods);
  if (found.shows_automatic_toleration) assumptions.adds_gpu_tolerations = true;
  const Platform platform(inventory, policy, std::move(assumptions));

  BuiltCluster built{.cluster = {.name = inventory.identity().name,
                                 .named_by_policy = !inventory.settings().name.empty(),
                                 .scheduler = Scheduler::kubernetes,
                                 .pools_complete = platform.has_all_nodes(),
                                 .guessed_files = inventory.identity().guessed_files},
                     .facts = {.stack = platform.stack(), .alerts = read_alerts(inventory)},
                     .diagnostics = platform.unread()};
  Cluster& cluster = built.cluster;
  Roster roster(platform, policy, built.diagnostics);
  std::vector<SubmittedPod> pods = submit_all(platform, std::move(found.pods), roster, threads);
  for (const auto& [name, tenant] : roster.tenants()) cluster.tenants.add(tenant);
  add_quotas(platform, roster, cluster);
  pods = add_workloads(std::move(pods), platform, policy, cluster);
  Prover prover(platform, roster, pods, cluster);
  place_all(platform, std::move(pods), std::move(prover), threads, built);
  cluster.assumptions = assumptions_of(platform, roster, cluster);

  add_scheduling_facts(platform, cluster, built.facts);
  add_network_facts(inventory, built.facts.pods);
  judge_configs(platform, built.facts);
  judge_daemons(platform, built.facts);
  judge_queues(platform, cluster, built.facts);
  judge_rollouts(platform, cluster, built.facts);
  built.facts.reservations = find_reservations(platform, cluster);
  cluster.mig_layouts = mig_layouts_in(platform);
  return built;
}

}  // namespace gpulint::kubernetes
