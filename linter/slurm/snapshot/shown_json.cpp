// The fields are those of Slurm's data_parser plugins, v0.0.39 to v0.0.45, and of `sinfo --json` in 22.05.
#include <array>

#include "slurm/snapshot/json_parts.hpp"
#include "slurm/snapshot/sacctmgr.hpp"
#include "slurm/snapshot/scontrol.hpp"
#include "yaml/reader.hpp"

namespace gpulint::slurm {
namespace {

/// Where the JSON has a value, and the key or heading that the other forms give it.
struct JsonField {
  std::string_view path;
  std::string_view key;
};

constexpr std::array<JsonField, 6> json_node_fields{{{"name", "NodeName"},
                                                     {"gres", "Gres"},
                                                     {"features", "Features"},
                                                     {"sockets", "Sockets"},
                                                     {"cores", "CoresPerSocket"},
                                                     {"partitions", "Partitions"}}};

constexpr std::array<JsonField, 13> json_partition_fields{{{"name", "PartitionName"},
                                                           {"nodes.configured", "Nodes"},
                                                           {"accounts.allowed", "AllowAccounts"},
                                                           {"accounts.deny", "DenyAccounts"},
                                                           {"groups.allowed", "AllowGroups"},
                                                           {"qos.allowed", "AllowQos"},
                                                           {"qos.deny", "DenyQos"},
                                                           {"qos.assigned", "QOS"},
                                                           {"priority.tier", "PriorityTier"},
                                                           {"tres.billing_weights", "TRESBillingWeights"},
                                                           {"partition.state", "State"},
                                                           {"partition.exclusive", "Exclusive"},
                                                           {"partition.oversubscribe", "OverSubscribe"}}};

constexpr std::array<JsonField, 7> json_association_fields{{{"cluster", "cluster"},
                                                            {"account", "account"},
                                                            {"user", "user"},
                                                            {"parent_account", "parentname"},
                                                            {"qos", "qos"},
                                                            {"default.qos", "defqos"},
                                                            {"max.tres.total", "grptres"}}};

constexpr std::array<JsonField, 7> json_qos_fields{{{"name", "name"},
                                                    {"priority", "priority"},
                                                    {"preempt.list", "preempt"},
                                                    {"preempt.mode", "preemptmode"},
                                                    {"limits.max.tres.total", "grptres"},
                                                    {"limits.max.tres.per.user", "maxtrespu"},
                                                    {"limits.max.tres.per.account", "maxtrespa"}}};

/// As the other forms print it. A number may come as `{set, number}`, and a TRES as `{type, name, count}`.
std::string as_printed(const yaml::Node& value) {
  if (value["number"]) return value["set"].boolean() == false ? "" : value["number"].text();
  if (value["type"]) {
    const std::string& name = value["name"].text();
    return format("{}{}{}={}", value["type"].text(), name.empty() ? "" : "/", name, value["count"].text());
  }
  if (value.is_scalar()) return value.text();
  Strings items;
  for (const yaml::Node& item : value.items()) items.push_back(as_printed(item));
  return join(items, ",");
}

/// Before v0.0.45 it is one number: 0 for whole nodes, with the top bit of 16 for FORCE.
void add_json_shares(const yaml::Node& maximums, Line& line) {
  constexpr int64_t forced = 0x8000;
  const yaml::Node& shares = maximums["shares"].otherwise(maximums.at("oversubscribe.jobs"));
  const std::optional<int64_t> number = shares.integer();
  if (!number) return;
  const int64_t jobs = *number % forced;
  const bool is_forced = *number > forced || has(maximums.at("oversubscribe.flags").texts(), "force");
  std::string value = format("{}:{}", is_forced ? "FORCE" : "YES", jobs);
  if (jobs == 0) value = "EXCLUSIVE";
  if (jobs == 1 && !is_forced) value = "NO";
  line.pairs.push_back(shown_pair("OverSubscribe", value, shares.span()));
}

void add_json_flags(const yaml::Node& partition, Line& line) {
  const yaml::Node& flags = partition["flags"];
  for (const JsonField flag : {JsonField{"DEFAULT", "Default"}, {"ROOT_ONLY", "RootOnly"}, {"REQ_RESV", "ReqResv"}}) {
    if (has(flags.texts(), flag.path)) line.pairs.push_back(shown_pair(flag.key, "YES", flags.span()));
  }
  const yaml::Node& mode = partition["preempt_mode"];
  if (mode && !has(mode.texts(), "CLUSTER_GLOBAL")) {
    line.pairs.push_back(shown_pair("PreemptMode", as_printed(mode), mode.span()));
  }
}

class ShownJsonReader {
 public:
  ShownJsonReader(const Excerpt& excerpt, Shown& shown) : excerpt_(excerpt), shown_(shown) {}

