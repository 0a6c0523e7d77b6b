// Sorts the Slurm sources of a run into the sets that each make up one cluster.
#include "slurm/files/includes.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

bool has_line_with_key(const Source& source, std::initializer_list<std::string_view> keys) {
  return any_of(source.text.lines, [&](const Line& line) { return is_one_of(line.key(), keys); });
}

bool is_main_config(const Source& source) {
  return source.snapshot || role_by_name(file_name(source.path)) == Role::config ||
         has_line_with_key(source, {"slurmctldhost", "controlmachine"});
}

/// Whether it describes a cluster by itself, and so is no fragment.
bool describes_a_cluster(const Source& source) {
  if (is_main_config(source)) return true;
  return has_line_with_key(source, {"nodename"}) && has_line_with_key(source, {"partitionname"});
}

/// How well a source goes with a config. Each member outweighs all those below it.
struct CompanionFit {
  bool in_same_folder;
  /// It is called gres.conf or the like, and is not only known by its content.
  bool has_usual_name;
  /// It ends as the config does, say in `.conf.j2`.
  bool has_same_suffix;

  auto operator<=>(const CompanionFit&) const = default;
};

/// Nothing if the candidate lies too far from the config to go with it.
std::optional<CompanionFit> companion_fit(const Source& config, const Source& candidate) {
  const std::string config_folder = parent_path(config.path);
  const std::string folder = parent_path(candidate.path);
  if (folder != config_folder) {
    if (parent_path(folder) != parent_path(config_folder)) return std::nullopt;
    const bool is_common = is_one_of(file_name(folder), {"common", "shared", "base"});
    // ConfigMaps of one namespace in one file are mounted side by side.
    const bool is_sibling_object = candidate.span.file == config.span.file;
    if (!is_common && !is_sibling_object) return std::nullopt;
  }
  const std::string template_suffix(after(file_name(config.path), ".conf"));
  return CompanionFit{.in_same_folder = folder == config_folder,
                      .has_usual_name = role_by_name(file_name(candidate.path)) == candidate.role,
                      .has_same_suffix = candidate.path.ends_with(".conf" + template_suffix)};
}

/// Gives each stray gres.conf to the configs that lie nearest to it, and at most one folder to the side.
void offer_stray_gres(const Source& gres, std::vector<SourceSet>& sets) {
  std::vector<SourceSet*> nearest;
  size_t deepest = 0;
  for (SourceSet& set : sets) {
    if (set.configs.empty()) continue;
    std::string folder = parent_path(set.first().path);
    if (!is_within(gres.path, folder)) folder = parent_path(folder);
    if (!is_within(gres.path, folder) || folder.size() < deepest) continue;
    if (folder.size() > deepest) nearest.clear();
    deepest = folder.size();
    nearest.push_back(&set);
  }
  for (SourceSet* set : nearest) set->other_gres.push_back(&gres);
}

}  // namespace

/// The gres.conf, cgroup.conf or job_container.conf that goes with a config. Nothing in slurm.conf names these files,
/// so the choice is made by place and name, among the sources of that role that nothing includes. Null if none is near
/// enough, and also if two fit equally well: a wrong guess would give false findings.
const Source* IncludeResolver::companion(const Source& config, Role role,
                                         const std::set<const Source*>& included) const {
  const Source* best = nullptr;
  std::optional<CompanionFit> best_fit;
  bool is_tied = false;
  for (const auto& [path, candidate] : by_path_) {
    if (candidate.role != role || included.contains(&candidate)) continue;
    const std::optional<CompanionFit> fit = companion_fit(config, candidate);
    if (!fit) continue;
    if (!best_fit || *fit > *best_fit) {
      best = &candidate;
      best_fit = fit;
      is_tied = false;
    } else if (*fit == *best_fit) {
      is_tied = true;
    }
  }
  return is_tied ? nullptr : best;
}

/// Includes are followed first, from the main files before the others, so that a cycle leaves its main file as the
/// root. Each config that nothing includes then starts a set or, as a fragment, joins the set of its folder. Last, a
/// gres.conf that no set has taken is a set by itself. No config is in two sets, but a companion may be.
std::vector<SourceSet> IncludeResolver::sets() {
  std::vector<const Source*> sources;
  for (const auto& [path, source] : by_path_) sources.push_back(&source);
  put_first(sources, [](const Source* each) { return is_main_config(*each); });
  std::set<const Source*> included;
  for (const Source* source : sources) {
    if (!included.contains(source)) included.merge(included_by(*source));
  }

  std::vector<SourceSet> sets;
  std::map<std::string, size_t> fragment_set_by_folder;
  std::set<const Source*> gres_taken;
  for (const Source* source : sources) {
    if (source->role != Role::config || included.contains(source)) continue;
    if (!describes_a_cluster(*source)) {
      const auto [entry, is_first] = fragment_set_by_folder.try_emplace(parent_path(source->path), sets.size());
      if (!is_first) {
        sets[entry->second].configs.push_back(source);
        continue;
      }
    }
    sets.push_back({.configs = {source},
                    .gres = companion(*source, Role::gres, included),
                    .cgroup = companion(*source, Role::cgroup, included),
                    .container = companion(*source, Role::container, included),
                    .namespaces = companion(*source, Role::namespaces, included)});
    gres_taken.insert(sets.back().gres);
  }

  for (const Source* source : sources) {
    if (source->role != Role::gres || included.contains(source) || gres_taken.contains(source)) continue;
    offer_stray_gres(*source, sets);
    sets.push_back({.gres = source, .cgroup = companion(*source, Role::cgroup, included)});
  }
  return sets;
}

}  // namespace gpulint::slurm
