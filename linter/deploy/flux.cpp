// Flux's Kustomizations and HelmReleases.
#include "deploy/deployer.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {

using yaml::Node;

namespace {

/// SOPS leaves the keys of a file readable, and writes each value like this.
bool is_encrypted(const Node& value) { return value.text().starts_with("ENC["); }

/// The readable entries of a ConfigMap or Secret; missing if there is no such object.
Node plain_data(const Object* source) {
  if (source == nullptr) return {};
  return source->root[source->kind == "Secret" ? "stringData" : "data"];
}

/// Names the other cluster that a `kubeConfig` sends things to; else it is the deployer's own. A Secret with a name
/// such as `kubeconfig` tells clusters apart only by its namespace, which is the deployer's.
std::string flux_destination(const Object& object) {
  const Node& config = object.spec()["kubeConfig"];
  const Node& name = config.at("secretRef.name").otherwise(config.at("configMapRef.name"));
  if (!name) return object.destination;
  const bool is_general = all_of(split(name.text(), "-."), [](const std::string& word) {
    return is_one_of(word, {"kubeconfig", "kube", "config", "cluster", "remote", "target", "admin", "secret"});
  });
  if (is_general && !object.name_space.empty()) return object.name_space;
  return std::string(before(name.text(), "-kubeconfig"));
}

/// By default it is `[TargetNamespace-]Name`.
std::string flux_release_name(const Object& object) {
  const std::string& target = object.spec()["targetNamespace"].text();
  return object.spec()["releaseName"].text_or(target.empty() ? object.name : format("{}-{}", target, object.name));
}

/// A Kustomization that takes the whole of its source is taken to name another repository, unless that is Flux's own.
bool is_another_repository(const Node& spec) {
  const std::string& path = spec["path"].text();
  const bool takes_root = resolve_path("/", path) == "/" && !contains(path, "..");
  return takes_root && spec.at("sourceRef.name").text() != "flux-system";
}

bool opts_out_of_substitution(const Node& metadata) {
  constexpr std::string_view mark = "kustomize.toolkit.fluxcd.io/substitute";
  return metadata["labels"][mark].text() == "disabled" || metadata["annotations"][mark].text() == "disabled";
}

}  // namespace

Variables Deployer::variables_of(const Object& kustomization, DeployedObjects& deployed) {
  Variables variables;
  const auto take = [&](const Node& map) {
    for (const Node& entry : map.entries()) {
      if (is_encrypted(entry)) {
        variables[entry.key()] = std::nullopt;
      } else {
        variables[entry.key()] = entry.text();
      }
    }
  };
  const Node& post_build = kustomization.spec()["postBuild"];
  for (const Node& reference : post_build["substituteFrom"].items()) {
    const Object* source = source_object(reference["kind"].text(), reference["name"].text(), kustomization, deployed);
    take(plain_data(source));
  }
  take(post_build["substitute"]);
  return variables;
}

/// The fields of a Flux Kustomization that act as one more kustomization over its folder.
Node Deployer::flux_overrides(const Object& object, const std::string& folder) {
  const Node& spec = object.spec();
  Node overrides = Node::map({}, object.span);
  for (const Node& entry : spec.entries()) {
    if (is_one_of(entry.key(), {"patches", "patchesStrategicMerge", "patchesJson6902", "components", "images",
                                "namePrefix", "nameSuffix"})) {
      overrides = overrides.with(entry);
    }
  }
  // Flux can put a source together from several repositories, so a component that is not here may well exist.
  std::vector<Node> components;
  for (const Node& component : spec["components"].items()) {
    if (workspace_.files.type(resolve_path(folder, component.text())) != FileType::missing) {
      components.push_back(component);
      continue;
    }
    ++record_.gaps;
    record_.diagnostics.skip_unseen(Unread::not_in_input, component.span(),
                                    format("the component {} is not in this repository", component.text()));
  }
  overrides = overrides.with("components", Node::list(std::move(components), object.span));
  if (spec["targetNamespace"]) overrides = overrides.with("namespace", spec["targetNamespace"]);
  return overrides;
}

