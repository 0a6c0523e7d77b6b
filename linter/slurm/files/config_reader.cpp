// Reads the files of one cluster into a Config: slurm.conf first, as the others refer to its nodes.
#include "slurm/files/gres_reader.hpp"
#include "slurm/files/includes.hpp"
#include "slurm/files/nodes.hpp"
#include "slurm/files/partitions.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

class ConfigReader {
 public:
  ConfigReader(Config& config, Diagnostics& diagnostics)
      : config_(config),
        pairs_(config, diagnostics),
        nodes_(config, pairs_, diagnostics),
        partitions_(config, pairs_) {}

  /// The cluster's name is found first, as faults are filed under it. The lines are then read in order, as a DEFAULT
  /// line acts on those below it. Partitions get their nodes last, as they may name nodes that are defined later.
  void read_slurm_conf(const std::vector<const Line*>& lines) {
    for (const Line* line : lines) {
      if (line->key() == "clustername" && !line->pairs[0].unknown) config_.name = line->pairs[0].value;
    }
    for (const Line* line : lines) {
      if (!line->pairs.empty()) read_line(*line);
    }
    nodes_.add_dynamic_nodes();
    const bool can_have_nodes = !config_.nodes.empty() || config_.has_dynamic_nodes();
    if (config_.partitions.empty() || !can_have_nodes) config_.is_complete = false;
    if (!config_.snapshot) check_preemption();
    for (Partition& partition : config_.partitions) {
      partition.nodes.resize(config_.nodes.size());
      if (const Pair* nodes = partition.settings.find("nodes")) nodes_.mark_partition_nodes(*nodes, partition.nodes);
    }
    for (Partition& partition : config_.partitions) settle_partition(config_, partition);
  }

  GresReader gres_reader() { return {config_, pairs_, nodes_}; }

  /// `BasePath=none` switches the plugin off for its nodes, and `Dirs` replaces the default of /tmp and /dev/shm.
  void read_job_container_conf(const std::vector<const Line*>& lines) {
    std::vector<Settings> all;
    for (const Line* line : lines) {
      if (!line->pairs.empty()) all.push_back(pairs_.whole_line(*line, "job_container.conf"));
    }
    for (const Settings* settings : deciding_for_gres_nodes(all, "dirs")) {
      if (!settings->value("dirs").empty() && !has(settings->list("dirs"), "/tmp")) {
        config_.shared_tmp = settings->span("dirs");
      }
    }
    for (const Settings* settings : deciding_for_gres_nodes(all, "basepath")) {
      if (settings->value("basepath") == "none") config_.shared_tmp = settings->span("basepath");
    }
  }

  void read_cgroup_conf(const std::vector<const Line*>& lines) {
    for (const Line* line : lines) {
      if (!line->pairs.empty()) pairs_.global(*line, config_.cgroup);
    }
  }

 private:
  void read_line(const Line& line) {
    if (line.key() == "nodename") {
      nodes_.read_node_line(line);
    } else if (line.key() == "nodeset") {
      nodes_.read_node_set(line);
    } else if (line.key() == "partitionname") {
      partitions_.read_partition_line(line);
    } else if (!is_one_of(line.key(), {"downnodes", "frontendname", "poweraction"})) {
      pairs_.note_cgroup_key(line.pairs[0]);
      pairs_.global(line, config_.settings);
    }
  }

  void check_preemption() {
    const bool has_mode = config_.lists("preemptmode", {"cancel", "requeue", "suspend"}).is_on();
    if (has_mode && config_.lists("preempttype", {"partition_prio", "qos"}).is_off()) {
      pairs_.refuse(config_.settings.span("preemptmode"), "this PreemptMode needs a PreemptType");
    }
  }

  /// The lines that give some node with GRES its value of the key. A line that names the node beats one for all.
  std::set<const Settings*> deciding_for_gres_nodes(const std::vector<Settings>& lines, std::string_view key) {
    const Settings* for_all = nullptr;
    std::vector<const Settings*> own(config_.nodes.size());
    for (const Settings& line : lines) {
      const Pair* names = line.find("nodename");
      if (!line.has(key)) continue;
      if (names == nullptr) {
        for_all = &line;
        continue;
      }
      std::vector<bool> marks(config_.nodes.size());
      nodes_.mark_named_nodes(*names, marks);
      for (size_t node = 0; node < marks.size(); ++node) {
        if (marks[node]) own[node] = &line;
      }
    }
    std::set<const Settings*> deciding;
    for (const NodeLine& line : config_.node_lines) {
      if (line.gres.empty()) continue;
      for (const Settings* each : std::span(own).subspan(line.first, line.count)) {
        deciding.insert(each != nullptr ? each : for_all);
      }
    }
    deciding.erase(nullptr);
    return deciding;
  }

