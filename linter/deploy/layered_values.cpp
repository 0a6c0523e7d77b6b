#include "deploy/layered_values.hpp"

#include "objects/stacks.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

/// The values files at or below one of a cluster's paths, with `values.yaml` first.
Strings values_under(const std::string& listed, Manifests& manifests, const std::set<std::string>& read) {
  Strings files;
  for (auto& [path, manifest] : manifests.all()) {
    if (!is_within(path, listed) || read.contains(path) || path.ends_with(".json")) continue;
    if (path == listed) manifests.parse_deferred(manifest, {""});
    if (manifest.objects.size() == 1 && manifest.objects[0].is_values()) files.push_back(path);
  }
  put_first(files, [](const std::string& each) { return file_name(each) == "values.yaml"; });
  return files;
}

/// Equal for files of one chart; empty if nothing shows the file's chart. The GPU stack's values show theirs by their
/// keys. Others count as one chart's if they are listed by name, are called values, and lie in one folder.
std::string chart_key(const std::string& path, bool is_listed, Manifests& manifests,
                      const std::set<std::string>& charts) {
  const bool is_named_so = is_listed && contains(file_name(path), "values");
  if (is_named_so && charts.contains(parent_path(path))) return parent_path(path);
  Object values = manifests.open(path).objects[0];
  values.release = {.values = values.root};
  if (stack_view(values)) return is_gpu_operator(values) ? "operator" : "device-plugin";
  return is_named_so ? parent_path(path) : "";
}

std::vector<LayeredValues> layers_of(const ClusterSettings& cluster, Manifests& manifests,
                                     const std::set<std::string>& read, const std::set<std::string>& charts) {
  std::map<std::string, LayeredValues> by_key;
  // An override may be too short to show its chart, and then joins the values beside it.
  std::map<std::string, std::string> key_in_folder;
  for (const std::string& listed : cluster.paths) {
    for (const std::string& path : values_under(listed, manifests, read)) {
      std::string key = chart_key(path, path == listed, manifests, charts);
      if (key.empty()) continue;
      const std::string& neighbours = key_in_folder.try_emplace(parent_path(path), key).first->second;
      if (key.starts_with('/') || neighbours.starts_with('/')) key = neighbours;
      const LayeredValues first{&cluster, charts.contains(key) ? key : ""};
      add_once(by_key.try_emplace(key, first).first->second.files, path);
    }
  }
  std::vector<LayeredValues> all;
  all.reserve(by_key.size());
  for (auto& [key, layers] : by_key) all.push_back(std::move(layers));
  return all;
}

}  // namespace

std::vector<LayeredValues> find_layered_values(const Policy& policy, Manifests& manifests,
                                               const std::set<std::string>& read, const std::set<std::string>& charts) {
  std::vector<LayeredValues> all;
  for (const ClusterSettings& cluster : policy.clusters) append(all, layers_of(cluster, manifests, read, charts));
  // A file that stands alone is read as any other, unless another cluster merges it.
  std::set<std::string> merged;
  for (const LayeredValues& each : all) {
    if (each.files.size() > 1 || !each.chart.empty()) merged.insert(each.files.begin(), each.files.end());
  }
  std::erase_if(all, [&](const LayeredValues& each) { return !merged.contains(each.files[0]); });
  return all;
}

}  // namespace gpulint::deploy
