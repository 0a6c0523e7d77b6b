// Where slurm.conf and gres.conf disagree, so that GPUs vanish, a node drains or a daemon stops.
#include <set>

#include "slurm/pools.hpp"

namespace gpulint::slurm {
namespace {

bool is_gpu_line(const DeviceLine* line) { return line->settings.value("name") == "gpu"; }

class GresChecker {
 public:
  GresChecker(const Config& config, const Controls& controls) : config_(config), controls_(controls) {}

  void check_node_line(const NodeLine& line) {
    const std::string object = "Node/" + line.names.value;
    for (const Gres& gres : line.gres) {
      if (!is_one_of(lower(gres.name), {"gpu", "shard", "mps"})) continue;
      if (!config_.keeps(gres)) {
        add(object, gres.span, gres.name, line.doubts)
            .at(gres.span, "{} has the GRES `{}`, which GresTypes does not list", line.names.value, gres.name)
            .see(config_.settings.span("grestypes"), "GresTypes is set here")
            .harm("Slurm drops it from the nodes, and refuses jobs that ask for it")
            .help("add `{}` to GresTypes, in lower case in both places", lower(gres.name));
      } else if (gres.name != "gpu" && controls_.linear.is_on()) {
        add(object, gres.span, gres.name, line.doubts)
            .at(gres.span, "`{}` needs SelectType=select/cons_tres", gres.name)
            .see(controls_.linear.span, "another plugin is in use")
            .harm("slurmctld does not start")
            .help("set SelectType=select/cons_tres");
      } else if (gres.name != "gpu" && !any_of(line.gres, [](const Gres& each) { return each.name == "gpu"; }) &&
                 line.doubts.empty()) {
        add(object, gres.span, gres.name)
            .at(gres.span, "{} has `{}` but no GPU to share", line.names.value, gres.name)
            .harm("Slurm does not start")
            .help("list the GPUs in the same Gres=");
      } else if (gres.type.empty() && gres.count &&
                 any_of(line.gres, [&](const Gres& each) { return each.name == gres.name && !each.type.empty(); })) {
        add(object, gres.span, gres.name, line.doubts)
            .at(gres.span, "{} lists `{}` both with and without a type", line.names.value, gres.name)
            .harm("Slurm drops the untyped ones, or does not start")
            .help("give each entry a type");
      }
    }
  }

  void check_device_line(const DeviceLine& line, bool autodetects) {
    if (!is_gpu_line(&line) ||
        any_of(line.settings.pairs, [](const auto& each) { return each.second.unknown || each.second.conditional; }))
      return;
    const bool names_files = line.settings.find("file") != nullptr || line.settings.find("files") != nullptr ||
                             line.settings.find("multiplefiles") != nullptr;
    const std::optional<int64_t> count = line.settings.number("count");
    if (!names_files && !autodetects && config_.is_gres_complete &&
        !contains(line.settings.value("flags"), "countonly")) {
      add("Gres/" + name_of(line), line.span, "file")
          .at(line.span, "this GPU has neither a File nor AutoDetect")
          .harm("slurmd discards it, and a node that promises it is drained")
          .help("add File=/dev/nvidia[0-N], or AutoDetect=nvml");
    } else if (count && !line.files.empty() && count != devices_in(line)) {
      add("Gres/" + name_of(line), line.span, "count")
          .at(line.settings.span("count"), "Count is {}, but File names {}", *count,
              counted(line.files.size(), "device"))
          .harm("slurmd does not start")
          .help("remove Count, which then follows from File");
    }
  }

  void check_repeats(const std::vector<const DeviceLine*>& lines) {
    std::map<std::string, const DeviceLine*> owners;
    for (const DeviceLine* line : lines) {
      if (!is_gpu_line(line) || line->settings.find("multiplefiles") != nullptr || !config_.is_gres_complete) continue;
      for (const std::string& file : line->files) {
        if (const auto [owner, is_new] = owners.emplace(file, line); !is_new) {
          add("Gres/" + name_of(*line), line->span, "repeat")
              .at(line->span, "{} is declared as a GPU twice", file)
              .see(owner->second->span, "first here")
              .harm("slurmd does not start")
              .help("list each device once");
        }
      }
    }
  }

