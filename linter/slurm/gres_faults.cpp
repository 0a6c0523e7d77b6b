#include "slurm/gres_faults.hpp"

#include <set>

namespace gpulint::slurm {
namespace {

/// Numbers of GPUs by their type, which is empty for those that have none.
using GpusByType = std::map<std::string, int64_t>;

int64_t total_gpus(const GpusByType& counts) {
  int64_t sum = 0;
  for (const auto& [type, count] : counts) sum += count;
  return sum;
}

std::string gpus_in_words(const GpusByType& counts) {
  if (counts.empty()) return "no GPU";
  Strings parts;
  for (const auto& [type, count] : counts) {
    parts.push_back(counted(static_cast<size_t>(count), type.empty() ? "GPU" : type + " GPU"));
  }
  return prose_list(parts);
}

/// What the two files say about the GPUs of a group of nodes.
struct GpuTally {
  /// By slurm.conf, and the last entry that does so.
  GpusByType promised{};
  const Gres* last_gres = nullptr;
  /// By gres.conf, and the last line that does so.
  GpusByType declared{};
  const DeviceLine* last_device = nullptr;
};

/// Counts the GPUs on both sides so that the two maps are equal exactly if the files agree. A typed `Gres=` is met
/// only by lines of its Type, and an untyped one by any. Nothing if either file leaves a count unknown.
std::optional<GpuTally> tally_gpus(const Config& config, const NodeGroup& group) {
  GpuTally tally;
  for (const Gres& gres : group.line->gres) {
    if (gres.name != "gpu" || !config.keeps(gres)) continue;
    if (!gres.count) return std::nullopt;
    tally.promised[lower(gres.type)] += *gres.count;
    tally.last_gres = &gres;
  }
  const auto hides_count = [](const auto& each) {
    return each.second.unknown && is_one_of(each.first, {"type", "file", "files", "count"});
  };
  const bool by_type = tally.last_gres != nullptr && !tally.promised.contains("");
  for (const DeviceLine* line : group.devices) {
    if (!line->is_gpu()) continue;
    if (any_of(line->settings.pairs, hides_count)) return std::nullopt;
    const std::string type = by_type ? line->settings.value("type") : "";
    tally.declared[type] += devices_in(*line);
    tally.last_device = line;
  }
  std::erase_if(tally.promised, [](const auto& each) { return each.second == 0; });
  return tally;
}

std::string device_line_id(const DeviceLine& line) {
  const Pair* nodes = line.settings.find("nodename");
  return "Gres/" + (nodes != nullptr ? nodes->value : "all");
}

class GresChecker {
 public:
  GresChecker(const Config& config, const Controls& controls) : config_(config), controls_(controls) {}

  void check_node_line(const NodeLine& line) {
    const std::string object = line.id();
    for (const Gres& gres : line.gres) {
      if (!is_gpu_or_share(lower(gres.name))) continue;
      const bool is_share = gres.name != "gpu";
      const auto is_typed_twin = [&](const Gres& each) { return each.name == gres.name && !each.type.empty(); };
      if (!config_.keeps(gres)) {
        add(object, gres.span, gres.name, line.doubts)
            .at(gres.span, "{} has the GRES `{}`, which GresTypes does not list", line.names.value, gres.name)
            .see(config_.settings.span("grestypes"), "GresTypes is set here")
            .harm("Slurm drops it from the nodes, and refuses jobs that ask for it")
            .help("add `{}` to GresTypes, in lower case in both places", lower(gres.name));
      } else if (is_share && controls_.linear.is_on()) {
        add(object, gres.span, gres.name, line.doubts)
            .at(gres.span, "`{}` needs SelectType=select/cons_tres", gres.name)
            .see(controls_.linear.span, "another plugin is in use")
            .harm("slurmctld does not start")
            .help("set SelectType=select/cons_tres");
      } else if (is_share && !line.has_gpus() && line.doubts.empty()) {
        add(object, gres.span, gres.name)
            .at(gres.span, "{} has `{}` but no GPU to share", line.names.value, gres.name)
            .harm("Slurm does not start")
            .help("list the GPUs in the same Gres=");
      } else if (gres.type.empty() && gres.count && any_of(line.gres, is_typed_twin)) {
        add(object, gres.span, gres.name, line.doubts)
            .at(gres.span, "{} lists `{}` both with and without a type", line.names.value, gres.name)
            .harm("Slurm drops the untyped ones, or does not start")
            .help("give each entry a type");
      }
    }
  }

  void check_device_line(const DeviceLine& line, bool autodetects) {
    if (!line.is_gpu()) return;
    const auto is_templated = [](const auto& each) { return each.second.is_templated(); };
    if (any_of(line.settings.pairs, is_templated)) return;
    const bool names_files =
        line.settings.has("file") || line.settings.has("files") || line.settings.has("multiplefiles");
    const std::optional<int64_t> count = line.settings.number("count");
    if (!names_files && !autodetects && config_.is_gres_complete) {
      add(device_line_id(line), line.span, "file")
          .at(line.span, "this GPU has neither a File nor AutoDetect")
          .harm("slurmd discards it, and a node that promises it is drained")
          .help("add File=/dev/nvidia[0-N], or AutoDetect=nvml");
    } else if (count && !line.files.empty() && count != devices_in(line)) {
      add(device_line_id(line), line.span, "count")
          .at(line.settings.span("count"), "Count is {}, but File names {}", *count,
              counted(line.files.size(), "device"))
          .harm("slurmd does not start")
          .help("remove Count, which then follows from File");
    }
  }