  /// Several commands may have written to one file. Afterwards `is_slurms` says whether any member was Slurm's.
  void read() {
    for (std::string_view rest = trim(excerpt_.text()); !rest.empty();) {
      const JsonParts document = json_parts(rest);
      for (const JsonPart& member : document.parts) read_member(member);
      if (!document.is_closed && diagnostics.skipped.empty()) list_damage(rest);
      rest = document.rest;
    }
    if (shown_.version.empty()) shown_.version = client_version_;
  }

  bool is_slurms = false;
  Diagnostics diagnostics;

 private:
  void read_member(const JsonPart& member) {
    if (member.key == "slurm_conf") {
      read_settings(member);
    } else if (member.key == "meta") {
      const yaml::Node meta = parsed(member);
      client_version_ = catalog::parse_version(meta["slurm"].otherwise(meta["Slurm"])["release"].text());
    } else if (member.key == "nodes" && starts_with_keys(member, "gres", "name")) {
      read_nodes(member);
    } else if (member.key == "partitions" && starts_with_keys(member, "accounts", "maximums")) {
      read_partitions(member);
    } else if (member.key == "associations" && starts_with_keys(member, "account", "max")) {
      read_rows(member, json_association_fields);
    } else if (is_one_of(member.key, {"qos", "QOS"}) && starts_with_keys(member, "limits", "preempt")) {
      read_rows(member, json_qos_fields);
    }
  }

  /// Whether it is a list whose first item has both keys.
  static bool starts_with_keys(const JsonPart& list, std::string_view one, std::string_view other) {
    if (!list.value.starts_with('[')) return false;
    const JsonParts first = json_parts(trim(list.value.substr(1)));
    const auto is_wanted = [&](const JsonPart& each) { return is_one_of(each.key, {one, other}); };
    return std::ranges::count_if(first.parts, is_wanted) >= 2;
  }

  /// Missing if it is cut short or damaged.
  yaml::Node parsed(const JsonPart& part) const {
    if (!part.is_closed) return {};
    try {
      return yaml::parse(excerpt_, {.text = part.value, .json = true, .is_only_json = true}).root;
    } catch (const InputError&) {
      return {};
    }
  }

  void list_damage(std::string_view text) {
    diagnostics.skip_file(Unread::syntax, excerpt_.span(before(text, "\n")),
                          "the JSON that starts here is cut short or damaged, so what it does not show is unknown");
  }

  /// The parts of a list or an object of Slurm's. `part` starts at its key, and is whole if it is closed.
  std::vector<JsonPart> open(const JsonPart& member, SnapshotPart& part) {
    is_slurms = true;
    JsonParts found = json_parts(member.value);
    if (!part.span) part = {excerpt_.span(member.key), true};
    if (!found.is_closed) lose(found.parts.empty() ? member : found.parts.back(), part);
    return std::move(found.parts);
  }

  void lose(const JsonPart& lost, SnapshotPart& part) {
    if (part.is_whole) list_damage(lost.member);
    part.is_whole = false;
  }

