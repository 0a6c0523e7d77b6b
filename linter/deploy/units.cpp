#include "deploy/units.hpp"

#include <deque>

#include "deploy/charts.hpp"
#include "deploy/deployer.hpp"
#include "deploy/fleet.hpp"
#include "deploy/helmfile.hpp"
#include "deploy/layered_values.hpp"
#include "deploy/unused.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// A folder near the root most often deploys the deeper ones, which then need not be built on their own.
Strings shallowest_first(Manifests& manifests) {
  std::map<size_t, Strings> by_depth;
  for (const auto& [path, manifest] : manifests.all()) by_depth[shared_depth(path, path)].push_back(path);
  Strings all;
  for (const auto& [depth, paths] : by_depth) append(all, paths);
  return all;
}

class UnitGatherer {
 public:
  UnitGatherer(Sources& sources, const Strings& walked, Diagnostics& diagnostics)
      : sources_(sources),
        workspace_(sources.workspace),
        manifests_(sources.manifests),
        policy_(sources.policy),
        renders_(sources.renderer.renders_charts()),
        diagnostics_(diagnostics),
        walked_(walked) {
    for (const std::string& path : walked) {
      if (file_name(path) == "Chart.yaml") charts_.insert(parent_path(path));
    }
  }

  /// Goes from the surest roots to the least: declared charts, helmfiles and bundles, kustomizations and deployers,
  /// layered values, other charts, plain files. A file that one root has read is no root itself, so each is deployed
  /// only as its users deploy it. Nothing if charts wait for the renderer.
  std::optional<Deployment> gather() {
    for (const ClusterSettings& cluster : policy_.clusters) {
      for (const DeclaredChart& chart : cluster.charts) install_declared(cluster, chart);
    }
    build_helmfiles();
    build_bundles();
    build_roots();
    for (const LayeredValues& each : find_layered_values(policy_, manifests_, read_, charts_)) install_layered(each);
    // What waits may install more charts, which then need no rendering with their defaults.
    if (sources_.renderer.has_waiting()) return std::nullopt;
    for (const std::string& chart : charts_) {
      if (!read_.contains(chart + "/Chart.yaml") && chart_of(chart).empty()) install_default(chart);
    }
    std::set<std::string> used = read_;
    for (const std::string& path : walked_) {
      if (!read_.contains(path)) read_plain(path);
    }
    if (sources_.renderer.has_waiting()) return std::nullopt;
    skip_unrendered_charts();
    set_aside_unused(builds_, sources_);
    std::vector<Unit> units;
    for (Build& build : builds_) {
      diagnostics_.take(build.record.diagnostics);
      if (!build.unit.objects.empty()) units.push_back(std::move(build.unit));
      used.merge(build.record.files);
    }
    return Deployment{std::move(units), std::move(used), std::move(charts_)};
  }

 private:
  template <typename Make>
  Build& add(const std::string& path, Make make) {
    Build& build = builds_.emplace_back(Build{{path}});
    Deployer deployer(sources_, build.record);
    build.unit.objects = make(deployer, build.record);
    deployer.follow(build.unit.objects);
    read_.insert(build.record.files.begin(), build.record.files.end());
    return build;
  }

  /// For a root that is no object, and deploys all that it reads.
  void add_deployed(const std::string& path, const std::function<std::vector<Object>(Deployer&, BuildRecord&)>& make) {
    add(path, [&](Deployer& deployer, BuildRecord& record) {
      std::vector<Object> objects = make(deployer, record);
      record.files.insert(path);
      record.deploys = true;
      record.deployed_files = record.files;
      return objects;
    });
  }

  void build_helmfiles() {
    for (const std::string& path : walked_) {
      if (!is_helmfile(path) || read_.contains(path)) continue;
      add_deployed(path, [&](Deployer& deployer, BuildRecord& record) {
        return helmfile_releases(path, deployer, sources_, record);
      });
    }
  }

  /// Every bundle goes to every target that any bundle is customised for.
  void build_bundles() {
    std::vector<Object> bundles;
    for (const std::string& path : walked_) {
      if (is_fleet_file(path) && is_fleet_bundle(first_document(path))) {
        bundles.push_back(make_object(first_document(path)));
      }
    }
    const std::vector<FleetTarget> targets = fleet_targets(bundles);
    for (const Object& bundle : bundles) {
      add_deployed(bundle.path(), [&](Deployer& deployer, BuildRecord& record) {
        return fleet_objects(bundle, targets, deployer, workspace_, record);
      });
    }
  }

  /// The chart whose folder holds the path; empty if none does.
  std::string chart_of(const std::string& path) const {
    if (charts_.empty()) return "";
    for (std::string folder = parent_path(path); folder != "/"; folder = parent_path(folder)) {
      if (charts_.contains(folder)) return folder;
    }
    return "";
  }

  bool is_chart_template(const Manifest& manifest) const {
    const std::string chart = chart_of(manifest.file->path);
    return !chart.empty() && is_within(manifest.file->path, chart + "/templates") &&
           contains(manifest.file->text, "{{");
  }

