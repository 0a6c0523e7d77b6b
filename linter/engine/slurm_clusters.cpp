#include "engine/slurm_clusters.hpp"

#include "slurm/files/includes.hpp"
#include "slurm/snapshot/sacctmgr.hpp"
#include "slurm/tools/tools.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

struct SlurmSite {
  slurm::Installation installation;
  /// Of its first file.
  std::string path;

  std::string name() const {
    if (!installation.settings->name.empty()) return installation.settings->name;
    return installation.config.name.empty() ? "slurm" : installation.config.name;
  }
};

const ClusterSettings& settings_for(const Policy& policy, const std::string& path) {
  const ClusterSettings* own =
      first_where(policy.clusters, [&](const ClusterSettings& each) { return each.covers(path); });
  return own != nullptr ? *own : policy.defaults;
}

/// The cluster that a script or a dump goes with: the one that the policy says, or else that `fits` takes, or else
/// the nearest in the folder tree. Null if there is none at all.
slurm::Installation* home_of(const std::string& path, std::vector<SlurmSite>& sites, const Policy& policy,
                             const std::function<bool(const slurm::Config&)>& fits) {
  const ClusterSettings* settings = &settings_for(policy, path);
  const auto rank = [&](const SlurmSite& site) {
    const slurm::Config& config = site.installation.config;
    return std::tuple(site.installation.settings == settings, fits(config), !config.partitions.empty(),
                      shared_depth(path, site.path));
  };
  const auto best = std::max_element(sites.begin(), sites.end(), [&](const SlurmSite& left, const SlurmSite& right) {
    return rank(left) < rank(right);
  });
  return best == sites.end() ? nullptr : &best->installation;
}

void attach_dump(slurm::Accounts dump, std::vector<SlurmSite>& sites, const Policy& policy, Diagnostics& diagnostics) {
  const Span span = dump.cluster.span.otherwise(dump.accounts.empty() ? Span() : dump.accounts.begin()->second.span)
                        .otherwise(dump.shown_qos.span);
  if (!span) return;
  const std::string name = dump.cluster.name;
  const auto has_name = [&](const slurm::Config& config) {
    return !name.empty() && equal_ignoring_case(config.name, name);
  };
  slurm::Installation* home = home_of(span.file->path, sites, policy, has_name);
  if (home == nullptr) {
    diagnostics.skip_file(Unread::unattached, span, "no slurm.conf in the input goes with this account dump");
  } else if (!home->config.name.empty() && !name.empty() && !has_name(home->config)) {
    diagnostics.skip_file(Unread::unattached, span,
                          format("this account dump is of cluster {}, and no slurm.conf in the input is", name));
  } else if (home->accounts && home->accounts->qos.empty() && dump.shown_qos.span) {
    slurm::adopt_qos(std::move(dump), *home->accounts);
  } else if (home->accounts) {
    diagnostics.skip_file(Unread::unattached, span, "its cluster has another account dump, which is used instead");
  } else {
    home->accounts = std::move(dump);
  }
}

void attach_script(slurm::Script script, std::vector<SlurmSite>& sites, const Policy& policy,
                   Diagnostics& diagnostics) {
  const Strings names = split(script.partitions.value, ",");
  const auto has_partition = [&](const slurm::Config& config) {
    return any_of(config.partitions, [&](const slurm::Partition& each) { return has(names, each.name); });
  };
  slurm::Installation* home = home_of(script.span.file->path, sites, policy, has_partition);
  if (home == nullptr) {
    diagnostics.skip(Unread::unattached, script.span, "no slurm.conf in the input goes with this batch script");
  } else {
    home->scripts.push_back(std::move(script));
  }
}

/// A gres.conf that no slurm.conf goes with is no cluster, unless it has a fault of its own to be reported in one.
bool is_sound_stray_gres(const slurm::Facts& facts) {
  return facts.config.span == facts.config.gres_file && facts.gres_faults.empty() && facts.config.misreads.empty();
}

/// Adds the sources that no one file holds. A file of a tool is then no longer one in a form that is not read.
void add_derived_sources(const Workspace& workspace, SlurmInputs& inputs, Diagnostics& diagnostics) {
  Diagnostics own;
  const std::set<std::string> read = slurm::add_tool_sources(workspace, inputs.sources, own);
  std::erase_if(diagnostics.skipped,
                [&](const Diagnostic& each) { return each.code == Unread::unsupported && read.contains(each.path); });
  diagnostics.take(own);
  append(inputs.sources, slurm::snapshot_sources(std::move(inputs.shown), diagnostics));
}

/// Whether it is a gres.conf that a cluster has read for some of its nodes.
bool is_node_gres(const slurm::SourceSet& set, const std::vector<SlurmSite>& sites) {
  return set.configs.empty() && any_of(sites, [&](const SlurmSite& site) {
           return has(site.installation.config.node_gres_files, set.gres->span);
         });
}

}  // namespace

std::vector<slurm::BuiltCluster> build_slurm_clusters(Workspace& workspace, const Policy& policy, SlurmInputs inputs,
                                                      Diagnostics& diagnostics) {
  add_derived_sources(workspace, inputs, diagnostics);
  slurm::IncludeResolver includes(workspace, std::move(inputs.sources));
  std::vector<SlurmSite> sites;
  for (const slurm::SourceSet& set : includes.sets()) {
    if (is_node_gres(set, sites)) continue;
    const ClusterSettings& settings = settings_for(policy, set.first().path);
    const catalog::Version version = catalog::parse_version(settings.slurm_version.value);
    sites.push_back({{slurm::read_config(includes, set, version, diagnostics), &settings}, set.first().path});
  }
  // A table of QOS names no cluster, and joins the accounts that are there by then.
  put_first(inputs.account_dumps, [](const slurm::Accounts& each) { return !each.shown_qos.span; });
  for (slurm::Accounts& dump : inputs.account_dumps) attach_dump(std::move(dump), sites, policy, diagnostics);
  for (slurm::Script& script : inputs.scripts) attach_script(std::move(script), sites, policy, diagnostics);

  std::map<std::string, int> namesakes;
  for (const SlurmSite& site : sites) ++namesakes[site.name()];
  std::vector<slurm::BuiltCluster> clusters;
  for (SlurmSite& site : sites) {
    std::string name = site.name();
    if (namesakes[name] > 1) name += format(" ({})", relative_path(site.path, workspace.folder));
    site.installation.is_beside_kubernetes = inputs.is_beside_kubernetes;
    const bool is_named_by_policy = name == site.installation.settings->name;
    slurm::BuiltCluster built = slurm::build_cluster(std::move(site.installation), policy);
    built.cluster.name = name;
    built.cluster.named_by_policy = is_named_by_policy;
    diagnostics.take(built.diagnostics);
    if (!is_sound_stray_gres(built.facts)) clusters.push_back(std::move(built));
  }
  return clusters;
}

}  // namespace gpulint