  Config& config_;
  PairReader pairs_;
  NodeReader nodes_;
  PartitionReader partitions_;
};

/// The lines of the file that a template engine acts on.
std::vector<UnreadPart> template_lines(const SourceFile& file) {
  const Excerpt excerpt(file);
  std::vector<UnreadPart> parts;
  for (const std::string_view line : lines_of(file.text)) {
    if (contains_any(line, {"{{", "{%", "<%", "${"})) parts.push_back(unread_part(excerpt.span(line), trim(line)));
  }
  return parts;
}

/// The set's slurm.conf with its includes, or its fragments one after another, which never count as whole.
Expanded expand_configs(IncludeResolver& resolver, const SourceSet& set, const catalog::Version& version,
                        Diagnostics& diagnostics) {
  Expanded all{.is_whole = set.configs.size() == 1};
  for (const Source* source : set.configs) {
    const Expanded part = resolver.expand(*source, version, diagnostics);
    if (source->text.is_template) {
      Diagnostic& skipped = diagnostics.skip(Unread::unfilled_template, source->span,
                                             "this is a template, so only what it states outright is judged");
      skipped.parts = template_lines(*source->span.file);
    }
    append(all.lines, part.lines);
    if (!part.is_whole) all.is_whole = false;
  }
  return all;
}

/// Under another name, a file is taken for a slurm.conf if it has the two settings that Slurm cannot start without.
bool passes_for_slurm_conf(const Source& source, const std::vector<const Line*>& lines) {
  if (file_name(source.path) == "slurm.conf") return true;
  const auto states = [&](std::string_view key) {
    return any_of(lines, [&](const Line* line) { return line->key() == key; });
  };
  return states("clustername") && (states("slurmctldhost") || states("controlmachine"));
}

/// A controller that has no cgroup.conf shows no ConstrainDevices, though its nodes may have one.
void read_cgroup_settings(IncludeResolver& resolver, const SourceSet& set, ConfigReader& reader, Config& config,
                          Diagnostics& diagnostics) {
  std::vector<const Line*> shown;
  for (const Line& line : set.first().shown_cgroup.lines) shown.push_back(&line);
  if (config.snapshot && any_of(shown, [](const Line* line) { return line->key() == "constraindevices"; })) {
    config.cgroup_file = config.snapshot->cgroup.span;
    config.is_cgroup_complete = config.snapshot->cgroup.is_whole;
    reader.read_cgroup_conf(shown);
  } else if (set.cgroup != nullptr) {
    const Expanded cgroup = resolver.expand(*set.cgroup, config.version, diagnostics);
    config.cgroup_file = set.cgroup->span;
    config.is_cgroup_complete = cgroup.is_whole;
    reader.read_cgroup_conf(cgroup.lines);
  }
}

}  // namespace

Config read_config(IncludeResolver& resolver, const SourceSet& set, catalog::Version version,
                   Diagnostics& diagnostics) {
  Config config{.span = set.first().span, .snapshot = set.first().snapshot, .version = std::move(version)};
  if (config.snapshot && !config.snapshot->version.empty()) config.version = config.snapshot->version;
  const Expanded slurm_conf = expand_configs(resolver, set, config.version, diagnostics);
  if (config.snapshot) {
    config.is_complete = config.snapshot->is_whole();
  } else {
    config.is_complete = slurm_conf.is_whole && passes_for_slurm_conf(set.first(), slurm_conf.lines);
  }

  ConfigReader reader(config, diagnostics);
  reader.read_slurm_conf(slurm_conf.lines);
  reader.gres_reader().read_files(resolver, set, diagnostics);
  const Source* container = config.lists("namespacetype", {"linux"}).is_on() ? set.namespaces : set.container;
  if (container != nullptr) {
    reader.read_job_container_conf(resolver.expand(*container, config.version, diagnostics).lines);
  }
  read_cgroup_settings(resolver, set, reader, config, diagnostics);
  return config;
}

}  // namespace gpulint::slurm
