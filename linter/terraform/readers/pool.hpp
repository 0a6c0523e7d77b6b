// A node pool of any cloud. It becomes a NodePool of the group terraform.gpulint, which the Kubernetes reader takes.
#pragma once

#include "terraform/readers/readers.hpp"

namespace gpulint::terraform {

struct PoolDraft {
  /// What the cloud calls one, such as "node group".
  const char* noun;
  std::string name;
  Span span;
  hcl::Value cluster{};
  /// One machine type, or a list.
  hcl::Value machine{};
  /// Maps, of which later ones win.
  hcl::Values labels{};
  /// Lists or maps, of `{key, value, effect}` or of `key=value:Effect`.
  hcl::Values taints{};
  /// The most nodes that it can have.
  hcl::Value count{};
  /// For each node.
  hcl::Value gpus{};
  hcl::Value mig_profile{};
  /// What else decides which GPUs it has, and how they are shared. It is listed if it is unknown.
  hcl::Value accelerator{};
  /// Its image or its accelerator says that it has GPUs, whatever its machine type.
  bool has_gpus = false;
  bool is_tainted_by_cloud = false;

  /// Does nothing if the value is null.
  void label(const std::string& key, const hcl::Value& value);
  void label(const std::string& key, const std::string& text, Span place) {
    label(key, hcl::Value::string(text, place.otherwise(span)));
  }
  void taint(const std::string& text, Span place) {
    taints.push_back(hcl::Value::list({hcl::Value::string(text, place.otherwise(span))}, place));
  }
  /// For a setting for which the cloud may add a taint: if it is unknown, so are the taints.
  void doubt_taints_if_unknown(const hcl::Value& setting) {
    if (setting.is_unknown()) taints.push_back(setting);
  }
};

/// Also lists what is unknown of it, if it has GPUs or may have.
void add_pool(const Resource& resource, const PoolDraft& pool, Yield& yield);

}  // namespace gpulint::terraform
