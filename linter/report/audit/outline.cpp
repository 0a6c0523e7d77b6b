#include "report/audit/outline.hpp"

#include "catalog/advisories.hpp"
#include "catalog/table.hpp"

namespace gpulint::report::audit {
namespace {

constexpr size_t most_boundaries = 10;
constexpr size_t most_diagnostics = 50;
constexpr size_t most_digests = 60;

std::string cluster_title(const Cluster& cluster) {
  return format("{} cluster {}", cluster.scheduler == Scheduler::slurm ? "Slurm" : "Kubernetes", cluster.name);
}

void write_opening(Page& page, const Audit& audit) {
  const Outcome& outcome = audit.outcome;
  Strings tenants;
  for (const ClusterResult& cluster : audit.clusters) {
    for (const TenantResult& each : cluster.tenants) {
      if (!each.tenant->anonymous) tenants.push_back(each.tenant->name);
    }
  }
  sort_unique(tenants);
  Strings facts{audit.options.date, counted(audit.clusters.size(), "cluster"), counted(tenants.size(), "tenant"),
                counted(outcome.files, "file")};
  if (!audit.options.commit.empty()) facts.push_back("commit " + audit.options.commit.substr(0, 12));
  page.heading(1, plain(report_title), "top");
  page.paragraph({aside(join(facts, " · "))});
  page.verdict(audit.verdict);
  Line contents;
  for (const char* section : {"sharing", "tenants", "controls", "evidence", "exceptions", "scope", "limits"}) {
    if (!contents.empty()) contents.push_back({" · "});
    contents.push_back({capitalized(section), Run::Style::link, section});
  }
  page.paragraph(contents);
}

void write_boundaries(Page& page, const Audit& audit, const ClusterResult& cluster) {
  std::vector<const Boundary*> weakest;
  for (const Boundary& boundary : cluster.boundaries) {
    if (!boundary.relation.same_domain) weakest.push_back(&boundary);
  }
  std::stable_sort(weakest.begin(), weakest.end(), [](const Boundary* left, const Boundary* right) {
    return left->relation.wall < right->relation.wall;
  });
  Table table{"walls", {"Between", "Weakest wall", "Why"}};
  for (const Boundary* boundary : std::span(weakest).first(std::min(weakest.size(), most_boundaries))) {
    const std::string& one = cluster.groups[boundary->one].name;
    Cell why{plain(capitalized(boundary->reason) + ".")};
    for (const Evidence& link : std::span(boundary->evidence).first(std::min<size_t>(boundary->evidence.size(), 4))) {
      why.push_back({place(audit, locate(link.span)), aside(" " + link.text)});
    }
    Cell wall{{badge(wording(boundary->relation))}};
    if (boundary->relation.confidence != Confidence::proven)
      wall.push_back({aside(name_of(boundary->relation.confidence))});
    table.rows.push_back(
        {{plain(boundary->one == boundary->other ? "any two of " + one
                                                 : format("{} and {}", one, cluster.groups[boundary->other].name))},
         wall,
         why});
  }
  if (!weakest.empty()) page.table(table);
  write_remainder(page, weakest.size(), most_boundaries, "wall");
}

void write_sharing(Page& page, const Audit& audit) {
  page.heading(2, plain("Sharing"), "sharing");
  if (audit.clusters.empty()) page.paragraph(plain("The files describe no cluster."));
  for (const ClusterResult& cluster : audit.clusters) {
    page.heading(3, plain(cluster_title(*cluster.cluster)), "");
    if (cluster.tenants.size() < 2)
      page.paragraph(plain("The files show fewer than two tenants here, so there is no wall to draw."));
    if (!cluster.boundaries.empty()) page.picture(wall_grid(cluster));
    if (!cluster.reach.empty() && !cluster.cluster->pools.empty()) page.picture(reach_grid(cluster));
    if (any_of(cluster.tenants, [](const TenantResult& each) { return each.tenant->anonymous; })) {
      page.paragraph(plain("A stand-in is no real tenant: it stands for whoever else an open partition admits."));
    }
    if (!cluster.ownerless.empty())
      page.paragraph(plain(format("Not drawn, because the tenant is unknown: {}.", prose_list(cluster.ownerless))));
    write_boundaries(page, audit, cluster);
  }
}

Cell promise_cell(const Promise& promise) {
  Line found = plain(promise.found);
  if (promise.status != Status::not_applicable) found.insert(found.begin(), {badge(wording(promise.status)), {" "}});
  Cell cell{found};
  if (!promise.declared.empty()) cell.push_back({aside("declared: " + promise.declared)});
  if (promise.rule != nullptr) cell.push_back({{promise.rule->id, Run::Style::link, anchor_of(*promise.rule)}});
  return cell;
}

Cell tenant_cell(const std::vector<const TenantResult*>& alike) {
  const Tenant& tenant = *alike[0]->tenant;
  size_t workloads = 0;
  for (const TenantResult* each : alike) workloads += each->gpu_workloads;
  Strings facts{tenant.declared ? name_of(tenant.trust.value) : "not declared"};
  if (tenant.tenant_class.value) facts.emplace_back(name_of(*tenant.tenant_class.value));
  if (tenant.domain != tenant.name) facts.push_back("domain " + tenant.domain);
  facts.push_back(counted(workloads, "GPU workload"));
  return {{strong(alike.size() == 1 ? tenant_title(tenant) : counted(alike.size(), "tenant"))},
          {aside(join(facts, ", "))}};
}

/// In a long list, tenants whose rows would differ only in name share one.
std::vector<std::vector<const TenantResult*>> tenant_rows(const std::vector<TenantResult>& tenants) {
  std::vector<std::vector<const TenantResult*>> rows;
  std::map<Strings, size_t> row_of;
  for (const TenantResult& each : tenants) {
    const Tenant& tenant = *each.tenant;
    Strings key{tenant.declared ? name_of(tenant.trust.value) : "",
                tenant.tenant_class.value ? name_of(*tenant.tenant_class.value) : "",
                tenant.domain != tenant.name ? tenant.domain : "", tenants.size() <= most_ungrouped ? tenant.name : ""};
    for (const Promise* promise : {&each.mechanism, &each.tier, &each.quota, &each.slo})
      append(key, {promise->declared, promise->found, name_of(promise->status),
                   promise->rule != nullptr ? promise->rule->id : ""});
    const auto [row, is_new] = row_of.try_emplace(key, rows.size());
    (is_new ? rows.emplace_back() : rows[row->second]).push_back(&each);
  }
  return rows;
}

void write_tenants(Page& page, const Audit& audit) {
  page.heading(2, plain("Tenants"), "tenants");
  page.paragraph(plain(
      "What the files give each tenant, against what was declared. Mechanism is how its GPUs are divided, tier is what "
      "encloses its code, quota is how much it may take, and SLO is whether its performance is promised. "
      "A cell with no status had nothing declared and no fault."));
  for (const ClusterResult& cluster : audit.clusters) {
    if (cluster.tenants.empty()) continue;
    if (audit.clusters.size() > 1) page.heading(3, plain(cluster_title(*cluster.cluster)), "");
    Table table{"tenants", {"Tenant", "Mechanism", "Tier", "Quota", "SLO"}};
    for (const std::vector<const TenantResult*>& alike : tenant_rows(cluster.tenants)) {
      const TenantResult& first = *alike[0];
      table.rows.push_back({tenant_cell(alike), promise_cell(first.mechanism), promise_cell(first.tier),
                            promise_cell(first.quota), promise_cell(first.slo)});
      if (alike.size() == 1) continue;
      Strings names;
      for (const TenantResult* each : alike) names.push_back(tenant_title(*each->tenant));
      table.rows.push_back({Cell{Line{aside(join(names, ", "))}}});
    }
    page.table(table);
  }
}

void write_exceptions(Page& page, const Audit& audit) {
  page.heading(2, plain("Exceptions"), "exceptions");
  if (audit.exceptions.empty())
    return page.paragraph(
        plain(audit.options.honours_exceptions ? "None is recorded." : "Exceptions were ignored for this report."));
  constexpr std::array<Wording, 4> states{
      {{"In use", "", "warn"}, {"Expired", "", "bad"}, {"Unused", "", "plain"}, {"Ignored", "", "plain"}}};
  Table table{"exceptions", {"State", "Rule and object", "Reason", "Approver", "Expires"}};
  const auto stated = [](const std::string& text, const char* otherwise) {
    return Cell{{text.empty() ? aside(otherwise) : Run{text}}};
  };
  for (const ExceptionResult& each : audit.exceptions) {
    table.rows.push_back(
        {{{badge(states[static_cast<size_t>(each.state)])}, {aside(counted(each.findings, "finding"))}},
         {{code(each.rule)},
          plain(each.target),
          {place(audit, each.location), aside(each.is_inline ? " (inline comment)" : "")}},
         stated(each.reason, "none given"),
         stated(each.approver, "none named"),
         stated(each.expires, "never")});
  }
  page.table(table);
}

void write_diagnostics(Page& page, const Audit& audit, const char* title, const std::vector<Diagnostic>& diagnostics) {
  if (diagnostics.empty()) return;
  page.heading(3, plain(title), "");
  Table table{"pairs", {"Input", "Why"}};
  for (const Diagnostic& each : std::span(diagnostics).first(std::min(diagnostics.size(), most_diagnostics))) {
    table.rows.push_back({{plain(format("{}:{}", audit.path(each.path), each.line))}, {plain(each.message)}});
  }
  page.table(table);
  write_remainder(page, diagnostics.size(), most_diagnostics, "input");
}

void write_scope(Page& page, const Audit& audit) {
  page.heading(2, plain("Scope"), "scope");
  Table facts{"pairs", {"Item", "Value"}};
  const auto state = [&](std::string name, Run value) {
    facts.rows.push_back({{plain(std::move(name))}, {{std::move(value)}}});
  };
  state("Method", {"configuration files were examined; no live cluster was seen"});
  state("Date", {audit.options.date});
  state("Commit",
        audit.options.commit.empty() ? Run{"none: the files are not in a git repository"} : code(audit.options.commit));
  state("Tool", {format("gpulint {}, with security advisories up to {}", catalog::tool_version(),
                        catalog::advisories_complete_to())});
  for (const auto& [name, value] : audit.settings) state(name, {value});
  state("Digest of all files", code(audit.input_digest));
  page.table(facts);
  write_diagnostics(page, audit, "Unreadable", audit.outcome.diagnostics.problems);
  write_diagnostics(page, audit, "Skipped", audit.outcome.diagnostics.skipped);

  if (audit.options.digests.empty()) return;
  page.heading(3, plain("Files"), "");
  page.paragraph(plain("Digests are of the files as they were read, which may differ from the commit."));
  Table files{"digests", {"File", "SHA-256"}};
  for (const auto& [path, digest] : audit.options.digests) {
    if (files.rows.size() < most_digests) files.rows.push_back({{plain(audit.path(path))}, {{code(digest)}}});
  }
  page.table(files);
  write_remainder(page, audit.options.digests.size(), most_digests, "file");
}

void write_limits(Page& page) {
  page.heading(2, plain("Limits"), "limits");
  Table table{"pairs", {"What files cannot show", "Why it matters"}};
  for (const auto& [topic, text] : limits_of_method()) table.rows.push_back({{plain(topic)}, {plain(text)}});
  page.table(table);
}

}  // namespace

void write_remainder(Page& page, size_t count, size_t shown, std::string_view noun) {
  if (count > shown)
    page.paragraph({aside(
        format("And {}; the JSON report lists all {}.", counted(count - shown, format("more {}", noun)), count))});
}

void write_report(Page& page, const Audit& audit) {
  write_opening(page, audit);
  write_sharing(page, audit);
  write_tenants(page, audit);
  write_controls(page, audit);
  write_evidence(page, audit);
  write_exceptions(page, audit);
  write_scope(page, audit);
  write_limits(page);
}

}  // namespace gpulint::report::audit
