#include "deploy/clearance.hpp"

#include <set>

#include "deploy/kustomize/kustomize.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

[[noreturn]] void refuse_to_render(Span span, std::string_view why) {
  throw InputError(Unread::invalid, span, format("this is not rendered, since {}", why));
}

/// kustomize matches keys whatever their case, so one that is not listed could be one that is.
void require_known_keys(const Node& map, std::string_view known) {
  const Strings keys = split(known, " ");
  for (const Node& entry : map.entries()) {
    if (!has(keys, entry.key())) {
      refuse_to_render(entry.key_span(), format("`{}` is not known to be safe", entry.key()));
    }
  }
}

constexpr std::string_view kustomization_keys =
    "apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels commonAnnotations "
    "patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions resources "
    "components crds bases configMapGenerator secretGenerator helmGlobals helmCharts helmChartInflationGenerator "
    "generatorOptions configurations generators transformers validators buildMetadata";

// Left out on purpose: `configHome` and `helmHome`, from which helm loads plugins, and `helmBin` and `extraArgs`.
constexpr std::string_view chart_keys =
    "apiVersion kind metadata chartHome name version repo releaseName namespace additionalValuesFiles valuesFile "
    "valuesInline valuesMerge includeCRDs skipHooks apiVersions kubeVersion nameTemplate skipTests debug devel";
constexpr std::string_view older_chart_keys =
    "chartName chartVersion chartRepoUrl chartHome chartRepoName values valuesLocal valuesMerge releaseName "
    "releaseNamespace";

/// A path that does not exist yet is where its nearest existing folder really is.
bool lands_outside(const Workspace& workspace, std::string path) {
  while (path != "/" && workspace.files.type(path) == FileType::missing) path = parent_path(path);
  return workspace.escapes(path);
}

/// kustomize tries a reference as an address first, even if a folder has that name.
bool may_be_address(std::string_view reference) {
  return reference.find_first_of(":@?") != std::string::npos || lower(reference).starts_with("github.com");
}

/// The `ref` of an address becomes the last argument of `git fetch`.
void clear_address(const Node& reference) {
  const std::string_view query = after(reference.text(), "?");
  if (reference.text().starts_with('-') || contains_any(query, {"=-", "%"})) {
    refuse_to_render(reference.span(), "git could take part of this address for a flag");
  }
}

void clear_chart_arguments(const Node& chart) {
  for (const Node& field : chart.entries()) {
    for (const Node& value : field.items_or_self()) {
      if (!trim(value.text()).starts_with('-')) continue;
      refuse_to_render(value.span(), format("helm could take this `{}` for a flag", field.key()));
    }
  }
  // kustomize makes paths of these.
  for (const char* key : {"name", "chartName", "version", "chartVersion"}) {
    const std::string& text = chart[key].text();
    if (contains_any(text, {"..", ",", "\n"}) || text.starts_with('/')) {
      refuse_to_render(chart[key].span(), format("this `{}` could lead helm to another folder", key));
    }
  }
  const Node& repository = chart["repo"].otherwise(chart["chartRepoUrl"]);
  if (!repository.text().empty() && !is_one_of(before(repository.text(), "://"), {"https", "http", "oci"})) {
    refuse_to_render(repository.span(), "only an https, http or oci repository is fetched");
  }
}

class ClearanceWalk {
 public:
  explicit ClearanceWalk(Workspace& workspace) : workspace_(workspace) {}

  void visit(const std::string& folder, Span reference, size_t depth) {
    if (!visited_.insert(folder).second) return;
    if (depth > limits::include_depth) throw InputError(Unread::limit, reference, limits::included_too_deep);
    for (const FolderEntry& entry : workspace_.files.list(folder)) {
      if (!is_kustomization_file(entry.name)) continue;
      const std::string path = resolve_path(folder, entry.name);
      if (workspace_.escapes(path)) refuse_to_render(reference, "a kustomization leads out of the repository");
      for (const Node& root : yaml::parse_all(Excerpt(workspace_.open(path)))) clear(folder, root, depth);
    }
  }

  Clearance clearance;

 private:
  void clear(const std::string& folder, const Node& kustomization, size_t depth) {
    require_known_keys(kustomization, kustomization_keys);
    require_known_keys(kustomization["helmGlobals"], "chartHome");
    for (const char* field : {"resources", "bases", "components", "generators", "transformers", "validators"}) {
      for (const Node& reference : kustomization[field].items()) follow(folder, reference, field, depth);
    }
    // Of the older form's several homes, the last serves every chart.
    std::vector<Node> homes{kustomization.at("helmGlobals.chartHome")};
    for (const Node& chart : kustomization["helmChartInflationGenerator"].items()) homes.push_back(chart["chartHome"]);
    for (const Node& home : homes) {
      for (const Node& chart : kustomization["helmCharts"].items()) clear_entry(folder, chart, chart_keys, home);
      for (const Node& chart : kustomization["helmChartInflationGenerator"].items()) {
        clear_entry(folder, chart, older_chart_keys, home);
      }
    }
  }