  void check_repeats(const std::vector<const DeviceLine*>& lines) {
    if (!config_.is_gres_complete) return;
    std::map<std::string, const DeviceLine*> owners;
    for (const DeviceLine* line : lines) {
      if (!line->is_gpu() || line->settings.has("multiplefiles")) continue;
      for (const std::string& file : line->files) {
        const auto [owner, is_new] = owners.emplace(file, line);
        if (is_new) continue;
        add(device_line_id(*line), line->span, "repeat")
            .at(line->span, "{} is declared as a GPU twice", file)
            .see(owner->second->span, "first here")
            .harm("slurmd does not start")
            .help("list each device once");
      }
    }
  }

  /// Slurm looks for its words inside the value, and knows two of them only from a certain release.
  void check_autodetect(const DeviceLine& line) {
    const std::string value = line.settings.value("autodetect");
    if (value.empty() || value == "off" || contains_any(value, {"nvml", "rsmi", "oneapi", "nrt"})) return;
    if (contains(value, "nvidia") && config_.may_be_at_least(24, 11)) return;
    if (contains(value, "full") && config_.may_be_at_least(26, 5)) return;
    const Pair& pair = *line.settings.find("autodetect");
    const bool lists_files = any_of(config_.devices, [](const DeviceLine& each) { return !each.files.empty(); });
    add(device_line_id(line), pair.span, "autodetect", branch_doubt(pair))
        .rated(Severity::warning, lists_files)
        .at(pair.span, "this Slurm has no AutoDetect value `{}`", pair.value)
        .harm("no GPU is detected, and a node that promises more than gres.conf lists is drained")
        .help("write nvml for NVIDIA's GPUs, rsmi for AMD's, or oneapi for Intel's");
  }

  /// `Cores`, once called `CPUs`, counts the node's cores from 0, and not its threads.
  void check_cores(const DeviceLine& line, const NodeGroup& group) {
    const Pair* pair = line.settings.find(line.settings.has("cores") ? "cores" : "cpus");
    const std::optional<int64_t> cores = group.line->cores;
    if (!line.is_gpu() || pair == nullptr || pair->unknown || !cores) return;
    if (!group.line->has_gpus()) return;
    int64_t highest = -1;
    for (const std::string& number : split(pair->value, ",-[]")) {
      highest = std::max(highest, parse_integer(number).value_or(-1));
    }
    if (highest < *cores) return;
    const Doubts doubts = group.line->doubts | branch_doubt(*pair) |
                          doubt_if(config_.has_gres_variants && line.is_for_all_nodes(), Doubt::unseen_settings);
    // Every line of a node tends to have the same slip, so the first stands for them.
    add(group.line->id(), group.line->names.span, "cores", doubts)
        .at(pair->span, "this binds a GPU to core {}, but {} has only the cores 0-{}", highest,
            config_.nodes[group.node], *cores - 1)
        .because(group.line->names.span, "its cores are counted here")
        .harm("Slurm rejects the binding, and the node's GPUs with it")
        .help("number cores and not threads, or remove `{}` and use AutoDetect", pair->written_key);
  }

  void check_mixed_types(const std::vector<const DeviceLine*>& lines) {
    if (!config_.is_gres_complete) return;
    const DeviceLine* typed = nullptr;
    const DeviceLine* untyped = nullptr;
    for (const DeviceLine* line : lines) {
      if (!line->is_gpu()) continue;
      if (line->settings.has("type")) {
        typed = line;
      } else {
        untyped = line;
      }
    }
    if (typed == nullptr || untyped == nullptr) return;
    add(device_line_id(*untyped), untyped->span, "type")
        .at(untyped->span, "this GPU has no Type, and another of the same node has one")
        .because(typed->settings.span("type"), "this one")
        .harm("slurmd does not start")
        .help("give every GPU of the node a Type, or none");
  }

  /// AutoDetect adds to the lines that are written out, and takes a type for any name that holds it.
  void check_written_types(const NodeGroup& group) {
    const std::optional<GpuTally> tally = tally_gpus(config_, group);
    if (!tally || tally->last_gres == nullptr || tally->promised.contains("")) return;
    for (const DeviceLine* line : group.devices) {
      const std::string type = line->settings.value("type");
      if (!line->is_gpu() || type.empty() || line->settings.find("type")->conditional) continue;
      const auto matches = [&](const auto& each) { return contains(type, each.first) || contains(each.first, type); };
      if (any_of(tally->promised, matches)) continue;
      add(device_line_id(*line), line->span, "type",
          group.line->doubts | doubt_if(line->is_for_all_nodes(), Doubt::unseen_settings))
          .at(line->settings.span("type"), "gres.conf gives {} GPUs of the type {}, which its Gres= leaves out",
              config_.nodes[group.node], type)
          .because(tally->last_gres->span, "slurm.conf gives it {}", gpus_in_words(tally->promised))
          .harm("Slurm does not schedule them")
          .help("add them to Gres=, or remove this line");
    }
  }