  /// A chart that only a reference leads to, as in a hidden folder, is among them too.
  void skip_unrendered_charts() {
    std::set<std::string> rendered;
    Strings given_gpus;
    for (Build& build : builds_) {
      rendered.merge(build.record.rendered_charts);
      given_gpus.insert(given_gpus.end(), build.record.gpu_charts.begin(), build.record.gpu_charts.end());
    }
    for (const std::string& path : read_) {
      if (file_name(path) == "Chart.yaml") charts_.insert(parent_path(path));
    }
    for (const std::string& chart : charts_) {
      if (rendered.contains(chart) || !chart_of(chart).empty()) continue;
      const bool is_given_gpus = any_of(given_gpus, [&](const std::string& each) { return is_within(each, chart); });
      skip_chart(workspace_, policy_, chart, is_given_gpus, diagnostics_);
      if (may_hold_deployers(chart)) builds_.emplace_back().record.is_blind = true;
    }
  }

  bool may_hold_deployers(const std::string& chart) const {
    const auto& all = manifests_.all();
    for (auto file = all.lower_bound(chart + "/"); file != all.end() && is_within(file->first, chart); ++file) {
      if (contains_any(file->second.file->text, {"kind: Application", "kind: Kustomization"})) return true;
    }
    return false;
  }

  const Node& first_document(const std::string& path) {
    static const Node none;
    Manifest& manifest = manifests_.open(path);
    manifests_.parse_deferred(manifest, {"*"});
    return manifest.objects.empty() ? none : manifest.objects[0].root;
  }

  bool is_kustomization(const std::string& path) {
    return is_kustomization_file(path) && !is_chart_template(manifests_.open(path)) &&
           !contains(first_document(path)["apiVersion"].text(), "fluxcd");
  }

  /// Every path that one of the kustomizations names as a resource, base or component.
  std::set<std::string> included_by(const Strings& kustomizations) {
    std::set<std::string> included;
    for (const std::string& path : kustomizations) {
      for (const char* field : {"resources", "bases", "components"}) {
        for (const std::string& reference : first_document(path)[field].texts()) {
          included.insert(resolve_path(parent_path(path), reference));
        }
      }
    }
    return included;
  }

  /// Builds each kustomization that no other includes, and each plain file that deploys others. Which folders Flux and
  /// Argo CD deploy shows only by building, so a root may turn out to be none, and is then dropped.
  void build_roots() {
    Strings kustomizations;
    for (const std::string& path : walked_) {
      if (is_kustomization(path)) kustomizations.push_back(path);
    }
    const std::set<std::string> included = included_by(kustomizations);
    const auto is_component = [&](const std::string& path) {
      return first_document(path)["kind"].text() == "Component";
    };
    const auto build = [&](const std::string& path) {
      add(path, [&](Deployer& deployer, BuildRecord& /*record*/) { return deployer.build(parent_path(path)); });
    };
    const auto may_deploy = [&](const Object& each) {
      return is_deployer(each) || (renders_ && each.kind == "HelmRelease" && chart_of(each.path()).empty());
    };
    const size_t first = builds_.size();
    for (const std::string& path : walked_) {
      if (read_.contains(path)) continue;
      if (is_kustomization(path)) {
        if (!included.contains(parent_path(path)) && !is_component(path)) build(path);
      } else if (!included.contains(path) && any_of(manifests_.open(path).objects, may_deploy)) {
        read_plain(path);
      }
    }
    // What is left was included only by members of a cycle, or by a component that nothing uses.
    for (const std::string& path : kustomizations) {
      if (!read_.contains(path) && !is_component(path)) build(path);
    }
    drop_deployed_roots(first);
    for (const std::string& path : kustomizations) {
      if (!read_.contains(path)) skip_component(path);
    }
  }

  /// Drops each root that a later one turned out to deploy.
  void drop_deployed_roots(size_t first) {
    std::set<std::string> deployed;
    for (size_t i = builds_.size(); i-- > first;) {
      if (deployed.contains(builds_[i].unit.path)) {
        builds_[i] = {};
      } else {
        deployed.insert(builds_[i].record.files.begin(), builds_[i].record.files.end());
      }
    }
  }

  void skip_component(const std::string& path) {
    BuildRecord record;
    Kustomize(workspace_, manifests_, policy_, record).touch(parent_path(path));
    const auto names_gpus = [&](const std::string& file) {
      return workspace_.opened().contains(file) && mentions_gpus(workspace_.open(file).text);
    };
    if (any_of(record.files, names_gpus)) {
      diagnostics_.skip(Unread::unattached, path, "no kustomization in the input uses this component");
    }
    read_.merge(record.files);
  }

  void install(const DeclaredChart& chart, Install reason, const std::function<Node(Deployer&)>& values) {
    const std::string& folder = chart.path;
    add(folder + "/Chart.yaml", [&](Deployer& deployer, BuildRecord& /*record*/) {
      const Node description = deployer.read_values(folder + "/Chart.yaml", {});
      if (!description || description["type"].text() == "library") return std::vector<Object>();
      Object release =
          as_release(make_object(description), {.values = values(deployer)}, Node::scalar(chart.name_space, {}));
      release.name = chart.release.empty() ? description["name"].text_or(file_name(folder)) : chart.release;
      if (reason == Install::by_default) builds_.back().default_chart = release.name;
      return deployer.install(folder, std::move(release), reason);
    });
  }

