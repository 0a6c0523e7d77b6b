#include "slurm/jobs.hpp"

#include <set>

#include "slurm/admission.hpp"
#include "slurm/obstacles.hpp"

namespace gpulint::slurm {
namespace {

/// A job is a process on the node's own kernel, and sees every GPU there unless a cgroup fences it.
Isolation job_isolation(const Controls& controls) {
  Isolation isolation{.tier = {Tier::process}};
  const Switch& fence = controls.cgroup_tasks.is_off() ? controls.cgroup_tasks : controls.constrains_devices;
  if (fence.is_off()) isolation.unmanaged = {fence.span, "no device fence keeps a job to its own GPUs"};
  return isolation;
}

Workload job_workload(const Facts& facts, WorkloadName name, const Tenant* tenant, Span span) {
  if (tenant != nullptr) name.scope = tenant->name;
  Workload workload{.name = name, .id = name.id(), .span = span, .isolation = job_isolation(facts.controls)};
  if (tenant != nullptr) {
    workload.tenant = tenant->index;
    workload.slo = tenant->promised_slo();
  }
  return workload;
}

/// One for each kind of GRES on the partition's nodes, at the line's gate if it has one of its own.
std::vector<Request> requests_open_in(const Partition& partition, const Cluster& cluster) {
  Span span = partition.span;
  const AccessList* gate = partition.gate();
  if (gate != nullptr && gate->span.file == span.file && gate->span.begin > span.begin) span = gate->span;

  std::set<std::string> resources;
  for (const PoolId pool : partition.pools) {
    for (const Offer& offer : cluster.pools[pool].offers) resources.emplace(before(offer.resource, ":"));
  }
  std::vector<Request> requests;
  requests.reserve(resources.size());
  for (const std::string& resource : resources) {
    requests.push_back({.resource = resource, .span = span, .optional = resource != "gres/gpu"});
  }
  return requests;
}

/// A possible workload that stands for all the jobs of one identity in a partition that admits it.
Job granted_job(const Facts& facts, const Cluster& cluster, const Identity& identity, const Job::Route& route) {
  const Partition& partition = *route.partition;
  Workload workload =
      job_workload(facts, {"Partition", "", partition.name}, &cluster.tenants[identity.tenant], partition.span);
  workload.title = "a job in partition " + partition.name;
  workload.source = WorkloadSource::possible;
  workload.is_granted = true;
  return {.workload = std::move(workload), .accounts = identity.accounts, .routes = {route}};
}

/// They are made in about the order in which the cluster keeps them, which makes each later pass over a crowd quicker.
std::vector<Job> granted_jobs(const Facts& facts, const Cluster& cluster) {
  std::vector<std::pair<const Partition*, std::vector<Request>>> offered;
  for (const Partition& partition : facts.config.partitions) {
    if (partition.serves_gpus()) offered.emplace_back(&partition, requests_open_in(partition, cluster));
  }
  sort_stably(offered, [](const auto& left, const auto& right) { return left.first->name < right.first->name; });
  const std::vector<size_t> order = stable_order(facts.identities.size(), [&](size_t left, size_t right) {
    return facts.identities[left].tenant < facts.identities[right].tenant;
  });
  std::vector<Job> jobs;
  for (const size_t number : order) {
    const Identity& identity = facts.identities[number];
    for (const auto& [partition, requests] : offered) {
      const std::optional<Doubts> doubts = admits(facts, *partition, identity);
      if (!doubts) continue;
      jobs.push_back(granted_job(facts, cluster, identity, {partition, *doubts}));
      jobs.back().workload.requests = requests;
    }
  }
  return jobs;
}

/// Those that the script names, or else the default one. Empty if neither is known.
Strings partitions_named(const Script& script, const Config& config) {
  Strings names = split(script.partitions.value, ",");
  if (script.partitions.span) return names;
  for (const Partition& partition : config.partitions) {
    if (partition.settings.boolean("default") == true) names = {partition.name};
  }
  return names;
}

/// `owner` is null if the script's account is unknown, and then no gate is held against it.
std::vector<Job::Route> routes_of(const Script& script, const Identity* owner, const Facts& facts) {
  const Strings names = partitions_named(script, facts.config);
  const Doubts unnamed = doubt_if(names.empty() && facts.config.partitions.size() > 1, Doubt::unseen_settings);
  std::vector<Job::Route> routes;
  for (const Partition& partition : facts.config.partitions) {
    if (!partition.serves_gpus() || (!names.empty() && !has(names, partition.name))) continue;
    std::optional<Doubts> doubts = Doubts();
    if (owner != nullptr) doubts = admits(facts, partition, {owner->tenant, {script.account.value}, owner->groups});
    if (doubts) routes.push_back({&partition, *doubts | unnamed});
  }
  return routes;
}

Job script_job(const Facts& facts, const Cluster& cluster, const Script& script) {
  const Identity* owner =
      first_where(facts.identities, [&](const Identity& each) { return has(each.accounts, script.account.value); });
  const Tenant* tenant = owner != nullptr ? &cluster.tenants[owner->tenant] : nullptr;
  Job job{.workload = job_workload(facts, {"Script", "", script.file_name}, tenant, script.span),
          .qos = script.qos.value,
          .routes = routes_of(script, owner, facts),
          .exclusive = script.exclusive,
          .is_exclusive_by_user = script.is_exclusive_by_user};
  if (owner != nullptr) job.accounts = {script.account.value};
  job.workload.title = "script " + script.file_name;
  job.workload.requests = script.requests;
  job.workload.obstacle = obstacle_to(script, partitions_named(script, facts.config), owner, facts, cluster);
  if (script.nodes.value > 1) {
    job.workload.distributed = {script.nodes.span, format("the job spans {} nodes", script.nodes.value)};
  }
  return job;
}

bool can_serve(const Offer& offer, const Request& request) {
  if (!offer.serves(request.resource)) return false;
  // An untyped request may be met by several types together.
  if (!offer.count || offer.resource != request.resource) return true;
  return request.amount.value_or(0) <= static_cast<double>(*offer.count);
}

void assign_on(const Pool& pool, const Doubts& doubts, const Workload& workload, std::vector<Assignment>& assignments) {
  for (size_t request = 0; request < workload.requests.size(); ++request) {
    for (size_t offer = 0; offer < pool.offers.size(); ++offer) {
      if (!can_serve(pool.offers[offer], workload.requests[request])) continue;
      assignments.push_back({pool.index, request, offer, doubts | pool.offers[offer].doubts});
    }
  }
}

void land(Job& job, const Cluster& cluster) {
  std::set<PoolId> tried;
  std::vector<Reach> reach;
  std::vector<Assignment> assignments;
  for (const Job::Route& route : job.routes) {
    for (const PoolId pool : route.partition->pools) {
      if (!tried.insert(pool).second) continue;
      const size_t earlier = assignments.size();
      assign_on(cluster.pools[pool], route.doubts, job.workload, assignments);
      if (assignments.size() > earlier) reach.push_back({pool, assignments.back().doubts});
    }
  }
  job.workload.reach = std::move(reach);
  job.workload.assignments = std::move(assignments);
}

}  // namespace

std::vector<Job> find_jobs(const Facts& facts, const Cluster& cluster, const std::vector<Script>& scripts) {
  std::vector<Job> jobs = granted_jobs(facts, cluster);
  for (const Script& script : scripts) jobs.push_back(script_job(facts, cluster, script));
  sort_stably(jobs, [&](const Job& left, const Job& right) { return cluster.precedes(left.workload, right.workload); });
  for (Job& job : jobs) land(job, cluster);
  return jobs;
}

}  // namespace gpulint::slurm