  void check_counts(const NodeGroup& group, Doubts doubts) {
    const NodeLine& nodes = *group.line;
    std::map<std::string, int64_t> promised;
    std::map<std::string, int64_t> declared;
    const Gres* gpu = nullptr;
    const DeviceLine* device = nullptr;
    for (const Gres& gres : nodes.gres) {
      if (gres.name != "gpu" || !config_.keeps(gres)) continue;
      if (!gres.count) return;
      promised[lower(gres.type)] += *gres.count;
      gpu = &gres;
    }
    const bool by_type = gpu != nullptr && !promised.contains("");
    for (const DeviceLine* line : group.devices) {
      if (is_gpu_line(line)) declared[by_type ? line->settings.value("type") : ""] += devices_in(*(device = line));
    }
    // Types are compared only if both files give them.
    if (by_type && declared.contains("")) {
      promised = {{"", total(promised)}};
      declared = {{"", total(declared)}};
    }
    std::erase_if(promised, [](const auto& each) { return each.second == 0; });
    if (promised == declared ||
        (gpu == nullptr && (device->nodes.empty() || !nodes.gres.empty() || !config_.is_complete)))
      return;
    const Span span = gpu != nullptr ? gpu->span : nodes.names.span;
    add("Node/" + nodes.names.value, span, "count", doubts | nodes.doubts)
        .at(span, "slurm.conf gives {} {}, but gres.conf declares {}", config_.nodes[group.node], in_words(promised),
            in_words(declared))
        .because(device != nullptr ? device->span : config_.gres_file, "{}",
                 device != nullptr ? "declared here" : "no line here applies to it")
        .harm("{}", total(declared) > total(promised) ? "Slurm schedules only the GPUs that slurm.conf lists"
                                                      : "the node is drained when it registers")
        .help("make the two agree, or use AutoDetect=nvml");
  }

  std::vector<Fault> faults;

 private:
  static std::string name_of(const DeviceLine& line) {
    return line.settings.find("nodename") != nullptr ? line.settings.find("nodename")->value : "all";
  }

  static int64_t total(const std::map<std::string, int64_t>& counts) {
    int64_t sum = 0;
    for (const auto& [type, count] : counts) sum += count;
    return sum;
  }

  static std::string in_words(const std::map<std::string, int64_t>& counts) {
    Strings parts;
    for (const auto& [type, count] : counts)
      parts.push_back(counted(static_cast<size_t>(count), type.empty() ? "GPU" : type + " GPU"));
    return parts.empty() ? "no GPU" : prose_list(parts);
  }

  /// A line that several nodes read is reported once.
  Fault& add(const std::string& object, Span span, const std::string& detail, Doubts doubts = {}) {
    spare_ = Fault(object);
    return (reported_.emplace(span.file, span.begin, detail).second ? faults.emplace_back(object, doubts) : spare_)
        .about(detail);
  }

  const Config& config_;
  const Controls& controls_;
  std::set<std::tuple<const SourceFile*, uint32_t, std::string>> reported_;
  Fault spare_{""};
};

/// A node's own AutoDetect overrides the global one.
bool autodetects(const std::vector<const DeviceLine*>& lines) {
  const DeviceLine* deciding = nullptr;
  for (const DeviceLine* line : lines) {
    if (line->settings.find("autodetect") != nullptr && (deciding == nullptr || !line->nodes.empty())) deciding = line;
  }
  return deciding != nullptr && deciding->settings.value("autodetect") != "off";
}

}  // namespace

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
    if (line.nodes.empty()) for_all.push_back(&line);
  }
  for (const DeviceLine* line : for_all)
    checker.check_device_line(*line,
                              any_of(config.devices, [](const DeviceLine& each) { return autodetects({&each}); }));
  checker.check_repeats(for_all);
  for (const NodeGroup& group : groups) {
    const bool detected = autodetects(group.devices);
    for (const DeviceLine* line : group.devices) checker.check_device_line(*line, detected);
    checker.check_repeats(group.devices);
    // A gres.conf that names no nodes may be one of several, each for its own kind of node.
    const bool may_differ = gpu_counts.size() > 1 && for_all.size() == config.devices.size();
    const bool is_described = !group.devices.empty() || config.is_complete;
    if (config.is_gres_complete && !detected && is_described)
      checker.check_counts(group, doubt_if(may_differ, Doubt::unseen_settings));
  }
  return std::move(checker.faults);
}

}  // namespace gpulint::slurm
