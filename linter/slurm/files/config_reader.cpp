#include <unordered_map>

#include "slurm/files/hostlist.hpp"
#include "slurm/files/includes.hpp"
#include "slurm/files/pairs.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

AccessList access_list(const Settings& settings, std::string_view key) {
  const Pair* pair = settings.find(key);
  if (pair == nullptr || pair->unknown || (key.starts_with("allow") && equal_ignoring_case(pair->value, "all")))
    return {};
  return {split(key == "allowgroups" ? pair->value : lower(pair->value), ","), pair->span};
}

Doubts doubts_of(const Line& line) { return doubt_if(line.pairs[0].conditional, Doubt::template_branch); }

class ConfigReader {
 public:
  ConfigReader(Config& config, Diagnostics& diagnostics)
      : config_(config), pairs_(config, diagnostics), diagnostics_(diagnostics) {}

  void read(const std::vector<const Line*>& lines) {
    for (const Line* line : lines) {
      if (!line->pairs.empty() && line->pairs[0].key == "clustername" && !line->pairs[0].unknown)
        config_.name = line->pairs[0].value;
    }
    for (const Line* line : lines) {
      if (line->pairs.empty()) continue;
      const std::string& key = line->pairs[0].key;
      if (key == "nodename") {
        read_node(*line);
      } else if (key == "partitionname") {
        read_partition(*line);
      } else if (key == "nodeset") {
        node_sets_.emplace(line->pairs[0].value, pairs_.record(*line, "NodeSet/" + line->pairs[0].value));
      } else if (!is_one_of(key, {"downnodes", "frontendname", "poweraction"})) {
        pairs_.global(*line, config_.settings, false);
      }
    }
    add_dynamic_nodes();
    if (config_.partitions.empty() || (config_.nodes.empty() && config_.settings.find("maxnodecount") == nullptr))
      config_.is_complete = false;
    const bool has_mode = config_.lists("preemptmode", {"cancel", "requeue", "suspend"}).is_on();
    if (has_mode && config_.lists("preempttype", {"partition_prio", "qos"}).is_off())
      pairs_.refuse(config_.settings.span("preemptmode"), "this PreemptMode needs a PreemptType");
    for (Partition& partition : config_.partitions) {
      partition.nodes.resize(config_.nodes.size());
      if (const Pair* nodes = partition.settings.find("nodes"))
        mark_nodes(*nodes, true, config_.is_complete, partition.nodes);
    }
  }

  void read_devices(const std::vector<const Line*>& lines) {
    for (const Line* line : lines) {
      if (line->pairs.empty()) continue;
      DeviceLine device{line->span, pairs_.record(*line, "gres.conf")};
      device.settings.pairs.try_emplace(line->pairs[0].key, line->pairs[0]);
      if (const Pair* nodes = device.settings.find("nodename")) {
        device.nodes.resize(config_.nodes.size() + 1);
        mark_nodes(*nodes, false, false, device.nodes);
      }
      for (const char* key : {"file", "files", "multiplefiles"}) {
        const Pair* files = device.settings.find(key);
        if (const std::optional<Hostlist> list = files != nullptr && !files->unknown ? hostlist(*files) : std::nullopt;
            list && list->size() <= 1024)
          device.files = list->names();
      }
      config_.devices.push_back(std::move(device));
    }
  }

  /// `BasePath=none` switches the plugin off for its nodes, and `Dirs` replaces the default of /tmp and /dev/shm.
  void read_container(const std::vector<const Line*>& lines) {
    for (const Line* line : lines) {
      if (line->pairs.empty()) continue;
      Settings settings = pairs_.record(*line, "job_container.conf");
      settings.pairs.try_emplace(line->pairs[0].key, line->pairs[0]);
      std::vector<bool> marks(config_.nodes.size(), settings.find("nodename") == nullptr);
      if (const Pair* nodes = settings.find("nodename")) mark_nodes(*nodes, false, false, marks);
      const bool on_gpu_nodes = any_of(config_.node_lines, [&](const NodeLine& each) {
        const auto first = marks.begin() + static_cast<ptrdiff_t>(each.first);
        return !each.gres.empty() && std::count(first, first + static_cast<ptrdiff_t>(each.count), true) > 0;
      });
      if (on_gpu_nodes && settings.value("basepath") == "none") config_.shared_tmp = settings.span("basepath");
      if (on_gpu_nodes && !settings.value("dirs").empty() && !has(settings.list("dirs"), "/tmp"))
        config_.shared_tmp = settings.span("dirs");
    }
  }

