#include "slurm/accounts.hpp"

#include "source/format.hpp"

namespace gpulint::slurm {
namespace {

/// Colons separate, except inside quotes and inside a typed TRES such as `gres/gpu:a100=1`, which is dumped unquoted.
/// Empty if a quote is never closed.
std::vector<std::string_view> split_fields(std::string_view text) {
  std::vector<std::string_view> fields;
  char quote = 0;
  bool in_resource = false;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (c == '#') {
      text = text.substr(0, at);
      break;
    } else if (c == ':' && !in_resource) {
      fields.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    } else if (c == '/') {
      in_resource = true;
    } else if (c == '=' || c == ',') {
      in_resource = false;
    }
  }
  if (quote != 0) return {};
  fields.push_back(trim(text.substr(start)));
  return fields;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  if (text.size() < 2 || (text[0] != '\'' && text[0] != '"')) return text;
  text.remove_prefix(1);
  text.remove_suffix(1);
  return text;
}

/// A `Grp...` or `Max...` field. Those with TRES in their name hold one limit for each resource.
void read_limit_field(std::string_view key, const Located<std::string_view>& value, const Excerpt* excerpt,
                      Record& record) {
  const bool by_resource = contains(lower(key), "tres");
  for (std::string_view rest = value.value; !rest.empty(); rest = after(rest, ",")) {
    const std::string_view item = before(rest, ",");
    // sacctmgr clears a limit with -1.
    if (item.ends_with("-1")) continue;
    const Span span = by_resource && excerpt != nullptr ? excerpt->span(item) : value.span;
    const std::string resource = by_resource ? lower(before(item, "=")) : "";
    record.limits.push_back({std::string(key), resource, parse_integer(after(item, "=")), span});
  }
}

/// The word before the dash, in lower case; empty if no line of a dump starts so.
std::string title_of(std::string_view line) {
  if (!contains(line, "-")) return "";
  std::string title = lower(trim(before(line, "-")));
  if (!is_one_of(title, {"cluster", "machine", "parent", "account", "project", "user", "qos"})) return "";
  return title;
}

/// Nothing, and a problem, if the line breaks the grammar.
std::optional<Record> read_dump_record(std::string_view line, const Excerpt& excerpt, Diagnostics& diagnostics) {
  const std::vector<std::string_view> fields = split_fields(after(line, "-"));
  if (fields.empty()) {
    diagnostics.problem(Unread::syntax, excerpt.span(line), "a quote on this line is never closed");
    return std::nullopt;
  }
  if (title_of(line).empty() || unquoted(fields[0]).empty()) {
    diagnostics.problem(
        Unread::syntax, excerpt.span(line),
        "a line of an account dump must start with Cluster, Parent, Account, User or QOS, a dash and a name");
    return std::nullopt;
  }
  Record record{.name = lower(unquoted(fields[0])), .span = excerpt.span(fields[0])};
  for (size_t i = 1; i < fields.size(); ++i) {
    const Located<std::string_view> value{unquoted(after(fields[i], "=")), excerpt.span(fields[i])};
    set_record_field(trim(before(fields[i], "=")), value, &excerpt, record);
  }
  return record;
}

/// The list that a record's `QOS=` makes of the inherited one. Nothing stands for a list that no record has set, which
/// Slurm takes to be `normal`.
std::optional<Strings> edited_qos_list(std::optional<Strings> inherited, const Strings& edits) {
  if (edits.empty()) return inherited;
  const bool replaces = any_of(edits, [](const std::string& edit) { return edit[0] != '+' && edit[0] != '-'; });
  Strings list;
  if (!replaces) list = inherited.value_or(Strings{"normal"});
  for (const std::string& edit : edits) {
    if (edit[0] == '-') {
      std::erase(list, edit.substr(1));
    } else if (edit[0] == '+') {
      add_once(list, edit.substr(1));
    } else {
      add_once(list, edit);
    }
  }
  return list;
}

}  // namespace

