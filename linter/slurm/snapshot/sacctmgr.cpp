#include "slurm/snapshot/sacctmgr.hpp"

namespace gpulint::slurm {
namespace {

using Cells = std::vector<std::string_view>;

/// The line of dashes under the heading of a table in columns; empty if the second line is none.
std::string_view ruler_of(std::string_view text) {
  const std::string_view line = before(after(text, "\n"), "\n");
  const bool is_ruler = line.starts_with("---") && line.find_first_not_of("- \r") == std::string::npos;
  return is_ruler ? line : "";
}

/// Cells keep their blanks, by which `tree` shows depth.
Cells cells_of(std::string_view line, std::string_view ruler) {
  Cells cells;
  if (ruler.empty()) {
    for (size_t bar = line.find('|'); bar != std::string::npos; bar = line.find('|')) {
      cells.push_back(line.substr(0, bar));
      line.remove_prefix(bar + 1);
    }
    cells.push_back(line);
    return cells;
  }
  for (size_t start = ruler.find('-'); start != std::string::npos;) {
    const size_t end = std::min(ruler.find_first_not_of('-', start), ruler.size());
    cells.push_back(line.substr(std::min(start, line.size()), end - start));
    start = ruler.find('-', end);
  }
  return cells;
}

Strings headings_of(std::string_view text) {
  Strings headings;
  for (const std::string_view cell : cells_of(before(text, "\n"), ruler_of(text))) {
    const std::string heading = replace_all(lower(trim(cell)), " ", "");
    headings.push_back(heading == "parname" ? "parentname" : heading);
  }
  return headings;
}

std::string_view cell_text(const TableRow& row, std::string_view heading) {
  const Located<std::string>* cell = lookup(row, heading);
  return cell != nullptr ? trim(cell->value) : "";
}

Record record_of_row(const TableRow& row, std::string_view name_heading) {
  Record record{.name = lower(cell_text(row, name_heading)), .span = row.find(name_heading)->second.span};
  for (const auto& [heading, cell] : row) {
    if (trim(cell.value).empty()) continue;
    std::string key = heading == "defqos" ? "DefaultQOS" : heading;
    for (const char* spelling : {"GrpTRES", "MaxTRESPU", "MaxTRESPA"}) {
      if (equal_ignoring_case(key, spelling)) key = spelling;
    }
    set_record_field(key, {trim(cell.value), cell.span}, nullptr, record);
  }
  return record;
}

Accounts accounts_of_qos_rows(const std::vector<TableRow>& rows, SnapshotPart part) {
  Accounts table{.shown_qos = part, .lists_all_accounts = false};
  const TableRow& first = rows[0];
  table.lists_all_caps =
      part.is_whole && first.contains("grptres") && first.contains("maxtrespu") && first.contains("maxtrespa");
  for (const TableRow& row : rows) {
    Record record = record_of_row(row, "name");
    table.qos.insert_or_assign(record.name, record);
  }
  return table;
}

/// The user's account is known from this row, even if the table lacks its own.
void add_user_association(const TableRow& row, Accounts& accounts) {
  const std::string account = lower(cell_text(row, "account"));
  Record user = record_of_row(row, "user");
  user.parent = account;
  accounts.add_user(std::move(user));
  if (account != "root") accounts.accounts.try_emplace(account, Record{account, row.at("account").span, "root"});
}

/// `above` holds the accounts on the way down to the last row, which `tree` indents by one blank for each.
void add_association(const TableRow& row, bool is_tree, Strings& above, Accounts& accounts) {
  if (!cell_text(row, "user").empty()) {
    add_user_association(row, accounts);
    return;
  }
  Record record = record_of_row(row, "account");
  record.parent = lower(cell_text(row, "parentname"));
  if (is_tree) {
    const std::string& indented = row.at("account").value;
    above.resize(std::min(indented.find_first_not_of(' '), indented.size()), "root");
    if (record.parent.empty() && !above.empty()) record.parent = above.back();
    above.push_back(record.name);
  }
  if (record.parent.empty()) record.parent = "root";
  if (record.name == "root") {
    record.name = accounts.cluster.name;
    accounts.cluster = std::move(record);
  } else {
    accounts.accounts.insert_or_assign(record.name, record);
  }
}

/// In columns names stand to the right, unless `tree` puts root at the left edge.
bool is_account_tree(const std::vector<TableRow>& rows) {
  const auto is_indented = [](const TableRow& row) { return row.at("account").value.starts_with(' '); };
  return !is_indented(rows[0]) && cell_text(rows[0], "account") == "root" && any_of(rows, is_indented);
}

/// Nothing if the line is cut, or is no row of this table. In columns, a `+` stands for the end of a long value.
std::optional<TableRow> row_of(std::string_view line, const Strings& headings, std::string_view ruler,
                               const Excerpt& excerpt) {
  const Cells cells = cells_of(line, ruler);
  if (cells.size() != headings.size()) return std::nullopt;
  TableRow row;
  for (size_t column = 0; column < cells.size(); ++column) {
    const std::string& heading = headings[column];
    const std::string_view text = trim(cells[column]);
    const bool matters = contains_any(heading, {"tres", "qos", "name", "account", "user", "cluster", "preempt"});
    if (matters && !ruler.empty() && text.ends_with('+')) return std::nullopt;
    row[heading] = {std::string(cells[column]), excerpt.span(text.empty() ? line : text)};
  }
  if (cell_text(row, row.contains("account") ? "account" : "name").empty()) return std::nullopt;
  return row;
}

bool starts_other_output(std::string_view text) {
  return trim(before(text, "\n")).empty() || text.starts_with("NodeName=") || text.starts_with("PartitionName=") ||
         text.starts_with("Configuration data") || is_table_heading(text);
}

}  // namespace

/// sacct, sshare and sreport print such tables too, with columns of their own.
bool is_table_heading(std::string_view text) {
  constexpr size_t longest_heading = 2000;
  const std::string_view line = before(text.substr(0, longest_heading), "\n");
  if (contains(line, "=") || !contains_any(line, {"Account", "Name"})) return false;
  if (!contains(line, "|") && ruler_of(text).empty()) return false;
  const Strings headings = headings_of(text);
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return any_of(headings, [&](const std::string& heading) { return is_one_of(heading, wanted); });
  };
  if (has_any({"jobid", "jobidraw", "jobname", "rawshares", "rawusage", "state", "login", "elapsed"})) return false;
  if (has(headings, "account")) return has_any({"grptres", "maxtres", "qos", "share", "parentname", "defqos"});
  return has(headings, "name") && has_any({"grptres", "maxtres", "maxtrespu", "maxtrespa", "preempt", "preemptmode",
                                           "usagefactor", "gracetime", "maxwall"});
}

