// Which cluster an environment belongs to.
#include <utility>

#include "objects/stacks.hpp"
#include "source/path.hpp"
#include "source/spelling.hpp"
#include "terraform/terraform.hpp"

namespace gpulint::terraform {
namespace {

/// How many folders `path` shares with the nearest of `places`.
size_t deepest_shared(const std::string& path, const std::set<std::string>& places) {
  size_t deepest = 0;
  for (const std::string& each : places) deepest = std::max(deepest, shared_depth(path, each));
  return deepest;
}

/// The clusters that have a name before Terraform is looked at: the policy's, and the destinations of GitOps.
class NamedClusters {
 public:
  NamedClusters(const Reading& reading, const Policy& policy, const std::vector<deploy::Unit>& units)
      : policy_(policy) {
    for (const ClusterSettings& each : policy.clusters) {
      std::set<std::string>& places = places_[each.name];
      for (const std::string& path : each.paths) places.insert(path + "/");
    }
    for (const deploy::Unit& unit : units) {
      for (const Object& object : unit.objects) {
        if (reading.targets.contains(object.destination)) continue;
        if (!object.destination.empty()) {
          places_[object.destination].insert(object.path());
        } else if (stack_view(object) && !is_covered(unit.path) && unit.cluster.empty()) {
          loose_stacks_.insert(unit.path);
        }
      }
    }
    for (const auto& [destination, target] : reading.targets) {
      const std::string name = by_name(target);
      if (!target.name.empty() && !name.empty()) taken_.insert(name);
    }
  }

  /// Empty leaves it to the policy's `paths`, or to the nearest GPU stack, as for any other file.
  std::string cluster_of(const Target& target) const {
    std::string name = by_name(target);
    return !name.empty() || is_covered(target.path) ? name : nearest(target);
  }

 private:
  bool is_covered(const std::string& path) const {
    return any_of(policy_.clusters, [&](const ClusterSettings& each) { return each.covers(path); });
  }

  /// Failing its own name, `prod.tfvars` or `prod/main.tf` goes to the one cluster that has the word prod in its name.
  std::string by_name(const Target& target) const {
    if (places_.contains(target.name)) return target.name;
    if (is_covered(target.path)) return "";
    const std::string folder = parent_path(target.path);
    const std::string_view stem = target.path.ends_with(".tf") ? "" : before(file_name(target.path), ".");
    for (const std::string_view word : {stem, file_name(folder)}) {
      Strings found;
      for (const auto& [name, places] : places_) {
        if (name == word) return name;
        if (has(split(name, "-_./"), word)) found.push_back(name);
      }
      if (found.size() == 1) return found[0];
    }
    return "";
  }

  /// A cluster that an environment has by name is not also that of an environment with another name. A tie gives
  /// none, and so does a GPU stack of no named cluster that is as near.
  std::string nearest(const Target& target) const {
    std::string found;
    size_t best = deepest_shared(target.path, loose_stacks_);
    for (const auto& [name, places] : places_) {
      if (!target.name.empty() && taken_.contains(name)) continue;
      const size_t depth = deepest_shared(target.path, places);
      if (depth == best) found.clear();
      if (depth > best) {
        found = name;
        best = depth;
      }
    }
    return found;
  }

  const Policy& policy_;
  /// The paths of each one's files.
  std::map<std::string, std::set<std::string>> places_;
  std::set<std::string> loose_stacks_;
  std::set<std::string> taken_;
};

}  // namespace

void join_clusters(const Reading& reading, const Policy& policy, deploy::Deployment& deployment) {
  deployment.used_files.insert(reading.used_files.begin(), reading.used_files.end());
  if (reading.targets.empty()) return;
  const NamedClusters clusters(reading, policy, deployment.units);
  std::map<std::string, deploy::Unit> by_target;
  for (deploy::Unit& unit : deployment.units) {
    for (Object& object : std::exchange(unit.objects, {})) {
      if (const Target* target = lookup(reading.targets, object.destination)) {
        deploy::Unit& home = by_target.try_emplace(object.destination, deploy::Unit{target->path}).first->second;
        home.objects.push_back(std::move(object));
      } else {
        unit.objects.push_back(std::move(object));
      }
    }
  }
  std::erase_if(deployment.units, [](const deploy::Unit& each) { return each.objects.empty(); });
  for (auto& [destination, unit] : by_target) {
    const std::string name = clusters.cluster_of(reading.targets.at(destination));
    if (any_of(policy.clusters, [&](const ClusterSettings& each) { return each.name == name; })) unit.cluster = name;
    for (Object& object : unit.objects) object.destination = unit.cluster.empty() ? name : "";
    deployment.units.push_back(std::move(unit));
  }
}

}  // namespace gpulint::terraform
