// The gres.conf of a cluster, and the files that stand in for it on some nodes.
#pragma once

#include "slurm/files/includes.hpp"
#include "slurm/files/nodes.hpp"

namespace gpulint::slurm {

class GresReader {
 public:
  /// `nodes` must have read slurm.conf.
  GresReader(Config& config, PairReader& pairs, NodeReader& nodes) : config_(config), pairs_(pairs), nodes_(nodes) {}

  void read_files(IncludeResolver& resolver, const SourceSet& set, Diagnostics& diagnostics);

 private:
  void add_common(const std::vector<const Line*>& lines);
  std::optional<size_t> node_of_file(const Source& gres, const Source& slurm_conf) const;
  void add_for_node(size_t node, const std::vector<const Line*>& lines);
  bool add_for_undescribed_nodes(const std::vector<const Line*>& lines);
  std::vector<bool> described_nodes() const;
  Strings device_files(const Settings& settings);
  std::vector<DeviceLine> device_lines(const std::vector<const Line*>& lines);

  Config& config_;
  PairReader& pairs_;
  NodeReader& nodes_;
};

}  // namespace gpulint::slurm
