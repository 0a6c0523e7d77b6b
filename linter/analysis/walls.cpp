#include "analysis/walls.hpp"

#include <numeric>
#include <tuple>

#include "analysis/standings.hpp"

namespace gpulint {
namespace {

using PartyGroups = std::vector<std::vector<size_t>>;

/// Tells which kinds of party stand alike to every third party. Each kind has a sum of hashes over all other parties,
/// which tells most unlike kinds apart in one step.
class KindComparison {
 public:
  explicit KindComparison(Standings& standings)
      : standings_(standings), kinds_(standings.kinds()), sums_(kinds_.size()) {
    for (size_t one = 0; one < kinds_.size(); ++one) {
      for (size_t other = 0; other < kinds_.size(); ++other) {
        const size_t parties = kinds_[other].size() - (one == other ? 1 : 0);
        if (parties > 0) sums_[one] += parties * hash(other, between(one, other));
      }
    }
  }

  /// That is transitive.
  bool are_alike(size_t one, size_t other) {
    const Standing mutual = between(one, other);
    if (sums_[one] - hash(other, mutual) != sums_[other] - hash(one, mutual)) return false;
    for (size_t third = 0; third < kinds_.size(); ++third) {
      const bool has_no_third = (third == one || third == other) && kinds_[third].size() == 1;
      if (!has_no_third && between(one, third) != between(other, third)) return false;
    }
    return true;
  }

 private:
  Standing between(size_t one, size_t other) { return standings_.between(kinds_[one].front(), kinds_[other].back()); }

  static uint64_t hash(size_t kind, Standing standing) {
    const uint64_t code = static_cast<uint64_t>(standing.wall) * 8 + static_cast<uint64_t>(standing.confidence) * 2 +
                          (standing.same_domain ? 1 : 0);
    const uint64_t mixed = (kind * 128 + code) * 0x9E3779B97F4A7C15U;
    return (mixed ^ (mixed >> 29U)) * mixed;
  }

  Standings& standings_;
  const PartyGroups& kinds_;
  std::vector<uint64_t> sums_;
};

/// The parties of each group, by their number.
PartyGroups group_parties(Standings& standings, size_t parties) {
  PartyGroups groups;
  if (parties <= most_ungrouped) {
    for (size_t party = 0; party < parties; ++party) groups.push_back({party});
    return groups;
  }
  KindComparison comparison(standings);
  for (size_t kind = 0; kind < standings.kinds().size(); ++kind) {
    auto* group = first_where(groups, [&](const std::vector<size_t>& each) {
      return comparison.are_alike(kind, standings.kind_of(each[0]));
    });
    append(group != nullptr ? *group : groups.emplace_back(), standings.kinds()[kind]);
  }
  for (std::vector<size_t>& group : groups) std::sort(group.begin(), group.end());
  return groups;
}

void prove_weakest(const Analysis& analysis, const std::vector<Party>& parties, const PartyGroups& groups,
                   Walls& walls) {
  std::vector<size_t> order(walls.boundaries.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](size_t number) {
    const Standing standing = walls.boundaries[number].relation.standing;
    return std::tuple(standing.same_domain, standing.wall, number);
  };
  const size_t count = std::min(order.size(), most_proofs);
  std::partial_sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count), order.end(),
                    [&](size_t left, size_t right) { return rank(left) < rank(right); });
  for (const size_t number : std::span(order).first(count)) {
    Boundary& boundary = walls.boundaries[number];
    const size_t second = groups[boundary.other][boundary.one == boundary.other ? 1 : 0];
    boundary.relation = analysis.relation(parties[groups[boundary.one][0]], parties[second]);
    std::erase_if(boundary.relation.proof, [](const Evidence& each) { return !each.span; });
  }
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
  Standings standings(analysis, parties);
  const PartyGroups groups = group_parties(standings, parties.size());

  Walls walls;
  walls.boundaries.reserve(groups.size() * (groups.size() + 1) / 2);
  const auto add_boundary = [&](size_t one, size_t other, size_t pairs, size_t second_party) {
    walls.boundaries.push_back({one, other, pairs, {standings.between(groups[one][0], second_party)}});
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
  prove_weakest(analysis, parties, groups, walls);
  return walls;
}

std::vector<ReachRow> find_reach(const Analysis& analysis, const std::vector<const Tenant*>& tenants) {
  std::vector<ReachRow> rows;
  Usage usage(analysis.cluster);
  std::map<std::tuple<std::shared_ptr<const PoolUses>, std::string, bool>, size_t> row_of;
  const bool are_grouped = tenants.size() > most_ungrouped;
  for (const Tenant* tenant : tenants) {
    const std::shared_ptr<const PoolUses> uses = usage.of(*tenant);
    size_t row = rows.size();
    if (are_grouped) {
      row = row_of.try_emplace({uses, analysis.entries.likeness(*tenant), tenant->spaces.empty()}, row).first->second;
    }
    if (row == rows.size()) rows.push_back({{}, pool_access(analysis, *tenant, *uses)});
    rows[row].group.tenants.push_back(tenant);
  }
  return are_grouped ? merge_alike(rows) : rows;
}

std::vector<ReachRow> merge_alike(const std::vector<ReachRow>& rows) {
  std::vector<ReachRow> merged;
  std::map<std::vector<PoolAccess>, size_t> places;
  for (const ReachRow& row : rows) {
    const auto [place, is_new] = places.try_emplace(row.pools, merged.size());
    if (is_new) merged.push_back({{}, row.pools});
    append(merged[place->second].group.tenants, row.group.tenants);
  }
  for (ReachRow& row : merged) std::sort(row.group.tenants.begin(), row.group.tenants.end());
  return merged;
}

}  // namespace gpulint