  void read_cgroup(const std::vector<const Line*>& lines) {
    for (const Line* line : lines) {
      if (!line->pairs.empty()) pairs_.global(*line, config_.cgroup, true);
    }
  }

 private:
  std::optional<Hostlist> hostlist(const Pair& pair) {
    try {
      Hostlist list({pair.value, pair.span});
      if (list.has_suffix() && config_.is_at_least(23, 11) == false)
        throw InputError(pair.span, "text after the last bracket of a name needs Slurm 23.11");
      // Every name is visited once for each list that holds it.
      constexpr size_t most_visits = 1024 * limits::hosts;
      if ((visits_ += list.size()) > most_visits)
        throw InputError(pair.span, "the lists of hosts exceed the limit of 67,108,864 names in all");
      return list;
    } catch (const InputError& error) {
      contains(error.what(), "limit") ? diagnostics_.problem(error.span, error.what())
                                      : pairs_.refuse(error.span, error.what());
      config_.is_complete = config_.is_complete && pair.key != "nodename";
      return std::nullopt;
    }
  }

  /// A DEFAULT line adds to those above it. Any other line's own values replace the defaults.
  static bool take_defaults(const Line& line, Settings& own, Settings& defaults) {
    if (!equal_ignoring_case(line.pairs[0].value, "default")) {
      for (const auto& [key, pair] : defaults.pairs) own.pairs.try_emplace(key, pair);
      return false;
    }
    for (const auto& [key, pair] : own.pairs) defaults.pairs.insert_or_assign(key, pair).first->second.inherited = true;
    return true;
  }

  void read_node(const Line& line) {
    const Pair& names = line.pairs[0];
    Settings own = pairs_.record(line, "Node/" + names.value);
    if (take_defaults(line, own, node_defaults_)) return;
    NodeLine nodes{{names.value, names.span}, {}, {}, config_.nodes.size(), 0, doubts_of(line)};
    if (const Pair* gres = own.find("gres")) {
      nodes.gres = read_gres(*gres, "Node/" + names.value, config_.misreads);
      nodes.doubts |= doubt_if(gres->conditional, Doubt::template_branch);
    }
    // The line's own value comes before an inherited one, and `Feature` before `Features`.
    const Pair* features = own.find("feature");
    if (const Pair* plural = own.find("features");
        plural != nullptr && (features == nullptr || (features->inherited && !plural->inherited)))
      features = plural;
    if (features != nullptr) nodes.features = split(features->value, ",");
    const std::optional<Hostlist> list = names.unknown ? std::nullopt : hostlist(names);
    // The branches of a template may define a node again, but only so many times.
    constexpr size_t most_definitions = 8 * limits::hosts;
    if (list &&
        (config_.nodes.size() + list->size() > limits::hosts || (definitions_ += list->size()) > most_definitions)) {
      config_.is_complete = false;
      return diagnostics_.problem(names.span, limits::too_many_hosts);
    }
    std::string repeated;
    const auto add = [&](const std::string& name) {
      index_.emplace(name, config_.nodes.size()).second ? config_.nodes.push_back(name) : void(repeated = name);
    };
    if (names.unknown) add(names.value);
    if (list) list->each(add);
    if (!repeated.empty() && !names.unknown && !names.conditional && config_.is_complete)
      pairs_.refuse(names.span, format("node {} is defined twice", repeated));
    nodes.count = config_.nodes.size() - nodes.first;
    config_.node_lines.push_back(std::move(nodes));
  }

  /// With MaxNodeCount, nodes bring their own Gres when they register. One made-up node stands for those with GPUs.
  void add_dynamic_nodes() {
    const Span limit = config_.settings.span("maxnodecount");
    const auto has_gpus = [](const NodeLine& line) {
      return any_of(line.gres, [](const Gres& each) { return each.name == "gpu"; });
    };
    if (!limit || !config_.lists("grestypes", {"gpu"}).is_on() || any_of(config_.node_lines, has_gpus)) return;
    NodeLine nodes{{"dynamic", limit},
                   {{"gpu", "", std::nullopt, false, config_.settings.span("grestypes")}},
                   {},
                   config_.nodes.size(),
                   1,
                   Doubt::unseen_nodes};
    for (const auto& [name, set] : node_sets_) {
      if (set.find("feature") != nullptr && !contains(lower(name) + set.value("feature"), "cpu"))
        nodes.features.push_back(set.find("feature")->value);
    }
    config_.nodes.emplace_back("the dynamic GPU nodes");
    config_.node_lines.push_back(std::move(nodes));
  }

