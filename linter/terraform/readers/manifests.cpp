// Kubernetes objects: whole manifests, and the resources that the Kubernetes provider has for single kinds.
#include "hcl/documents.hpp"
#include "objects/signs.hpp"
#include "terraform/readers/readers.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

struct TypedKind {
  /// Without `kubernetes_` and `_v1`.
  std::string_view type;
  const char* api_version;
  const char* kind;
  bool has_namespace;
};

constexpr const char* rbac_version = "rbac.authorization.k8s.io/v1";

constexpr TypedKind typed_kinds[] = {
    {"namespace", "v1", "Namespace", false},
    {"resource_quota", "v1", "ResourceQuota", true},
    {"limit_range", "v1", "LimitRange", true},
    {"config_map", "v1", "ConfigMap", true},
    {"role", rbac_version, "Role", true},
    {"role_binding", rbac_version, "RoleBinding", true},
    {"cluster_role", rbac_version, "ClusterRole", false},
    {"cluster_role_binding", rbac_version, "ClusterRoleBinding", false},
    {"priority_class", "scheduling.k8s.io/v1", "PriorityClass", false},
    {"runtime_class", "node.k8s.io/v1", "RuntimeClass", false},
    {"network_policy", "networking.k8s.io/v1", "NetworkPolicy", true},
};

/// The blocks that stand for items of a list, with that list's name. Any other block is one object.
constexpr std::pair<std::string_view, const char*> list_blocks[] = {
    {"match_expression", "matchExpressions"},
    {"match_expressions", "matchExpressions"},
    {"limit", "limits"},
    {"rule", "rules"},
    {"subject", "subjects"},
    {"cluster_role_selectors", "clusterRoleSelectors"},
    {"ingress", "ingress"},
    {"egress", "egress"},
    {"from", "from"},
    {"to", "to"},
    {"ports", "ports"},
};

const TypedKind* find_typed_kind(std::string_view type) {
  if (!type.starts_with("kubernetes_")) return nullptr;
  const std::string_view name = before(after(type, "_"), "_v1");
  return first_where(typed_kinds, [&](const TypedKind& each) { return each.type == name; });
}

std::string in_camel_case(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = i > 0 && name[i - 1] == '_' && name[i] >= 'a' && name[i] <= 'z';
    if (name[i] != '_') result += starts_word ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
  }
  return result;
}

/// In these resources a list of maps is always a block, whose keys are renamed. A map is an argument, and keeps its
/// own.
Value in_api_form(const Value& block) {
  if (!block.is(hcl::Type::map)) return block;
  std::vector<hcl::Entry> entries;
  for (const hcl::Entry& each : block.entries()) {
    if (is_left_out(each.value)) continue;
    const auto* list = first_where(list_blocks, [&](const auto& known) { return known.first == each.key; });
    hcl::Entry& made = entries.emplace_back(each);
    made.key = list != nullptr ? list->second : in_camel_case(each.key);
    if (!each.value.is_sequence() || !each.value.items()[0].is(hcl::Type::map)) continue;
    hcl::Values items;
    for (const Value& item : each.value.items()) items.push_back(in_api_form(item));
    made.value = list != nullptr ? Value::list(std::move(items), each.value.span()) : items[0];
  }
  return Value::map(std::move(entries), block.span());
}

/// Whether an unknown value in such an object leaves the answer open. Annotations are often a cloud's own, and labels
/// are read as placeholders.
Value bearing_unknown(const Value& manifest) {
  const Value metadata = manifest["metadata"];
  hcl::Values parts{metadata["name"], metadata["namespace"], without(manifest, {"metadata", "id", "status"})};
  for (const Value& marks : {metadata["labels"], metadata["annotations"]}) {
    if (marks.is_unknown()) parts.push_back(marks);
    for (const hcl::Entry& each : marks.entries()) {
      if (contains_any(each.key, {"pod-security.", "scheduler.alpha.", "gpulint"})) parts.push_back(each.value);
    }
  }
  return Value::list(std::move(parts), manifest.span());
}

