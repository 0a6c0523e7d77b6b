// What each tool makes of its input.
#pragma once

#include "slurm/files/generated_files.hpp"
#include "slurm/tools/variables.hpp"

namespace gpulint::slurm {

/// One cluster of one tool.
struct ToolSite {
  /// Completes "what ... adds to it".
  std::string tool;
  /// The key that defines its nodes.
  Span span;
  GeneratedFiles files{};
  /// Whether the input settles all of slurm.conf, gres.conf and cgroup.conf.
  bool is_config_whole = false;
  bool is_gres_whole = false;
  bool is_cgroup_whole = false;
  /// The maps that it was made from, beside the one at `span`.
  std::vector<Span> read{};
};

/// The clusters of the galaxyproject and stackhpc roles and of DeepOps. `has_templates` says that the input has a
/// slurm.conf template of its own, which may use the same variables in another way.
std::vector<ToolSite> ansible_sites(const Variables& variables, bool has_templates);
/// Nothing if the document is some other YAML.
std::optional<ToolSite> parallelcluster_site(const yaml::Node& root);
std::optional<ToolSite> cluster_toolkit_site(const yaml::Node& root);

/// A pair for each entry that has a value, but for the key `except`. A list is joined with commas.
std::vector<Pair> pairs_of_entries(const yaml::Node& map, std::string_view except = "");
/// A `Gres=` for GPUs whose number the input may not give.
Pair gpu_gres_pair(const std::string& type, std::optional<int64_t> count, Span span);

/// A number of nodes, cut off at `most_generated_nodes`.
int64_t cloud_node_count(const yaml::Node& count, int64_t by_default = 0);
/// Nothing for a machine type that the catalog lacks.
std::optional<int64_t> gpus_of_machine(const std::string& type);
/// The `OverSubscribe=` of a partition that gives each job whole nodes. If `setting` is a placeholder, so is the pair.
Pair exclusive_nodes_pair(const yaml::Node& setting, Span span);
/// The plugins that both cloud tools choose.
void add_cgroup_defaults(Span span, GeneratedFiles& files);

}  // namespace gpulint::slurm
