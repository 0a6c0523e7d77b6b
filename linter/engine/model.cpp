#include "engine/model.hpp"

#include "engine/slurm_clusters.hpp"
#include "engine/unread_parts.hpp"
#include "kubernetes/cluster.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

/// Every kind of object that some reader declares. The screen parses these, and whatever may run pods.
Kinds declared_kinds() {
  Kinds kinds = deploy::deployment_kinds();
  kinds.merge(kubernetes::kinds_read());
  kinds.merge(slurm::kinds_read());
  return kinds;
}

/// Whether the cluster is more than a place for files that say nothing of GPUs or of the policy's tenants.
bool is_of_interest(const kubernetes::BuiltCluster& built) {
  const Cluster& cluster = built.cluster;
  const kubernetes::Facts& facts = built.facts;
  const auto matters = [&](const Workload& each) {
    return each.uses_gpu() || (each.tenant && cluster.tenants[*each.tenant].declared);
  };
  return !cluster.pools.empty() || !cluster.quotas.empty() || !cluster.mig_layouts.empty() || !facts.alerts.empty() ||
         !facts.lenders.empty() || !facts.stack.components.empty() || !facts.ignored_settings.empty() ||
         any_of(cluster.workloads, matters) || any_of(facts.pods, speaks_of_gpus);
}

bool is_claimed(const std::string& path, const deploy::Deployment& deployment) {
  const size_t templates = path.find("/templates/");
  return deployment.used_files.contains(path) ||
         (templates != std::string::npos && deployment.charts.contains(path.substr(0, templates)));
}

deploy::Rendering rendering_of(const ModelOptions& options, const Policy& policy) {
  if (options.renders) return deploy::Rendering::all;
  const bool is_on =
      options.charts == ChartRendering::by_policy ? policy.renders : options.charts == ChartRendering::always;
  return is_on ? deploy::Rendering::charts : deploy::Rendering::none;
}

/// A cluster with no `paths` is known only by its name, so one that nothing is sent to has lost its settings.
void require_named_clusters(const Policy& policy, const ModelOptions& options, Model& model) {
  if (!any_of(options.paths, [&](const std::string& each) { return is_within(policy.folder, each); })) return;
  for (const ClusterSettings& cluster : policy.clusters) {
    const auto is_it = [&](const Inventory& each) { return &each.settings() == &cluster; };
    const bool has_files = !cluster.paths.empty() || !cluster.charts.empty() || !cluster.terraform.empty();
    if (has_files || any_of(model.inventories, is_it)) continue;
    model.diagnostics.problem(
        Unread::invalid, cluster.span,
        format("cluster {} needs `paths` or `charts`, since neither GitOps nor Terraform has a cluster of that name",
               cluster.name));
  }
}

/// Afterwards the files that nothing has claimed are listed.
std::vector<Inventory> deploy_manifests(Workspace& workspace, const Policy& policy, const ModelOptions& options,
                                        deploy::Manifests manifests, const Diagnostics& unclaimed,
                                        const terraform::Reading& terraform, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  deploy::Renderer renderer(rendering_of(options, policy), *options.rendered, options.threads);
  deploy::Deployment deployment = deploy::gather_units(workspace, manifests, policy, renderer, diagnostics);
  model.uses_helm = renderer.is_used();
  terraform::join_clusters(terraform, policy, deployment);
  for (const Diagnostic& each : unclaimed.skipped) {
    if (!is_claimed(each.path, deployment)) diagnostics.skipped.push_back(each);
  }
  const deploy::Division division{policy, options.namespaces, manifests.options().declared, workspace.folder};
  return deploy::divide_into_clusters(std::move(deployment.units), division);
}

}  // namespace

const ClusterModel* Model::namesake_of(const Cluster& cluster) const {
  return first_where(clusters, [&](const ClusterModel& each) {
    return each.cluster.scheduler == cluster.scheduler && each.cluster.name == cluster.name;
  });
}

const Inventory* Model::inventory_named(const std::string& name) const {
  return first_where(inventories, [&](const Inventory& each) { return each.identity().name == name; });
}

std::map<std::string, const SourceFile*> files_read(const Workspace& workspace, const Policy& policy) {
  std::map<std::string, const SourceFile*> files = workspace.opened();
  if (policy.file != nullptr) files.erase(policy.file->path);
  return files;
}

Model build_model(Workspace& workspace, const Policy& policy, const ModelOptions& options, Diagnostics earlier) {
  Model model{.diagnostics = std::move(earlier)};
  Diagnostics& diagnostics = model.diagnostics;
  for (const std::string& path : options.paths) {
    if (path != standard_input) workspace.admit(path);
  }
  const deploy::ReadOptions read_options{declared_kinds(), options.screens, options.threads};
  Inputs inputs = read_inputs(workspace, policy, options, read_options, diagnostics);
  const terraform::Reading terraform =
      terraform::read(workspace, policy, inputs.terraform, options.threads, inputs.manifests, diagnostics);
  model.inventories =
      deploy_manifests(workspace, policy, options, {workspace, std::move(inputs.manifests), read_options},
                       inputs.unclaimed, terraform, model);
  require_named_clusters(policy, options, model);

  std::vector<ClusterParts> found;
  for (const Inventory& inventory : model.inventories) {
    kubernetes::BuiltCluster built = kubernetes::build_cluster(inventory, policy, options.threads);
    diagnostics.take(built.diagnostics);
    list_unread_parts(inventory, built.facts, read_options.declared, options.threads, diagnostics);
    append(inputs.slurm.sources, slurm::embedded_sources(inventory));
    if (!is_of_interest(built)) continue;
    found.push_back({std::move(built.cluster), std::move(built.facts), {}, inventory.identity().paths});
  }
  inputs.slurm.is_beside_kubernetes = !found.empty();
  for (slurm::BuiltCluster& built : build_slurm_clusters(workspace, policy, std::move(inputs.slurm), diagnostics)) {
    found.push_back({.cluster = std::move(built.cluster), .slurm = std::move(built.facts)});
  }
  if (!inputs.mig_commands.empty()) {
    found.push_back({.cluster = {.name = "default", .mig_layouts = std::move(inputs.mig_commands)}});
  }

  diagnostics.settle();
  sort_stably(found, [](const ClusterParts& left, const ClusterParts& right) {
    return std::tie(left.cluster.scheduler, left.cluster.name) < std::tie(right.cluster.scheduler, right.cluster.name);
  });
  const size_t unread = diagnostics.count_blinding();
  for (ClusterParts& parts : found) {
    parts.cluster.unread_inputs = unread;
    model.clusters.emplace_back(std::move(parts));
  }
  model.files = files_read(workspace, policy);
  return model;
}

}  // namespace gpulint
