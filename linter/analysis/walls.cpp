#include "analysis/walls.hpp"

namespace gpulint {
namespace {

/// The standing of each two parties.
class StandingMatrix {
 public:
  StandingMatrix(const Analysis& analysis, const std::vector<Party>& parties)
      : size_(parties.size()), cells_(size_ * size_) {
    for (size_t one = 0; one < size_; ++one) {
      for (size_t other = one + 1; other < size_; ++other) {
        const Standing standing = analysis.standing(parties[one], parties[other]);
        cells_[one * size_ + other] = standing;
        cells_[other * size_ + one] = standing;
      }
    }
  }

  /// Whether each third party stands in one relation to both. That is transitive.
  bool are_alike(size_t one, size_t other) const {
    for (size_t third = 0; third < size_; ++third) {
      if (third == one || third == other) continue;
      if (cells_[one * size_ + third] != cells_[other * size_ + third]) return false;
    }
    return true;
  }

 private:
  size_t size_;
  std::vector<Standing> cells_;
};

/// The parties of each group, by their number.
std::vector<std::vector<size_t>> group_parties(const Analysis& analysis, const std::vector<Party>& parties) {
  std::vector<std::vector<size_t>> groups;
  if (parties.size() <= most_ungrouped) {
    for (size_t party = 0; party < parties.size(); ++party) groups.push_back({party});
    return groups;
  }
  const StandingMatrix matrix(analysis, parties);
  for (size_t party = 0; party < parties.size(); ++party) {
    auto* group =
        first_where(groups, [&](const std::vector<size_t>& each) { return matrix.are_alike(party, each[0]); });
    if (group == nullptr) group = &groups.emplace_back();
    group->push_back(party);
  }
  return groups;
}

}  // namespace

const Boundary* Walls::boundary(size_t one, size_t other) const {
  const std::pair key(std::min(one, other), std::max(one, other));
  const auto found = std::partition_point(boundaries.begin(), boundaries.end(),
                                          [&](const Boundary& each) { return std::pair(each.one, each.other) < key; });
  return found != boundaries.end() && std::pair(found->one, found->other) == key ? &*found : nullptr;
}

std::vector<const Tenant*> gpu_tenants(const Cluster& cluster) {
  const auto is_near_gpus = [](const Workload& each) { return each.uses_gpu() || !each.reach.empty(); };
  std::vector<const Tenant*> tenants;
  for (const Tenant& tenant : cluster.tenants) {
    if (tenant.declared || any_of(cluster.workloads_of(tenant), is_near_gpus)) tenants.push_back(&tenant);
  }
  return tenants;
}

Walls find_walls(const Analysis& analysis, const std::vector<const Tenant*>& tenants) {
  std::vector<Party> parties;
  parties.reserve(tenants.size());
  for (const Tenant* tenant : tenants) parties.push_back(analysis.party(*tenant));
  const std::vector<std::vector<size_t>> groups = group_parties(analysis, parties);

  Walls walls;
  const auto add_boundary = [&](size_t one, size_t other, size_t pairs, size_t second_party) {
    Relation relation = analysis.relation(parties[groups[one][0]], parties[second_party]);
    std::erase_if(relation.proof, [](const Evidence& each) { return !each.span; });
    walls.boundaries.push_back({one, other, pairs, std::move(relation)});
  };
  for (size_t one = 0; one < groups.size(); ++one) {
    TenantGroup& group = walls.groups.emplace_back();
    for (const size_t party : groups[one]) group.tenants.push_back(tenants[party]);
    const size_t size = groups[one].size();
    if (size > 1) add_boundary(one, one, size * (size - 1) / 2, groups[one][1]);
    for (size_t other = one + 1; other < groups.size(); ++other) {
      add_boundary(one, other, size * groups[other].size(), groups[other][0]);
    }
  }
  return walls;
}

std::vector<ReachRow> find_reach(const Analysis& analysis, const std::vector<const Tenant*>& tenants) {
  std::vector<ReachRow> rows;
  rows.reserve(tenants.size());
  for (const Tenant* tenant : tenants) rows.push_back({{{tenant}}, pool_access(analysis, *tenant)});
  return tenants.size() > most_ungrouped ? merge_alike(rows) : rows;
}

std::vector<ReachRow> merge_alike(const std::vector<ReachRow>& rows) {
  std::vector<ReachRow> merged;
  std::map<std::vector<PoolAccess>, size_t> places;
  for (const ReachRow& row : rows) {
    const auto [place, is_new] = places.try_emplace(row.pools, merged.size());
    if (is_new) merged.push_back({{}, row.pools});
    append(merged[place->second].group.tenants, row.group.tenants);
  }
  return merged;
}

}  // namespace gpulint
