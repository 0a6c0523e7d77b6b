// What each tenant was promised, against what the files give it.
#include <array>

#include "report/audit/outline.hpp"

namespace gpulint::report::pages {
namespace {

using AlikeTenants = std::vector<const TenantResult*>;

auto promises_to(const TenantResult& tenant) {
  return std::array{&tenant.mechanism, &tenant.tier, &tenant.quota, &tenant.slo};
}

Cell promise_cell(const Promise& promise) {
  TextLine found = plain(promise.found);
  if (promise.status != Status::not_applicable) found.insert(found.begin(), {badge(wording(promise.status)), {" "}});
  Cell cell{found};
  if (!promise.declared.empty()) cell.push_back({aside("declared: " + promise.declared)});
  if (promise.finding != nullptr) cell.push_back({{reference_of(*promise.finding), TextRun::Style::link, "findings"}});
  return cell;
}

Cell tenant_cell(const AlikeTenants& alike) {
  const Tenant& tenant = *alike[0]->tenant;
  size_t workloads = 0;
  for (const TenantResult* each : alike) workloads += each->gpu_workloads;
  Strings facts{tenant.declared ? name_of(tenant.trust.value) : "not declared"};
  if (tenant.tenant_class.value) facts.emplace_back(name_of(*tenant.tenant_class.value));
  if (tenant.domain != tenant.name) facts.push_back("domain " + tenant.domain);
  facts.push_back(counted(workloads, "GPU workload"));
  const std::string title = alike.size() == 1 ? tenant_title(tenant) : counted(alike.size(), "tenant");
  return {{strong(title)}, {aside(join(facts, ", "))}};
}

/// All that a tenant's row shows, but for its name and its count of workloads.
Strings likeness_of(const TenantResult& result) {
  const Tenant& tenant = *result.tenant;
  Strings likeness;
  likeness.emplace_back(tenant.declared ? name_of(tenant.trust.value) : "");
  likeness.emplace_back(tenant.tenant_class.value ? name_of(*tenant.tenant_class.value) : "");
  likeness.push_back(tenant.domain != tenant.name ? tenant.domain : "");
  for (const Promise* promise : promises_to(result)) {
    const std::string rule = promise->rule != nullptr ? promise->rule->id : "";
    append(likeness, {promise->declared, promise->found, name_of(promise->status), rule});
  }
  return likeness;
}

/// In a long list, tenants whose rows would differ only in name share one.
std::vector<AlikeTenants> tenant_rows(const ClusterResult& cluster) {
  AlikeTenants tenants;
  for (const TenantResult& each : cluster.tenants) {
    const bool has_finding =
        any_of(promises_to(each), [](const Promise* promise) { return promise->finding != nullptr; });
    if (has_finding || !cluster.cluster->workloads_of(*each.tenant).empty()) tenants.push_back(&each);
  }
  std::vector<AlikeTenants> rows;
  if (tenants.size() <= most_ungrouped) {
    for (const TenantResult* each : tenants) rows.push_back({each});
    return rows;
  }
  std::map<Strings, size_t> row_of;
  for (const TenantResult* each : tenants) {
    const auto [row, is_new] = row_of.try_emplace(likeness_of(*each), rows.size());
    if (is_new) rows.emplace_back();
    rows[row->second].push_back(each);
  }
  return rows;
}

}  // namespace

void write_tenants(Page& page, const Audit& audit) {
  page.heading(2, plain("Tenants"), "tenants");
  page.paragraph(plain(
      "What the files give each tenant, against what was declared. Mechanism is how its GPUs are divided, tier is what "
      "encloses its code, quota is how much it may take, and SLO is whether its performance is promised. "
      "A cell with no status had nothing declared and no fault."));
  for (const ClusterResult& cluster : audit.clusters) {
    if (cluster.tenants.empty()) continue;
    if (audit.clusters.size() > 1) page.heading(3, plain(cluster_title(*cluster.cluster)), "");
    TextTable table{"tenants", {"Tenant", "Mechanism", "Tier", "Quota", "SLO"}};
    for (const AlikeTenants& alike : tenant_rows(cluster)) {
      const TenantResult& first = *alike[0];
      table.rows.push_back({tenant_cell(alike), promise_cell(first.mechanism), promise_cell(first.tier),
                            promise_cell(first.quota), promise_cell(first.slo)});
      if (alike.size() == 1) continue;
      Strings names;
      for (const TenantResult* each : alike) names.push_back(tenant_title(*each->tenant));
      table.rows.push_back({Cell{TextLine{aside(join(names, ", "))}}});
    }
    if (!table.rows.empty()) page.table(table);
    if (cluster.absent.empty()) continue;
    page.paragraph(plain(format("Not assessed, since the files hold no workload of theirs here: {}.",
                                prose_list(cluster.absent, cluster.absent.size()))));
  }
}

}  // namespace gpulint::report::pages