/// Builds the folder, then adds the common metadata and fills in the variables that are set. Defaults wait for
/// `gather_units`, which applies them alike to what Flux deploys and to what it does not.
std::vector<Object> Deployer::flux_kustomization(const Object& object, DeployedObjects& deployed) {
  const Node& spec = object.spec();
  if (is_another_repository(spec)) {
    if (spec["sourceRef"]) {
      record_.diagnostics.skip_unseen(Unread::not_in_input, spec["sourceRef"].span(),
                                      format("the source {} is taken to be another repository, and is not fetched",
                                             spec.at("sourceRef.name").text()));
    }
    return {};
  }
  const std::string folder = local_folder(object, spec["path"]);
  if (folder.empty()) return {};
  std::vector<Object> objects = build(folder, flux_overrides(object, folder));
  const Variables variables = variables_of(object, deployed);
  for (Object& each : objects) {
    each.destination = flux_destination(object);
    if (!each.root || each.is_values()) continue;
    for (const Node& common : spec["commonMetadata"].entries()) {
      const Node& metadata = each.root["metadata"];
      each.root = each.root.with("metadata", metadata.with(merge_values(metadata[common.key()], common)));
    }
    if (!variables.empty() && !opts_out_of_substitution(each.root["metadata"])) {
      each.set_root(substitute(each.root, variables, false));
    }
  }
  return objects;
}

/// The chart's `valuesFiles`. They lie in its source, which is this repository only for a GitRepository. Those inside
/// a fetched chart are listed if it concerns GPUs.
Node Deployer::flux_chart_files(const Object& object) {
  const Node& chart = object.spec().at("chart.spec");
  const bool is_in_git = chart.at("sourceRef.kind").text() == "GitRepository";
  const bool concerns_gpus = mentions_gpus(chart["chart"].text());
  Node values;
  for (const Node& file : chart["valuesFiles"].items()) {
    Strings paths;
    for (const std::string& root : possible_roots(object)) paths.push_back(resolve_path(root, "./" + file.text()));
    const auto is_there = [&](const std::string& each) { return workspace_.files.type(each) == FileType::file; };
    if (const std::string* path = is_in_git ? first_where(paths, is_there) : nullptr) {
      values = merge_values(values, read_values(*path, file.span()));
    } else if (concerns_gpus && file_name(file.text()) != "values.yaml") {
      record_.diagnostics.skip_unseen(Unread::not_in_input, file.span(), "this values file is not in the repository");
    }
  }
  return values;
}

/// Merges in Flux's order: the chart's files, `valuesFrom`, `values`, and then the entries of `valuesFrom` that have a
/// `targetPath`.
Node Deployer::flux_values(const Object& object, DeployedObjects& deployed) {
  const Node& spec = object.spec();
  Node values = flux_chart_files(object);
  std::vector<std::pair<std::string, Node>> targeted;
  for (const Node& reference : spec["valuesFrom"].items()) {
    const Object* source = source_object(reference["kind"].text(), reference["name"].text(), object, deployed);
    const Node text = plain_data(source)[reference["valuesKey"].text_or("values.yaml")];
    if (reference["targetPath"]) {
      targeted.emplace_back(reference["targetPath"].text(), text.otherwise(Node::unknown(reference.span())));
    } else if (text && !is_encrypted(text)) {
      if (const Node more = embedded_values(text)) values = merge_values(values, more);
    } else if (reference["optional"].boolean() != true) {
      record_.diagnostics.skip_unseen(
          Unread::not_in_input, reference.span(),
          format("the values in {} {} are not in the input", reference["kind"].text(), reference["name"].text()));
    }
  }
  if (spec["values"]) values = merge_values(values, spec["values"]);
  for (const auto& [path, value] : targeted) values = with_parameter(values, path, value);
  return values;
}

std::vector<Object> Deployer::flux_release(const Object& object, DeployedObjects& deployed) {
  const Node& spec = object.spec();
  Node chart = spec.at("chart.spec.chart");
  Node version = spec.at("chart.spec.version");
  if (const Node& reference = spec["chartRef"]) {
    const Object* source = source_object(reference["kind"].text(), reference["name"].text(), object, deployed);
    if (source == nullptr) {
      chart = reference["name"];
    } else {
      const Node& origin = source->spec();
      chart = origin["url"].otherwise(origin["chart"]);
      version = origin.at("ref.tag").otherwise(origin.at("ref.semver")).otherwise(origin["version"]);
    }
  }
  const Node values = flux_values(object, deployed);
  Object release = as_release(object, release_of(chart, version, values), spec["targetNamespace"]);
  release.release->name = flux_release_name(object);
  release.destination = flux_destination(object);
  const bool is_in_git = spec.at("chart.spec.sourceRef.kind").text() == "GitRepository";
  const std::string folder = is_in_git && sources_.renderer.renders_charts() ? local_folder(object, chart) : "";
  if (folder.empty()) return {release};
  if (const Node& changes = spec["postRenderers"]) {
    record_.diagnostics.skip_unseen(Unread::unsupported, changes.span(), "a release's `postRenderers` are not applied");
  }
  return install(folder, std::move(release));
}

}  // namespace gpulint::deploy