void read_table(const Excerpt& excerpt, std::string_view& rest, std::vector<Accounts>& found,
                Diagnostics& diagnostics) {
  const Strings headings = headings_of(rest);
  const std::string_view ruler = ruler_of(rest);
  SnapshotPart part{excerpt.span(trim(before(rest, "\n"))), true};
  rest = after(rest, "\n");
  if (!ruler.empty()) rest = after(rest, "\n");

  std::vector<TableRow> rows;
  for (; !starts_other_output(rest); rest = after(rest, "\n")) {
    const std::string_view line = before(rest, "\n");
    if (std::optional<TableRow> row = row_of(line, headings, ruler, excerpt)) {
      rows.push_back(std::move(*row));
    } else if (part.is_whole) {
      part.is_whole = false;
      diagnostics.skip_file(Unread::unsupported, excerpt.span(trim(line)),
                            "this row, and any like it, is cut short or does not fit the heading; `sacctmgr -P` "
                            "prints whole rows");
    }
  }
  if (rows.empty() && part.is_whole) diagnostics.skip(Unread::not_in_input, part.span, "this table has no rows");
  add_table_rows(rows, part, found, diagnostics);
}

void add_table_rows(const std::vector<TableRow>& rows, SnapshotPart part, std::vector<Accounts>& found,
                    Diagnostics& diagnostics) {
  if (rows.empty()) return;
  const TableRow& first = rows[0];
  if (!first.contains("account")) {
    found.push_back(accounts_of_qos_rows(rows, part));
    return;
  }
  const bool is_tree = is_account_tree(rows);
  const bool shows_parents = is_tree || first.contains("parentname");
  if (!shows_parents) {
    diagnostics.skip(Unread::not_in_input, part.span,
                     "this table lacks the column ParentName, so which accounts lie under others is unknown");
  }
  const bool shows_users = first.contains("user");
  const Accounts empty{.shown_associations = part,
                       .lists_all_accounts = part.is_whole,
                       .lists_all_caps = part.is_whole && shows_parents && shows_users && first.contains("grptres"),
                       .lists_granted_qos = first.contains("qos")};
  std::map<std::string, Accounts> by_cluster;
  Strings above;
  for (const TableRow& row : rows) {
    const std::string cluster = lower(cell_text(row, "cluster"));
    const auto [entry, is_new] = by_cluster.try_emplace(cluster, empty);
    if (is_new) entry->second.cluster = {cluster, row.at("account").span};
    add_association(row, is_tree, above, entry->second);
  }
  for (auto& [cluster, accounts] : by_cluster) found.push_back(std::move(accounts));
}

void adopt_qos(Accounts table, Accounts& accounts) {
  accounts.qos = std::move(table.qos);
  accounts.shown_qos = table.shown_qos;
  accounts.lists_all_caps = accounts.lists_all_caps && table.lists_all_caps;
}

}  // namespace gpulint::slurm
