#include "slurm/accounts.hpp"

#include "source/format.hpp"

namespace gpulint::slurm {
namespace {

/// Colons separate, except inside quotes and inside a typed TRES such as `gres/gpu:a100=1`, which is dumped unquoted.
std::vector<std::string_view> split_fields(std::string_view text) {
  std::vector<std::string_view> fields;
  char quote = 0;
  bool in_resource = false;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0 || c == '\'' || c == '"') {
      quote = quote == 0 ? c : c == quote ? '\0' : quote;
    } else if (c == '#') {
      text = text.substr(0, at);
    } else if (c == ':' && !in_resource) {
      fields.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    } else {
      in_resource = c == '/' || (in_resource && c != '=' && c != ',');
    }
  }
  if (quote != 0) return {};
  fields.push_back(trim(text.substr(start)));
  return fields;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  return text.size() > 1 && (text[0] == '\'' || text[0] == '"') ? text.substr(1, text.size() - 2) : text;
}

void read_field(std::string_view field, const Excerpt& excerpt, Record& record) {
  const std::string written(trim(before(field, "=")));
  const std::string key = lower(written);
  const std::string_view value = unquoted(after(field, "="));
  const Span span = excerpt.span(field);
  if (key == "qos" || key == "qoslevel") record.qos = split(lower(value), ",");
  if (key.starts_with("defaultq")) record.default_qos = lower(value);
  if (key == "priority") record.priority = {parse_integer(value), span};
  if (key == "preempt") record.preempts = {split(lower(value), ",+"), span};
  if (key == "preemptmode") record.preempt_mode = {lower(value), span};
  if (!key.starts_with("grp") && !key.starts_with("max")) return;
  for (std::string_view rest = value; !rest.empty(); rest = after(rest, ",")) {
    const std::string_view item = before(rest, ",");
    if (item.ends_with("-1")) continue;
    const bool by_resource = contains(key, "tres");
    record.limits.push_back({written, by_resource ? lower(before(item, "=")) : "", parse_integer(after(item, "=")),
                             by_resource ? excerpt.span(item) : span});
  }
}

std::string title_of(std::string_view line) {
  const std::string title = lower(trim(before(line, "-")));
  return contains(line, "-") && is_one_of(title, {"cluster", "machine", "parent", "account", "project", "user", "qos"})
             ? title
             : "";
}

}  // namespace

Strings Accounts::lineage(const std::string& account) const {
  Strings names{account};
  for (const Record* record = lookup(accounts, account);
       record != nullptr && record->parent != "root" && !has(names, record->parent);
       record = lookup(accounts, record->parent)) {
    names.push_back(record->parent);
  }
  return names;
}

std::optional<Strings> Accounts::qos_of(const std::string& account) const {
  const auto edited = [](std::optional<Strings> list, const Strings& edits) {
    if (any_of(edits, [](const std::string& each) { return each[0] != '+' && each[0] != '-'; })) list.emplace();
    for (const std::string& edit : edits) {
      if (!list) list = Strings{"normal"};
      edit[0] == '-' ? void(std::erase(*list, edit.substr(1))) : add_once(*list, edit.substr(edit[0] == '+' ? 1 : 0));
    }
    return list;
  };
  if (!accounts.contains(account)) return std::nullopt;
  std::optional<Strings> own = edited(std::nullopt, cluster.qos);
  const Strings names = lineage(account);
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (const Record* record = lookup(accounts, *name)) own = edited(own, record->qos);
  }
  Strings all = own.value_or(Strings{"normal"});
  for (const Record& user : users) {
    if (user.parent == account) append(all, edited(own, user.qos).value_or(Strings()));
  }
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
  for (std::string_view rest = text; !rest.empty(); rest = after(rest, "\n")) {
    const std::string_view line = trim(before(rest, "\n"));
    if (!line.empty() && line[0] != '#')
      return !title_of(line).empty() &&
             contains_any(lower(text.substr(0, size_t{1} << 16U)), {"parent - ", "cluster - "});
  }
  return false;
}

Accounts read_accounts(const Excerpt& excerpt, Diagnostics& diagnostics) {
  Accounts all;
  std::string parent = "root";
  for (std::string_view line : lines_of(excerpt.text())) {
    line = trim(line);
    if (line.empty() || line[0] == '#') continue;
    const std::string title = title_of(line);
    const std::vector<std::string_view> fields = split_fields(after(line, "-"));
    if (title.empty() || fields.empty() || unquoted(fields[0]).empty()) {
      diagnostics.problem(
          excerpt.span(line),
          fields.empty()
              ? "a quote on this line is never closed"
              : "a line of an account dump must start with Cluster, Parent, Account, User or QOS, a dash and a name");
      continue;
    }
    Record record{lower(unquoted(fields[0])), excerpt.span(fields[0]), parent};
    for (size_t i = 1; i < fields.size(); ++i) read_field(fields[i], excerpt, record);
    if (title == "parent") {
      parent = record.name;
      if (parent != "root" && !all.accounts.contains(parent))
        diagnostics.problem(record.span, format("the parent account {} is not defined above this line", parent));
    } else if (title == "user") {
      all.users.push_back(std::move(record));
    } else if (title == "cluster" || title == "machine") {
      all.cluster = std::move(record);
    } else if (record.name != "root" || title == "qos") {
      (title == "qos" ? all.qos : all.accounts).insert_or_assign(record.name, record);
    }
  }
  return all;
}

}  // namespace gpulint::slurm
