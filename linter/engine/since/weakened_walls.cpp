#include "engine/since/weakened_walls.hpp"

#include <set>

#include "engine/baseline.hpp"
#include "slurm/witness.hpp"

namespace gpulint {
namespace {

using TenantPairs = std::set<std::pair<std::string, std::string>>;

/// The pairs of tenants that some new warning or error names. A finding names only a few tenants.
TenantPairs pairs_in_new_findings(const Outcome& before, const Outcome& now) {
  TenantPairs pairs;
  for (const auto list : {&Outcome::findings, &Outcome::suppressed}) {
    const std::vector<Finding>& findings = now.*list;
    const std::vector<bool> is_old = find_accepted(baseline_of(before.*list), findings);
    for (size_t i = 0; i < findings.size(); ++i) {
      if (is_old[i] || findings[i].severity == Severity::note) continue;
      for (const std::string& one : findings[i].tenants) {
        for (const std::string& other : findings[i].tenants) pairs.emplace(one, other);
      }
    }
  }
  return pairs;
}

/// The wall between any two tenants of one cluster, by name.
class WallMap {
 public:
  explicit WallMap(const ClusterModel& of) : model(of), parties_(of.cluster.tenants.size()) {}

  Wall wall(const Tenant& one, const Tenant& other) { return model.analysis.standing(party(one), party(other)).wall; }
  const Party& party(const Tenant& tenant) {
    std::optional<Party>& known = parties_[tenant.index.number];
    if (!known) known = model.analysis.party(tenant);
    return *known;
  }
  bool is_shut_out(const Tenant& tenant, const Pool& pool) const {
    return model.analysis.entries.passage(tenant, pool) == Passage::closed;
  }
  /// Whether Slurm gives its jobs nodes to themselves, counted by partition.
  std::ptrdiff_t count_exclusive(const Tenant& tenant) const {
    return std::ranges::count_if(model.cluster.workloads_of(tenant),
                                 [](const Workload& each) { return each.is_granted && !each.repulsions.empty(); });
  }
  bool is_whole() const { return model.cluster.pools_complete && model.cluster.unread_inputs == 0; }

  const ClusterModel& model;

 private:
  std::vector<std::optional<Party>> parties_;
};

/// A wall falls only where one of its tenants has gained a way onto a pool, or where the cluster is no longer wholly
/// known. So only such tenants are compared with others, and only with those that can use that pool.
class WallComparison {
 public:
  WallComparison(const ClusterModel& before, const ClusterModel& now, const TenantPairs& said)
      : before_(before), now_(now), said_(said) {
    for (const Tenant& tenant : now.cluster.tenants) former_tenants_.push_back(before.cluster.find_tenant(tenant.name));
    for (const Pool& pool : now.cluster.pools) former_pools_.push_back(former(pool));
  }

  std::vector<Fault> faults(bool is_unread_input_said) {
    std::vector<Fault> found;
    if (!before_.is_whole()) return found;
    const Cluster& cluster = now_.model.cluster;
    const bool is_all_unknown = !now_.is_whole() && !(cluster.pools_complete && is_unread_input_said);
    for (const Tenant& tenant : cluster.tenants) {
      if (former_tenants_[tenant.index.number] == nullptr) continue;
      if (std::optional<Fault> fault = gained_way(tenant)) found.push_back(std::move(*fault));
    }
    // That has one cause, so one wall stands for all.
    for (const Tenant& tenant : cluster.tenants) {
      if (!is_all_unknown || !found.empty()) break;
      if (const Tenant* other = first_unwalled(tenant, nullptr)) found.push_back(fault_of(tenant, *other, nullptr));
    }
    return found;
  }

 private:
  /// Nodes are grouped, and the groups named, by what the pods select, so a pool is known by its first node.
  const Pool* former(const Pool& pool) const {
    return first_where(before_.model.cluster.pools, [&](const Pool& each) {
      return pool.nodes.empty() ? each.name == pool.name : has(each.nodes, pool.nodes[0]);
    });
  }

  std::optional<Fault> gained_way(const Tenant& tenant) {
    const Tenant& was = *former_tenants_[tenant.index.number];
    const bool lost_exclusivity = now_.count_exclusive(tenant) < before_.count_exclusive(was);
    for (const Pool& pool : now_.model.cluster.pools) {
      const Pool* old_pool = former_pools_[pool.index.number];
      const bool was_shut_out = old_pool == nullptr || before_.is_shut_out(was, *old_pool);
      if (now_.is_shut_out(tenant, pool) || !(was_shut_out || lost_exclusivity)) continue;
      if (const Tenant* other = first_unwalled(tenant, &pool)) return fault_of(tenant, *other, &pool);
    }
    return std::nullopt;
  }