  void install_default(const std::string& folder) {
    install({folder, {}}, Install::by_default, [](Deployer& /*deployer*/) { return Node(); });
  }

  void install_layered(const LayeredValues& layers) {
    const auto merged = [&](Deployer& deployer) {
      Node values;
      for (const std::string& path : layers.files) values = merge_values(values, deployer.read_values(path, {}));
      return values;
    };
    if (layers.chart.empty()) {
      add(layers.files[0], [&](Deployer& deployer, BuildRecord& /*record*/) {
        const Object& first = manifests_.open(layers.files[0]).objects[0];
        return std::vector{as_release(first, {.values = merged(deployer)}, {})};
      });
    } else {
      install({.path = layers.chart, .span = {}, .name_space = layers.cluster->name_space}, Install::deployed, merged);
    }
    builds_.back().unit.cluster = layers.cluster->name;
  }

  void install_declared(const ClusterSettings& cluster, DeclaredChart chart) {
    if (workspace_.escapes(chart.path) || workspace_.files.type(chart.path + "/Chart.yaml") != FileType::file) {
      diagnostics_.problem(Unread::not_in_input, chart.span, "there is no Chart.yaml at this path in the repository");
      return;
    }
    if (!renders_) {
      diagnostics_.skip_unseen(Unread::needs_render, chart.span,
                               "only this chart's values are read; `render: true` runs helm on it");
    }
    if (chart.name_space.empty()) chart.name_space = cluster.name_space;
    install(chart, Install::declared, [&](Deployer& deployer) {
      Node values;
      for (const std::string& file : chart.values) {
        const std::string beside_policy = resolve_path(policy_.folder, file);
        const std::string path =
            workspace_.files.type(beside_policy) == FileType::file ? beside_policy : resolve_path(chart.path, file);
        if (workspace_.files.type(path) != FileType::file) {
          diagnostics_.problem(Unread::not_in_input, chart.span, format("the values file {} does not exist", file));
        }
        values = merge_values(values, deployer.read_values(path, {}, /*is_needed=*/true));
      }
      return values;
    });
    builds_.back().unit.cluster = cluster.name;
  }

  /// Whether a document with no kind is taken for Helm values. Unless it is named, JSON is some program's data, our own
  /// reports among it.
  bool is_loose_values(const Object& document, const Manifest& manifest) const {
    const std::string& path = manifest.file->path;
    if (manifest.named) return true;
    return !path.ends_with(".json") && !is_chart_test(document, chart_of(path));
  }

  void read_plain(const std::string& path) {
    const Manifest& manifest = manifests_.open(path);
    read_.insert(path);
    if (is_chart_template(manifest)) return;
    if (manifest.objects.empty() && manifest.failures.empty()) return;
    add(path, [&](Deployer& /*deployer*/, BuildRecord& record) {
      manifest.report(manifest.named, record.diagnostics);
      std::vector<Object> objects = manifest.objects;
      std::erase_if(objects, [&](const Object& each) { return each.is_values() && !is_loose_values(each, manifest); });
      for (Object& object : objects) {
        if (object.is_values()) object.release = {.values = object.root};
      }
      return objects;
    });
  }

  Sources& sources_;
  Workspace& workspace_;
  Manifests& manifests_;
  const Policy& policy_;
  bool renders_;
  Diagnostics& diagnostics_;
  const Strings& walked_;
  std::set<std::string> charts_;
  std::set<std::string> read_;
  std::deque<Build> builds_;
};

/// Gives each `${VAR:=default}` that nothing has set its default. Trees are walked only where the file has a `${`.
void apply_variable_defaults(std::vector<Unit>& units) {
  std::map<const SourceFile*, bool> has_variables;
  for (Unit& unit : units) {
    for (Object& object : unit.objects) {
      if (object.release) {
        object.release->values = substitute(object.release->values, {}, /*use_defaults=*/true);
        continue;
      }
      const auto [known, is_new] = has_variables.try_emplace(object.span.file);
      if (is_new) known->second = contains(object.span.file->text, "${");
      if (!known->second || !object.root) continue;
      const std::string name_space = object.name_space;
      object.set_root(substitute(object.root, {}, /*use_defaults=*/true));
      if (object.name_space.empty()) object.name_space = name_space;
    }
  }
}

}  // namespace

Deployment gather_units(Workspace& workspace, Manifests& manifests, const Policy& policy, Renderer& renderer,
                        Diagnostics& diagnostics) {
  Sources sources{workspace, manifests, policy, renderer};
  const Strings walked = shallowest_first(manifests);
  while (true) {
    Diagnostics met;
    std::optional<Deployment> deployment = UnitGatherer(sources, walked, met).gather();
    if (deployment) {
      diagnostics.take(met);
      apply_variable_defaults(deployment->units);
      return std::move(*deployment);
    }
    renderer.run_waiting();
  }
}

}  // namespace gpulint::deploy
