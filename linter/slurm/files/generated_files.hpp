// The slurm.conf, gres.conf and cgroup.conf that an operator or a tool would write, built up line by line.
#pragma once

#include "slurm/files/sources.hpp"

namespace gpulint::slurm {

/// A pair that no text spells out. `span` is the field that it comes from.
Pair generated_pair(const std::string& key, std::string value, Span span);
/// The same, with the text and the place of a scalar.
Pair generated_pair(const std::string& key, const yaml::Node& scalar);
/// Adds a pair of the tool's own, unless the user's have its key.
void add_if_absent(Pair own, std::vector<Pair>& pairs);

/// More nodes of one kind change no finding.
constexpr int64_t most_generated_nodes = 4096;
/// `prefix-[first-N]`, or empty for no nodes.
std::string numbered_hosts(const std::string& prefix, int64_t first, int64_t count);

class GeneratedFiles {
 public:
  /// Starts the file at `span`, rather than at its first line.
  void add_file(Role role, Span span) { file_for(role, span); }
  /// The lines of a YAML string.
  void add_text(Role role, const yaml::Node& text);
  void add_line(Role role, Pair first, const std::vector<Pair>& more = {});
  /// Adds nothing if there is no pair.
  void add_line_of(Role role, const std::vector<Pair>& pairs);
  /// A `Key=value` of the operator's own, which counts unless the user has written that key.
  void add_default(Role role, std::string_view setting, Span span);
  /// The gres.conf, cgroup.conf and namespace.yaml in a map from file names to texts.
  void add_files(const yaml::Node& files);
  /// Adds `count` nodes, and at least one, in a set that they are named after. Gives their hostlist.
  std::string add_named_nodes(const std::string& name, Span span, int64_t count, const std::vector<Pair>& pairs);
  /// The same for an operator's node set, whose pods say how many nodes and GPUs there are.
  std::string add_node_set(const std::string& name, const yaml::Node& set, std::vector<Pair> pairs);
  void add_partition(const std::string& name, Span span, const Strings& node_sets, std::vector<Pair> pairs);

  /// Moves the files out, under their usual names in `folder`.
  std::vector<Source> take(const std::string& folder);

 private:
  /// The file of that role. A new one starts at `span`.
  Source& file_for(Role role, Span span);

  std::map<Role, Source> files_;
};

}  // namespace gpulint::slurm
