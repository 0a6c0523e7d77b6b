#include "slurm/files/gres_reader.hpp"

#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

/// A longer `File=` list describes no real node, and is not expanded.
constexpr size_t most_device_files = 1024;

}  // namespace

/// First the common gres.conf, then the files that are named after a node, and last those below slurm.conf's folder
/// whose lines name nodes that are still undescribed. Any other there is a variant, for nodes that nothing names.
void GresReader::read_files(IncludeResolver& resolver, const SourceSet& set, Diagnostics& diagnostics) {
  bool is_whole = true;
  const auto lines_in = [&](const Source& file) {
    Expanded expanded = resolver.expand(file, config_.version, diagnostics);
    is_whole = is_whole && expanded.is_whole;
    config_.gres_file = config_.gres_file.otherwise(file.span);
    return std::move(expanded.lines);
  };
  std::vector<const Source*> others = set.other_gres;
  if (set.gres != nullptr) {
    const bool is_common = file_name(set.gres->path) == "gres.conf" || !node_of_file(*set.gres, set.first());
    if (is_common) {
      add_common(lines_in(*set.gres));
    } else {
      others.push_back(set.gres);
    }
  }
  std::vector<const Source*> unnamed;
  for (const Source* file : others) {
    if (const std::optional<size_t> node = node_of_file(*file, set.first())) {
      add_for_node(*node, lines_in(*file));
      config_.node_gres_files.push_back(file->span);
    } else if (is_within(file->path, parent_path(set.first().path)) && !file->text.is_template) {
      unnamed.push_back(file);
    }
  }
  for (const Source* file : unnamed) {
    const Expanded expanded = resolver.expand(*file, config_.version, diagnostics);
    if (expanded.is_whole && add_for_undescribed_nodes(expanded.lines)) {
      config_.gres_file = config_.gres_file.otherwise(file->span);
      config_.node_gres_files.push_back(file->span);
    } else {
      config_.has_gres_variants = true;
    }
  }
  config_.is_gres_complete = config_.gres_file && is_whole;
}

void GresReader::add_common(const std::vector<const Line*>& lines) { append(config_.devices, device_lines(lines)); }

/// The node after which a gres.conf is named, on its way from slurm.conf's folder.
std::optional<size_t> GresReader::node_of_file(const Source& gres, const Source& slurm_conf) const {
  return nodes_.node_named_in(relative_path(gres.path, parent_path(slurm_conf.path)));
}

/// On its node the file stands in for the common one, and only its lines for that node count.
void GresReader::add_for_node(size_t node, const std::vector<const Line*>& lines) {
  for (DeviceLine& earlier : config_.devices) {
    if (earlier.is_for_all_nodes()) earlier.nodes.assign(config_.nodes.size() + 1, true);
    earlier.nodes[node] = false;
  }
  for (DeviceLine& device : device_lines(lines)) {
    if (!device.applies_to(node)) continue;
    device.nodes.assign(config_.nodes.size() + 1, false);
    device.nodes[node] = true;
    config_.devices.push_back(std::move(device));
  }
}

/// Takes the lines that name nodes which no line so far names, and says whether there were any.
bool GresReader::add_for_undescribed_nodes(const std::vector<const Line*>& lines) {
  const std::vector<bool> is_named = described_nodes();
  const size_t known = config_.devices.size();
  for (DeviceLine& device : device_lines(lines)) {
    if (device.is_for_all_nodes()) continue;
    for (size_t node = 0; node < is_named.size(); ++node) device.nodes[node] = device.nodes[node] && !is_named[node];
    device.nodes.back() = false;
    if (has(device.nodes, true)) config_.devices.push_back(std::move(device));
  }
  return config_.devices.size() > known;
}

/// By node index, whether a line of gres.conf so far names the node, or declares a device for all.
std::vector<bool> GresReader::described_nodes() const {
  std::vector<bool> marks(config_.nodes.size());
  for (const DeviceLine& line : config_.devices) {
    if (line.is_for_all_nodes() && !line.settings.has("name")) continue;
    for (size_t node = 0; node < marks.size(); ++node) {
      if (line.applies_to(node)) marks[node] = true;
    }
  }
  return marks;
}

Strings GresReader::device_files(const Settings& settings) {
  Strings files;
  for (const char* key : {"file", "files", "multiplefiles"}) {
    const Pair* pair = settings.find(key);
    if (pair == nullptr || pair->unknown) continue;
    const std::optional<Hostlist> list = nodes_.read_hostlist(*pair);
    if (list && list->size() <= most_device_files) files = list->names();
  }
  return files;
}

std::vector<DeviceLine> GresReader::device_lines(const std::vector<const Line*>& lines) {
  std::vector<DeviceLine> devices;
  for (const Line* line : lines) {
    if (line->pairs.empty()) continue;
    DeviceLine& device = devices.emplace_back(DeviceLine{line->span, pairs_.whole_line(*line, "gres.conf")});
    if (const Pair* nodes = device.settings.find("nodename")) {
      // An empty list means every node, so one spare mark keeps it filled in a config without nodes.
      device.nodes.resize(config_.nodes.size() + 1);
      nodes_.mark_named_nodes(*nodes, device.nodes);
    }
    device.files = device_files(device.settings);
  }
  return devices;
}

}  // namespace gpulint::slurm
