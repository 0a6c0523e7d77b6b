// An Argo CD Application: where it deploys to, and what each of its sources gives.
#include "deploy/deployer.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// Argo CD writes an image override as `old=new:tag` or `name:tag`, where a kustomization has a map.
Node kustomize_overrides(const Node& settings) {
  std::vector<Node> rules;
  for (const Node& image : settings["images"].items()) {
    const std::string_view wanted = contains(image.text(), "=") ? after(image.text(), "=") : image.text();
    const std::string name = image_name(wanted);
    const std::string version(wanted.substr(std::min(name.size() + 1, wanted.size())));
    Node rule = Node()
                    .with("name", image.with_text(image_name(before(image.text(), "="))))
                    .with("newName", image.with_text(name));
    if (!version.empty()) rule = rule.with(wanted[name.size()] == '@' ? "digest" : "newTag", image.with_text(version));
    rules.push_back(std::move(rule));
  }
  return rules.empty() ? settings : settings.with(settings["images"].with_children(std::move(rules)));
}

/// `include` and `exclude` are matched with each file's path from the folder.
FolderFilter directory_filter(const Node& directory, const std::string& folder, const FileSystem& files) {
  FolderFilter filter{.recurses = directory["recurse"].boolean() == true};
  if (directory["include"].text().empty() && directory["exclude"].text().empty()) return filter;
  const PathGlob include(directory["include"].text_or("*"), PathGlob::Star::across_folders);
  const PathGlob exclude(directory["exclude"].text(), PathGlob::Star::across_folders);
  filter.takes = [include, exclude, folder, &files](const std::string& path) {
    const std::string relative = relative_path(path, folder);
    return files.type(path) == FileType::folder || (include.matches(relative) && !exclude.matches(relative));
  };
  return filter;
}

/// The build environment's variables that the Application itself settles.
std::string with_build_variables(std::string text, const Object& application) {
  const std::string& name_space = application.spec().at("destination.namespace").text();
  for (const auto& [name, value] :
       {std::pair("ARGOCD_APP_NAMESPACE", name_space), {"ARGOCD_APP_NAME", application.name}}) {
    text = replace_all(replace_all(text, format("${{{}}}", name), value), format("${}", name), value);
  }
  return text;
}

/// Whether the path is `$name/...`, from the root of the source that has that `ref`.
bool starts_at_reference(std::string_view path) { return path.starts_with('$') && !path.starts_with("${"); }

}  // namespace

const std::vector<KnownCluster>& Deployer::known_clusters() {
  if (!sources_.clusters) {
    sources_.clusters.emplace();
    for (const Object& each : manifests_.all_of_kind("Secret", secret_type_label)) {
      add_known_cluster(each, *sources_.clusters);
    }
  }
  if (!clusters_) clusters_ = sources_.clusters;
  for (const Object& each : std::exchange(made_secrets_, {})) add_known_cluster(each, *clusters_);
  return *clusters_;
}

/// A cluster's name if a Secret gives one, and otherwise what is written. Empty for the Application's own cluster.
std::string Deployer::argo_destination(const Object& application) {
  const Node& destination = application.spec()["destination"];
  const Node& written = destination["name"].text().empty() ? destination["server"] : destination["name"];
  if (written.is_placeholder()) return "";
  const bool is_own = written.text() == "in-cluster" || contains(written.text(), "kubernetes.default");
  if (is_own && !application.destination.empty()) return "";
  const KnownCluster* known = first_where(known_clusters(), [&](const KnownCluster& each) {
    return is_own ? each.is_local() : each.server == written.text();
  });
  if (known == nullptr) return is_own ? "" : written.text();
  return known->name == "in-cluster" ? "" : known->name;
}

/// The files that one entry of `valueFiles` names. One inside a remote chart has no path here.
Strings Deployer::argo_value_files(const Object& object, const Node& file, const std::string& chart_folder) {
  const std::string written = with_build_variables(file.text(), object);
  const bool from_root = starts_at_reference(written) || written.starts_with('/');
  if (!from_root && chart_folder.empty()) return {};
  const std::string_view relative = from_root ? after(written, "/") : written;
  const Strings bases = from_root ? possible_roots(object) : Strings{chart_folder};
  for (const std::string& base : bases) {
    const std::string path = resolve_path(base, format("./{}", relative));
    if (workspace_.files.type(path) == FileType::file) return {path};
    if (!is_glob(relative)) continue;
    Strings found = sources_.finder.files(base, relative, PathGlob::Star::within_folder);
    if (!found.empty()) return found;
  }
  return {};
}

