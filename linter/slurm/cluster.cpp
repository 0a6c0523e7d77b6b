#include "slurm/cluster.hpp"

#include <set>

#include "slurm/exclusivity.hpp"
#include "slurm/pools.hpp"
#include "slurm/priorities.hpp"
#include "slurm/quotas.hpp"

namespace gpulint::slurm {
namespace {

/// One for each pair of a restricted and an open partition, at the first pool that both hold.
std::vector<Overlap> find_overlaps(const Config& config) {
  std::map<PoolId, std::vector<size_t>> open_partitions;
  for (size_t number = 0; number < config.partitions.size(); ++number) {
    const Partition& partition = config.partitions[number];
    if (!partition.usable || partition.gate() != nullptr) continue;
    for (const PoolId pool : partition.pools) open_partitions[pool].push_back(number);
  }
  std::vector<Overlap> overlaps;
  for (size_t number = 0; number < config.partitions.size(); ++number) {
    const Partition& partition = config.partitions[number];
    if (!partition.usable || partition.gate() == nullptr) continue;
    std::set<size_t> seen;
    for (const PoolId pool : partition.pools) {
      for (const size_t open : open_partitions[pool]) {
        if (seen.insert(open).second) overlaps.push_back({number, open, pool});
      }
    }
  }
  return overlaps;
}

std::map<std::string, Switch> tracked_resources(const Config& config, const Cluster& cluster) {
  const Strings listed = config.settings.list("accountingstoragetres");
  const Switch unlisted = config.lists("accountingstoragetres", {});
  std::map<std::string, Switch> tracked;
  for (const Pool& pool : cluster.pools) {
    for (const Offer& offer : pool.offers) {
      const std::string resource(before(offer.resource, ":"));
      Switch& state = tracked.try_emplace(resource, unlisted).first->second;
      if (has(listed, resource)) state.on = true;
    }
  }
  return tracked;
}

/// What the configuration rests on, and the input does not show.
void list_unassessed(const Facts& facts, Diagnostics& diagnostics) {
  const Config& config = facts.config;
  if (config.is_complete && facts.controls.cgroup_tasks.is_on()) {
    const Span span = facts.controls.cgroup_tasks.span;
    constexpr const char* unknown = "is not in the input, so whether jobs are fenced to their own GPUs is not assessed";
    if (!config.cgroup_file) {
      diagnostics.skip(Unread::not_in_input, span, format("cgroup.conf {}", unknown));
    } else if (!config.gres_file && !config.snapshot && facts.controls.constrains_devices.is_on()) {
      // The fence covers only the device files that GRES knows. A running node has no other GPUs to give.
      diagnostics.skip(Unread::not_in_input, span, format("gres.conf {}", unknown));
    }
  }
  for (const std::string& plugin : config.settings.list("jobsubmitplugins")) {
    // These refuse, count or log jobs, and change nothing that gpulint judges.
    if (is_one_of(after_last(plugin, '/'), {"require_timelimit", "throttle", "logging"})) continue;
    diagnostics.skip(
        Unread::unsupported, config.settings.span("jobsubmitplugins"),
        format("the job submit plugin {} can change a job's account, partition and GPUs, and is not read", plugin));
  }
}

/// Everything that needs no tenant.
void describe_platform(const ClusterSettings& settings, Cluster& cluster, Facts& facts) {
  const Config& config = facts.config;
  facts.controls = read_controls(config);
  append(facts.config.misreads, unmet_needs(config, facts.controls));
  build_pools(settings, cluster, facts);
  facts.overlaps = find_overlaps(config);
  facts.tracked = tracked_resources(config, cluster);
  facts.has_gpus = !cluster.pools.empty() || (!config.is_complete && config.lists("grestypes", {"gpu"}).is_on());

  cluster.pools_complete = config.is_complete && !config.has_dynamic_nodes();
  const Doubts& enforcement = facts.controls.associations.doubts;
  if (enforcement.has(Doubt::template_branch)) cluster.admission_doubts = enforcement;
}

}  // namespace

BuiltCluster build_cluster(Installation installation, const Policy& policy) {
  BuiltCluster built;
  auto& [cluster, facts, diagnostics] = built;
  cluster.scheduler = Scheduler::slurm;
  facts.config = std::move(installation.config);
  facts.accounts = std::move(installation.accounts);
  describe_platform(*installation.settings, cluster, facts);
  if (facts.has_gpus) list_unassessed(facts, diagnostics);

  const TenantSources sources{facts, installation.scripts, policy, installation.is_beside_kubernetes};
  facts.identities = find_tenants(sources, cluster, diagnostics);
  std::vector<Job> jobs = find_jobs(facts, cluster, installation.scripts);
  add_quotas(facts, jobs, cluster);
  add_priorities(facts, jobs, cluster);
  add_repulsions(facts, jobs);
  cluster.workloads.reserve(jobs.size());
  for (Job& job : jobs) cluster.workloads.add(std::move(job.workload));
  return built;
}

}  // namespace gpulint::slurm
