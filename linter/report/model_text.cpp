// The model as tables for each cluster: tenants, pools, who shares what, and who is kept apart.
#include "analysis/walls.hpp"
#include "report/escape.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"

namespace gpulint::report {
namespace {

constexpr size_t names_in_a_cell = 3;

/// The first row is the heading. A long cell pushes its own row out, and does not widen the others.
std::string aligned_table(std::vector<Strings> rows) {
  constexpr size_t widest = 44;
  std::vector<size_t> widths(rows[0].size());
  for (Strings& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], std::min(widest, count_code_points(row[i])));
    }
  }
  std::string table = "\n";
  for (const Strings& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = count_code_points(row[i]);
      line += "  " + row[i];
      if (width < widths[i]) line.append(widths[i] - width, ' ');
    }
    table += terminal_text(line.substr(0, line.find_last_not_of(' ') + 1)) + '\n';
  }
  return table;
}

std::string or_dash(const std::string& cell) { return cell.empty() ? "-" : cell; }

const char* weakest_tier_cell(std::span<const Workload> workloads) {
  if (workloads.empty()) return "-";
  Tier weakest = Tier::confidential_vm;
  for (const Workload& workload : workloads) weakest = std::min(weakest, workload.isolation.tier.value);
  return name_of(weakest);
}

/// The mechanisms and the pools.
Strings usage_cells(const Cluster& cluster, const PoolUses& uses) {
  Strings pools;
  std::vector<Mechanism> mechanisms;
  for (const auto& [pool, use] : uses) {
    const std::string& name = cluster.pools[pool].name;
    pools.push_back(use.confidence == Confidence::possible ? name + " (possible)" : name);
    append(mechanisms, use.mechanisms);
  }
  sort_unique(mechanisms);
  return {or_dash(join(mechanism_names(mechanisms), ", ")), or_dash(prose_list(pools, names_in_a_cell))};
}

std::string table_of_tenants(const Cluster& cluster) {
  std::vector<Strings> rows{{"TENANT", "DOMAIN", "TRUST", "CLASS", "WORKLOADS", "TIER", "MECHANISMS", "POOLS"}};
  Usage usage(cluster);
  std::map<std::shared_ptr<const PoolUses>, Strings> cells_of;
  for (const Tenant& tenant : cluster.tenants) {
    const std::span<const Workload> workloads = cluster.workloads_of(tenant);
    rows.push_back({tenant.name, tenant.domain, name_of(tenant.trust.value),
                    tenant.tenant_class.value ? name_of(*tenant.tenant_class.value) : "-",
                    std::to_string(workloads.size()), weakest_tier_cell(workloads)});
    const auto [cells, is_new] = cells_of.try_emplace(usage.of(tenant));
    if (is_new) cells->second = usage_cells(cluster, *cells->first);
    append(rows.back(), cells->second);
  }
  return aligned_table(std::move(rows));
}

std::string node_count_cell(const Pool& pool) {
  if (pool.node_count) return std::to_string(*pool.node_count);
  if (!pool.nodes.empty()) return std::to_string(pool.nodes.size());
  return "?";
}

std::string source_cell(const Pool& pool, const Context& context) {
  if (pool.is_assumed()) return "assumed";
  const Location source = locate(pool.span);
  return file_and_line(source.path, source.line, context.folder);
}

/// A pool's first offer is on its own row, and each further one has a row below.
std::string table_of_pools(const Cluster& cluster, const Context& context) {
  std::vector<Strings> rows{{"POOL", "NODES", "GPU", "OFFERS PER NODE", "SOURCE"}};
  for (const Pool& pool : cluster.pools) {
    const std::string product = pool.product.value.empty() ? "?" : pool.product.value;
    const std::string first_offer = pool.offers.empty() ? "-" : offer_in_brief(pool.offers[0]);
    rows.push_back({pool.name, node_count_cell(pool), product, first_offer, source_cell(pool, context)});
    for (size_t i = 1; i < pool.offers.size(); ++i) rows.push_back({"", "", "", offer_in_brief(pool.offers[i])});
  }
  return aligned_table(std::move(rows));
}

