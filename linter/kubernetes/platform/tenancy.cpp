#include "kubernetes/platform/tenancy.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr std::array capsule_keys{"capsule.clastix.io/tenant", "projectcapsule.dev/tenant"};

void add_limit_range(const Object& range, Namespace& space) {
  for (const Node& limit : range.spec()["limits"].items()) {
    if (limit["type"].text() != "Container") continue;
    space.default_limits = merge_values(merge_values(limit["max"], limit["default"]), space.default_limits);
  }
}

void add_pod_quota(const Object& quota, Namespace& space) {
  if (any_of(quota.spec()["hard"].entries(), [](const Node& each) { return each.text() == "0"; })) {
    space.zero_quotas.push_back(&quota);
  }
  if (has_scopes(quota.spec())) return;
  for (const char* key : {"pods", "count/pods"}) {
    const Node& limit = quota.spec()["hard"][key];
    if (limit.text() == "0") space.no_pods = limit.span();
  }
}

/// Written copies of a Namespace may each state a part of it. A live copy is whole, so what it lacks is in dispute too.
void add_disputes(const Object& copy, Namespace& space) {
  const Labels own = read_labels(copy.root.at("metadata.annotations"));
  for (const auto& [key, merged] : space.annotations) {
    const Located<std::string>* stated = lookup(own, key);
    const bool disagrees = stated != nullptr ? stated->value != merged.value : copy.live.has_value();
    if (disagrees) add_once(space.disputed, key);
  }
}

}  // namespace

Kinds Tenancy::kinds_read() {
  return {"Namespace",          "LimitRange", "ResourceQuota", "Profile", "HierarchyConfiguration",
          "SubnamespaceAnchor", "Tenant",     "Project"};
}

Tenancy::Tenancy(const Inventory& inventory, const Policy& policy, AdmissionPlugins plugins)
    : inventory_(inventory), policy_(policy), plugins_(plugins) {
  read_namespaces();
  for (const auto& [name, space] : described_) {
    const Located<std::string>& parent = label(space.annotations, "hnc.x-k8s.io/subnamespace-of");
    if (!parent.value.empty()) parents_[name] = parent;
  }
  for (const Object* each : inventory.of("HierarchyConfiguration", "hnc.x-k8s.io")) {
    if (each->spec()["parent"]) parents_[each->name_space] = each->spec()["parent"].located();
  }
  for (const Object* each : inventory.of("SubnamespaceAnchor", "hnc.x-k8s.io")) {
    parents_[each->name] = {each->name_space, each->span};
  }
}

void Tenancy::read_namespaces() {
  const auto called = [&](const std::string& name) -> Namespace& {
    return described_.try_emplace(name, Namespace{name}).first->second;
  };
  std::vector<const Object*> objects = inventory_.of("Namespace", "");
  // Of copies that disagree, the live one gives the value.
  put_first(objects, [](const Object* each) { return each->live.has_value(); });
  append(objects, inventory_.of("Profile", "kubeflow.org"));
  for (const Object* object : objects) {
    Namespace& space = called(object->name);
    space.span = space.span.otherwise(object->span);
    space.labels.merge(read_labels(object->root.at("metadata.labels")));
    space.annotations.merge(read_labels(object->root.at("metadata.annotations")));
  }
  for (const Object* object : inventory_.of("Namespace", "")) add_disputes(*object, called(object->name));
  for (const Object* quota : inventory_.of("ResourceQuota", "")) add_pod_quota(*quota, called(quota->name_space));
  for (const Object* range : inventory_.of("LimitRange", "")) add_limit_range(*range, called(range->name_space));
  for (const Object* tenant : inventory_.of("Tenant", "capsule.clastix.io")) {
    for (const std::string& name : tenant->root.at("status.namespaces").texts()) {
      called(name).labels.try_emplace(capsule_keys[0], Located<std::string>{tenant->name, tenant->span});
    }
  }
  // Any object shows that its namespace exists.
  for (const Object& object : inventory_.all()) called(object.name_space);
  described_.erase("");
}

Strings Tenancy::described() const {
  Strings names;
  for (const auto& [name, space] : described_) names.push_back(name);
  return names;
}