  void follow(const std::string& folder, const Node& reference, std::string_view field, size_t depth) {
    const bool is_generator = field == "generators";
    const std::string path = resolve_path(folder, reference.text());
    const FileType type = workspace_.files.type(path);
    if (is_inline(reference)) {
      if (is_generator) clear_generators(folder, yaml::embedded_text(reference), reference.span());
      if (type == FileType::missing) return;
    }
    const bool is_address = type == FileType::missing || may_be_address(reference.text());
    if (is_address) clear_address(reference);
    if (is_address || (is_generator && type == FileType::folder)) clearance.unseen = reference.span();
    if (type == FileType::missing) return;
    if (workspace_.escapes(path)) refuse_to_render(reference.span(), "this leads out of the repository");
    if (type == FileType::folder) {
      visit(workspace_.files.real_path(path), reference.span(), depth + 1);
    } else if (is_generator) {
      clear_generators(folder, Excerpt(workspace_.open(path)), reference.span());
    }
  }

  /// A plugin's configuration, written in place of its path. It starts with a key, which no address does.
  static bool is_inline(const Node& reference) {
    const std::string_view text = trim(reference.text());
    return contains(text, "\n") && is_one_of(before(text, " "), {"apiVersion:", "kind:", "metadata:"});
  }

  /// kustomize reads these with another parser, which takes the first of two keys and merges the other way round.
  void clear_generators(const std::string& folder, const Excerpt& text, Span reference) {
    if (contains(text.text(), "<<")) clearance.unseen = reference;
    for (const Node& generator : yaml::parse_all(text, yaml::Dialect::strict)) {
      const std::string& kind = generator["kind"].text();
      if (kind == "HelmChartInflationGenerator") {
        clear_entry(folder, generator, chart_keys, generator["chartHome"]);
      } else if (generator["items"] || !is_one_of(kind, {"ConfigMapGenerator", "SecretGenerator"})) {
        clearance.unseen = reference;
      }
    }
  }

  void clear_entry(const std::string& folder, const Node& chart, std::string_view keys, const Node& home) {
    const Span span = chart.span().otherwise(chart.value_span());
    clearance.chart = clearance.chart.otherwise(span);
    require_known_keys(chart, keys);
    clear_chart_arguments(chart);
    // helm splits the name of a values file at commas.
    for (const Node& file : chart["additionalValuesFiles"].items()) {
      const std::string path = resolve_path(folder, file.text());
      if (contains(path, ",") || lands_outside(workspace_, path)) {
        refuse_to_render(file.span(), "this could lead helm to a file outside the repository");
      }
    }
    const std::string home_path = resolve_path(folder, home.text_or("charts"));
    const std::string& name = chart["name"].otherwise(chart["chartName"]).text();
    const std::string& version = chart["version"].otherwise(chart["chartVersion"]).text();
    const bool is_pulled = chart["repo"] || chart["chartRepoUrl"];
    const std::string parent = is_pulled && !version.empty() ? format("{}/{}-{}", home_path, name, version) : home_path;
    const std::string path = resolve_path("/", parent + "/" + name);
    if (lands_outside(workspace_, path)) {
      refuse_to_render(home.span().otherwise(span), "its chart is outside the repository");
    }
    // A chart is unpacked under whatever name it gives itself, which could be that of git's own folder.
    const std::string real = workspace_.files.real_path(parent);
    const bool touches_git = contains(lower(parent + "/" + real + "/"), "/.git/") ||
                             workspace_.files.type(parent + "/.git") != FileType::missing;
    if (is_pulled && touches_git) refuse_to_render(span, "its chart would be unpacked over git's own files");
    if (workspace_.files.type(path) == FileType::folder) clear_chart(workspace_, path, span);
  }

  Workspace& workspace_;
  std::set<std::string> visited_;
};

}  // namespace

Clearance clear_kustomization(Workspace& workspace, const std::string& folder) {
  ClearanceWalk walk(workspace);
  walk.visit(workspace.files.real_path(folder), {}, 0);
  return walk.clearance;
}

void clear_chart(const Workspace& workspace, const std::string& folder, Span blamed) {
  std::set<std::string> seen;
  Strings waiting{folder};
  while (!waiting.empty()) {
    const std::string path = std::move(waiting.back());
    waiting.pop_back();
    if (workspace.escapes(path)) {
      refuse_to_render(blamed, format("{} leads out of the repository", relative_path(path, workspace.folder)));
    }
    if (workspace.files.type(path) != FileType::folder || !seen.insert(workspace.files.real_path(path)).second) {
      continue;
    }
    for (const FolderEntry& entry : workspace.files.list(path)) {
      if (entry.type == FileType::folder || entry.type == FileType::link) waiting.push_back(path + "/" + entry.name);
    }
  }
}

}  // namespace gpulint::deploy
