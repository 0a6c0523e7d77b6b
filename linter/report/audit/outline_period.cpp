// What changed in the period, under --since.
#include "engine/since/period.hpp"
#include "report/audit/outline.hpp"

namespace gpulint::report::pages {
namespace {

void write_change_rows(Page& page, TextTable table, std::string_view noun) {
  if (table.rows.empty()) return;
  const size_t count = table.rows.size();
  table.rows.resize(std::min(count, most_change_rows));
  page.table(table);
  write_remainder(page, count, most_change_rows, noun);
}

std::vector<Cell> changed_finding_row(const Finding& finding, const char* cause, const Audit& audit) {
  Cell how{TextLine{strong(reference_of(finding))}, plain(cause), TextLine{badge(wording(register_kind(finding)))}};
  return {how, {TextLine{strong(finding.object)}, plain(finding.headline)}, found_at(audit, finding.location)};
}

void write_period_findings(Page& page, const Audit& audit, const Period& period) {
  constexpr std::array opened_causes{"New", "Got worse", "Its exception ended"};
  constexpr std::array closed_causes{"Mended", "Hidden by a change of policy", "No longer read"};
  TextTable opened{"register", {"Opened", "Finding", "Found"}};
  for (const OpenedFinding& each : period.opened) {
    opened.rows.push_back(changed_finding_row(each.finding, opened_causes[static_cast<size_t>(each.cause)], audit));
  }
  TextTable closed{"register", {"Closed", "Finding", "Found when the period began"}};
  for (const ClosedFinding& each : period.closed) {
    closed.rows.push_back(changed_finding_row(each.finding, closed_causes[static_cast<size_t>(each.cause)], audit));
  }
  write_change_rows(page, std::move(opened), "opened finding");
  write_change_rows(page, std::move(closed), "closed finding");
}

void write_period_walls(Page& page, const Period& period) {
  TextTable table{"changes", {"Wall between", "Before", "Now", "Change"}};
  for (const ChangedWall& each : period.walls) {
    const WallChange& change = each.change;
    const Cluster cluster{.name = each.cluster, .scheduler = each.scheduler};
    table.rows.push_back(
        {{plain(format("{} and {}", change.one, change.other)), TextLine{aside(cluster_title(cluster))}},
         wall_or_none(change.before),
         wall_or_none(change.now),
         {plain(name_of(change.trend))}});
  }
  write_change_rows(page, std::move(table), "wall");
  if (period.has_more_walls) {
    page.paragraph(
        {aside(format("Only {} walls of each sort of change are listed for a cluster.", most_walls_listed))});
  }
}

void write_period_exceptions(Page& page, const Audit& audit, const Period& period) {
  TextTable table{"exceptions", {"Exception", "Rule and object", "Reason", "Approver", "Expires"}};
  for (const ExceptionChange& each : period.exceptions) {
    std::vector<Cell> row{Cell{TextLine{strong(capitalized(name_of(each.kind)))}}};
    append(row, terms_cells(audit, each.terms));
    table.rows.push_back(std::move(row));
  }
  write_change_rows(page, std::move(table), "exception");
}

}  // namespace

void write_period(Page& page, const Audit& audit) {
  if (!audit.outcome.period) return;
  const Period& period = *audit.outcome.period;
  page.heading(2, plain("Changes in the period"), "period");
  page.paragraph(plain(format(
      "From {} ({}, commit {}) to {}: {} opened and {} closed, and {} and {} changed. The files at the two ends are "
      "compared, so what came and went between them is not seen.",
      period.start, period.ref, period.commit.substr(0, short_commit_length), audit.options.date,
      counted(period.opened.size(), "finding"), period.closed.size(), counted(period.walls.size(), "wall"),
      counted(period.exceptions.size(), "exception"))));
  if (period.unread_in_base > 0) {
    page.paragraph(
        plain(format("At the start, {} could not be judged, so a finding may be older than it is shown to be.",
                     counted(period.unread_in_base, "input"))));
  }
  write_period_findings(page, audit, period);
  write_period_walls(page, period);
  write_period_exceptions(page, audit, period);
}

}  // namespace gpulint::report::pages