  void check_counts(const NodeGroup& group, const Doubts& doubts) {
    const std::optional<GpuTally> tally = tally_gpus(config_, group);
    if (!tally || tally->promised == tally->declared) return;
    const NodeLine& nodes = *group.line;
    // A node that promises no GPU is at fault only if gres.conf names it, and slurm.conf surely gives it no GRES.
    if (tally->last_gres == nullptr) {
      const bool is_named = !tally->last_device->is_for_all_nodes();
      if (!is_named || !nodes.gres.empty() || !config_.is_complete) return;
    }
    const Span span = tally->last_gres != nullptr ? tally->last_gres->span : nodes.names.span;
    Fault& fault = add(nodes.id(), span, "count", doubts | nodes.doubts)
                       .at(span, "slurm.conf gives {} {}, but gres.conf declares {}", config_.nodes[group.node],
                           gpus_in_words(tally->promised), gpus_in_words(tally->declared))
                       .help("make the two agree, or use AutoDetect=nvml");
    if (tally->last_device != nullptr) {
      fault.because(tally->last_device->span, "declared here");
    } else {
      fault.because(config_.gres_file, "no line here applies to it");
    }
    if (!tally->promised.contains("") && tally->declared.contains("") && !tally->promised.empty()) {
      fault.harm("a typed Gres= matches only lines of its Type, so the node has no such GPU, and is drained")
          .help("add the Type to the lines of gres.conf");
    } else if (total_gpus(tally->declared) > total_gpus(tally->promised)) {
      fault.harm("Slurm schedules only the GPUs that slurm.conf lists");
    } else {
      fault.harm("the node is drained when it registers");
    }
  }

  std::vector<Fault> faults;

 private:
  /// A line that several nodes read is reported once. For a repeat, the caller fills in a fault that is thrown away.
  Fault& add(const std::string& object, Span span, const std::string& detail, const Doubts& doubts = {}) {
    const bool is_new = reported_.emplace(span.file, span.begin, detail).second;
    if (is_new) return faults.emplace_back(object, doubts).about(detail);
    discarded_ = Fault(object);
    return discarded_;
  }

  const Config& config_;
  const Controls& controls_;
  std::set<std::tuple<const SourceFile*, uint32_t, std::string>> reported_;
  Fault discarded_{""};
};

/// A node's own AutoDetect overrides the global one.
bool autodetects(const std::vector<const DeviceLine*>& lines) {
  const DeviceLine* deciding = nullptr;
  for (const DeviceLine* line : lines) {
    if (line->settings.has("autodetect") && (deciding == nullptr || !line->is_for_all_nodes())) deciding = line;
  }
  return deciding != nullptr && deciding->settings.value("autodetect") != "off";
}

}  // namespace

/// Checks the node lines by themselves, then the lines of gres.conf that are for every node, which works without a
/// slurm.conf, and last each group of nodes against the lines that it reads. Counts are compared only where gres.conf
/// is whole and AutoDetect adds nothing to it.
std::vector<Fault> find_gres_faults(const Config& config, const Controls& controls,
                                    const std::vector<NodeGroup>& groups) {
  GresChecker checker(config, controls);
  std::set<int64_t> gpu_counts;
  for (const NodeLine& line : config.node_lines) {
    checker.check_node_line(line);
    for (const Gres& gres : line.gres) {
      if (gres.name == "gpu") gpu_counts.insert(gres.count.value_or(0));
    }
  }
  std::vector<const DeviceLine*> for_all;
  for (const DeviceLine& line : config.devices) {
    if (line.is_for_all_nodes()) for_all.push_back(&line);
  }
  const bool any_autodetects = any_of(config.devices, [](const DeviceLine& each) { return autodetects({&each}); });
  for (const DeviceLine* line : for_all) checker.check_device_line(*line, any_autodetects);
  checker.check_repeats(for_all);
  checker.check_mixed_types(for_all);
  for (const DeviceLine& line : config.devices) checker.check_autodetect(line);

  // A gres.conf that names no nodes may be one of several, each for its own kind of node.
  const bool may_differ =
      config.has_gres_variants || (gpu_counts.size() > 1 && for_all.size() == config.devices.size());
  for (const NodeGroup& group : groups) {
    const bool detected = autodetects(group.devices);
    for (const DeviceLine* line : group.devices) {
      checker.check_device_line(*line, detected);
      checker.check_cores(*line, group);
    }
    checker.check_mixed_types(group.devices);
    if (detected) checker.check_written_types(group);
    checker.check_repeats(group.devices);
    const bool is_described = !group.devices.empty() || (config.is_complete && config.node_gres_files.empty());
    if (config.is_gres_complete && !detected && is_described) {
      checker.check_counts(group, doubt_if(may_differ, Doubt::unseen_settings));
    }
  }
  return std::move(checker.faults);
}

}  // namespace gpulint::slurm
