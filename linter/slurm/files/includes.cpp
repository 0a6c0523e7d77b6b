#include "slurm/files/includes.hpp"

#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

bool has_line(const Source& source, std::initializer_list<std::string_view> keys) {
  return any_of(source.text.lines,
                [&](const Line& line) { return !line.pairs.empty() && is_one_of(line.pairs[0].key, keys); });
}

bool is_main(const Source& source) {
  return role_by_name(file_name(source.path)) == Role::config || has_line(source, {"slurmctldhost", "controlmachine"});
}

}  // namespace

struct IncludeResolver::Expansion {
  const Source& root;
  /// Up to 22.05 a relative include starts at the including file, and since then at the main one.
  bool from_including_file;
  Diagnostics& diagnostics;
  Expanded result{};
  std::string cluster_name{};
  std::vector<const Source*> open{};
  std::set<const Source*> included{};
  size_t lines_included = 0;
};

IncludeResolver::IncludeResolver(Workspace& workspace, std::vector<Source> sources) : workspace_(workspace) {
  for (Source& source : sources) {
    const std::string path = source.path;
    by_path_.emplace(path, std::move(source));
  }
}

const Source* IncludeResolver::find(const std::string& path) {
  if (const Source* known = lookup(by_path_, path)) return known;
  if (workspace_.files.type(path) != FileType::file || workspace_.escapes(path)) return nullptr;
  try {
    const Excerpt excerpt(workspace_.open(path));
    return &by_path_.emplace(path, Source{path, Role::other, excerpt.span(0, 0), read_text(excerpt)}).first->second;
  } catch (const FileError&) {
    return nullptr;
  }
}

const Source* IncludeResolver::resolve(const std::string& written, const Source& from, const Expansion& expansion) {
  Strings folders{parent_path(expansion.root.path), parent_path(from.path)};
  if (expansion.from_including_file) std::swap(folders[0], folders[1]);
  const std::string name = replace_all(written, "%c", expansion.cluster_name);
  const std::string template_suffix(after(file_name(expansion.root.path), ".conf"));
  // A path on the cluster, such as /etc/slurm/conf.d/nodes.conf, is looked for by its longest tail that is here.
  const bool is_elsewhere = name.starts_with('/') || name.find_first_of("{<$@") != std::string::npos;
  for (std::string_view tail = name; !tail.empty(); tail = is_elsewhere ? after(tail, "/") : "") {
    for (const std::string& folder : folders) {
      for (const std::string& suffix : {std::string(), template_suffix}) {
        if (const Source* found = find(resolve_path(folder, tail) + suffix)) return found;
      }
    }
  }
  return nullptr;
}

void IncludeResolver::expand_into(const Source& source, Expansion& expansion) {
  Diagnostics& diagnostics = expansion.diagnostics;
  const bool is_template = source.text.is_template || source.is_snippet;
  expansion.result.is_whole = expansion.result.is_whole && !is_template;
  expansion.open.push_back(&source);
  if (source.span && source.span.file->path == source.path && source.span.file->encoding != Encoding::utf8) {
    diagnostics.problems.push_back(
        {source.path, 1,
         "Slurm refuses a file that starts with a byte order mark (BOM) or is in UTF-16; save it as plain UTF-8"});
  }
  for (const Line& line : source.text.lines) {
    if (!line.error.value.empty() && !source.text.is_template)
      diagnostics.problem(
          line.error.span,
          (line.error.value == limits::document_too_large ? "" : "Slurm refuses this line: ") + line.error.value);
    if (!line.pairs.empty() && line.pairs[0].key == "clustername") expansion.cluster_name = lower(line.pairs[0].value);
    if (line.include.value.empty()) {
      expansion.result.lines.push_back(&line);
      continue;
    }
    const bool is_glob = line.include.value.find_first_of("*?") != std::string::npos;
    const Source* target = is_glob ? nullptr : resolve(line.include.value, source, expansion);
    const char* refusal = is_glob                       ? "Slurm refuses this line: Include takes no wildcards"
                          : target == nullptr           ? nullptr
                          : has(expansion.open, target) ? "this closes a cycle of files that include each other"
                          : expansion.open.size() > limits::include_depth ? limits::included_too_deep
                          : !expansion.included.insert(target).second &&
                                  (expansion.lines_included += target->text.lines.size() + 1) > limits::includes
                              ? limits::too_many_includes
                              : nullptr;
    if (refusal != nullptr) diagnostics.problem(line.span, refusal);
    if (refusal == nullptr && target == nullptr)
      diagnostics.skip(line.span,
                       format("the included file {} is not in the input, so settings that seem absent are unknown",
                              line.include.value));
    if (refusal != nullptr || target == nullptr) {
      expansion.result.is_whole = false;
    } else {
      expand_into(*target, expansion);
    }
  }
  expansion.open.pop_back();
}

