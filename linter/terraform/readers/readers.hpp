// Turns the resources that say something of a GPU platform into objects. They come from a module or from a plan.
#pragma once

#include <set>

#include "hcl/convert.hpp"
#include "hcl/syntax.hpp"
#include "objects/object.hpp"
#include "source/workspace.hpp"
#include "terraform/arguments.hpp"

namespace gpulint::terraform {

/// One copy of a resource, or of a call of a module that is not in the repository.
struct Resource {
  /// For a module, `module` or the name that `type_of` gives a well-known one.
  std::string type;
  /// Its key, or else its label.
  std::string name;
  std::string address;
  /// The address of the module that it is in.
  std::string module;
  Span span;
  hcl::Value values;
  /// Unknown if it is not known whether it exists, or how often.
  hcl::Value doubt{};
  /// Null in a plan.
  const hcl::Block* block = nullptr;
  /// Where its relative paths start; empty in a plan.
  std::string folder{};

  hcl::Value operator[](const std::string& key) const { return values[key]; }
};

/// What the resources of one environment come to.
struct Yield {
  struct Made {
    Object object;
    /// Empty if the resource does not say.
    std::string cluster;
    std::string module;
  };

  /// `cluster` is a name, or an id that leads to one.
  void add(const Resource& resource, Object object, const hcl::Value& cluster = {});
  void add_cluster(const Resource& resource, const hcl::Value& cluster);
  /// Lists the first unknown part of `value`, if it has one. `subject` is a phrase such as "the taints of node pool a".
  void list_unknown(const Resource& resource, const hcl::Value& value, const std::string& subject,
                    Bearing bearing = Bearing::shown);
  /// Lists a collection of node pools that is unknown as a whole. `noun` is what they are called, such as "node pools".
  void list_unseen_pools(const Resource& resource, const hcl::Value& pools, std::string_view noun);

  Diagnostics& diagnostics;
  const Workspace& workspace;
  std::vector<Made> made{};
  /// Each module that names a cluster, with that name.
  std::set<std::pair<std::string, std::string>> clusters{};
  /// The values of other resources that a reader has followed a reference to.
  std::vector<Span> followed{};
};

bool is_local_source(std::string_view source);
/// Of a `resource` or `module` block.
std::string type_of(const hcl::Block& block);
bool is_read_block(const hcl::Block& block);
/// The same test for text that does not parse.
bool names_read_block(std::string_view text);
/// The argument that a well-known module gives back as this output; null if there is none.
const hcl::Expression* input_behind_output(const hcl::Block& call, const std::string& output);

/// Hands it to the reader of its type. Without one, it is listed if it can bear on the answer.
void read_resource(const Resource& resource, Yield& yield);
/// Lists the resource if `unread`, which is all or some of its values, can bear on the answer.
void list_if_it_bears(const Resource& resource, const hcl::Value& unread, Yield& yield);

/// An object of no more than a kind and a name, at `span`.
Object named_object(const std::string& api_version, const std::string& kind, const std::string& name, Span span);

void read_gke_cluster(const Resource& resource, Yield& yield);
void read_gke_pool(const Resource& resource, Yield& yield);
void read_gke_module(const Resource& resource, Yield& yield);
void read_eks_group(const Resource& resource, Yield& yield);
void read_eks_module(const Resource& resource, Yield& yield);
void read_eks_group_module(const Resource& resource, Yield& yield);
void read_aks_cluster(const Resource& resource, Yield& yield);
void read_aks_pool(const Resource& resource, Yield& yield);
void read_helm_release(const Resource& resource, Yield& yield);
void read_data_addons(const Resource& resource, Yield& yield);
void read_kubectl_manifest(const Resource& resource, Yield& yield);
void read_kubernetes_manifest(const Resource& resource, Yield& yield);
/// The kind of a resource of the Kubernetes provider that is read; empty for any other type.
std::string_view typed_kind(std::string_view type);
void read_typed_object(const Resource& resource, Yield& yield);

}  // namespace gpulint::terraform
