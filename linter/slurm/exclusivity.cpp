#include "slurm/exclusivity.hpp"

#include <set>

namespace gpulint::slurm {
namespace {

using Targets = std::shared_ptr<const WorkloadSet>;
using TenantSet = std::set<TenantId>;

/// One user under the accounts of two tenants is a bridge that ExclusiveUser and mcs/user do not part. For each tenant
/// with such a user, this gives the tenants on all its bridges.
std::map<TenantId, TenantSet> bridged_tenants(const Facts& facts) {
  if (!facts.accounts) return {};
  std::map<std::string, TenantId> owners;
  for (const Identity& identity : facts.identities) {
    for (const std::string& account : identity.accounts) owners[account] = identity.tenant;
  }
  std::map<std::string, TenantSet> by_user;
  for (const Record& user : facts.accounts->users) {
    if (user.name != "root" && owners.contains(user.parent)) by_user[user.name].insert(owners[user.parent]);
  }
  std::map<TenantId, TenantSet> bridged;
  for (const auto& [user, tenants] : by_user) {
    if (tenants.size() < 2) continue;
    for (const TenantId tenant : tenants) bridged[tenant].insert(tenants.begin(), tenants.end());
  }
  return bridged;
}

Targets jobs_outside(const TenantSet& tenants, const std::vector<Job>& jobs) {
  WorkloadSet targets = WorkloadSet::all(jobs.size());
  for (size_t number = 0; number < jobs.size(); ++number) {
    const std::optional<TenantId>& tenant = jobs[number].workload.tenant;
    if (tenant && tenants.contains(*tenant)) targets.remove(WorkloadId{number});
  }
  return std::make_shared<const WorkloadSet>(std::move(targets));
}

/// A job that may go to several partitions is only as exclusive as the least of them. Null if it can go to none.
const Partition* least_exclusive_partition(const Job& job) {
  const Partition* least = nullptr;
  for (const Job::Route& route : job.routes) {
    if (least == nullptr || route.partition->exclusivity.value < least->exclusivity.value) least = route.partition;
  }
  return least;
}

/// Any one of its partitions may turn out to share its nodes.
Doubts doubts_of_exclusivity(const Job& job) {
  Doubts doubts;
  for (const Job::Route& route : job.routes) doubts |= route.partition->exclusivity_doubts;
  return doubts;
}

std::vector<Repulsion> repulsions_of(const Job& job, const Facts& facts, const Targets& everyone,
                                     const Targets& other_users) {
  std::vector<Repulsion> repulsions;
  const auto add = [&](const Targets& targets, Evidence source, Doubts doubts) {
    repulsions.push_back({Repulsion::Cause::exclusive_nodes, targets, std::move(source), "", std::move(doubts)});
  };
  if (job.exclusive) {
    add(job.is_exclusive_by_user ? other_users : everyone, {job.exclusive, "the script asks for nodes of its own"}, {});
  }

  const Switch& mcs = facts.controls.mcs_separates;
  if (facts.controls.mcs.is_on() && !mcs.is_off()) {
    const bool is_by_user = facts.config.lists("mcsplugin", {"user"}).is_on();
    add(is_by_user ? other_users : everyone, {mcs.span, "MCS keeps their jobs on different nodes"},
        mcs.doubts | doubt_if(!mcs.on.has_value(), Doubt::unseen_settings, mcs.span));
  }

  const Partition* partition = least_exclusive_partition(job);
  if (partition != nullptr && partition->exclusivity.value != Partition::Exclusivity::none) {
    const bool is_by_user = partition->exclusivity.value == Partition::Exclusivity::user;
    const std::string text =
        format("partition {} gives each node to one {}", partition->name, is_by_user ? "user" : "job");
    add(is_by_user ? other_users : everyone, {partition->exclusivity.span, text}, doubts_of_exclusivity(job));
  }
  return repulsions;
}

}  // namespace

void add_repulsions(const Facts& facts, std::vector<Job>& jobs) {
  const Targets everyone = jobs_outside({}, jobs);
  std::map<std::optional<TenantId>, Targets> other_users;
  for (const auto& [tenant, bridged] : bridged_tenants(facts)) {
    other_users[tenant] = jobs_outside(bridged, jobs);
  }
  for (Job& job : jobs) {
    const Targets* others = lookup(other_users, job.workload.tenant);
    job.workload.repulsions = repulsions_of(job, facts, everyone, others != nullptr ? *others : everyone);
  }
}

}  // namespace gpulint::slurm
