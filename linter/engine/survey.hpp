// Reads the inputs of a run into clusters.
#pragma once

#include "analysis/exposures.hpp"
#include "deploy/clusters.hpp"
#include "kubernetes/cluster.hpp"
#include "slurm/facts.hpp"

namespace gpulint {

/// One cluster, with what its scheduler's reader knows beyond the model. The other scheduler's facts are empty.
struct ClusterModel {
  Cluster cluster;
  kubernetes::Facts kubernetes;
  slurm::Facts slurm;
  std::optional<Exposures> exposures;
  /// If the split into clusters is a guess, the absolute `paths` that would state this one in the policy.
  Strings inferred_paths;
};

struct ModelOptions {
  /// Absolute, or `<stdin>`.
  Strings paths{};
  std::string_view standard_input{};
  std::vector<deploy::NamespaceOption> namespaces{};
  bool renders = false;
  bool screens = true;
  /// Pods that use no GPU belong to the model too, as `model`, `why` and `report` need.
  bool all_pods = false;
  /// 0 for one a core.
  unsigned threads = 0;
  /// Told how many of the files have been read. It may be called from any thread.
  std::function<void(size_t done, size_t total)> progress{};
};

struct Model {
  /// In order of scheduler and name. Their spans last as long as the workspace.
  std::vector<std::unique_ptr<ClusterModel>> sites;
  Diagnostics diagnostics;
  /// Every file that was read as YAML, JSON, Slurm text or a script, by path.
  std::map<std::string, const SourceFile*> files;
  /// The parsed input, kept so that a run that is about to end need not spend time freeing it.
  std::vector<std::shared_ptr<const void>> trees;
};

Model survey(Workspace& workspace, const Policy& policy, const ModelOptions& options);

}  // namespace gpulint
