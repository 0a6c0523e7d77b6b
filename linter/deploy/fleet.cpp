#include "deploy/fleet.hpp"

#include "objects/selector.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// Such as `clusterGroup=gpu` or `clusterSelector=env=prod`. An empty selector adds nothing, since it picks them all.
std::string fleet_criteria(const Node& customization) {
  Strings terms;
  for (const char* key : {"clusterName", "clusterGroup"}) {
    if (customization[key]) terms.push_back(format("{}={}", key, customization[key].text()));
  }
  for (const char* key : {"clusterSelector", "clusterGroupSelector"}) {
    if (!customization[key]) continue;
    for (const Requirement& each : read_label_selector(customization[key])) {
      terms.push_back(format("{}={}", key, each.text()));
    }
  }
  sort_unique(terms);
  return join(terms, " ");
}

FleetTarget fleet_target_of(const Node& customization) {
  const std::string criteria = fleet_criteria(customization);
  const std::string name = customization["clusterName"].otherwise(customization["name"]).text_or(criteria);
  return {name.empty() ? "other-clusters" : name, criteria};
}

/// The clusters' labels are not in the input. So two targets are one if they are named or picked alike.
bool are_one_target(const FleetTarget& one, const FleetTarget& other) {
  return one.name == other.name || (!one.criteria.empty() && one.criteria == other.criteria);
}

/// The bundle's own options, and then the customisations that apply to the target, in the order in which they merge.
std::vector<Node> fleet_layers(const Node& root, const FleetTarget& target) {
  std::vector<Node> layers{root};
  for (const Node& each : root["targetCustomizations"].items()) {
    const FleetTarget own = fleet_target_of(each);
    const bool picks_all = each["clusterSelector"] && own.criteria.empty();
    if (!picks_all && !are_one_target(own, target)) continue;
    layers.push_back(each);
    if (root["targetCustomizationMode"].text() != "AllMatches") break;
  }
  return layers;
}

bool forbids_deployment(const Node& layer) { return layer["doNotDeploy"].boolean() == true; }

class FleetBundle {
 public:
  FleetBundle(const Object& bundle, Deployer& deployer, const Workspace& workspace, Diagnostics& diagnostics)
      : bundle_(bundle),
        folder_(parent_path(bundle.path())),
        deployer_(deployer),
        workspace_(workspace),
        diagnostics_(diagnostics) {}

  /// `namespace` is forced on every object, and `defaultNamespace` is for those that name none.
  std::vector<Object> deploy_to(const FleetTarget& target) {
    const std::vector<Node> layers = fleet_layers(bundle_.root, target);
    if (any_of(layers, forbids_deployment)) return {};
    Node options;
    for (const Node& layer : layers) options = merge_values(options, layer);
    const Node& helm = options["helm"];
    const bool has_chart = helm["chart"] || helm["repo"] || deployer_.is_chart_folder(folder_);
    const Node& name_space = options["namespace"].otherwise(options["defaultNamespace"]);

    std::vector<Object> objects = has_chart ? release(options, layers, name_space) : manifests(options);
    for (Object& each : objects) {
      if (options["namespace"] || each.name_space.empty()) {
        each.name_space = name_space.is_placeholder() ? "" : name_space.text();
      }
      each.destination = target.name;
    }
    return objects;
  }

 private:
  void skip_if_set(Unread code, const Node& setting, const char* message) {
    if (setting) diagnostics_.skip_unseen(code, setting.span(), message);
  }

  /// `values` come first, then `valuesFiles`.
  Node values_of(const Node& helm) {
    Node values = helm["values"];
    for (const Node& file : helm["valuesFiles"].items()) {
      values = merge_values(values, deployer_.read_values(resolve_path(folder_, file.text()), file.span()));
    }
    for (const Node& source : helm["valuesFrom"].items()) {
      skip_if_set(Unread::not_in_input, source, "these values come from the cluster");
    }
    skip_if_set(Unread::unfilled_template, helm["templateValues"], "Fleet fills these values in for each cluster");
    return values;
  }