void set_record_field(std::string_view key, const Located<std::string_view>& value, const Excerpt* excerpt,
                      Record& record) {
  const std::string name = lower(key);
  const std::string text = lower(value.value);
  if (name == "qos" || name == "qoslevel") record.qos = split(text, ",");
  if (name.starts_with("defaultq")) record.default_qos = text;
  if (name == "priority") record.priority = {parse_integer(text), value.span};
  if (name == "preempt") record.preempts = {split(text, ",+"), value.span};
  if (name == "preemptmode") record.preempt_mode = {text, value.span};
  if (name.starts_with("grp") || name.starts_with("max")) read_limit_field(key, value, excerpt, record);
}

Strings Accounts::lineage(const std::string& account) const {
  Strings names{account};
  while (const Record* record = lookup(accounts, names.back())) {
    const bool closes_cycle = has(names, record->parent);
    if (record->parent == "root" || closes_cycle) break;
    names.push_back(record->parent);
  }
  return names;
}

/// The cluster's list is edited by each account on the way down. A user's own edits can add to what the account's jobs
/// may take, but take nothing from the other users. The result is sorted.
void Accounts::add_user(Record user) {
  user_numbers.emplace(user.parent, users.size());
  users.push_back(std::move(user));
}

std::vector<const Record*> Accounts::users_of(const std::string& account) const {
  std::vector<const Record*> found;
  const auto [first, last] = user_numbers.equal_range(account);
  for (auto each = first; each != last; ++each) found.push_back(&users[each->second]);
  return found;
}

std::optional<Strings> Accounts::qos_of(const std::string& account) const {
  if (!accounts.contains(account) || !lists_granted_qos) return std::nullopt;
  std::optional<Strings> own = edited_qos_list(std::nullopt, cluster.qos);
  const Strings names = lineage(account);
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (const Record* record = lookup(accounts, *name)) own = edited_qos_list(own, record->qos);
  }
  Strings all = own.value_or(Strings{"normal"});
  for (const Record* user : users_of(account)) append(all, edited_qos_list(own, user->qos).value_or(Strings()));
  sort_unique(all);
  return all;
}

const Limit* Accounts::any_limit() const {
  std::vector<const Record*> records{&cluster};
  for (const auto* map : {&accounts, &qos}) {
    for (const auto& [name, record] : *map) records.push_back(&record);
  }
  for (const Record& user : users) records.push_back(&user);
  const Limit* found = nullptr;
  for (const Record* record : records) {
    for (const Limit& limit : record->limits) {
      if (limit.resource.starts_with("gres/")) return &limit;
      if (found == nullptr) found = &limit;
    }
  }
  return found;
}

bool is_account_dump(std::string_view text) {
  // A dump names its cluster or a parent near the top, so a large file is not searched to its end.
  constexpr size_t bytes_searched = size_t{64} << 10U;
  for (std::string_view rest = text; !rest.empty(); rest = after(rest, "\n")) {
    const std::string_view line = trim(before(rest, "\n"));
    if (line.empty() || line[0] == '#') continue;
    if (title_of(line).empty()) return false;
    return contains_any(lower(text.substr(0, bytes_searched)), {"parent - ", "cluster - "});
  }
  return false;
}

/// Each line is `Title - name:Key=value:...`. A `Parent` line names the account under which the lines below it go.
/// A bad line is reported and left out, and the rest still counts.
Accounts read_accounts(const Excerpt& excerpt, Diagnostics& diagnostics) {
  Accounts all;
  std::string parent = "root";
  for (std::string_view line : lines_of(excerpt.text())) {
    line = trim(line);
    if (line.empty() || line[0] == '#') continue;
    std::optional<Record> record = read_dump_record(line, excerpt, diagnostics);
    if (!record) continue;
    record->parent = parent;
    const std::string title = title_of(line);
    if (title == "parent") {
      parent = record->name;
      if (parent != "root" && !all.accounts.contains(parent)) {
        diagnostics.problem(Unread::invalid, record->span,
                            format("the parent account {} is not defined above this line", parent));
      }
    } else if (title == "user") {
      all.add_user(std::move(*record));
    } else if (title == "cluster" || title == "machine") {
      all.cluster = std::move(*record);
    } else if (title == "qos") {
      all.qos.insert_or_assign(record->name, *record);
    } else if (record->name != "root") {
      all.accounts.insert_or_assign(record->name, *record);
    }
  }
  return all;
}

}  // namespace gpulint::slurm
