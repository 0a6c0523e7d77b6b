#include "slurm/cluster.hpp"

#include <set>
#include <span>

#include "slurm/pools.hpp"
#include "slurm/quotas.hpp"

namespace gpulint::slurm {
namespace {

/// A workload before it has its place in the cluster's list.
struct Draft {
  Workload workload;
  Submission submission;
  /// The doubts with which each of the submission's partitions admits it.
  std::vector<Doubts> doubts{};
  Span own_exclusivity{};
};

Workload workload_of(std::string kind, const Tenant* tenant, const std::string& name, Span span) {
  return {.id = format("{}/{}/{}", kind, tenant != nullptr ? tenant->name : "-", name),
          .title = (kind == "Script" ? "script " : "a job in partition ") + name,
          .kind = std::move(kind),
          .span = span,
          .tenant = tenant,
          .tier = {Tier::process},
          .slo = tenant != nullptr ? tenant->promised_slo() : Located<Slo>()};
}

void add_admissions(const Facts& facts, const std::vector<Identity>& identities, std::vector<Draft>& drafts) {
  for (const Partition& partition : facts.config.partitions) {
    if (!partition.serves_gpus()) continue;
    const AccessList* gate = partition.gate();
    const Span span =
        gate != nullptr && gate->span.file == partition.span.file && gate->span.begin > partition.span.begin
            ? gate->span
            : partition.span;
    std::set<std::string> resources;
    for (const Pool* pool : partition.pools) {
      for (const Offer& offer : pool->offers) resources.emplace(before(offer.resource, ":"));
    }
    for (const Identity& identity : identities) {
      const std::optional<Doubts> doubts = admits(facts, partition, identity);
      if (!doubts) continue;
      Draft& draft =
          drafts.emplace_back(Draft{workload_of("Partition", identity.tenant, partition.name, partition.span),
                                    {identity.accounts, "", {&partition}},
                                    {*doubts}});
      for (const std::string& resource : resources)
        draft.workload.requests.push_back({.resource = resource, .span = span, .optional = resource != "gres/gpu"});
    }
  }
}

void add_script(const Facts& facts, const std::vector<Identity>& identities, const Script& script,
                std::vector<Draft>& drafts) {
  const Identity* owner =
      first_where(identities, [&](const Identity& each) { return has(each.accounts, script.account.value); });
  Draft draft{workload_of("Script", owner != nullptr ? owner->tenant : nullptr, script.file_name, script.span),
              {owner != nullptr ? Strings{script.account.value} : Strings(), script.qos.value, {}}};
  draft.workload.requests = script.requests;
  draft.own_exclusivity = script.exclusive;
  if (script.nodes.value > 1)
    draft.workload.distributed = {script.nodes.span, format("the job spans {} nodes", script.nodes.value)};
  Strings names = split(script.partitions.value, ",");
  for (const Partition& partition : facts.config.partitions) {
    if (!script.partitions.span && partition.settings.boolean("default") == true) names = {partition.name};
  }
  for (const Partition& partition : facts.config.partitions) {
    if (!partition.serves_gpus() || (!names.empty() && !has(names, partition.name))) continue;
    const std::optional<Doubts> doubts =
        owner != nullptr ? admits(facts, partition, {owner->tenant, {script.account.value}, owner->groups}) : Doubts();
    if (!doubts) continue;
    draft.submission.partitions.push_back(&partition);
    draft.doubts.push_back(*doubts |
                           doubt_if(names.empty() && facts.config.partitions.size() > 1, Doubt::unseen_settings));
  }
  drafts.push_back(std::move(draft));
}

void place(const Draft& draft, Workload& workload) {
  for (size_t i = 0; i < draft.doubts.size(); ++i) {
    for (const Pool* pool : draft.submission.partitions[i]->pools) {
      if (i > 0 && any_of(workload.reach, [&](const Reach& each) { return each.pool == pool; })) continue;
      const size_t before = workload.placements.size();
      for (const Request& request : workload.requests) {
        for (const Offer& offer : pool->offers) {
          const bool fits = !offer.count || offer.resource != request.resource ||
                            request.amount.value_or(0) <= static_cast<double>(*offer.count);
          if (offer.serves(request.resource) && fits)
            workload.placements.push_back({pool, &request, &offer, draft.doubts[i] | offer.doubts});
        }
      }
      if (workload.placements.size() > before) workload.reach.push_back({pool, workload.placements.back().doubts});
    }
  }
}

/// One user under the accounts of two tenants is a bridge that ExclusiveUser and mcs/user do not part.
std::map<const Tenant*, std::set<const Tenant*>> bridges(const Facts& facts, const std::vector<Identity>& identities) {
  std::map<std::string, const Tenant*> owners;
  for (const Identity& identity : identities) {
    for (const std::string& account : identity.accounts) owners[account] = identity.tenant;
  }
  std::map<std::string, std::set<const Tenant*>> by_user;
  for (const Record& user : facts.accounts ? std::span(facts.accounts->users) : std::span<const Record>()) {
    if (user.name != "root" && owners.contains(user.parent)) by_user[user.name].insert(owners[user.parent]);
  }
  std::map<const Tenant*, std::set<const Tenant*>> bridged;
  for (const auto& [user, tenants] : by_user) {
    for (const Tenant* tenant : tenants.size() > 1 ? tenants : std::set<const Tenant*>())
      bridged[tenant].insert(tenants.begin(), tenants.end());
  }
  return bridged;
}

void add_exclusivity(const Facts& facts, const std::vector<Identity>& identities, const std::vector<Draft>& drafts,
                     Cluster& cluster) {
  const auto everyone = std::make_shared<const WorkloadSet>(cluster.workloads.size(), true);
  std::map<const Tenant*, std::shared_ptr<const WorkloadSet>> other_users;
  for (const auto& [tenant, bridged] : bridges(facts, identities)) {
    WorkloadSet others(cluster.workloads.size(), true);
    for (const Workload& workload : cluster.workloads) {
      if (bridged.contains(workload.tenant)) others.remove(workload.index);
    }
    other_users[tenant] = std::make_shared<const WorkloadSet>(std::move(others));
  }
  const Switch& mcs = facts.controls.mcs_separates;
  const bool mcs_by_user = facts.config.lists("mcsplugin", {"user"}).is_on();
  for (Workload& workload : cluster.workloads) {
    const Draft& draft = drafts[workload.index];
    const auto by_user = other_users.contains(workload.tenant) ? other_users[workload.tenant] : everyone;
    if (draft.own_exclusivity)
      workload.repulsions.push_back({everyone, {draft.own_exclusivity, "the script asks for nodes of its own"}});
    if (facts.controls.mcs.is_on() && !mcs.is_off()) {
      workload.repulsions.push_back({mcs_by_user ? by_user : everyone,
                                     {mcs.span, "MCS keeps their jobs on different nodes"},
                                     "",
                                     mcs.doubts | doubt_if(!mcs.on, Doubt::unseen_settings)});
    }
    const std::vector<const Partition*>& partitions = draft.submission.partitions;
    if (partitions.empty() || any_of(partitions, [](const Partition* each) {
          return each->exclusivity.value == Partition::Exclusivity::none;
        }))
      continue;
    const bool whole_nodes = all_of(
        partitions, [](const Partition* each) { return each->exclusivity.value == Partition::Exclusivity::node; });
    workload.repulsions.push_back(
        {whole_nodes ? everyone : by_user,
         {partitions[0]->exclusivity.span,
          format("partition {} gives each node to one {}", partitions[0]->name, whole_nodes ? "job" : "user")},
         "",
         partitions[0]->exclusivity_doubts});
  }
}

std::vector<Overlap> find_overlaps(const Config& config) {
  std::map<const Pool*, std::vector<const Partition*>> open;
  for (const Partition& partition : config.partitions) {
    for (const Pool* pool :
         partition.usable&& partition.gate() == nullptr ? partition.pools : std::vector<const Pool*>())
      open[pool].push_back(&partition);
  }
  std::vector<Overlap> overlaps;
  std::set<const Partition*> seen;
  for (const Partition& partition : config.partitions) {
    for (const Pool* pool :
         partition.usable&& partition.gate() != nullptr ? partition.pools : std::vector<const Pool*>()) {
      for (const Partition* other : open[pool]) {
        if (seen.insert(other).second) overlaps.push_back({&partition, other, pool});
      }
    }
    seen.clear();
  }
  return overlaps;
}

void add_accounting_facts(const Cluster& cluster, Facts& facts) {
  const Config& config = facts.config;
  facts.has_gpus = !cluster.pools.empty() || (!config.is_complete && config.lists("grestypes", {"gpu"}).is_on());
  const Strings tracked = split(lower(config.settings.find("accountingstoragetres") != nullptr
                                          ? config.settings.find("accountingstoragetres")->value
                                          : ""),
                                ",");
  for (const Pool& pool : cluster.pools) {
    for (const Offer& offer : pool.offers) {
      const std::string resource(before(offer.resource, ":"));
      Switch& state = facts.tracked.try_emplace(resource, config.lists("accountingstoragetres", {})).first->second;
      if (has(tracked, resource)) state.on = true;
    }
  }
}

}  // namespace

void build_cluster(const std::vector<Script>& scripts, const Policy& policy, const ClusterSettings& settings,
                   Cluster& cluster, Facts& facts, Diagnostics& diagnostics) {
  cluster.scheduler = Scheduler::slurm;
  facts.controls = read_controls(facts.config);
  append(facts.config.misreads, unmet_needs(facts.config, facts.controls));
  build_pools(settings, cluster, facts);
  facts.overlaps = find_overlaps(facts.config);
  add_accounting_facts(cluster, facts);
  if (facts.has_gpus && facts.config.is_complete && facts.controls.cgroup_tasks.is_on() && !facts.config.cgroup_file) {
    diagnostics.skip(facts.controls.cgroup_tasks.span,
                     "cgroup.conf is not in the input, so whether jobs are fenced to their own GPUs is not assessed");
  }
  const std::vector<Identity> identities = find_tenants(facts, scripts, policy, cluster, diagnostics);
  std::vector<Draft> drafts;
  add_admissions(facts, identities, drafts);
  for (const Script& script : scripts) add_script(facts, identities, script, drafts);
  std::stable_sort(drafts.begin(), drafts.end(),
                   [](const Draft& a, const Draft& b) { return precedes(a.workload, b.workload); });

  const Switch& fence =
      facts.controls.cgroup_tasks.is_off() ? facts.controls.cgroup_tasks : facts.controls.constrains_devices;
  Limits limits(facts, identities, cluster);
  cluster.workloads.reserve(drafts.size());
  for (Draft& draft : drafts) {
    Workload& workload = cluster.workloads.emplace_back(std::move(draft.workload));
    workload.index = cluster.workloads.size() - 1;
    if (fence.is_off()) workload.unmanaged = {fence.span, "no device fence keeps a job to its own GPUs"};
    place(draft, workload);
    limits.judge(draft.submission, workload);
  }
  add_exclusivity(facts, identities, drafts, cluster);
  cluster.pools_complete = facts.config.is_complete && facts.config.settings.find("maxnodecount") == nullptr;
  cluster.workloads_complete =
      cluster.pools_complete && !facts.controls.associations.doubts.has(Doubt::template_branch);
}

}  // namespace gpulint::slurm