  void mark_feature(std::string_view feature, std::vector<bool>& marks) const {
    for (const NodeLine& line : config_.node_lines) {
      if (has(line.features, feature))
        std::fill_n(marks.begin() + static_cast<ptrdiff_t>(line.first), line.count, true);
    }
  }

  void mark_nodes(const Pair& list, bool takes_sets, bool must_exist, std::vector<bool>& marks) {
    if (equal_ignoring_case(list.value, "all")) return std::fill(marks.begin(), marks.end(), true);
    size_t next = 0;
    std::string missing;
    const auto mark = [&](const std::string& name) {
      // Lists mostly run in the order in which their nodes were defined, which saves the look-up.
      if (next < config_.nodes.size() && config_.nodes[next] == name) return void(marks[next++] = true);
      if (const Settings* set = takes_sets ? lookup(node_sets_, name) : nullptr) {
        if (const Pair* nodes = set->find("nodes")) mark_nodes(*nodes, false, must_exist, marks);
        if (const Pair* feature = set->find("feature")) mark_feature(feature->value, marks);
      } else if (const size_t* index = lookup(index_, name)) {
        marks[*index] = true;
        next = *index + 1;
      } else if (name.ends_with('}')) {
        if (name.starts_with("feature{")) mark_feature(before(after(name, "{"), "}"), marks);
      } else if (missing.empty()) {
        missing = name;
      }
    };
    if (list.unknown) return mark(list.value);
    if (const std::optional<Hostlist> hosts = hostlist(list)) hosts->each(mark);
    if (must_exist && !missing.empty() && config_.settings.find("maxnodecount") == nullptr)
      pairs_.refuse(list.span, format("node {} is not defined", missing));
  }

  void read_partition(const Line& line) {
    const Pair& name = line.pairs[0];
    Partition partition{name.value, name.span, pairs_.record(line, "Partition/" + name.value), {}, doubts_of(line)};
    Settings& settings = partition.settings;
    const bool sets_exclusive_user = settings.find("exclusiveuser") != nullptr;
    if (take_defaults(line, settings, partition_defaults_)) return;
    if (!sets_exclusive_user) {
      if (settings.boolean("exclusiveuser") == true) partition.lost_exclusive_user = settings.span("exclusiveuser");
      settings.pairs.erase("exclusiveuser");
    }
    if (!partition_names_.insert(name.value).second) {
      if (config_.is_complete) pairs_.refuse(name.span, format("partition {} is defined twice", name.value));
      return;
    }
    partition.allow_accounts = access_list(settings, "allowaccounts");
    partition.deny_accounts = access_list(settings, "denyaccounts");
    partition.allow_groups = access_list(settings, "allowgroups");
    partition.allow_qos = access_list(settings, "allowqos");
    partition.deny_qos = access_list(settings, "denyqos");
    if (line.is_open || any_of(settings.pairs, [](const auto& each) {
          return each.second.unknown &&
                 contains_any(each.first, {"allow", "deny", "exclusive", "oversubscribe", "shared"});
        }))
      partition.doubts |= Doubt::placeholder;
    partition.usable = !is_one_of(settings.value("state"), {"down", "drain", "inactive"}) &&
                       settings.boolean("rootonly") != true && settings.boolean("reqresv") != true;
    const char* tier = settings.find("priority") != nullptr ? "priority" : "prioritytier";
    partition.tier = {settings.number(tier).value_or(1), settings.span(tier).otherwise(name.span)};
    note_overridden(partition, "priority", "prioritytier");
    note_overridden(partition, "oversubscribe", "shared");
    config_.partitions.push_back(std::move(partition));
  }

  void note_overridden(const Partition& partition, std::string_view winner, std::string_view loser) {
    const Pair* wins = partition.settings.find(winner);
    const Pair* loses = partition.settings.find(loser);
    if (wins == nullptr || loses == nullptr || loses->inherited || equal_ignoring_case(wins->value, loses->value))
      return;
    config_.misreads.emplace_back(partition.id(), partition.doubts)
        .about(loser)
        .at(loses->span, "`{}` has no effect beside `{}`, even an inherited one", loses->written_key, wins->written_key)
        .see(wins->span, "this value counts")
        .help("use one of the two keys throughout");
  }

