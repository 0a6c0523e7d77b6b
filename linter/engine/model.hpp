// Reads the inputs of a run into clusters. The model is the same for every command, policy and size of input.
#pragma once

#include <deque>

#include "analysis/relation.hpp"
#include "deploy/clusters.hpp"
#include "kubernetes/facts.hpp"
#include "slurm/facts.hpp"

namespace gpulint {

/// One cluster, with what its scheduler's reader knows beyond the model. The other scheduler's facts are empty.
struct ClusterParts {
  Cluster cluster{};
  kubernetes::Facts kubernetes{};
  slurm::Facts slurm{};
  /// If the split into clusters is a guess, the absolute `paths` that would state this one in the policy.
  Strings inferred_paths{};
};

/// A finished cluster, and what follows from it. The analysis is a view of the cluster, so neither can move.
struct ClusterModel : ClusterParts {
  explicit ClusterModel(ClusterParts parts) : ClusterParts(std::move(parts)), analysis(cluster) {}
  ClusterModel(const ClusterModel&) = delete;
  ClusterModel& operator=(const ClusterModel&) = delete;

  const Analysis analysis;
};

/// Who says whether helm is run on the repository's own charts.
enum class ChartRendering : uint8_t { by_policy, never, always };

struct ModelOptions {
  /// Absolute, or `<stdin>`.
  Strings paths{};
  /// What `--live` names, which declares nothing even where it lies among `paths`.
  Strings dumps{};
  std::string_view standard_input{};
  std::vector<deploy::NamespaceOption> namespaces{};
  /// `--render`, which runs kustomize too, whatever `charts` says.
  bool renders = false;
  ChartRendering charts = ChartRendering::by_policy;
  /// Copies of the options share it.
  std::shared_ptr<deploy::RenderCache> rendered = std::make_shared<deploy::RenderCache>();
  bool screens = true;
  /// 0 for one a core.
  unsigned threads = 0;
  /// Told how many of the files have been read. It may be called from any thread.
  std::function<void(size_t done, size_t total)> progress{};
};

struct Live;

/// Its spans last as long as the workspace that it was read from.
struct Model {
  /// The objects that the Kubernetes facts refer to.
  std::vector<Inventory> inventories;
  /// In order of scheduler and name.
  std::deque<ClusterModel> clusters;
  /// Set under `--live`: what the files alone declare, and how the clusters differ from that.
  std::shared_ptr<const Live> live;
  Diagnostics diagnostics;
  /// Every file that was read as YAML, JSON, Slurm text or a script, by path.
  std::map<std::string, const SourceFile*> files;
  /// Whether helm was asked to render a chart.
  bool uses_helm = false;

  /// The cluster of the same scheduler and name as one of another model; null if there is none.
  const ClusterModel* namesake_of(const Cluster& cluster) const;
  /// Null if no Kubernetes cluster has the name.
  const Inventory* inventory_named(const std::string& name) const;
};

/// What the workspace has opened, apart from the policy.
std::map<std::string, const SourceFile*> files_read(const Workspace& workspace, const Policy& policy);

/// `earlier` is what went wrong before the files were read, as with the policy.
Model build_model(Workspace& workspace, const Policy& policy, const ModelOptions& options, Diagnostics earlier = {});

}  // namespace gpulint
