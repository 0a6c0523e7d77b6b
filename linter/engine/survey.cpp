#include "engine/survey.hpp"

#include "engine/inputs.hpp"
#include "slurm/cluster.hpp"
#include "slurm/files/includes.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

/// A Slurm cluster before its model is built.
struct SlurmDraft {
  std::unique_ptr<ClusterModel> site;
  const ClusterSettings* settings;
  std::string path;
  std::vector<slurm::Script> scripts{};
};

const ClusterSettings& settings_for(const Policy& policy, const std::string& path) {
  const ClusterSettings* own =
      first_where(policy.clusters, [&](const ClusterSettings& each) { return each.covers(path); });
  return own != nullptr ? *own : policy.defaults;
}

/// The cluster that a script or a dump goes with: of those that `accepts` takes, the nearest in the folder tree.
SlurmDraft* nearest_cluster(std::vector<SlurmDraft>& drafts, const Policy& policy, const std::string& path,
                            const std::function<bool(const slurm::Config&)>& accepts) {
  const auto rank = [&](const SlurmDraft& each) {
    const slurm::Config& config = each.site->slurm.config;
    return std::tuple(each.settings == &settings_for(policy, path), accepts(config), !config.partitions.empty(),
                      deploy::shared_depth(path, each.path));
  };
  const auto best = std::max_element(drafts.begin(), drafts.end(),
                                     [&](const SlurmDraft& a, const SlurmDraft& b) { return rank(a) < rank(b); });
  return best == drafts.end() ? nullptr : &*best;
}

void add_slurm_sites(Workspace& workspace, const Policy& policy, Inputs& inputs, Model& survey) {
  slurm::IncludeResolver library(workspace, std::move(inputs.slurm_sources));
  std::vector<SlurmDraft> drafts;
  for (const slurm::SourceSet& set : library.sets()) {
    const ClusterSettings& settings = settings_for(policy, set.first().path);
    drafts.push_back({std::make_unique<ClusterModel>(), &settings, set.first().path});
    drafts.back().site->slurm.config =
        slurm::read_config(library, set, catalog::parse_version(settings.slurm_version.value), survey.diagnostics);
  }
  for (slurm::Accounts& dump : inputs.account_dumps) {
    const Span span = dump.cluster.span.otherwise(dump.accounts.empty() ? Span() : dump.accounts.begin()->second.span);
    if (!span) continue;
    SlurmDraft* home = nearest_cluster(drafts, policy, span.file->path, [&](const slurm::Config& each) {
      return equal_ignoring_case(each.name, dump.cluster.name);
    });
    const std::string own = home != nullptr ? home->site->slurm.config.name : "";
    if (!own.empty() && !dump.cluster.name.empty() && !equal_ignoring_case(own, dump.cluster.name)) {
      survey.diagnostics.skip(
          span, format("this account dump is of cluster {}, and no slurm.conf in the input is", dump.cluster.name));
    } else if (home == nullptr || home->site->slurm.accounts) {
      survey.diagnostics.skip(span, home == nullptr ? "no slurm.conf in the input goes with this account dump"
                                                    : "its cluster has another account dump, which is used instead");
    } else {
      home->site->slurm.accounts = std::move(dump);
    }
  }
  for (const slurm::Script& script : inputs.scripts) {
    const auto has_partition = [&](const slurm::Config& config) {
      return any_of(config.partitions,
                    [&](const slurm::Partition& each) { return has(split(script.partitions.value, ","), each.name); });
    };
    SlurmDraft* home = nearest_cluster(drafts, policy, script.span.file->path, has_partition);
    home != nullptr ? home->scripts.push_back(script)
                    : survey.diagnostics.skip(script.span, "no slurm.conf in the input goes with this batch script");
  }
  std::map<std::string, int> names;
  const auto name_of = [](const SlurmDraft& each) {
    return !each.settings->name.empty()           ? each.settings->name
           : each.site->slurm.config.name.empty() ? "slurm"
                                                  : each.site->slurm.config.name;
  };
  for (const SlurmDraft& draft : drafts) ++names[name_of(draft)];
  for (SlurmDraft& draft : drafts) {
    Cluster& cluster = draft.site->cluster;
    cluster.name = names[name_of(draft)] > 1
                       ? format("{} ({})", name_of(draft), relative_path(draft.path, workspace.folder))
                       : name_of(draft);
    cluster.named_by_policy = cluster.name == draft.settings->name;
    slurm::build_cluster(draft.scripts, policy, *draft.settings, cluster, draft.site->slurm, survey.diagnostics);
    // A gres.conf that no slurm.conf goes with is no cluster, unless it has a fault of its own to be reported in one.
    const slurm::Facts& facts = draft.site->slurm;
    if (facts.config.span != facts.config.gres_file || !facts.gres_faults.empty() || !facts.config.misreads.empty())
      survey.sites.push_back(std::move(draft.site));
  }
}

