#include "engine/proof.hpp"

#include <set>

namespace gpulint {
namespace {

bool is_scheduled(const ClusterModel& model) { return model.cluster.scheduler != Scheduler::none; }

/// The same entry by a probe that surely reaches the pool; it has no probe if none does.
Entry entry_by_probe(const Cluster& cluster, const Tenant& tenant, const Pool& pool, Pods which) {
  const auto is_there = [&](const Reach& each) { return each.pool == pool.index && each.doubts.is_firm(); };
  for (const TenantSpace& space : tenant.spaces) {
    for (const ProbeId id : space.probes) {
      const Probe& probe = cluster.probes[id];
      if (which == Pods::below_tier && probe.tier >= tenant.required_tier().value) continue;
      if (any_of(probe.reach, is_there)) return {.way = probe.way, .space = &space, .probe = &probe};
    }
  }
  return {};
}

void add_unplaced_pools(const Model& model, const ClusterSettings& settings, std::vector<Evidence>& unplaced) {
  for (const DeclaredPool& declared : settings.pools) {
    const Span span = declared.dedicated_to.span;
    const auto has_it = [&](const ClusterModel& each) {
      return any_of(each.cluster.pools, [&](const Pool& pool) { return pool.dedicated_to.span == span; });
    };
    if (declared.dedicated_to.value.empty() || any_of(model.clusters, has_it)) continue;
    if (any_of(unplaced, [&](const Evidence& each) { return each.span == span; })) continue;
    unplaced.push_back({span, format("pool {} is dedicated, but no cluster of the input has it", declared.name)});
  }
}

/// A run on one cluster's files is not held to the pools of the policy's other clusters.
std::vector<Evidence> find_unplaced(const Model& model, const Policy& policy) {
  std::vector<Evidence> unplaced;
  add_unplaced_pools(model, policy.defaults, unplaced);
  for (const ClusterSettings& settings : policy.clusters) {
    const auto is_it = [&](const ClusterModel& each) { return each.cluster.name == settings.name; };
    if (model.clusters.empty() || any_of(model.clusters, is_it)) add_unplaced_pools(model, settings, unplaced);
  }
  for (const auto& [name, declared] : policy.tenants) {
    const Located<Tier> tier = declared.tenant.required_tier();
    const auto has_it = [&wanted = name](const ClusterModel& each) {
      return each.cluster.find_tenant(wanted) != nullptr;
    };
    if (tier.value <= Tier::container || any_of(model.clusters, has_it)) continue;
    unplaced.push_back(
        {tier.span, format("{} needs the {} tier, but no cluster of the input has it", name, name_of(tier.value))});
  }
  return unplaced;
}

}  // namespace

ClusterProof::ClusterProof(const ClusterModel& proved, const Tenant* only)
    : model(proved),
      subject(only),
      promises(only != nullptr ? promises_about(proved.analysis, *only) : judge_promises(proved.analysis)),
      barred_(proved.cluster.tenants.size(), PoolSet(proved.cluster.pools.size())),
      barred_below_tier_(barred_) {
  std::set<PoolId> reserved;
  const auto bar = [&](const SeparationPromise& promise) {
    for (const PromisedPair& pair : promise.pairs) {
      std::vector<PoolSet>& barred = pair.which == Pods::any ? barred_ : barred_below_tier_;
      barred[pair.tenant->index.number].add(pair.pool->index);
    }
    for (const Pool* pool : promise.own_pools) {
      if (!reserved.insert(pool->index).second) continue;
      for (const Tenant& other : model.cluster.tenants) {
        if (other.domain != promise.tenant->domain) barred_[other.index.number].add(pool->index);
      }
    }
  };
  // Another tenant's tier can need a pool closed to this one.
  for (const SeparationPromise& promise : only != nullptr ? judge_promises(model.analysis) : promises) bar(promise);
}

std::span<const Tenant> ClusterProof::tenants() const {
  if (subject != nullptr) return {subject, 1};
  return {model.cluster.tenants.begin(), model.cluster.tenants.end()};
}

bool ClusterProof::holds() const {
  return all_of(promises, [](const SeparationPromise& each) { return each.verdict == Passage::closed; });
}

bool ClusterProof::is_promised(const Tenant& tenant, const Pool& pool) const {
  return barred_[tenant.index.number].has(pool.index) || barred_below_tier_[tenant.index.number].has(pool.index);
}

ProvenPair ClusterProof::prove(const Tenant& tenant, const Pool& pool) const {
  const bool is_about_tier = is_promised(tenant, pool) && !barred_[tenant.index.number].has(pool.index);
  return prove(tenant, pool, is_about_tier ? Pods::below_tier : Pods::any);
}

ProvenPair ClusterProof::prove(const PromisedPair& pair) const {
  ProvenPair proven = prove(*pair.tenant, *pair.pool, pair.which);
  if (pair.resident == nullptr || pair.resident->is_granted) return proven;
  const Evidence breach = Entry{.workload = pair.resident}.way_in(*pair.tenant, *pair.pool);
  std::erase_if(proven.evidence, [&](const Evidence& each) { return each.span == breach.span; });
  proven.evidence.insert(proven.evidence.begin(), breach);
  return proven;
}

ProvenPair ClusterProof::prove(const Tenant& tenant, const Pool& pool, Pods which) const {
  const Entry entry = model.analysis.entries.entry(tenant, pool, which);
  ProvenPair proven{&tenant, &pool, verdict_on(model.analysis, tenant, pool, which)};
  proven.doubts = entry.doubts;
  if (model.cluster.scheduler == Scheduler::slurm) {
    add_gates(proven);
  } else if (entry.passage == Passage::closed) {
    proven.evidence = model.analysis.entries.walls(tenant, pool);
  } else {
    add_requests(entry, which, proven);
  }
  std::erase_if(proven.evidence, [](const Evidence& each) { return !each; });
  return proven;
}

void ClusterProof::add_requests(const Entry& entry, Pods which, ProvenPair& proven) const {
  const Tenant& tenant = *proven.tenant;
  const Pool& pool = *proven.pool;
  const bool is_open = proven.verdict == Passage::open;
  Entry probed = entry;
  if (entry.workload != nullptr) {
    proven.evidence.push_back(entry.way_in(tenant, pool));
    if (is_open) proven.way = "workload";
    probed = entry_by_probe(model.cluster, tenant, pool, which);
  }
  if (probed.probe == nullptr) return;
  if (is_open) {
    proven.way = name_of(probed.way);
    proven.evidence.push_back(probed.way_in(tenant, pool));
    proven.steps = model.kubernetes.witnesses[probed.probe->index.number].from(probed.space->name, pool);
  }
  append(proven.evidence, probed.probe->evidence);
  const Evidence& restriction = probed.space->restriction;
  if (!restriction || any_of(proven.evidence, [&](const Evidence& each) { return each.span == restriction.span; })) {
    return;
  }
  proven.evidence.push_back({restriction.span, restriction.text + (is_open ? ", which does not stop that" : "")});
}

void ClusterProof::add_gates(ProvenPair& proven) const {
  const std::optional<slurm::JobWitness> job = slurm::job_onto(model.slurm, *proven.tenant, *proven.pool);
  if (job) {
    proven.evidence = slurm::gates_of(model.slurm, *job->partition);
  } else {
    for (const slurm::Partition* partition : slurm::partitions_holding(model.slurm, *proven.pool)) {
      append(proven.evidence, slurm::gates_of(model.slurm, *partition));
    }
  }
  if (proven.verdict != Passage::open) return;
  proven.way = "partition";
  proven.job = job;
}

Strings ClusterProof::assumptions() const {
  const Cluster& cluster = model.cluster;
  Strings all = cluster.assumptions;
  const char* others = cluster.scheduler == Scheduler::slurm ? "accounts" : "namespaces";
  for (const SeparationPromise& promise : promises) {
    if (promise.pool == nullptr) continue;
    const Pool& pool = *promise.pool;
    if (promise.pairs.empty()) {
      all.push_back(
          format("there are no other {}: no tenant in the input is an outsider to pool {}", others, pool.name));
    } else if (pool.enforced_by) {
      all.push_back(format("the `enforced-by` of pool {} does what the policy says", pool.name));
    }
  }
  return all;
}

bool Proof::has_promises() const {
  return !unplaced.empty() || any_of(clusters, [](const ClusterProof& each) { return !each.promises.empty(); });
}

bool Proof::holds() const {
  return unplaced.empty() && all_of(clusters, [](const ClusterProof& each) { return each.holds(); });
}

Proof prove(const Model& model, const Policy& policy, const std::string& tenant) {
  Proof proof;
  for (const ClusterModel& each : model.clusters) {
    const Tenant* only = tenant.empty() ? nullptr : each.cluster.find_tenant(tenant);
    if (is_scheduled(each) && (tenant.empty() || only != nullptr)) proof.clusters.emplace_back(each, only);
  }
  if (tenant.empty()) proof.unplaced = find_unplaced(model, policy);
  return proof;
}

}  // namespace gpulint