Expanded IncludeResolver::expand(const Source& source, const catalog::Version& version, Diagnostics& diagnostics) {
  Expansion expansion{source, !version.empty() && version < catalog::Version{23, 2}, diagnostics};
  expand_into(source, expansion);
  return std::move(expansion.result);
}

const Source* IncludeResolver::companion(const Source& config, Role role,
                                         const std::set<const Source*>& included) const {
  const std::string folder = parent_path(config.path);
  const std::string suffix(after(file_name(config.path), ".conf"));
  const Source* best = nullptr;
  int best_rank = 0;
  size_t rivals = 0;
  for (const auto& [path, source] : by_path_) {
    if (source.role != role || included.contains(&source)) continue;
    const std::string own = parent_path(path);
    const bool is_common =
        parent_path(own) == parent_path(folder) && is_one_of(file_name(own), {"common", "shared", "base"});
    // ConfigMaps of one namespace in one file are mounted side by side.
    const bool is_sibling_object = source.span.file == config.span.file && parent_path(own) == parent_path(folder);
    const int rank = (own == folder                    ? 8
                      : is_common || is_sibling_object ? 4
                                                       : -4) +
                     (role_by_name(file_name(path)) == role ? 2 : 0) + (path.ends_with(".conf" + suffix) ? 1 : 0);
    rivals = rank > best_rank ? 0 : rivals + (rank == best_rank ? 1 : 0);
    if (rank > best_rank) best = &source;
    best_rank = std::max(best_rank, rank);
  }
  return rivals == 0 ? best : nullptr;
}

std::vector<SourceSet> IncludeResolver::sets() {
  std::vector<const Source*> sources;
  for (const auto& [path, source] : by_path_) sources.push_back(&source);
  std::stable_partition(sources.begin(), sources.end(), [](const Source* each) { return is_main(*each); });
  std::set<const Source*> included;
  for (const Source* source : sources) {
    if (included.contains(source)) continue;
    Diagnostics ignored;
    Expansion expansion{*source, false, ignored};
    if (any_of(source->text.lines, [](const Line& line) { return !line.include.value.empty(); }))
      expand_into(*source, expansion);
    included.merge(expansion.included);
  }
  std::vector<SourceSet> sets;
  std::map<std::string, size_t> fragments;
  std::set<const Source*> used;
  for (const Source* source : sources) {
    if (source->role != Role::config || included.contains(source)) continue;
    const bool stands_alone =
        is_main(*source) || (has_line(*source, {"nodename"}) && has_line(*source, {"partitionname"}));
    const size_t index =
        stands_alone ? sets.size() : fragments.try_emplace(parent_path(source->path), sets.size()).first->second;
    if (index == sets.size())
      sets.push_back({{},
                      companion(*source, Role::gres, included),
                      companion(*source, Role::cgroup, included),
                      companion(*source, Role::container, included)});
    sets[index].configs.push_back(source);
    used.insert(sets[index].gres);
  }
  for (const Source* source : sources) {
    if (source->role == Role::gres && !included.contains(source) && !used.contains(source))
      sets.push_back({{}, source, companion(*source, Role::cgroup, included)});
  }
  return sets;
}

}  // namespace gpulint::slurm
