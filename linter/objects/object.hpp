// A Kubernetes object, or a file of Helm values, ready to be modelled.
#pragma once

#include <memory>

#include "objects/selector.hpp"
#include "source/format.hpp"

namespace gpulint::kubernetes {
struct Pod;
}

namespace gpulint {

/// A chart with its values, from Flux, Argo CD, k3s or a plain values file.
struct Release {
  std::string chart{};
  Located<std::string> version{};
  yaml::Node values{};
};

/// Whether it installs Slurm through Slinky or Soperator. Its pods are then Slurm's nodes, and no tenant's workloads.
bool is_slurm_release(const Release& release);

bool mentions_gpus(std::string_view text);

struct Object {
  /// Missing once `pods` has been read from it.
  yaml::Node root;
  std::string group{};
  /// `Values` for a document that has no kind.
  std::string kind{};
  std::string name{};
  /// Empty if unknown.
  std::string name_space{};
  Span span{};
  /// Names that it had before a kustomization changed them, by which others may still refer to it.
  Strings former_names{};
  Strings former_namespaces{};
  /// The Argo CD destination that it is sent to, if that is another cluster.
  std::string destination{};
  /// Something that gpulint cannot apply may change it.
  bool partial = false;
  std::optional<Release> release{};
  /// The controller that made it, as `Kind/name`.
  std::string owner{};
  /// Its live Pods have a GPU toleration that its template lacks, so admission adds those.
  bool shows_automatic_toleration = false;
  /// For a live Pod, so that a large dump need not keep its trees.
  std::shared_ptr<const std::vector<kubernetes::Pod>> pods{};

  bool is(std::string_view in_group, std::string_view of_kind) const { return kind == of_kind && group == in_group; }
  /// A document with no kind, which is taken for Helm values.
  bool is_values() const { return kind == "Values"; }
  bool is_called(std::string_view wanted) const { return name == wanted || has(former_names, wanted); }
  const yaml::Node& spec() const { return root["spec"]; }
  const std::string& path() const { return span.file->path; }
  /// `Kind/namespace/name`, with `-` for an unknown namespace.
  std::string id() const { return format("{}/{}/{}", kind, name_space.empty() ? "-" : name_space, name); }
  /// `Kind/name`, for a kind that has no namespace.
  std::string cluster_id() const { return kind + "/" + name; }
  /// Takes a new tree, and the identity that it states.
  void set_root(yaml::Node tree);
};

Object make_object(yaml::Node root);

/// The objects of one cluster, by kind.
class Objects {
 public:
  explicit Objects(std::vector<const Object*> objects);

  const std::vector<const Object*>& all() const { return all_; }
  /// Of any group, if none is given.
  std::vector<const Object*> of(std::string_view kind, std::optional<std::string_view> group = std::nullopt) const;
  /// One in that namespace, or else one where either namespace is unknown.
  const Object* find(std::string_view kind, std::string_view name, std::string_view name_space = "") const;

 private:
  std::vector<const Object*> all_;
  std::map<std::string_view, std::vector<const Object*>> by_kind_;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Object*>> by_name_;
};

}  // namespace gpulint
