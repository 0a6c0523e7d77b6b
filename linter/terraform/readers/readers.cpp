#include "terraform/readers/readers.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

struct Reader {
  std::string_view type;
  void (*read)(const Resource&, Yield&);
};

void read_eks_cluster(const Resource& resource, Yield& yield) { yield.add_cluster(resource, resource["name"]); }

constexpr Reader reader_table[] = {
    {"google_container_cluster", read_gke_cluster},
    {"google_container_node_pool", read_gke_pool},
    {"module kubernetes-engine", read_gke_module},
    {"module gke-node-pool", read_gke_pool},
    {"aws_eks_cluster", read_eks_cluster},
    {"aws_eks_node_group", read_eks_group},
    {"module eks", read_eks_module},
    {"module eks-managed-node-group", read_eks_group_module},
    {"module self-managed-node-group", read_eks_group_module},
    {"module eks-data-addons", read_data_addons},
    {"azurerm_kubernetes_cluster", read_aks_cluster},
    {"azurerm_kubernetes_cluster_node_pool", read_aks_pool},
    {"helm_release", read_helm_release},
    {"kubectl_manifest", read_kubectl_manifest},
    {"kubernetes_manifest", read_kubernetes_manifest},
};

const Reader* reader_of(std::string_view type) {
  static constexpr Reader typed{"", read_typed_object};
  if (!typed_kind(type).empty()) return &typed;
  return first_where(reader_table, [&](const Reader& each) { return each.type == type; });
}

/// An id is a path that ends in the name, or is unknown and has the members of its resource.
std::string cluster_name_in(const Value& cluster) {
  return std::string(after_last(known_text(cluster.is_unknown() ? cluster["name"] : cluster), '/'));
}

}  // namespace

void Yield::add(const Resource& resource, Object object, const Value& cluster) {
  add_cluster(resource, cluster);
  made.push_back({std::move(object), cluster_name_in(cluster), resource.module});
}

void Yield::add_cluster(const Resource& resource, const Value& cluster) {
  if (std::string name = cluster_name_in(cluster); !name.empty()) clusters.emplace(resource.module, std::move(name));
}

void Yield::list_unknown(const Resource& resource, const Value& value, const std::string& subject, Bearing bearing) {
  const Value* unknown = value.first_unknown();
  if (unknown == nullptr) return;
  const Span span = unknown->cause().otherwise(resource.span);
  Diagnostic& entry =
      diagnostics.skip(Unread::not_in_input, span, format("gpulint cannot tell {}: {}", subject, unknown->reason()));
  entry.bearing = bearing;
  // An edit to the block may change what the unknown value comes to.
  if (resource.block != nullptr) entry.parts = {unread_part(resource.block->span, resource.block->text)};
}

void Yield::list_unseen_pools(const Resource& resource, const Value& pools, std::string_view noun) {
  if (pools.is_unknown()) {
    list_unknown(resource, pools, format("the {} of {}", noun, resource.address), Bearing::unseen);
  }
}

bool is_local_source(std::string_view source) {
  return source.starts_with("./") || source.starts_with("../") || source.starts_with('/') ||
         is_one_of(source, {".", ".."});
}

/// Forks and mirrors are common, so a module is known by its arguments as well as by its source.
std::string type_of(const hcl::Block& block) {
  if (block.type != "module") return block.labels[0];
  const std::string source = hcl::literal_text(block.find("source"));
  if (is_local_source(source)) return "module";
  for (const char* name : {"eks-managed-node-group", "self-managed-node-group", "gke-node-pool", "eks-data-addons"}) {
    if (contains(source, name)) return format("module {}", name);
  }
  if (source.ends_with("terraform-aws-modules/eks/aws") || block.find("eks_managed_node_groups") != nullptr ||
      block.find("self_managed_node_groups") != nullptr) {
    return "module eks";
  }
  const bool makes_cluster = !contains(source, "//modules/") || contains(after(source, "//modules/"), "cluster");
  return contains(source, "kubernetes-engine") && makes_cluster ? "module kubernetes-engine" : "module";
}

bool is_read_block(const hcl::Block& block) {
  return is_one_of(block.type, {"resource", "module"}) && reader_of(type_of(block)) != nullptr;
}

bool names_read_block(std::string_view text) {
  return contains_any(text, {"node_groups", "node_pools"}) ||
         any_of(reader_table, [&](const Reader& each) { return contains(text, each.type); });
}

const hcl::Expression* input_behind_output(const hcl::Block& call, const std::string& output) {
  const std::string type = type_of(call);
  if (type == "module kubernetes-engine" && output == "name") return call.find("name");
  if (type != "module eks" || output != "cluster_name") return nullptr;
  return call.find("cluster_name") != nullptr ? call.find("cluster_name") : call.find("name");
}

void read_resource(const Resource& resource, Yield& yield) {
  if (const Reader* reader = reader_of(resource.type)) {
    reader->read(resource, yield);
  } else {
    list_if_it_bears(resource, resource.values, yield);
  }
}

Object named_object(const std::string& api_version, const std::string& kind, const std::string& name, Span span) {
  using yaml::Node;
  Object object{.span = span};
  object.set_root(Node()
                      .with("apiVersion", Node::scalar(api_version, span))
                      .with("kind", Node::scalar(kind, span))
                      .with_at("metadata.name", Node::scalar(name, span)));
  return object;
}

}  // namespace gpulint::terraform