/// Whether the cluster holds anything but a place for files that say nothing of GPUs.
bool is_of_interest(const ClusterModel& site) {
  const kubernetes::Facts& facts = site.kubernetes;
  return !site.cluster.workloads.empty() || !site.cluster.pools.empty() || !site.cluster.quotas.empty() ||
         !site.cluster.mig_layouts.empty() || !facts.alerts.empty() || !facts.lenders.empty() ||
         !facts.stack.components.empty() || !facts.ignored_settings.empty();
}

void add_kubernetes_sites(Workspace& workspace, const Policy& policy, const ModelOptions& options, Inputs& inputs,
                          Model& survey) {
  auto manifests = std::make_shared<deploy::Manifests>(workspace, std::move(inputs.manifests), inputs.read_options);
  std::vector<deploy::Unit> units =
      deploy::gather_units(workspace, *manifests, policy, options.renders, survey.diagnostics);
  auto clusters = std::make_shared<std::vector<Inventory>>(
      deploy::divide_into_clusters(std::move(units), policy, options.namespaces, workspace.folder));
  for (const Inventory& input : *clusters) {
    auto site = std::make_unique<ClusterModel>();
    kubernetes::build_cluster(input, policy, inputs.read_options.all_pods, site->cluster, site->kubernetes,
                              survey.diagnostics);
    site->inferred_paths = input.paths;
    if (is_of_interest(*site)) survey.sites.push_back(std::move(site));
    std::vector<const Object*> objects;
    for (const Object& object : input.objects) objects.push_back(&object);
    append(inputs.slurm_sources, slurm::embedded_sources(objects));
  }
  survey.trees = {manifests, clusters};
}

}  // namespace

Model survey(Workspace& workspace, const Policy& policy, const ModelOptions& options) {
  Model result;
  for (const std::string& path : options.paths) {
    if (path != standard_input) workspace.admit(path);
  }
  Inputs inputs = read_inputs(workspace, policy, options, result.diagnostics);
  add_kubernetes_sites(workspace, policy, options, inputs, result);
  add_slurm_sites(workspace, policy, inputs, result);
  if (!inputs.mig_commands.empty()) {
    Cluster& cluster = result.sites.emplace_back(std::make_unique<ClusterModel>())->cluster;
    cluster.name = "default";
    cluster.mig_layouts = std::move(inputs.mig_commands);
  }
  std::stable_sort(result.sites.begin(), result.sites.end(), [](const auto& a, const auto& b) {
    return std::tie(a->cluster.scheduler, a->cluster.name) < std::tie(b->cluster.scheduler, b->cluster.name);
  });
  for (const std::unique_ptr<ClusterModel>& site : result.sites) site->exposures.emplace(site->cluster);
  result.files = workspace.opened();
  if (policy.file != nullptr) result.files.erase(policy.file->path);
  sort_unique(result.diagnostics.problems);
  sort_unique(result.diagnostics.skipped);
  return result;
}

}  // namespace gpulint
