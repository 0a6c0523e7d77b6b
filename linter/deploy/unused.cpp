#include "deploy/unused.hpp"

#include <utility>

#include "catalog/kinds.hpp"
#include "objects/signs.hpp"
#include "objects/stacks.hpp"

namespace gpulint::deploy {
namespace {

bool holds_stack(const Build& build) {
  return any_of(build.unit.objects, [](const Object& each) { return stack_view(each) && runs_device_plugin(each); });
}

/// What GitOps is seen to deploy, across all builds.
class UsedInput {
 public:
  UsedInput(const std::deque<Build>& builds, const Sources& sources) : sources_(sources) {
    for (const Build& build : builds) {
      const BuildRecord& record = build.record;
      is_blind_ = is_blind_ || record.is_blind;
      deploys_stack_ = deploys_stack_ || (record.deploys && holds_stack(build));
      passed_over_.insert(record.passed_over.begin(), record.passed_over.end());
      for (const std::string& path : record.deployed_files) add_deployed(path, build);
      if (build.default_chart.empty()) add_releases(build);
    }
  }

  /// Empty if the build is in use, as far as the files show.
  std::string_view why_unused(const Build& build) const {
    const std::string& path = build.unit.path;
    const Manifest* manifest = sources_.manifests.known(path);
    const bool is_live = any_of(build.unit.objects, [](const Object& each) { return each.live.has_value(); });
    if (is_live || !build.unit.cluster.empty() || manifest == nullptr || manifest->named) return "";
    // Terraform deploys by itself, and its objects come with their destinations.
    const auto is_sent = [](const Object& each) { return !each.destination.empty(); };
    if (!build.record.deploys && all_of(build.unit.objects, is_sent)) return "";
    if (is_vendored(build)) return "the chart is installed with other values";
    if (passed_over_.contains(path)) return "the Application that deploys its folder leaves it out";
    // What could not be followed may deploy any folder.
    if (is_blind_ && is_kustomization_file(path)) return "";
    if (is_below_deployed_kustomization(build)) return "the kustomization above it does not name it";
    const auto claims_it = [&](const ClusterSettings& each) { return each.covers(path); };
    if (is_blind_ || build.record.deploys || any_of(sources_.policy.clusters, claims_it)) return "";
    if (deploys_stack_ && holds_stack(build)) return "GitOps deploys another GPU stack";
    return is_other_overlay(build) ? "GitOps deploys another overlay" : "";
  }

 private:
  void add_deployed(const std::string& path, const Build& build) {
    deployed_.insert(path);
    const std::string folder = parent_path(path);
    if (!is_kustomization_file(path) || folder == sources_.workspace.root_of(path)) return;
    kustomizations_.try_emplace(folder, &build);
    overlay_parents_.insert(parent_path(folder));
  }

  void add_releases(const Build& build) {
    for (const Object& each : build.unit.objects) {
      if (!each.release) continue;
      charts_.insert(each.release->chart);
      if (stack_view(each) == StackView::values) {
        loose_stacks_.insert(is_gpu_operator(each) ? "operator" : "device-plugin");
      }
    }
  }

  bool is_vendored(const Build& build) const {
    const std::string& chart = build.default_chart;
    return !chart.empty() &&
           (charts_.contains(chart) || loose_stacks_.contains(catalog::stack_component_of_chart(chart)));
  }

  bool is_below_deployed_kustomization(const Build& build) const {
    // An Application or a bundle of its own is often kept beside what it deploys, and applied by hand.
    for (std::string folder = parent_path(build.unit.path); folder != "/"; folder = parent_path(folder)) {
      if (const Build* const* deployer = lookup(kustomizations_, folder)) {
        return *deployer != &build && !build.record.deployed_files.contains(folder + "/kustomization.yaml");
      }
    }
    return false;
  }

  /// It lies beside a kustomization that is deployed, and builds on files that are.
  bool is_other_overlay(const Build& build) const {
    const std::string& path = build.unit.path;
    return is_kustomization_file(path) && overlay_parents_.contains(parent_path(parent_path(path))) &&
           any_of(build.record.files, [&](const std::string& each) { return deployed_.contains(each); });
  }

