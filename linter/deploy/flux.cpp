#include "deploy/deployer.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {

using yaml::Node;

Variables Deployer::variables_of(const Object& kustomization, const std::vector<Object>& deployed) {
  Variables variables;
  const auto take = [&](const Node& map) {
    for (const Node& entry : map.entries()) {
      // A value that SOPS has encrypted is set, so its default does not apply, but it is unknown.
      variables[entry.key()] = entry.text().starts_with("ENC[") ? "$" + entry.key() : entry.text();
    }
  };
  const Node& post_build = kustomization.spec()["postBuild"];
  for (const Node& reference : post_build["substituteFrom"].items()) {
    const Object* source = source_object(reference["kind"].text(), reference["name"].text(), kustomization, deployed);
    if (source != nullptr) take(source->root[source->kind == "Secret" ? "stringData" : "data"]);
  }
  take(post_build["substitute"]);
  return variables;
}

std::vector<Object> Deployer::flux_kustomization(const Object& object, const std::vector<Object>& deployed) {
  const Node& spec = object.spec();
  if (resolve_path("/", spec["path"].text()) == "/" && !contains(spec["path"].text(), "..") &&
      spec.at("sourceRef.name").text() != "flux-system") {
    if (spec["sourceRef"])
      record_.diagnostics.skip(spec["sourceRef"].span(),
                               format("the source {} is taken to be another repository, and is not fetched",
                                      spec.at("sourceRef.name").text()));
    return {};
  }
  const std::string folder = local_folder(object, spec["path"]);
  if (folder.empty()) return {};
  Node overrides = Node::map({}, object.span);
  for (const Node& entry : spec.entries()) {
    if (is_one_of(entry.key(), {"patches", "patchesStrategicMerge", "patchesJson6902", "components", "images",
                                "namePrefix", "nameSuffix"}))
      overrides = overrides.with(entry);
  }
  // Flux can put a source together from several repositories, so a component that is not here may well exist.
  std::vector<Node> components(spec["components"].items().begin(), spec["components"].items().end());
  record_.gaps += std::erase_if(components, [&](const Node& each) {
    const bool is_missing = workspace_.files.type(resolve_path(folder, each.text())) == FileType::missing;
    if (is_missing)
      record_.diagnostics.skip(each.span(), format("the component {} is not in this repository", each.text()));
    return is_missing;
  });
  overrides = overrides.with("components", Node::list(std::move(components), object.span));
  if (spec["targetNamespace"]) overrides = overrides.with("namespace", spec["targetNamespace"]);
  std::vector<Object> objects = build(folder, overrides);
  const Variables variables = variables_of(object, deployed);
  for (Object& each : objects) {
    const auto opts_out = [&](const char* map) {
      return each.root["metadata"][map]["kustomize.toolkit.fluxcd.io/substitute"].text() == "disabled";
    };
    if (!each.root || each.is_values()) continue;
    for (const Node& common : spec["commonMetadata"].entries())
      each.root = each.root.with("metadata",
                                 each.root["metadata"].with(merge_values(each.root["metadata"][common.key()], common)));
    if (!variables.empty() && !opts_out("labels") && !opts_out("annotations"))
      each.set_root(substitute(each.root, variables, false));
  }
  return objects;
}

std::vector<Object> Deployer::flux_release(const Object& object, const std::vector<Object>& deployed) {
  const Node& spec = object.spec();
  Node chart = spec.at("chart.spec.chart");
  Node version = spec.at("chart.spec.version");
  if (const Node& reference = spec["chartRef"]) {
    const Object* source = source_object(reference["kind"].text(), reference["name"].text(), object, deployed);
    chart = source != nullptr ? source->spec()["url"].otherwise(source->spec()["chart"]) : reference["name"];
    if (source != nullptr)
      version =
          source->spec().at("ref.tag").otherwise(source->spec().at("ref.semver")).otherwise(source->spec()["version"]);
  }
  Node values;
  std::vector<std::pair<std::string, Node>> targeted;
  for (const Node& reference : spec["valuesFrom"].items()) {
    const Object* source = source_object(reference["kind"].text(), reference["name"].text(), object, deployed);
    const Node text = source != nullptr ? source->root[source->kind == "Secret" ? "stringData" : "data"]
                                                      [reference["valuesKey"].text_or("values.yaml")]
                                        : Node();
    if (reference["targetPath"]) {
      targeted.emplace_back(reference["targetPath"].text(), text.otherwise(Node::scalar("$unknown", reference.span())));
    } else if (text && !text.text().starts_with("ENC[")) {
      values = merge_values(values, embedded_values(text).otherwise(values));
    } else if (reference["optional"].boolean() != true) {
      record_.diagnostics.skip(reference.span(), format("the values in {} {} are not in the input",
                                                        reference["kind"].text(), reference["name"].text()));
    }
  }
  values = merge_values(values, spec["values"].otherwise(values));
  for (const auto& [path, value] : targeted) values = with_parameter(values, path, value);
  Object release = as_release(object, {std::string(after_last(chart.text(), '/')), version.located(), values},
                              spec["targetNamespace"]);
  if (!renders_ || spec.at("chart.spec.sourceRef.kind").text() != "GitRepository") return {release};
  const std::string folder = local_folder(object, chart);
  return folder.empty() ? std::vector{release} : install(folder, std::move(release));
}

}  // namespace gpulint::deploy
