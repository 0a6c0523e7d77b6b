// The pictures of who shares what, and the proofs of the weakest walls.
#include "report/audit/outline.hpp"
#include "report/prose.hpp"

namespace gpulint::report::pages {
namespace {

constexpr size_t most_boundaries = 10;

std::string tenants_between(const Boundary& boundary, const ClusterResult& cluster) {
  const std::string one = group_title(cluster.walls.groups[boundary.one]);
  if (boundary.one == boundary.other) return "any two of " + one;
  return format("{} and {}", one, group_title(cluster.walls.groups[boundary.other]));
}

std::vector<Cell> boundary_row(const Boundary& boundary, const Audit& audit, const ClusterResult& cluster) {
  const Cell between{plain(tenants_between(boundary, cluster))};
  Cell wall{{badge(wording(boundary.relation.standing))}};
  if (boundary.relation.standing.confidence != Confidence::proven) {
    wall.push_back({aside(name_of(boundary.relation.standing.confidence))});
  }
  Cell why{plain(capitalized(boundary.relation.reason) + ".")};
  add_proof_lines(why, audit, boundary.relation.proof);
  return {between, wall, why};
}

/// The weakest walls between trust domains, each with its proof.
void write_boundaries(Page& page, const Audit& audit, const ClusterResult& cluster) {
  std::vector<bool> is_absent;
  for (const TenantGroup& group : cluster.walls.groups) {
    is_absent.push_back(
        all_of(group.tenants, [&](const Tenant* each) { return cluster.cluster->workloads_of(*each).empty(); }));
  }
  std::vector<const Boundary*> weakest;
  size_t without_workloads = 0;
  for (const Boundary& boundary : cluster.walls.boundaries) {
    const Standing standing = boundary.relation.standing;
    if (standing.same_domain) continue;
    if (standing.wall == Wall::unknown && (is_absent[boundary.one] || is_absent[boundary.other])) {
      without_workloads += boundary.pairs;
    } else {
      weakest.push_back(&boundary);
    }
  }
  sort_stably(weakest, [](const Boundary* left, const Boundary* right) {
    return left->relation.standing.wall < right->relation.standing.wall;
  });
  TextTable table{"walls", {"Between", "Weakest wall", "Why"}};
  for (const Boundary* boundary : at_most(most_boundaries, weakest)) {
    table.rows.push_back(boundary_row(*boundary, audit, cluster));
  }
  if (!weakest.empty()) page.table(table);
  write_remainder(page, weakest.size(), most_boundaries, "wall");
  if (without_workloads == 0) return;
  page.paragraph(plain(format("The files hold no workload of {} here, so the wall is unknown for {} of tenants.",
                              prose_list(cluster.absent), counted(without_workloads, "pair"))));
}

}  // namespace

void write_sharing(Page& page, const Audit& audit) {
  page.heading(2, plain("Sharing"), "sharing");
  if (audit.clusters.empty()) page.paragraph(plain("The files describe no cluster."));
  for (const ClusterResult& cluster : audit.clusters) {
    page.heading(3, plain(cluster_title(*cluster.cluster)), "");
    if (cluster.tenants.size() < 2) {
      page.paragraph(plain("The files show fewer than two tenants here, so there is no wall to draw."));
    }
    if (!cluster.walls.boundaries.empty()) page.picture(wall_grid(cluster));
    if (!cluster.reach.empty() && !cluster.cluster->pools.empty()) page.picture(reach_grid(cluster));
    if (any_of(cluster.tenants, [](const TenantResult& each) { return each.tenant->anonymous; })) {
      page.paragraph(plain("A stand-in is no real tenant: it stands for whoever else an open partition admits."));
    }
    if (!cluster.ownerless.empty()) {
      page.paragraph(plain(format("Not drawn, because the tenant is unknown: {}.", prose_list(cluster.ownerless))));
    }
  }
}

void write_walls(Page& page, const Audit& audit) {
  page.heading(2, plain("Walls"), "walls");
  bool has_any = false;
  for (const ClusterResult& cluster : audit.clusters) {
    const auto parts_domains = [](const Boundary& each) { return !each.relation.standing.same_domain; };
    if (!any_of(cluster.walls.boundaries, parts_domains)) continue;
    has_any = true;
    if (audit.clusters.size() > 1) page.heading(3, plain(cluster_title(*cluster.cluster)), "");
    write_boundaries(page, audit, cluster);
  }
  if (!has_any) page.paragraph(plain("No cluster has tenants of two trust domains."));
}

}  // namespace gpulint::report::pages
