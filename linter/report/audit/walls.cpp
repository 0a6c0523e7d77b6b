// The weakest wall between each two tenants, and the pools that each reaches.
#include "report/audit/words.hpp"

namespace gpulint::report::audit {
namespace {

Wall wall_at(const Meeting& meeting) {
  constexpr std::array walls{Wall::node,         Wall::mig,        Wall::vgpu,     Wall::mps,
                             Wall::time_slicing, Wall::fractional, Wall::unmanaged};
  return walls[static_cast<size_t>(meeting.mechanism)];
}

/// Answers for any two tenants of a cluster, by their place in its result.
class Relations {
 public:
  Relations(const ClusterResult& result, const Exposures& exposures, bool input_is_whole)
      : cluster_(*result.cluster), meetings_(closest_meetings(cluster_, exposures)), input_is_whole_(input_is_whole) {
    for (const TenantResult& each : result.tenants) {
      tenants_.push_back(each.tenant);
      workloads_.push_back(workloads_of(cluster_, *each.tenant));
      in_vms_.push_back(all_of(workloads_.back(), [](const Workload* workload) {
        return workload->reach.empty() || (workload->tier.value >= Tier::vm && workload->tier_doubts.empty());
      }));
    }
  }

  Boundary between(size_t one, size_t other) const {
    Boundary boundary{one, other, {.same_domain = tenants_[one]->domain == tenants_[other]->domain}};
    if (const Meeting* meeting =
            lookup(meetings_, std::pair(tenants_[std::min(one, other)]->name, tenants_[std::max(one, other)]->name))) {
      const Workload& own = *meeting->own->workload;
      const Workload& neighbor = *meeting->neighbor->workload;
      const Wall wall = wall_at(*meeting);
      boundary.relation.wall = wall == Wall::node && in_vms_[one] && in_vms_[other] ? Wall::vm : wall;
      boundary.relation.confidence = meeting->doubts.confidence();
      boundary.reason = format("{} and {} can meet on {}", own.id, neighbor.id, meeting->own->pool->title);
      boundary.evidence = {{meeting->own->span(), format("{} of {} can land there", own.title, own.tenant->name)}};
      append(boundary.evidence, proof_of(*meeting));
      return boundary;
    }
    Apart apart = why_apart(cluster_, *tenants_[one], workloads_[one], *tenants_[other], workloads_[other]);
    boundary.reason = std::move(apart.reason);
    boundary.evidence = std::move(apart.evidence);
    if (apart.separation == Separation::unknown) return boundary;
    if (input_is_whole_) {
      boundary.relation.wall = apart.separation == Separation::enforced ? Wall::enforced : Wall::voluntary;
    } else {
      boundary.reason = "they do not meet in the files that were read, but some input was skipped or unreadable";
    }
    return boundary;
  }

