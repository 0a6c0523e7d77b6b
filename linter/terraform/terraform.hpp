// Reads Terraform and OpenTofu without running them, into the objects that the other readers take.
#pragma once

#include "deploy/units.hpp"
#include "source/walk.hpp"

namespace gpulint::terraform {

/// A module's file in the native syntax, or a file of variables.
bool is_configuration_name(std::string_view path);
/// The output of `terraform show -json`, or a raw state.
bool is_plan_or_state(std::string_view text);

struct Plan {
  const SourceFile* file;
  /// On the command line.
  bool is_named;
};

struct Input {
  std::vector<InputPath> paths{};
  std::vector<Plan> plans{};
};

/// What one environment makes for one cluster.
struct Target {
  /// The environment's file of variables, or else a file of its root module.
  std::string path;
  /// The cluster's name as the policy declares it, or else as Terraform gives it; empty if unknown.
  std::string name{};
};

struct Reading {
  /// By the `destination` that their objects carry until `join_clusters`.
  std::map<std::string, Target> targets{};
  /// The files that Terraform reads or deploys.
  std::set<std::string> used_files{};
};

/// Adds a manifest for each environment, so that what it deploys is followed as from any other file, and takes out the
/// manifests that Terraform reads through `file` and `templatefile`.
Reading read(Workspace& workspace, const Policy& policy, const Input& input, unsigned threads,
             std::vector<deploy::Manifest>& manifests, Diagnostics& diagnostics);

/// Sends each target's objects to the cluster that the policy says, else to that of its name, else to the nearest.
void join_clusters(const Reading& reading, const Policy& policy, deploy::Deployment& deployment);

}  // namespace gpulint::terraform
