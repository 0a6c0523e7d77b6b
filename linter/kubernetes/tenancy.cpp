#include "kubernetes/tenancy.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

void add_limit_range(const Object& range, Namespace& space) {
  for (const Node& limit : range.spec()["limits"].items()) {
    if (limit["type"].text() != "Container") continue;
    const Node defaults = merge_values(limit["max"], limit["default"]);
    space.has_default_memory_limit = space.has_default_memory_limit || defaults["memory"];
    for (const Node& entry : defaults.entries()) {
      const std::optional<double> value = parse_quantity(entry.text());
      if (!gpu_vendor(entry.key()).empty() && value > 0)
        space.default_gpus.push_back({entry.key(), entry.text(), value, entry.key_span(), entry.span()});
    }
  }
}

}  // namespace

Tenancy::Tenancy(const Objects& objects, const Policy& policy, Cluster& cluster, Diagnostics& diagnostics)
    : objects_(objects), policy_(policy), cluster_(cluster), diagnostics_(diagnostics) {
  const auto at = [&](const std::string& name) -> Namespace& {
    return namespaces_.try_emplace(name, Namespace{name}).first->second;
  };
  std::vector<const Object*> spaces = objects.of("Namespace", "");
  append(spaces, objects.of("Profile", "kubeflow.org"));
  for (const Object* object : spaces) {
    Namespace& space = at(object->name);
    space.span = space.span.otherwise(object->span);
    space.labels.merge(read_labels(object->root.at("metadata.labels")));
    space.annotations.merge(read_labels(object->root.at("metadata.annotations")));
    if (const auto& parent = label(space.annotations, "hnc.x-k8s.io/subnamespace-of"); !parent.value.empty())
      parents_[space.name] = parent;
  }
  for (const Object* range : objects.of("LimitRange", "")) add_limit_range(*range, at(range->name_space));
  namespaces_.erase("");
  for (const Object* each : objects.of("HierarchyConfiguration", "hnc.x-k8s.io")) {
    if (each->spec()["parent"]) parents_[each->name_space] = each->spec()["parent"].located();
  }
  for (const Object* each : objects.of("SubnamespaceAnchor", "hnc.x-k8s.io"))
    parents_[each->name] = {each->name_space, each->span};
  for (const Object* each : objects.of("Tenant", "capsule.clastix.io")) {
    for (const std::string& name : each->root.at("status.namespaces").texts())
      at(name).labels.try_emplace("capsule.clastix.io/tenant", Located<std::string>{each->name, each->span});
  }
  for (auto& [name, space] : namespaces_) {
    for (const char* key : {"capsule.clastix.io/tenant", "projectcapsule.dev/tenant"}) {
      if (space.labels.contains(key)) space.capsule = objects.find("Tenant", label(space.labels, key).value);
    }
  }
  for (const auto& [name, declared] : policy.tenants) {
    if (!declared.namespaces.empty() || (declared.accounts.empty() && declared.groups.empty()))
      cluster.tenants.emplace(name, declared.tenant);
    for (const Pattern& each : declared.namespaces) {
      if (each.is_literal()) tenant_of(each.text, each.span);
    }
  }
  for (const Object* object : spaces) {
    if (is_declared(object->name)) tenant_of(object->name, object->span);
  }
}

const Namespace& Tenancy::name_space(const std::string& name) {
  Namespace& space = namespaces_.try_emplace(name, Namespace{name}).first->second;
  space.labels.try_emplace("kubernetes.io/metadata.name", Located<std::string>{name});
  return space;
}

Located<std::string> Tenancy::labelled_tenant(const Namespace& space, size_t depth) {
  for (const std::string_view key :
       {std::string_view("gpulint/tenant"), std::string_view(policy_.tenant_key),
        std::string_view("capsule.clastix.io/tenant"), std::string_view("projectcapsule.dev/tenant")}) {
    const Located<std::string>& found = label(space.labels.contains(key) ? space.labels : space.annotations, key);
    if (!found.value.empty() && !yaml::is_placeholder(found.value)) return found;
  }
  Located<std::string> parent = label(parents_, space.name);
  int64_t furthest = 0;
  for (const auto& [key, distance] : parent.value.empty() ? space.labels : Labels()) {
    if (!key.ends_with(".tree.hnc.x-k8s.io/depth") || parse_integer(distance.value) <= furthest) continue;
    furthest = parse_integer(distance.value).value_or(0);
    parent = {std::string(before(key, ".tree.")), distance.span};
  }
  constexpr size_t deepest = 32;
  if (!parent.value.empty() && depth < deepest) {
    if (const DeclaredTenant* owner = claimant(parent.value)) return {owner->tenant.name, parent.span};
    const Located<std::string> above = labelled_tenant(name_space(parent.value), depth + 1);
    return above.value.empty() ? parent : above;
  }
  const Located<std::string>& project =
      label(space.annotations.contains("field.cattle.io/projectId") ? space.annotations : space.labels,
            "field.cattle.io/projectId");
  const std::string id(after_last(project.value, ':'));
  const Object* named = objects_.find("Project", id);
  return {named != nullptr && policy_.tenants.contains(named->spec()["displayName"].text())
              ? named->spec()["displayName"].text()
              : id,
          project.span};
}

const DeclaredTenant* Tenancy::claimant(const std::string& name) {
  const auto [known, is_new] = claimants_.try_emplace(name);
  if (is_new) known->second = policy_.claimant(&DeclaredTenant::namespaces, name, diagnostics_);
  return known->second;
}

bool Tenancy::is_declared(const std::string& name) {
  return !name.empty() &&
         (claimant(name) != nullptr || policy_.tenants.contains(labelled_tenant(name_space(name), 0).value));
}

bool Tenancy::is_system(const std::string& name) {
  return !name.empty() && claimant(name) == nullptr &&
         (name == "kube-system" || matches_any(policy_.system_namespaces, name));
}

Tenant& Tenancy::named_tenant(const Located<std::string>& name) {
  const DeclaredTenant* declared = lookup(policy_.tenants, name.value);
  return cluster_.tenants
      .try_emplace(name.value, declared != nullptr ? declared->tenant
                                                   : policy_.tenant_of_its_own(&DeclaredTenant::namespaces, name))
      .first->second;
}

const Tenant* Tenancy::tenant_of(const std::string& name, Span seen) {
  if (name.empty() || is_system(name)) return nullptr;
  const auto [known, is_new] = tenants_.try_emplace(name);
  if (!is_new) return known->second;
  const Namespace& space = name_space(name);
  if (const DeclaredTenant* declared = claimant(name)) {
    known->second = &named_tenant({declared->tenant.name});
  } else if (const Located<std::string> labelled = labelled_tenant(space, 0); !labelled.value.empty()) {
    known->second = &named_tenant(labelled);
  } else {
    const Tenant own = policy_.tenant_of_its_own(&DeclaredTenant::namespaces, {name, space.span.otherwise(seen)});
    known->second = &cluster_.tenants.try_emplace(own.name, own).first->second;
  }
  by_tenant_[known->second->name].push_back(name);
  return known->second;
}

}  // namespace gpulint::kubernetes
