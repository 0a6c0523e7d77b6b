#include "slurm/files/partitions.hpp"

namespace gpulint::slurm {
namespace {

AccessList read_access_list(const Settings& settings, std::string_view key) {
  const Pair* pair = settings.find(key);
  if (pair == nullptr || pair->unknown) return {};
  if (key.starts_with("allow") && equal_ignoring_case(pair->value, "all")) return {};
  // Groups are the system's, which keeps case. Accounts and QOS are Slurm's, which does not.
  const std::string names = key == "allowgroups" ? pair->value : lower(pair->value);
  return {split(names, ","), pair->span};
}

/// Raised if a placeholder could hide who may enter the partition, or how its nodes are shared.
Doubts partition_placeholder_doubt(const Line& line, const Settings& settings) {
  if (line.is_partial) return {Doubt::unseen_settings, line.span};
  if (line.is_open) return {Doubt::placeholder, line.span};
  for (const auto& [key, pair] : settings.pairs) {
    if (pair.unknown && contains_any(key, {"allow", "deny", "exclusive", "oversubscribe", "shared"})) {
      return {Doubt::placeholder, pair.span};
    }
  }
  return {};
}

bool takes_ordinary_jobs(const Settings& settings) {
  if (is_one_of(settings.value("state"), {"down", "drain", "inactive"})) return false;
  return settings.boolean("rootonly") != true && settings.boolean("reqresv") != true;
}

/// `Shared` is an older name of `OverSubscribe`, and loses to it.
const char* oversubscribe_key(const Settings& settings) {
  return settings.has("oversubscribe") ? "oversubscribe" : "shared";
}

/// What the partition's own keys say. `Exclusive=` has the last word, but USER leaves whole nodes in force.
Located<Partition::Exclusivity> stated_exclusivity(const Settings& settings) {
  using Exclusivity = Partition::Exclusivity;
  const std::string exclusive = settings.value("exclusive");
  if (is_one_of(exclusive, {"node", "topo"})) return {Exclusivity::node, settings.span("exclusive")};
  if (is_one_of(exclusive, {"no", "none"})) return {Exclusivity::none, settings.span("exclusive")};
  const char* oversubscribe = oversubscribe_key(settings);
  if (settings.value(oversubscribe) == "exclusive") return {Exclusivity::node, settings.span(oversubscribe)};
  if (settings.boolean("exclusivetopo") == true) return {Exclusivity::node, settings.span("exclusivetopo")};
  if (exclusive == "user") return {Exclusivity::user, settings.span("exclusive")};
  if (settings.boolean("exclusiveuser") == true) return {Exclusivity::user, settings.span("exclusiveuser")};
  return {};
}

/// Under select/linear a job has its nodes to itself, unless they are oversubscribed. That plugin is the default
/// before 23.11, so with neither a SelectType nor a known release it is only a guess. The guess gives way to what the
/// partition states, and to shards or MPS, which select/linear does not support.
void apply_linear_selection(const Config& config, Partition& partition) {
  const std::optional<bool> is_recent = config.is_at_least(23, 11);
  const Switch linear = config.lists("selecttype", {"linear"}, /*by_default=*/is_recent != true);
  if (!linear.is_on()) return;
  if (!is_one_of(partition.settings.value(oversubscribe_key(partition.settings)), {"", "no"})) return;

  const bool is_guess = !config.settings.has("selecttype") && !is_recent.has_value();
  if (is_guess && partition.exclusivity.value != Partition::Exclusivity::none) return;
  if (is_guess && config.lists("grestypes", {"shard", "mps"}).is_on()) return;
  partition.exclusivity = {Partition::Exclusivity::node, linear.span};
  partition.exclusivity_doubts = linear.doubts | doubt_if(is_guess, Doubt::slurm_release);
}

/// The partition's own PreemptMode replaces the cluster's.
Located<std::string> effective_preempt_mode(const Config& config, const Partition& partition) {
  const bool has_own = partition.settings.has("preemptmode");
  const Settings& settings = has_own ? partition.settings : config.settings;
  const Span span = settings.span("preemptmode");
  for (const std::string& mode : settings.list("preemptmode")) {
    if (is_one_of(mode, {"cancel", "requeue", "suspend"})) return {mode, span};
  }
  return {"off", span};
}

/// Joins two values of `Nodes=`.
void add_nodes_of_branch(const Pair& other, Pair& nodes) {
  if (other.unknown || nodes.unknown || equal_ignoring_case(nodes.value, "all")) return;
  nodes.value = equal_ignoring_case(other.value, "all") ? other.value : nodes.value + "," + other.value;
}

/// Two branches of a template define one partition. It may have the nodes of either, and what else differs is unknown.
void keep_what_branches_share(const Settings& other, Settings& settings) {
  inherit_defaults(other, settings);
  for (auto& [key, pair] : settings.pairs) {
    const Pair* twin = other.find(key);
    const bool is_equal = twin != nullptr && twin->value == pair.value;
    // A pair that only the other branch states was copied above, and is its own twin.
    const bool is_copy = is_equal && twin->span == pair.span && !pair.inherited;
    if (is_equal && !is_copy) continue;
    if (key != "nodes") {
      pair.unknown = true;
      pair.value.clear();
    } else if (twin != nullptr) {
      add_nodes_of_branch(*twin, pair);
    }
  }
}

void read_partition_settings(const Line& line, Partition& partition) {
  const Settings& settings = partition.settings;
  partition.allow_accounts = read_access_list(settings, "allowaccounts");
  partition.deny_accounts = read_access_list(settings, "denyaccounts");
  partition.allow_groups = read_access_list(settings, "allowgroups");
  partition.allow_qos = read_access_list(settings, "allowqos");
  partition.deny_qos = read_access_list(settings, "denyqos");
  partition.doubts |= partition_placeholder_doubt(line, settings);
  partition.usable = takes_ordinary_jobs(settings);
  const char* tier_key = settings.has("priority") ? "priority" : "prioritytier";
  partition.tier = {settings.number(tier_key).value_or(1), settings.span(tier_key).otherwise(partition.span)};
}

}  // namespace

void PartitionReader::read_partition_line(const Line& line) {
  const Pair& name = line.pairs[0];
  Partition partition{.name = name.value,
                      .span = name.span,
                      .settings = pairs_.record(line, "Partition/" + name.value),
                      .doubts = branch_doubt(line)};
  Settings& settings = partition.settings;
  if (is_default_line(line)) {
    add_to_defaults(settings, defaults_);
    return;
  }
  const bool sets_exclusive_user = settings.has("exclusiveuser");
  inherit_defaults(defaults_, settings);
  // Slurm does not pass ExclusiveUser on from a DEFAULT line.
  if (!sets_exclusive_user) {
    if (settings.boolean("exclusiveuser") == true) partition.lost_exclusive_user = settings.span("exclusiveuser");
    settings.pairs.erase("exclusiveuser");
  }
  const bool is_new = names_.insert(name.value).second;
  if (!is_new) {
    if (config_.is_complete) pairs_.refuse(name.span, format("partition {} is defined twice", name.value));
    if (!name.conditional) return;
    Partition* first = first_where(config_.partitions, [&](const Partition& each) { return each.name == name.value; });
    keep_what_branches_share(settings, first->settings);
    read_partition_settings(line, *first);
    return;
  }

  read_partition_settings(line, partition);
  note_overridden(partition, "priority", "prioritytier");
  note_overridden(partition, "oversubscribe", "shared");
  config_.partitions.push_back(std::move(partition));
}

void PartitionReader::note_overridden(const Partition& partition, std::string_view winner, std::string_view loser) {
  const Pair* wins = partition.settings.find(winner);
  const Pair* loses = partition.settings.find(loser);
  if (wins == nullptr || loses == nullptr) return;
  if (loses->inherited || equal_ignoring_case(wins->value, loses->value)) return;
  config_.misreads.emplace_back(partition.id(), partition.doubts)
      .about(loser)
      .at(loses->span, "`{}` has no effect beside `{}`, even an inherited one", loses->written_key, wins->written_key)
      .see(wins->span, "this value counts")
      .help("use one of the two keys throughout");
}

void settle_partition(const Config& config, Partition& partition) {
  partition.exclusivity = stated_exclusivity(partition.settings);
  apply_linear_selection(config, partition);
  partition.preempt_mode = effective_preempt_mode(config, partition);
}

}  // namespace gpulint::slurm