  /// A tenant of another domain whose wall with this one has fallen, and that can use the pool if one is given.
  const Tenant* first_unwalled(const Tenant& tenant, const Pool* pool) {
    const Tenant* was = former_tenants_[tenant.index.number];
    return first_where(now_.model.cluster.tenants, [&](const Tenant& other) {
      const Tenant* other_was = former_tenants_[other.index.number];
      if (was == nullptr || other_was == nullptr || other.domain == tenant.domain) return false;
      if (pool != nullptr && now_.is_shut_out(other, *pool)) return false;
      if (before_.model.analysis.entries.passage_together(*was, *other_was) != Passage::closed) return false;
      return !said_.contains({tenant.name, other.name}) && before_.wall(*was, *other_was) == Wall::enforced &&
             now_.wall(tenant, other) != Wall::enforced;
    });
  }

  /// What kept the tenant off the pool in the base.
  Evidence former_wall(const Tenant& tenant, const Pool* pool) const {
    const ClusterModel& base = before_.model;
    const Tenant& was = *former_tenants_[tenant.index.number];
    const Pool* old_pool = pool != nullptr ? former_pools_[pool->index.number] : nullptr;
    if (old_pool == nullptr) {
      old_pool = first_where(base.cluster.pools, [&](const Pool& each) { return before_.is_shut_out(was, each); });
    }
    if (old_pool == nullptr) return {};
    std::vector<Evidence> lines = base.analysis.entries.walls(was, *old_pool);
    for (const slurm::Partition* partition : slurm::partitions_holding(base.slurm, *old_pool)) {
      append(lines, slurm::gates_of(base.slurm, *partition));
    }
    return lines.empty() ? Evidence() : lines[0];
  }

  Fault fault_of(const Tenant& tenant, const Tenant& other, const Pool* pool) {
    const Evidence wall = former_wall(tenant, pool);
    const Relation relation = now_.model.analysis.relation(now_.party(tenant), now_.party(other));
    Evidence way;
    Evidence opening;
    if (pool != nullptr) {
      const Entry entry = now_.model.analysis.entries.entry(tenant, *pool);
      way = entry.way_in(tenant, *pool);
      if (entry.workload != nullptr) opening = way;
      if (entry.probe != nullptr && !entry.probe->evidence.empty()) opening = entry.probe->evidence[0];
      if (entry.passage != Passage::open) way = {};
    }
    Strings tenants{tenant.name, other.name};
    sort_unique(tenants);
    Fault fault("Tenant/" + tenant.name);
    fault.owned_by(tenant)
        .tenants(tenants)
        .at(opening.span.otherwise(wall.span).otherwise(way.span).otherwise(tenant.span),
            "the wall between {} and {} was enforced, and is now {}", tenant.name, other.name,
            name_of(relation.standing.wall))
        .label("{}", opening.span || !wall.span ? opening.text : "the base has the wall here")
        .harm("{}", wall ? "in the base, " + wall.text : relation.reason)
        .help("put the wall back; `gpulint why {} {}` shows what stands between them now", tenant.name, other.name);
    if (way.span != opening.span) fault.because(way);
    return fault;
  }

  WallMap before_;
  WallMap now_;
  const TenantPairs& said_;
  /// By the tenant or pool of now; null for a new one.
  std::vector<const Tenant*> former_tenants_;
  std::vector<const Pool*> former_pools_;
};

}  // namespace

std::vector<Finding> find_weakened_walls(const CheckedModel& before, const CheckedModel& now,
                                         const std::vector<Finding>& about_change, const Policy& policy) {
  const TenantPairs said = pairs_in_new_findings(before.outcome, now.outcome);
  const bool is_unread_input_said =
      !now.model.diagnostics.problems.empty() ||
      any_of(about_change, [](const Finding& each) { return each.rule == "unread-change"; });
  std::vector<Finding> found;
  for (const ClusterModel& model : now.model.clusters) {
    const Cluster& cluster = model.cluster;
    const ClusterModel* base = before.model.namesake_of(cluster);
    if (base == nullptr) continue;
    for (const Fault& fault : WallComparison(*base, model, said).faults(is_unread_input_said)) {
      std::optional<Finding> finding = make_finding(fault, "isolation-weakened", Severity::warning, policy);
      if (!finding) return {};
      finding->clusters = {cluster.name};
      if (cluster.named_by_policy) finding->policy_cluster = cluster.name;
      found.push_back(std::move(*finding));
    }
  }
  return found;
}

}  // namespace gpulint
