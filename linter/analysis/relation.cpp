#include "analysis/relation.hpp"

namespace gpulint {
namespace {

/// Why two sides that do not meet have the wall that they have.
enum class Ground : uint8_t {
  scheduler,
  admission,
  own_choice,
  tenants_meet,
  no_workload,
  unseen_admission,
  unseen_nodes,
  unread_input,
};

Wall wall_at(Mechanism mechanism) {
  switch (mechanism) {
    case Mechanism::whole: return Wall::node;
    case Mechanism::mig: return Wall::mig;
    case Mechanism::vgpu: return Wall::vgpu;
    case Mechanism::mps: return Wall::mps;
    case Mechanism::time_slicing: return Wall::time_slicing;
    case Mechanism::fractional: return Wall::fractional;
    case Mechanism::unmanaged: return Wall::unmanaged;
  }
  return Wall::unknown;
}

Wall wall_on(Ground ground) {
  if (ground == Ground::scheduler || ground == Ground::admission) return Wall::enforced;
  return ground == Ground::own_choice || ground == Ground::tenants_meet ? Wall::voluntary : Wall::unknown;
}

std::string reason_for(Ground ground, const Cluster& cluster, const Party& one, const Party& other) {
  switch (ground) {
    case Ground::scheduler: return "the scheduler keeps them apart, whatever they submit";
    case Ground::admission: return "admission keeps them apart, whatever their pods say";
    case Ground::own_choice:
      return "only their own requests, selectors and tolerations keep them apart, and either can change those";
    case Ground::tenants_meet:
      return "only what these workloads ask for keeps them apart, and their owners can change that";
    case Ground::no_workload:
      return format("no workload of {} is in the input", one.workloads.empty() ? one.name : other.name);
    case Ground::unseen_admission: return "it depends on admission that the input does not show";
    case Ground::unseen_nodes:
      return "they do not meet on what the input shows, but it does not show the whole cluster";
    case Ground::unread_input:
      return format("they do not meet in what was read, but {} could not be judged; `gpulint check` says which",
                    counted(cluster.unread_inputs, "input"));
  }
  return "";
}

/// The closest meeting of each kind, the closest first.
std::vector<Meeting> closest_of_each_kind(std::vector<Meeting> meetings) {
  sort_stably(meetings, [](const Meeting& left, const Meeting& right) { return left.is_closer_than(right); });
  std::vector<Meeting> kept;
  for (Meeting& meeting : meetings) {
    const auto is_same_kind = [&](const Meeting& each) { return each.mechanism == meeting.mechanism; };
    if (!any_of(kept, is_same_kind)) kept.push_back(std::move(meeting));
  }
  return kept;
}

std::vector<PoolId> pools_reached(const Party& party) {
  std::vector<PoolId> pools;
  for (const Workload* workload : party.workloads) {
    for (const Reach& reach : workload->reach) pools.push_back(reach.pool);
  }
  sort_unique(pools);
  return pools;
}

Evidence where_it_lands(const Cluster& cluster, const Party& party) {
  Strings titles;
  for (const PoolId pool : pools_reached(party)) titles.push_back(cluster.pools[pool].title);
  const Span span = party.workloads.empty() ? party.tenant->span : party.workloads[0]->request_span();
  if (titles.empty()) return {span, format("{} lands on no GPU node", party.name)};
  return {span, format("{} lands only on {}", party.name, prose_list(titles, 3))};
}

/// A repulsion that parts the two sides on a pool which both reach.
const Repulsion* parting_repulsion(const Cluster& cluster, const Party& ones, const Party& others) {
  const std::vector<PoolId> theirs = pools_reached(others);
  for (const Workload* one : ones.workloads) {
    for (const Reach& reach : one->reach) {
      if (!std::binary_search(theirs.begin(), theirs.end(), reach.pool)) continue;
      for (const Workload* other : others.workloads) {
        if (const Repulsion* repulsion = repulsion_between(*one, *other, cluster.pools[reach.pool])) return repulsion;
      }
    }
  }
  return nullptr;
}

void cite_once(std::vector<Evidence>& proof, const Evidence& link) {
  if (link && !any_of(proof, [&](const Evidence& each) { return each.span == link.span && each.text == link.text; })) {
    proof.push_back(link);
  }
}

/// What restricts the tenant, and the lines that keep it off the pools which its rival could use.
std::vector<Evidence> walls_against(const Analysis& analysis, const Tenant& tenant, const Tenant& rival) {
  std::vector<Evidence> lines;
  for (const TenantSpace& space : tenant.spaces) lines.push_back(space.restriction);
  for (const Pool& pool : analysis.cluster.pools) {
    if (is_vouched_against(analysis.cluster, tenant, pool)) lines.push_back(pool.enforced_by);
    const bool is_wall = analysis.entries.passage(tenant, pool) == Passage::closed &&
                         analysis.entries.passage(rival, pool) != Passage::closed;
    if (is_wall) append(lines, analysis.entries.walls(tenant, pool));
  }
  return lines;
}

}  // namespace

struct Analysis::Judgement {
  Standing standing;
  std::vector<Meeting> meetings{};
  Ground ground = Ground::unseen_nodes;
};

Party Analysis::party(const Tenant& tenant) const {
  Workloads workloads;
  for (const Workload& workload : cluster.workloads_of(tenant)) workloads.push_back(&workload);
  return party(tenant.name, tenant, std::move(workloads));
}

Party Analysis::party(std::string name, const Tenant& tenant, Workloads workloads) const {
  Party party{std::move(name), &tenant, std::move(workloads)};
  party.is_whole_tenant = party.workloads.size() == cluster.workloads_of(tenant).size();
  party.is_in_vms = all_of(party.workloads, [](const Workload* each) {
    return each->reach.empty() || (each->isolation.tier.value >= Tier::vm && each->isolation.doubts.empty());
  });
  return party;
}

/// If any two of their workloads can meet, the closest such meeting is the wall. Otherwise the question is what they
/// could do about that.
Analysis::Judgement Analysis::judge(const Party& one, const Party& other) const {
  Judgement judgement{{.same_domain = one.tenant->domain == other.tenant->domain}};
  for (const Party* side : {&one, &other}) {
    if (!side->attendances) side->attendances = exposures.attendances(side->workloads);
  }
  judgement.meetings = exposures.meetings(*one.attendances, *other.attendances);
  const Meeting* closest = nullptr;
  for (const Meeting& meeting : judgement.meetings) {
    if (closest == nullptr || meeting.is_closer_than(*closest)) closest = &meeting;
  }
  if (closest == nullptr) {
    judge_separation(one, other, judgement);
    return judgement;
  }
  const bool is_between_vms = closest->mechanism == Mechanism::whole && one.is_in_vms && other.is_in_vms;
  judgement.standing.wall = is_between_vms ? Wall::vm : wall_at(closest->mechanism);
  judgement.standing.confidence = closest->doubts.confidence();
  return judgement;
}

/// A wall is enforced only if all the GPU nodes are known, and no possible workloads of the two tenants get onto one
/// pool. It is voluntary if some do, and the written ones are known to keep apart. Either needs the whole input.
void Analysis::judge_separation(const Party& one, const Party& other, Judgement& judgement) const {
  const Passage together = entries.passage_together(*one.tenant, *other.tenant);
  const bool are_whole_tenants = one.is_whole_tenant && other.is_whole_tenant;
  Ground ground = Ground::unseen_nodes;
  if (together == Passage::closed && cluster.pools_complete) {
    ground = one.tenant->spaces.empty() ? Ground::scheduler : Ground::admission;
    // What is enforced holds for whole tenants, so it cannot be what parts two workloads whose tenants meet.
    const bool tenants_meet = one.tenant == other.tenant ||
                              (!are_whole_tenants && standing(party(*one.tenant), party(*other.tenant)).meets());
    if (tenants_meet) ground = Ground::tenants_meet;
  } else if (one.workloads.empty() || other.workloads.empty()) {
    ground = Ground::no_workload;
  } else if (together == Passage::open) {
    const bool surely_apart = cluster.pools_complete || parting_repulsion(cluster, one, other) != nullptr;
    if (surely_apart) ground = Ground::own_choice;
  } else if (cluster.pools_complete) {
    ground = Ground::unseen_admission;
  }
  if (cluster.unread_inputs > 0 && wall_on(ground) != Wall::unknown) ground = Ground::unread_input;
  judgement.ground = ground;
  judgement.standing.wall = wall_on(ground);
}

void Analysis::prove_separation(const Party& one, const Party& other, Relation& relation) const {
  if (const Repulsion* repulsion = parting_repulsion(cluster, one, other)) {
    relation.proof = {repulsion->source};
  } else {
    relation.proof = {where_it_lands(cluster, one), where_it_lands(cluster, other)};
  }
  const Pool* common = entries.common_pool(*one.tenant, *other.tenant);
  for (const Tenant* tenant : {one.tenant, other.tenant}) {
    const Tenant& rival = tenant == one.tenant ? *other.tenant : *one.tenant;
    for (const Evidence& line : walls_against(*this, *tenant, rival)) cite_once(relation.proof, line);
    if (common == nullptr) continue;
    const Entry& witness = relation.witnesses.emplace_back(entries.entry(*tenant, *common));
    const std::vector<PoolId> own = pools_reached(tenant == one.tenant ? one : other);
    if (has(own, common->index)) continue;
    if (witness.passage == Passage::open) cite_once(relation.proof, witness.way_in(*tenant, *common));
    if (witness.probe == nullptr) continue;
    for (const Evidence& line : witness.probe->evidence) cite_once(relation.proof, line);
  }
}

Standing Analysis::standing(const Party& one, const Party& other) const { return judge(one, other).standing; }

Relation Analysis::relation(const Party& one, const Party& other) const {
  Judgement judgement = judge(one, other);
  Relation relation{.standing = judgement.standing, .meetings = closest_of_each_kind(std::move(judgement.meetings))};
  if (relation.meetings.empty()) {
    relation.reason = reason_for(judgement.ground, cluster, one, other);
    prove_separation(one, other, relation);
    return relation;
  }
  const Meeting& closest = relation.meetings.front();
  const Presence& own = closest.own;
  relation.reason =
      format("{} and {} can meet on {}", own.workload->id, closest.neighbor.workload->id, own.pool->title);
  relation.proof = {{own.span(), format("{} can land on {}", own.title(), own.pool->title)}};
  append(relation.proof, closest.proof());
  return relation;
}

}  // namespace gpulint
