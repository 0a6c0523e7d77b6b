// A row for each control, check and object, as RFC 4180 has it.
#include "report/audit/words.hpp"

namespace gpulint::report::pages {
namespace {

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text. One that splits at
/// semicolons, as many do, starts a cell after each of those too.
void append_cell(std::string& row, std::string_view text) {
  std::string_view shown = trim(text);
  // Most cells are plain ASCII, and need no copy.
  std::string escaped;
  if (!all_of(shown, [](char c) { return c >= ' ' && c <= '~'; })) {
    escaped = printable(shown);
    shown = escaped;
  }
  row += row.empty() ? "\"" : ",\"";
  bool may_start = true;
  for (const char c : shown) {
    if (may_start && has(std::string_view("=+-@"), c)) row += '\'';
    may_start = c == ';' || (may_start && (is_blank(c) || c == '"'));
    if (c == '"') row += '"';
    row += c;
  }
  row += '"';
}

std::string with_cells(std::string row, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) append_cell(row, text);
  return row;
}

/// The cells from "Check" on, for each object. Several controls cite one check, so they are made once.
Strings check_rows(const Audit& audit, const CheckResult& check) {
  const std::string start = with_cells("", {check.id, without_backticks(check.title), name_of(check.status)});
  Strings rows;
  for (const Observation& seen : check.observations) {
    const Location location = seen.location();
    const bool is_placed = !location.path.empty();
    const std::string file = is_placed ? audit.path(location.path) : "";
    const std::string line = is_placed ? std::to_string(location.line) : "";
    const std::string found = seen.is_unset ? unset_value : value_found(location);
    rows.push_back(with_cells(start, {seen.cluster, seen.object, name_of(seen.status), seen.reference, file, line,
                                      found, without_backticks(seen.line.text)}));
  }
  return rows;
}

/// Rows that share their first cells, which are those of a control.
struct RowGroup {
  std::string start;
  std::span<const std::string> rests;
};

std::string joined_rows(const std::vector<RowGroup>& groups) {
  // Without a byte order mark, Excel takes the file for the local code page.
  std::string csv =
      "\xEF\xBB\xBF"
      "Framework,Control,Control title,Control status,Check,Check title,Check status,Cluster,Object,Result,Finding,"
      "File,Line,Found,Note\r\n";
  size_t size = csv.size();
  for (const RowGroup& group : groups) {
    for (const std::string& rest : group.rests) size += group.start.size() + rest.size() + 3;
  }
  csv.reserve(size);
  for (const RowGroup& group : groups) {
    for (const std::string& rest : group.rests) csv.append(group.start).append(",").append(rest).append("\r\n");
  }
  return csv;
}

std::string csv_of(const Audit& audit) {
  std::map<const CheckResult*, Strings> rows_of;
  for (const CheckResult& check : audit.checks) rows_of[&check] = check_rows(audit, check);
  std::map<const ControlResult*, Strings> notes_of;
  std::vector<RowGroup> groups;
  for (const FrameworkResult& framework : audit.frameworks) {
    for (const ControlResult& control : framework.controls) {
      const std::string start = with_cells(
          "", {framework.framework->title, control.control->id, control.control->title, name_of(control.status)});
      for (const CheckResult* check : control.checks) groups.push_back({start, rows_of[check]});
      // One more row says what keeps it open, or what its pass leaves out. A control with no object has only this.
      const std::string notes = without_backticks(join(control_notes(control), " "));
      if (notes.empty()) continue;
      notes_of[&control] = {with_cells("", {"", "", "", "", "", "", "", "", "", "", notes})};
      groups.push_back({start, notes_of[&control]});
    }
  }
  return joined_rows(groups);
}

}  // namespace
}  // namespace gpulint::report::pages

namespace gpulint::report {

std::string audit_csv(const audit::Audit& audit) { return pages::csv_of(audit); }

}  // namespace gpulint::report