std::string table_of_sharing(const ClusterModel& site) {
  constexpr size_t tenants_named = 8;
  std::vector<Strings> rows{{"ON POOL", "CAN SHARE", "DOMAINS", "CONFIDENCE", "TENANTS"}};
  std::map<const void*, std::string> cell_of_list;
  for (const SharedPlace& place : site.analysis.exposures.shared_places()) {
    std::string& tenants = cell_of_list[place.tenants.identity()];
    if (tenants.empty()) {
      Strings names;
      for (const Tenant* tenant : place.tenants) names.push_back(tenant->name);
      tenants = prose_list(names, tenants_named);
    }
    rows.push_back({place.pool->name, shared_thing(place.mechanism), place.crosses_domains ? "across" : "within",
                    name_of(place.confidence), tenants});
  }
  if (rows.size() > 1) return aligned_table(std::move(rows));
  if (site.cluster.tenants.size() < 2) return "";
  return "\n  No two tenants meet on what the input shows; `gpulint why A B` says what keeps them apart.\n";
}

/// The pairs of different domains that do not meet, where there are few enough to list.
std::string table_of_separations(const Analysis& analysis) {
  constexpr size_t most_tenants = 6;
  const std::vector<const Tenant*> tenants = gpu_tenants(analysis.cluster);
  if (tenants.size() > most_tenants) return "";
  std::vector<Strings> rows{{"APART", "SEPARATION"}};
  const Walls walls = find_walls(analysis, tenants);
  for (const Boundary& boundary : walls.boundaries) {
    const Standing standing = boundary.relation.standing;
    if (standing.meets() || standing.same_domain) continue;
    const Tenant& one = *walls.groups[boundary.one].tenants[0];
    const Tenant& other = *walls.groups[boundary.other].tenants[0];
    rows.push_back({format("{} and {}", one.name, other.name), name_of(standing.wall)});
  }
  return rows.size() > 1 ? aligned_table(std::move(rows)) : "";
}

/// What the tables leave out.
std::string gaps_in_tables(const Cluster& cluster) {
  Strings ownerless;
  Strings stranded;
  for (const Workload& workload : cluster.workloads) {
    if (workload.infrastructure || !workload.uses_gpu()) continue;
    if (!workload.tenant) ownerless.push_back(workload.id);
    if (workload.assignments.empty()) stranded.push_back(workload.id);
  }
  std::string notes;
  const auto note = [&](const std::string& sentence) { notes += "  " + terminal_text(sentence) + '\n'; };
  if (!ownerless.empty()) {
    const char* hint = cluster.scheduler == Scheduler::kubernetes ? " (--namespace gives one)" : "";
    note(format("No known tenant{}: {}", hint, prose_list(ownerless, names_in_a_cell)));
  }
  if (!stranded.empty()) note("Given GPUs by no pool: " + prose_list(stranded, names_in_a_cell));
  if (!cluster.pools_complete) {
    note("There may be GPU nodes that the input does not describe; `pools` in .gpulint.yaml settles it.");
  }
  return notes.empty() ? "" : '\n' + notes;
}

}  // namespace

std::string model_text(const Model& model, const Context& context) {
  Strings sections;
  for (const ClusterModel& site : model.clusters) {
    const Cluster& cluster = site.cluster;
    if (cluster.scheduler == Scheduler::none) continue;
    const std::string title =
        format("Cluster {}: {}, {}, {}", cluster_label(cluster), counted(cluster.tenants.size(), "tenant"),
               counted(cluster.pools.size(), "pool"), counted(cluster.workloads.size(), "workload"));
    std::string section = terminal_text(title) + '\n';
    if (!cluster.tenants.empty()) section += table_of_tenants(cluster);
    if (!cluster.pools.empty()) section += table_of_pools(cluster, context);
    sections.push_back(section + table_of_sharing(site) + table_of_separations(site.analysis) +
                       gaps_in_tables(cluster));
  }
  return sections.empty() ? "The input holds no Kubernetes or Slurm cluster.\n" : join(sections, "\n");
}

}  // namespace gpulint::report