  /// A damaged value makes the part less than whole.
  void add_pair(const JsonPart& member, std::string_view key, SnapshotPart& part, std::vector<Pair>& pairs) {
    const yaml::Node value = parsed(member);
    if (!value.exists()) {
      lose(member, part);
      return;
    }
    pairs.push_back(shown_pair(key, as_printed(value), excerpt_.span(trim(before(member.member, "\n")))));
  }

  void read_settings(const JsonPart& object) {
    if (!contains_any(object.value, {"\"AccountingStorageEnforce\"", "\"ClusterName\""})) return;
    for (const JsonPart& member : open(object, shown_.settings.part)) {
      std::vector<Pair> pairs;
      add_pair(member, member.key, shown_.settings.part, pairs);
      if (!pairs.empty()) shown_.settings.lines.push_back({pairs[0].span, pairs});
    }
  }

  void read_nodes(const JsonPart& list) {
    for (const JsonPart& item : open(list, shown_.nodes.part)) {
      const JsonParts members = json_parts(item.value);
      std::vector<Pair> pairs;
      for (const JsonField& field : json_node_fields) {
        const JsonPart* member =
            first_where(members.parts, [&](const JsonPart& each) { return each.key == field.path; });
        if (member != nullptr) add_pair(*member, field.key, shown_.nodes.part, pairs);
      }
      if (pairs.empty() || pairs[0].key != "nodename") {
        lose(item, shown_.nodes.part);
      } else {
        shown_.nodes.lines.push_back({pairs[0].span, pairs});
      }
    }
  }

  void read_partitions(const JsonPart& list) {
    for (const JsonPart& item : open(list, shown_.partitions.part)) {
      const yaml::Node partition = parsed(item);
      if (partition["name"].text().empty()) {
        lose(item, shown_.partitions.part);
        continue;
      }
      Line line{partition["name"].span()};
      for (const JsonField& field : json_partition_fields) {
        const yaml::Node& value = partition.at(field.path);
        const std::string text = as_printed(value);
        if (!text.empty()) line.pairs.push_back(shown_pair(field.key, text, value.span()));
      }
      add_json_shares(partition["maximums"], line);
      add_json_flags(partition, line);
      line.is_partial = !partition.at("partition.exclusive");
      shown_.partitions.lines.push_back(std::move(line));
    }
  }

  void read_rows(const JsonPart& list, std::span<const JsonField> fields) {
    SnapshotPart part;
    std::vector<TableRow> rows;
    for (const JsonPart& item : open(list, part)) {
      const yaml::Node record = parsed(item);
      if (record["account"].otherwise(record["name"]).text().empty()) {
        lose(item, part);
        continue;
      }
      TableRow& row = rows.emplace_back();
      for (const JsonField& field : fields) {
        const yaml::Node& value = record.at(field.path);
        std::string text = as_printed(value);
        // A QOS with no mode of its own takes the cluster's.
        if (text == "DISABLED") text = "cluster";
        row[std::string(field.key)] = {text, value.span().otherwise(record.span())};
      }
    }
    add_table_rows(rows, part, shown_.accounts, diagnostics);
  }

  const Excerpt& excerpt_;
  Shown& shown_;
  catalog::Version client_version_;
};

}  // namespace

bool is_shown_json(std::string_view text) {
  constexpr size_t bytes_searched = size_t{16} << 10U;
  const std::string_view start = trim(text.substr(0, bytes_searched));
  return start.starts_with('{') &&
         contains_any(start, {"\"gres\"", "\"maximums\"", "\"slurm_conf\"", "\"associations\"", "\"preempt\""});
}

bool read_shown_json(const Excerpt& excerpt, Shown& shown, Diagnostics& diagnostics) {
  ShownJsonReader reader(excerpt, shown);
  reader.read();
  if (reader.is_slurms) diagnostics.take(reader.diagnostics);
  return reader.is_slurms;
}

}  // namespace gpulint::slurm