 private:
  const Cluster& cluster_;
  std::map<std::pair<std::string, std::string>, Meeting> meetings_;
  bool input_is_whole_;
  std::vector<const Tenant*> tenants_;
  std::vector<Workloads> workloads_;
  std::vector<bool> in_vms_;
};

/// Two tenants are alike if each third tenant stands in one relation to both. That is transitive.
std::vector<std::vector<size_t>> alike_tenants(const Relations& relations, size_t count) {
  std::vector<Relation> matrix(count * count);
  for (size_t one = 0; one < count; ++one) {
    for (size_t other = one + 1; other < count; ++other)
      matrix[one * count + other] = matrix[other * count + one] = relations.between(one, other).relation;
  }
  std::vector<std::vector<size_t>> groups;
  for (size_t tenant = 0; tenant < count; ++tenant) {
    std::vector<size_t>* group = first_where(groups, [&](const std::vector<size_t>& members) {
      for (size_t third = 0; third < count; ++third) {
        if (third != tenant && third != members[0] &&
            matrix[tenant * count + third] != matrix[members[0] * count + third])
          return false;
      }
      return count > most_ungrouped;
    });
    (group != nullptr ? *group : groups.emplace_back()).push_back(tenant);
  }
  return groups;
}

std::vector<PoolAccess> pool_access(const Cluster& cluster, const Tenant& tenant, bool input_is_whole) {
  std::vector<PoolAccess> row;
  for (const Pool& pool : cluster.pools) {
    const Separation kept = cluster.workloads_complete ? Separation::enforced : kept_off(cluster, tenant, pool);
    row.push_back({!input_is_whole || kept == Separation::unknown ? Access::unknown
                   : kept == Separation::enforced                 ? Access::enforced
                                                                  : Access::voluntary});
  }
  const auto arrive = [&](const Pool* pool, PoolAccess access) {
    PoolAccess& closest = row[static_cast<size_t>(pool - cluster.pools.data())];
    if (access.is_closer_than(closest)) closest = access;
  };
  for (const Workload* workload : workloads_of(cluster, tenant)) {
    for (const Reach& reach : workload->reach) {
      const Confidence confidence = reach.doubts.confidence();
      if (workload->unmanaged) arrive(reach.pool, {Access::gpu, Mechanism::unmanaged, confidence});
      arrive(reach.pool, {Access::node, Mechanism::whole, confidence});
    }
    for (const Placement& placement : workload->placements)
      arrive(placement.pool, {Access::gpu, placement.mechanism(), placement.doubts.confidence()});
  }
  return row;
}

}  // namespace

const Boundary* ClusterResult::boundary(size_t one, size_t other) const {
  const std::pair key(std::min(one, other), std::max(one, other));
  const auto found = std::partition_point(boundaries.begin(), boundaries.end(),
                                          [&](const Boundary& each) { return std::pair(each.one, each.other) < key; });
  return found != boundaries.end() && std::pair(found->one, found->other) == key ? &*found : nullptr;
}

void find_walls(ClusterResult& result, const Exposures& exposures, bool input_is_whole) {
  const Relations relations(result, exposures, input_is_whole);
  const std::vector<std::vector<size_t>> groups = alike_tenants(relations, result.tenants.size());
  for (size_t one = 0; one < groups.size(); ++one) {
    const size_t size = groups[one].size();
    std::vector<const Tenant*> members;
    for (const size_t member : groups[one]) members.push_back(result.tenants[member].tenant);
    result.groups.push_back(group_of(std::move(members)));
    for (size_t other = size == 1 ? one + 1 : one; other < groups.size(); ++other) {
      Boundary boundary = relations.between(groups[one][0], groups[other][one == other ? 1 : 0]);
      boundary.one = one;
      boundary.other = other;
      boundary.pairs = one == other ? size * (size - 1) / 2 : size * groups[other].size();
      std::erase_if(boundary.evidence, [](const Evidence& each) { return !each.span; });
      result.boundaries.push_back(std::move(boundary));
    }
  }
}

bool PoolAccess::is_closer_than(PoolAccess other) const {
  const auto rank = [](PoolAccess each) {
    return std::tuple(each.arrives(), each.confidence != Confidence::possible, -static_cast<int>(each.access),
                      each.mechanism, each.confidence);
  };
  return rank(*this) > rank(other);
}

std::vector<ReachRow> merge_alike(const std::vector<ReachRow>& rows) {
  std::vector<ReachRow> merged;
  std::map<std::vector<PoolAccess>, size_t> places;
  for (const ReachRow& row : rows) {
    const auto [place, is_new] = places.try_emplace(row.pools, merged.size());
    if (is_new) merged.push_back({{}, row.pools});
    append(merged[place->second].group.tenants, row.group.tenants);
  }
  for (ReachRow& row : merged) row.group = group_of(std::move(row.group.tenants));
  return merged;
}

void find_reach(ClusterResult& result, bool input_is_whole) {
  for (const TenantResult& each : result.tenants)
    result.reach.push_back({group_of({each.tenant}), pool_access(*result.cluster, *each.tenant, input_is_whole)});
  if (result.tenants.size() > most_ungrouped) result.reach = merge_alike(result.reach);
}

}  // namespace gpulint::report::audit
