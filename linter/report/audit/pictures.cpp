#include "report/audit/pictures.hpp"

#include <set>

namespace gpulint::report::pages {
namespace {

void add_to_legend(Grid& grid, Wording words) {
  const auto says_the_same = [&](Wording each) {
    return std::string_view(each.meaning) == words.meaning && std::string_view(each.brief) == words.brief;
  };
  if (!any_of(grid.legend, says_the_same)) grid.legend.push_back(words);
}

bool has_square_of(const Grid& grid, Confidence confidence) {
  return any_of(grid.squares, [&](const std::vector<Grid::Square>& row) {
    return any_of(row, [&](const Grid::Square& square) { return square.confidence == confidence; });
  });
}

/// These notes go before the others.
void explain_marks(Grid& grid) {
  Strings notes;
  if (has_square_of(grid, Confidence::possible)) {
    notes.emplace_back("? Possible: it takes something more that the files do not show.");
  }
  if (has_square_of(grid, Confidence::likely)) {
    notes.emplace_back("* Likely: a link is missing from the files, and nothing in them stands in the way.");
  }
  grid.notes.insert(grid.notes.begin(), notes.begin(), notes.end());
}

void add_row(Grid& grid, const TenantGroup& group) {
  grid.rows.push_back({group_title(group)});
  grid.squares.emplace_back();
  if (group.tenants.size() == 1) return;
  Strings names;
  for (const Tenant* tenant : group.tenants) names.push_back(tenant_title(*tenant));
  if (grid.notes.empty()) grid.notes.emplace_back("Tenants that are alike here share a row:");
  grid.notes[0] += format(" {} is {}.", group_title(group), prose_list(names));
}

/// How many tenants arrive on each pool.
std::vector<size_t> count_visitors(const ClusterResult& cluster) {
  std::vector<size_t> visitors(cluster.cluster->pools.size());
  for (const ReachRow& row : cluster.reach) {
    for (size_t pool = 0; pool < visitors.size(); ++pool) {
      if (row.pools[pool].arrives()) visitors[pool] += row.group.tenants.size();
    }
  }
  return visitors;
}

/// For each column, whether tenants of two trust domains arrive there.
std::vector<bool> find_mixed_columns(const std::vector<ReachRow>& rows, size_t columns) {
  std::vector<bool> is_mixed(columns);
  std::vector<const std::string*> first_domain(columns);
  for (const ReachRow& row : rows) {
    const std::string& domain = row.group.tenants[0]->domain;
    const bool is_one_domain = all_of(row.group.tenants, [&](const Tenant* each) { return each->domain == domain; });
    for (size_t column = 0; column < columns; ++column) {
      if (!row.pools[column].arrives()) continue;
      if (first_domain[column] == nullptr) first_domain[column] = &domain;
      if (!is_one_domain || *first_domain[column] != domain) is_mixed[column] = true;
    }
  }
  return is_mixed;
}

/// A divided GPU is no danger where only one trust domain comes.
Wording reach_wording(PoolAccess access, bool is_mixed) {
  Wording words = wording(access);
  const bool is_divided = access.mechanism != Mechanism::whole && access.mechanism != Mechanism::unmanaged;
  if (is_mixed || access.access != Footing::gpu || !is_divided) return words;
  words.tone = "trusted";
  words.meaning = "gets part of a GPU that no other trust domain is seen to use";
  return words;
}

/// Narrows a picture that is too wide. The pools that at most one tenant reaches become one last column, which shows
/// the closest that each tenant gets to any of them. Tenants whose rows are then alike share a row.
std::vector<ReachRow> fold_private_pools(const ClusterResult& cluster, std::vector<Grid::Head>& columns) {
  const std::vector<size_t> visitors = count_visitors(cluster);
  std::vector<Grid::Head> shared;
  for (size_t pool = 0; pool < visitors.size(); ++pool) {
    if (visitors[pool] > 1) shared.push_back(columns[pool]);
  }
  const size_t unshared = columns.size() - shared.size();
  if (unshared < 2) return cluster.reach;
  shared.push_back({"Unshared pools", format("{}, each reached by one tenant at most", unshared)});
  columns = std::move(shared);

  std::vector<ReachRow> rows;
  for (const ReachRow& row : cluster.reach) {
    ReachRow& folded = rows.emplace_back(ReachRow{row.group});
    PoolAccess closest{Footing::enforced};
    for (size_t pool = 0; pool < visitors.size(); ++pool) {
      if (visitors[pool] > 1) {
        folded.pools.push_back(row.pools[pool]);
      } else if (row.pools[pool].is_closer_than(closest)) {
        closest = row.pools[pool];
      }
    }
    folded.pools.push_back(closest);
  }
  return cluster.tenants.size() <= most_ungrouped ? rows : merge_alike(rows);
}

}  // namespace

Grid wall_grid(const ClusterResult& cluster) {
  // Within one domain the wall does not matter. Taking the strongest puts it last in the legend.
  constexpr Standing trusted{.wall = Wall::enforced, .confidence = Confidence::proven, .same_domain = true};
  Grid grid{"The weakest wall between each two tenants"};
  std::set<Standing> standings;
  for (size_t one = 0; one < cluster.walls.groups.size(); ++one) {
    add_row(grid, cluster.walls.groups[one]);
    for (size_t other = 0; other < cluster.walls.groups.size(); ++other) {
      Grid::Square& square = grid.squares.back().emplace_back();
      const Boundary* boundary = cluster.walls.boundary(one, other);
      if (boundary == nullptr) continue;
      const Standing standing = boundary->relation.standing.same_domain ? trusted : boundary->relation.standing;
      square = {wording(standing), standing.confidence};
      standings.insert(standing);
    }
  }
  grid.columns = grid.rows;
  for (const Standing standing : standings) add_to_legend(grid, wording(standing));
  explain_marks(grid);
  return grid;
}

Grid reach_grid(const ClusterResult& cluster) {
  Grid grid{"Which tenants reach which pools of GPU machines"};
  for (const Pool& pool : cluster.cluster->pools) grid.columns.push_back({pool.name, pool_facts(pool)});
  const std::vector<ReachRow> rows =
      grid.has_room_for_words() ? cluster.reach : fold_private_pools(cluster, grid.columns);
  std::vector<bool> is_mixed = find_mixed_columns(rows, grid.columns.size());
  // The column of unshared pools stands for many, with one tenant each.
  if (grid.columns.size() < cluster.cluster->pools.size()) is_mixed.back() = false;
  std::set<std::pair<PoolAccess, bool>> accesses;
  for (const ReachRow& row : rows) {
    add_row(grid, row.group);
    for (size_t column = 0; column < row.pools.size(); ++column) {
      const PoolAccess access = row.pools[column];
      const bool is_among_others = is_mixed[column];
      grid.squares.back().push_back({reach_wording(access, is_among_others), access.confidence});
      accesses.insert({access, is_among_others});
    }
  }
  for (const auto& [access, is_among_others] : accesses) add_to_legend(grid, reach_wording(access, is_among_others));
  if (!cluster.cluster->pools_complete) grid.notes.emplace_back("There may be GPU machines besides these.");
  explain_marks(grid);
  return grid;
}

}  // namespace gpulint::report::pages