void add_manifest(const Resource& resource, const Value& manifest, const yaml::Node& root, const Value& name_space,
                  Yield& yield) {
  if (manifest["kind"].is_unknown() || manifest["apiVersion"].is_unknown()) {
    yield.list_unknown(resource, manifest, "what " + resource.address + " applies", Bearing::unseen);
    return;
  }
  if (known_text(manifest["kind"]).empty() || known_text(manifest["apiVersion"]).empty()) {
    list_if_it_bears(resource, manifest, yield);
    return;
  }
  // A copy that `for_each` makes is placed at its key, and any other object at its name.
  const bool is_placed_at_key = resource.block != nullptr && resource.span != resource.block->span;
  Object object{.span = is_placed_at_key ? resource.span : Span()};
  object.set_root(root);
  object.span = object.span.otherwise(resource.span);
  if (!name_space.is_null()) object.name_space = known_text(name_space);
  if (find_setting_sign(format("kind: {}\n{}", object.kind, to_json(root)))) {
    yield.list_unknown(resource, bearing_unknown(manifest),
                       format("all of the {} of {}", object.kind, resource.address));
    yield.list_unknown(resource, resource.doubt, format("whether {} exists", resource.address));
  }
  object.partial = resource.doubt.is_unknown();
  if (object.kind == "Namespace" && manifest["metadata"]["name"].is_unknown()) return;
  yield.add(resource, std::move(object));
}

}  // namespace

std::string_view typed_kind(std::string_view type) {
  const TypedKind* found = find_typed_kind(type);
  return found == nullptr ? "" : found->kind;
}

void read_typed_object(const Resource& resource, Yield& yield) {
  const TypedKind& typed = *find_typed_kind(resource.type);
  const Value fields = in_api_form(resource.values);
  std::vector<hcl::Entry> entries(fields.entries().begin(), fields.entries().end());
  entries.push_back({"apiVersion", Value::string(typed.api_version, resource.span)});
  entries.push_back({"kind", Value::string(typed.kind, resource.span)});
  const Value manifest = Value::map(std::move(entries), resource.span);
  const bool takes_default = typed.has_namespace && manifest["metadata"]["namespace"].is_null();
  add_manifest(resource, manifest, hcl::to_node(manifest), takes_default ? Value::string("default", {}) : Value(),
               yield);
}

void read_kubernetes_manifest(const Resource& resource, Yield& yield) {
  add_manifest(resource, resource["manifest"], hcl::to_node(resource["manifest"]), {}, yield);
}

/// The provider applies only the first document.
void read_kubectl_manifest(const Resource& resource, Yield& yield) {
  const Value body = resource["yaml_body"];
  const std::string subject = "what " + resource.address + " applies";
  if (body.text().empty()) {
    yield.list_unknown(resource, body, subject, Bearing::unseen);
    return;
  }
  try {
    const std::vector<yaml::Node> documents = hcl::documents_in(body);
    if (documents.empty()) return;
    const Value manifest = body.written().source ? *body.written().source : hcl::from_node(documents[0], body);
    add_manifest(resource, manifest, documents[0], resource["override_namespace"], yield);
    if (documents.size() == 1 || !find_any_sign(body.text())) return;
    const Span second = documents[1].span().otherwise(resource.span);
    yield.diagnostics.skip(Unread::invalid, second, format("{} applies only its first document", resource.address))
        .parts = {unread_part(second, body.text())};
  } catch (const InputError& error) {
    const Value broken = Value::unknown(format("it is no valid YAML: {}", error.what()), error.span);
    const bool bears = body.is_unknown() || find_any_sign(body.text());
    yield.list_unknown(resource, body.is_unknown() ? body : broken, subject, bears ? Bearing::shown : Bearing::none);
  }
}

}  // namespace gpulint::terraform