  /// Without a `releaseName`, Fleet puts its GitRepo's name before the bundle's path. The folder's name stands for
  /// that.
  std::vector<Object> release(const Node& options, const std::vector<Node>& layers, const Node& name_space) {
    skip_if_set(Unread::unsupported, options["kustomize"], "a kustomization over a bundle's chart is not applied");
    Node values;
    for (const Node& layer : layers) values = merge_values(values, values_of(layer["helm"]));
    const Node& helm = options["helm"];
    Object object =
        as_release(bundle_, release_of(helm["chart"].otherwise(helm["repo"]), helm["version"], values), name_space);
    object.name = helm["releaseName"].text_or(file_name(folder_));
    const std::string chart = resolve_path(folder_, helm["chart"].text_or("."));
    if (helm["repo"] || !deployer_.is_chart_folder(chart)) return {object};
    return deployer_.install(chart, std::move(object));
  }

  /// The folders inside that are bundles themselves are left out, as are those for `yaml.overlays`.
  std::vector<Object> manifests(const Node& options) {
    skip_if_set(Unread::unsupported, options.at("yaml.overlays"), "Fleet's `yaml.overlays` are not applied");
    const Node& written = options.at("kustomize.dir");
    const std::string built = resolve_path(folder_, written.text_or("."));
    if (!workspace_.holds_folder(built)) {
      skip_if_set(Unread::not_in_input, written, "this folder is not in the repository");
      return {};
    }
    const auto takes = [&](const std::string& path) {
      const auto holds = [&](const char* name) { return workspace_.files.type(path + name) != FileType::missing; };
      return path != folder_ + "/overlays" && !holds("/fleet.yaml") && !holds("/fleet.yml");
    };
    return deployer_.build(built, {}, {.takes = takes});
  }

  const Object& bundle_;
  std::string folder_;
  Deployer& deployer_;
  const Workspace& workspace_;
  Diagnostics& diagnostics_;
};

}  // namespace

bool is_fleet_file(std::string_view path) { return is_one_of(file_name(path), {"fleet.yaml", "fleet.yml"}); }

bool is_fleet_bundle(const Node& root) {
  const auto is_its_key = [](const Node& entry) {
    return is_one_of(entry.key(), {"defaultNamespace", "namespace", "helm", "kustomize", "targetCustomizations"});
  };
  return !root["kind"] && any_of(root.entries(), is_its_key);
}

std::vector<FleetTarget> fleet_targets(const std::vector<Object>& bundles) {
  std::vector<FleetTarget> targets;
  for (const Object& bundle : bundles) {
    for (const Node& customization : bundle.root["targetCustomizations"].items()) {
      const FleetTarget target = fleet_target_of(customization);
      const auto is_it = [&](const FleetTarget& each) { return are_one_target(each, target); };
      if (!any_of(targets, is_it)) targets.push_back(target);
    }
  }
  if (targets.empty()) return {FleetTarget()};
  // A bundle that is kept from every named cluster is meant for the others.
  const auto goes_nowhere = [&](const Object& bundle) {
    return all_of(targets,
                  [&](const FleetTarget& each) { return any_of(fleet_layers(bundle.root, each), forbids_deployment); });
  };
  if (any_of(bundles, goes_nowhere)) targets.push_back(fleet_target_of({}));
  return targets;
}

std::vector<Object> fleet_objects(const Object& bundle, const std::vector<FleetTarget>& targets, Deployer& deployer,
                                  const Workspace& workspace, BuildRecord& record) {
  FleetBundle reader(bundle, deployer, workspace, record.diagnostics);
  std::vector<Object> objects;
  for (const FleetTarget& target : targets) append(objects, reader.deploy_to(target));
  return objects;
}

}  // namespace gpulint::deploy