Namespace Tenancy::as_described(const std::string& name) const {
  const Namespace* found = lookup(described_, name);
  return found != nullptr ? *found : Namespace{name};
}

/// Without the objects that state it, HNC's labels give each ancestor's distance, and the furthest is the root.
Located<std::string> Tenancy::hnc_parent(const Namespace& space) const {
  Located<std::string> parent = label(parents_, space.name);
  if (!parent.value.empty()) return parent;
  int64_t furthest = 0;
  for (const auto& [key, value] : space.labels) {
    const int64_t distance = parse_integer(value.value).value_or(0);
    if (!key.ends_with(".tree.hnc.x-k8s.io/depth") || distance <= furthest) continue;
    furthest = distance;
    parent = {std::string(before(key, ".tree.")), value.span};
  }
  return parent;
}

/// A project goes by its display name if the policy has a tenant of that name, and otherwise by its id.
Located<std::string> Tenancy::rancher_project(const Namespace& space) const {
  constexpr std::string_view key = "field.cattle.io/projectId";
  const Located<std::string>& project = label(space.annotations.contains(key) ? space.annotations : space.labels, key);
  const std::string id(after_last(project.value, ':'));
  const Object* named = inventory_.find("Project", id);
  if (named == nullptr) return {id, project.span};
  const std::string& display_name = named->spec()["displayName"].text();
  return {policy_.tenants.contains(display_name) ? display_name : id, project.span};
}

/// The tenant that the namespace's own labels name; else that of its HNC parent, or the parent itself; else its Rancher
/// project. Empty if it has none of these.
Located<std::string> Tenancy::labelled_tenant(const std::string& name, size_t depth, Diagnostics& diagnostics) const {
  const Namespace space = as_described(name);
  for (const char* key : {"gpulint/tenant", policy_.tenant_key.c_str(), capsule_keys[0], capsule_keys[1]}) {
    const Located<std::string>& found = label(space.labels.contains(key) ? space.labels : space.annotations, key);
    if (!found.value.empty() && !found.is_unknown) return found;
  }
  constexpr size_t deepest = 32;
  Located<std::string> parent = hnc_parent(space);
  if (parent.value.empty() || depth >= deepest) return rancher_project(space);
  if (const DeclaredTenant* owner = policy_.claimant(&DeclaredTenant::namespaces, parent.value, diagnostics)) {
    return {owner->tenant.name, parent.span};
  }
  Located<std::string> above = labelled_tenant(parent.value, depth + 1, diagnostics);
  return above.value.empty() ? parent : above;
}

std::string Tenancy::owner_of(const std::string& name) const {
  Diagnostics reported_with_the_tenants;
  const std::optional<Tenant> owner = name_space(name, {}, reported_with_the_tenants).owner;
  return owner ? owner->name : "";
}

Tenant Tenancy::named_tenant(const Located<std::string>& name) const {
  const DeclaredTenant* declared = lookup(policy_.tenants, name.value);
  return declared != nullptr ? declared->tenant : policy_.tenant_of_its_own(&DeclaredTenant::namespaces, name);
}

Namespace Tenancy::name_space(const std::string& name, Span seen, Diagnostics& diagnostics) const {
  Namespace space = as_described(name);
  space.labels.try_emplace(std::string(dynamic::namespace_name_label), Located<std::string>{name});
  if (name.empty()) return space;
  for (const char* key : capsule_keys) {
    if (space.labels.contains(key)) space.capsule = inventory_.find("Tenant", label(space.labels, key).value);
  }
  read_restrictions(plugins_, space);

  if (const DeclaredTenant* declared = policy_.claimant(&DeclaredTenant::namespaces, name, diagnostics)) {
    space.owner = declared->tenant;
  } else if (name == "kube-system" || matches_any(policy_.system_namespaces, name)) {
    space.is_system = true;
  } else if (const Located<std::string> labelled = labelled_tenant(name, 0, diagnostics); !labelled.value.empty()) {
    space.owner = named_tenant(labelled);
  } else {
    space.owner = policy_.tenant_of_its_own(&DeclaredTenant::namespaces, {name, space.span.otherwise(seen)});
  }
  return space;
}

}  // namespace gpulint::kubernetes