/// Merges in Argo CD's order: `valueFiles`, then `valuesObject` or else `values`, then `parameters`, then
/// `fileParameters`.
Node Deployer::argo_values(const Object& object, const Node& helm, const std::string& chart_folder) {
  Node values;
  for (const Node& file : helm["valueFiles"].items()) {
    const Strings paths = argo_value_files(object, file, chart_folder);
    for (const std::string& path : paths) values = merge_values(values, read_values(path, file.span()));
    if (!paths.empty()) continue;
    const std::string written = with_build_variables(file.text(), object);
    if (yaml::is_placeholder(starts_at_reference(written) ? after(written, "/") : written)) {
      record_.diagnostics.skip_unseen(Unread::unfilled_template, file.span(), "this path holds a placeholder");
    } else if (helm["ignoreMissingValueFiles"].boolean() != true) {
      record_.diagnostics.skip_unseen(Unread::not_in_input, file.span(), "this values file is not in the repository");
    }
  }
  if (const Node own = helm["valuesObject"].otherwise(embedded_values(helm["values"]))) {
    values = merge_values(values, own);
  }
  for (const Node& parameter : helm["parameters"].items()) {
    const yaml::Style style =
        parameter["forceString"].boolean() == true ? yaml::Style::single_quoted : yaml::Style::plain;
    const Node& value = parameter["value"];
    values = with_parameter(values, parameter["name"].text(), Node::scalar(value.text(), value.span(), style));
  }
  for (const Node& parameter : helm["fileParameters"].items()) {
    const Strings paths = argo_value_files(object, parameter["path"], chart_folder);
    const Node text = file_as_value(paths.empty() ? "" : paths[0], parameter["path"].span());
    values = with_parameter(values, parameter["name"].text(), text);
  }
  return values;
}

/// A source is a folder of manifests, which is built, or a chart. A chart in the repository is installed, and any
/// other becomes one release that holds its values.
std::vector<Object> Deployer::argo_source(const Object& object, const Node& source) {
  const Node& helm = source["helm"];
  const Node& name_space = object.spec().at("destination.namespace");
  const bool is_remote_chart = source["chart"] || source["repoURL"].text().starts_with("oci://");
  if (!is_remote_chart && resolve_path("/", source["path"].text()) == "/") {
    if (source["path"]) {
      record_.diagnostics.skip_unseen(
          Unread::not_in_input, source["path"].span(),
          "the root of a repository is taken to be another repository's, and is not fetched");
    }
    return {};
  }
  if (source["plugin"]) {
    record_.diagnostics.skip_unseen(Unread::unsupported, source["plugin"].span(),
                                    "this plugin is not run, so its source is read as it stands");
  }
  const std::string folder = is_remote_chart ? "" : local_folder(object, source["path"]);
  const bool is_local_chart = !folder.empty() && is_chart_folder(folder);
  if (!folder.empty() && !is_local_chart) {
    return build(folder, kustomize_overrides(source["kustomize"]),
                 directory_filter(source["directory"], folder, workspace_.files));
  }
  if (!is_remote_chart && !is_local_chart && !helm) return {};

  const Node values = argo_values(object, helm, is_local_chart ? folder : "");
  const Node& chart = source["chart"].otherwise(source[is_remote_chart ? "repoURL" : "path"]);
  const Node version = is_remote_chart ? source["targetRevision"] : Node();
  Object release = as_release(object, release_of(chart, version, values), name_space.otherwise(Node::scalar("", {})));
  release.group.clear();
  release.release->name = helm["releaseName"].text();
  return is_local_chart ? install(folder, std::move(release)) : std::vector{std::move(release)};
}

std::vector<Object> Deployer::argo_application(const Object& object) {
  const Node& spec = object.spec();
  const Node& name_space = spec.at("destination.namespace");
  const std::string destination = argo_destination(object);
  std::vector<Object> objects;
  if (spec["sources"]) {
    for (const Node& source : spec["sources"].items()) append(objects, argo_source(object, source));
  } else {
    objects = argo_source(object, spec.at("sourceHydrator.drySource").otherwise(spec["source"]));
  }
  for (Object& each : objects) {
    if (each.name_space.empty() && !name_space.is_placeholder()) each.name_space = name_space.text();
    if (!destination.empty()) each.destination = destination;
  }
  return objects;
}

}  // namespace gpulint::deploy