  Config& config_;
  PairReader pairs_;
  Diagnostics& diagnostics_;
  Settings node_defaults_;
  Settings partition_defaults_;
  std::map<std::string, Settings> node_sets_;
  std::set<std::string> partition_names_;
  std::unordered_map<std::string, size_t> index_;
  size_t visits_ = 0;
  size_t definitions_ = 0;
};

/// `Exclusive=` has the last word. Under select/linear a job has its nodes to itself unless they are oversubscribed.
void settle_partition(const Config& config, Partition& partition) {
  using Exclusivity = Partition::Exclusivity;
  const Settings& settings = partition.settings;
  const char* sharing_key = settings.find("oversubscribe") != nullptr ? "oversubscribe" : "shared";
  const std::string sharing = settings.value(sharing_key);
  if (const std::string exclusive = settings.value("exclusive"); !exclusive.empty()) {
    partition.exclusivity = {contains_any(exclusive, {"node", "topo"}) ? Exclusivity::node
                             : contains(exclusive, "user")             ? Exclusivity::user
                                                                       : Exclusivity::none,
                             settings.span("exclusive")};
  } else if (sharing == "exclusive" || settings.boolean("exclusivetopo") == true) {
    partition.exclusivity = {Exclusivity::node, settings.span(sharing == "exclusive" ? sharing_key : "exclusivetopo")};
  } else if (settings.boolean("exclusiveuser") == true) {
    partition.exclusivity = {Exclusivity::user, settings.span("exclusiveuser")};
  }
  const std::optional<bool> recent = config.is_at_least(23, 11);
  const Switch linear = config.lists("selecttype", {"linear"}, recent != true);
  const bool by_default = config.settings.find("selecttype") == nullptr;
  const bool divides_gpus = by_default && config.lists("grestypes", {"shard", "mps"}).is_on();
  if (linear.is_on() && is_one_of(sharing, {"", "no"}) && !(divides_gpus && !recent) &&
      (partition.exclusivity.value == Exclusivity::none || !by_default || recent)) {
    partition.exclusivity = {Exclusivity::node, linear.span};
    partition.exclusivity_doubts = linear.doubts | doubt_if(by_default && !recent, Doubt::slurm_release);
  }
  const Settings& source = settings.find("preemptmode") != nullptr ? settings : config.settings;
  const Strings modes = source.list("preemptmode");
  const std::string* mode = first_where(modes, [](const std::string& each) {
    return is_one_of(each, {"cancel", "requeue", "suspend"});
  });
  partition.preempt_mode = {mode != nullptr ? *mode : "off", source.span("preemptmode")};
}

}  // namespace

Config read_config(IncludeResolver& library, const SourceSet& set, catalog::Version version, Diagnostics& diagnostics) {
  Config config{.span = set.first().span, .version = std::move(version)};
  Expanded all{.is_whole = set.configs.size() == 1};
  for (const Source* source : set.configs) {
    const Expanded part = library.expand(*source, config.version, diagnostics);
    if (source->text.is_template)
      diagnostics.skip(source->span, "this is a template, so only what it states outright is judged");
    append(all.lines, part.lines);
    all.is_whole = all.is_whole && part.is_whole;
  }
  const auto states = [&](std::string_view key) {
    return any_of(all.lines, [&](const Line* line) { return !line->pairs.empty() && line->pairs[0].key == key; });
  };
  config.is_complete =
      all.is_whole && (file_name(set.first().path) == "slurm.conf" ||
                       (states("clustername") && (states("slurmctldhost") || states("controlmachine"))));
  ConfigReader reader(config, diagnostics);
  reader.read(all.lines);
  for (Partition& partition : config.partitions) settle_partition(config, partition);
  if (set.gres != nullptr) {
    const Expanded gres = library.expand(*set.gres, config.version, diagnostics);
    config.gres_file = set.gres->span;
    config.is_gres_complete = gres.is_whole;
    reader.read_devices(gres.lines);
  }
  if (set.container != nullptr)
    reader.read_container(library.expand(*set.container, config.version, diagnostics).lines);
  if (set.cgroup != nullptr) {
    const Expanded cgroup = library.expand(*set.cgroup, config.version, diagnostics);
    config.cgroup_file = set.cgroup->span;
    config.is_cgroup_complete = cgroup.is_whole;
    reader.read_cgroup(cgroup.lines);
  }
  return config;
}

}  // namespace gpulint::slurm
