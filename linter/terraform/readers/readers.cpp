#include "terraform/readers/readers.hpp"

#include "hcl/convert.hpp"
#include "hcl/documents.hpp"
#include "objects/signs.hpp"
#include "source/decimal.hpp"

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

/// Looks for signs in each scalar with its key, as it would stand in a file.
class SignSearch {
 public:
  explicit SignSearch(const std::vector<Span>& followed) : followed_(followed) {}

  void visit(const std::string& key, const Value& value) {
    if (has(followed_, value.span()) || is_one_of(key, {"description", "tags"})) return;
    if (value.written().source) visit(key, *value.written().source);
    for (const Value& item : value.items()) visit(key, item);
    for (const hcl::Entry& entry : value.entries()) visit(entry.key, entry.value);
    if (value.is_null() || value.is_collection()) return;
    starts_.emplace_back(text.size(), value.span());
    text += key + " = " + (value.is_opaque() ? "?" : hcl::to_node(value).text()) + "\n";
  }

  /// Where the first sign is written; nothing if there is none.
  std::optional<Span> find() const {
    const std::optional<std::string_view> sign = find_setting_sign(text);
    if (!sign) return std::nullopt;
    const auto offset = static_cast<size_t>(sign->data() - text.data());
    return std::prev(std::ranges::partition_point(starts_, [&](const auto& each) { return each.first <= offset; }))
        ->second;
  }

  std::string text;

 private:
  const std::vector<Span>& followed_;
  std::vector<std::pair<size_t, Span>> starts_;
};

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

bool read_resource(const Resource& resource, Yield& yield) {
  const Reader* reader = reader_of(resource.type);
  if (reader != nullptr) reader->read(resource, yield);
  return reader != nullptr;
}

void list_if_it_bears(const Resource& resource, const Value& unread, Yield& yield) {
  SignSearch search(yield.followed);
  search.visit("", unread);
  std::optional<Span> place = search.find();
  // What could not be evaluated may hide a sign that the block's text shows.
  const bool is_whole = resource.block != nullptr && unread.entries().size() == resource.values.entries().size();
  if (!place && is_whole && unread.first_unknown() != nullptr && !resource.type.starts_with("aws_launch_")) {
    const Excerpt file(*resource.block->span.file);
    if (const auto sign = find_setting_sign(resource.block->text)) place = file.span(*sign);
  }
  if (!place) return;
  const Span span = place->otherwise(resource.span);
  yield.diagnostics
      .skip(Unread::unsupported, span,
            format("{} names GPUs or the platform in a form that gpulint does not read; state its node pools under "
                   "`pools` in .gpulint.yaml, or check what is made of it",
                   resource.address))
      .parts = {unread_part(span, search.text + std::string(is_whole ? resource.block->text : ""))};
}

Value first_of(const Value& blocks) {
  if (!blocks.is_sequence()) return blocks;
  return blocks.items().empty() ? Value() : blocks.items()[0];
}

Value without(const Value& map, std::initializer_list<std::string_view> keys) {
  std::vector<hcl::Entry> entries(map.entries().begin(), map.entries().end());
  std::erase_if(entries, [&](const hcl::Entry& each) { return is_one_of(each.key, keys); });
  return Value::map(std::move(entries), map.span());
}

std::string known_text(const Value& value) {
  return value.is_null() || value.is_unknown() || value.is_collection() ? "" : hcl::to_text(value, {});
}

std::string name_or(const Value& name, const std::string& fallback) {
  return known_text(name).empty() ? fallback : known_text(name);
}

std::optional<bool> flag_of(const Value& value) {
  const std::string text = known_text(value);
  if (!is_one_of(text, {"true", "false"})) return std::nullopt;
  return text == "true";
}

std::optional<double> number_of(const Value& value) { return parse_decimal(known_text(value)); }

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
