#include "report/audit/outline.hpp"

#include "catalog/advisories.hpp"
#include "catalog/table.hpp"
#include "report/prose.hpp"

namespace gpulint::report::pages {
namespace {

constexpr size_t most_proof_lines = 4;
constexpr size_t most_diagnostics = 50;
constexpr size_t most_digests = 60;

/// "2 clusters, 5 tenants, 40 files, commit 84d1c09e7b21".
std::string examined_in_brief(const Audit& audit) {
  Strings tenants;
  for (const ClusterResult& cluster : audit.clusters) {
    for (const TenantResult& each : cluster.tenants) {
      if (!each.tenant->anonymous) tenants.push_back(each.tenant->name);
    }
  }
  sort_unique(tenants);
  Strings facts{counted(audit.clusters.size(), "cluster"), counted(tenants.size(), "tenant"),
                counted(audit.outcome.files, "file")};
  if (!audit.options.commit.empty()) facts.push_back("commit " + audit.options.commit.substr(0, short_commit_length));
  return join(facts, ", ");
}

void write_cover(Page& page, const Audit& audit) {
  TextTable cover{"cover", Strings(4)};
  const auto item = [](const char* name) { return Cell{TextLine{aside(name)}}; };
  const auto stated = [](const std::string& text) {
    return Cell{TextLine{text.empty() ? aside("not stated") : strong(text)}};
  };
  const AuditCover& names = audit.session.policy.audit;
  cover.rows.push_back({item("Organisation"), stated(names.organisation), item("Period"), stated(period_of(audit))});
  cover.rows.push_back({item("System"), stated(names.system), item("Examined"), Cell{plain(examined_in_brief(audit))}});
  const char* method =
      saw_live_cluster(audit) ? "files, and dumps of live clusters" : "files only; no live cluster was seen";
  cover.rows.push_back({item("Prepared by"), stated(names.prepared_by), item("Evidence"), Cell{plain(method)}});
  page.table(cover);
}

void write_contents(Page& page, const Audit& audit) {
  TextLine contents;
  for (const std::string section : {"sharing", "findings", "promises", "assertions", "exceptions", "live", "period",
                                    "walls", "tenants", "controls", "evidence", "scope", "limits", "sign-off"}) {
    if (section == "live" && !audit.session.model.live) continue;
    if (section == "period" && !audit.outcome.period) continue;
    if (!contents.empty()) contents.push_back({" · "});
    contents.push_back({capitalized(section), TextRun::Style::link, section});
  }
  page.paragraph(contents);
}

void write_diagnostics(Page& page, const Audit& audit, const char* title, const std::vector<Diagnostic>& diagnostics) {
  if (diagnostics.empty()) return;
  page.heading(3, plain(title), "");
  TextTable table{"pairs", {"Input", "Why"}};
  for (const Diagnostic& each : at_most(most_diagnostics, diagnostics)) {
    table.rows.push_back({{plain(format("{}:{}", audit.path(each.path), each.line))}, {plain(each.message)}});
  }
  page.table(table);
  write_remainder(page, diagnostics.size(), most_diagnostics, "input");
}

void write_method(Page& page, const Audit& audit) {
  TextTable facts{"pairs", {"Item", "Value"}};
  const auto state = [&](std::string name, TextRun value) {
    facts.rows.push_back({{plain(std::move(name))}, {{std::move(value)}}});
  };
  state("Method", {method_of(audit)});
  state("Date", {audit.options.date});
  if (audit.options.commit.empty()) {
    state("Commit", {"none: the files are not in a git repository"});
  } else {
    state("Commit", code(audit.options.commit));
  }
  state("Tool", {format("gpulint {}, with security advisories up to {}", catalog::tool_version(),
                        catalog::advisories_complete_to())});
  for (const auto& [name, value] : audit.settings) state(name, {value});
  state("Digest of all files", code(audit.input_digest));
  page.table(facts);
}

void write_digests(Page& page, const Audit& audit) {
  if (audit.digests().empty()) return;
  page.heading(3, plain("Files"), "");
  page.paragraph(plain("Digests are of the files as they were read, which may differ from the commit."));
  TextTable files{"digests", {"File", "SHA-256"}};
  for (const auto& [path, digest] : audit.digests()) {
    if (files.rows.size() < most_digests) files.rows.push_back({{plain(audit.path(path))}, {{code(digest)}}});
  }
  page.table(files);
  write_remainder(page, audit.digests().size(), most_digests, "file");
}

void write_scope(Page& page, const Audit& audit) {
  page.heading(2, plain("Scope"), "scope");
  write_method(page, audit);
  write_diagnostics(page, audit, "Unreadable", audit.outcome.diagnostics.problems);
  write_diagnostics(page, audit, "Skipped", audit.outcome.diagnostics.skipped);
  write_digests(page, audit);
}

void write_limits(Page& page, const Audit& audit) {
  page.heading(2, plain("Limits"), "limits");
  TextTable table{"pairs", {"What files cannot show", "Why it matters"}};
  for (const auto& [topic, text] : limits_of_method(audit)) table.rows.push_back({{plain(topic)}, {plain(text)}});
  page.table(table);
}

void write_sign_off(Page& page, const Audit& audit) {
  page.heading(2, plain("Sign-off"), "sign-off");
  page.paragraph({{"For the files with the digest "}, code(audit.input_digest), {"."}});
  TextTable table{"signatures", {"Role", "Name", "Date", "Signature"}};
  table.rows.push_back(
      {Cell{plain("Prepared by")}, Cell{plain(audit.session.policy.audit.prepared_by)}, Cell(), Cell()});
  for (const char* role : {"Reviewed by", "Accepted by the system's owner"}) {
    table.rows.push_back({Cell{plain(role)}, Cell(), Cell(), Cell()});
  }
  page.table(table);
}

}  // namespace

void write_remainder(Page& page, size_t count, size_t shown, std::string_view noun) {
  if (count <= shown) return;
  const std::string rest = counted(count - shown, format("more {}", noun));
  page.paragraph({aside(format("And {}; the JSON report lists all {}.", rest, count))});
}

void add_proof_lines(Cell& cell, const Audit& audit, const std::vector<Evidence>& proof) {
  Strings said;
  for (const Evidence& line : proof) {
    const TextRun where = place(audit, locate(line.span));
    if (said.size() == most_proof_lines || has(said, where.text + line.text)) continue;
    said.push_back(where.text + line.text);
    cell.push_back({where, aside(" " + line.text)});
  }
}

void write_report(Page& page, const Audit& audit) {
  page.heading(1, plain(report_title), "top");
  write_cover(page, audit);
  page.verdict(audit.verdict);
  write_contents(page, audit);
  write_sharing(page, audit);
  write_register(page, audit);
  write_promises(page, audit);
  write_assertions(page, audit);
  write_exceptions(page, audit);
  write_live(page, audit);
  write_period(page, audit);
  write_walls(page, audit);
  write_tenants(page, audit);
  write_controls(page, audit);
  write_evidence(page, audit);
  write_scope(page, audit);
  write_limits(page, audit);
  write_sign_off(page, audit);
}

}  // namespace gpulint::report::pages