  const Sources& sources_;
  bool is_blind_ = false;
  bool deploys_stack_ = false;
  std::set<std::string> deployed_;
  std::set<std::string> passed_over_;
  /// The folders of the deployed kustomizations, each with a build that deploys it; and the folders that hold those.
  std::map<std::string, const Build*> kustomizations_;
  std::set<std::string> overlay_parents_;
  std::set<std::string> charts_;
  std::set<std::string_view> loose_stacks_;
};

bool describes_platform(const Object& object, const Kinds& declared) {
  if (stack_view(object)) return true;
  if (object.release) return false;
  if (object.is("", "ConfigMap")) {
    return !any_of(object.root["data"].entries(),
                   [](const yaml::Node& each) { return is_sharing_config(each.text()); });
  }
  const bool is_declared = declared.contains(object.kind) || declared.contains(object.group + "/*");
  return is_declared &&
         (catalog::runs_no_pods(object.group, object.kind) || catalog::pod_places(object.group, object.kind).empty());
}

/// What one unused build loses.
struct Loss {
  Build* build;
  std::string_view why;
  std::vector<Object> objects{};
};

Loss set_aside(Build& build, std::string_view why, const Kinds& declared) {
  Loss loss{&build, why};
  for (Object& each : std::exchange(build.unit.objects, {})) {
    each.unused = true;
    if (describes_platform(each, declared)) {
      loss.objects.push_back(std::move(each));
    } else {
      build.unit.objects.push_back(std::move(each));
    }
  }
  return loss;
}

/// Overlays share a base, and an object of it that is deployed as it is hides nothing.
void forget_what_is_deployed(std::vector<Loss>& losses, const std::deque<Build>& builds) {
  std::multimap<std::pair<const SourceFile*, uint32_t>, const Object*> deployed;
  for (const Build& build : builds) {
    for (const Object& each : build.unit.objects) {
      if (!each.unused && !each.release) deployed.emplace(std::pair(each.span.file, each.span.begin), &each);
    }
  }
  const auto is_deployed = [&](const Object& lost) {
    const auto [first, end] = deployed.equal_range({lost.span.file, lost.span.begin});
    return std::any_of(first, end, [&](const auto& each) { return is_same_value(each.second->root, lost.root); });
  };
  for (Loss& loss : losses) std::erase_if(loss.objects, is_deployed);
  std::erase_if(losses, [](const Loss& each) { return each.objects.empty(); });
}

Bearing bearing_of(const Loss& loss) {
  const auto bears = [](const Object& each) { return stack_view(each) || find_any_sign(to_json(each.root)); };
  return any_of(loss.objects, bears) ? Bearing::shown : Bearing::none;
}

void list_loss(const Loss& loss, const std::string& subject, Bearing bearing) {
  Diagnostic& entry = loss.build->record.diagnostics.skip(
      Unread::unattached, loss.build->unit.path,
      format("{} taken to be unused, since {}; name it on the command line to have it count", subject, loss.why));
  entry.bearing = bearing;
  entry.is_in_model = true;
}

/// Many overlays or files that lie side by side, and are unused for one reason, make one entry.
void list_losses(const std::vector<Loss>& losses) {
  constexpr size_t most_listed_apart = 3;
  std::map<std::tuple<std::string, std::string_view, Bearing>, std::vector<const Loss*>> groups;
  for (const Loss& loss : losses) {
    const std::string& path = loss.build->unit.path;
    const std::string folder = parent_path(is_kustomization_file(path) ? parent_path(path) : path);
    groups[{folder, loss.why, bearing_of(loss)}].push_back(&loss);
  }
  for (const auto& [key, group] : groups) {
    const Bearing bearing = std::get<Bearing>(key);
    if (group.size() > most_listed_apart) {
      list_loss(*group[0], format("this, like {} more beside it, is", group.size() - 1), bearing);
      continue;
    }
    for (const Loss* each : group) list_loss(*each, "this is", bearing);
  }
}

}  // namespace

void set_aside_unused(std::deque<Build>& builds, const Sources& sources) {
  const UsedInput used(builds, sources);
  std::vector<Loss> losses;
  for (Build& build : builds) {
    if (build.unit.objects.empty()) continue;
    const std::string_view why = used.why_unused(build);
    if (!why.empty()) losses.push_back(set_aside(build, why, sources.manifests.options().declared));
  }
  if (losses.empty()) return;
  forget_what_is_deployed(losses, builds);
  list_losses(losses);
}

}  // namespace gpulint::deploy
