#include "kubernetes/safeguards.hpp"

#include "kubernetes/admission/hazards.hpp"
#include "kubernetes/network.hpp"

namespace gpulint::kubernetes {
namespace {

constexpr std::array<std::pair<Right, const char*>, 6> excessive_rights{{
    {Right::change_cluster, "change the cluster itself"},
    {Right::edit_namespace, "edit the Namespace and its labels"},
    {Right::edit_namespace_status, "edit the Namespace and its labels"},
    {Right::edit_quotas, "change the namespace's quotas"},
    {Right::bind_by_subresource, "place pods past the scheduler"},
    {Right::bind_by_resource, "place pods past the scheduler"},
}};

Evidence binding_line(const Object& binding, std::string_view where) {
  const yaml::Node& role = binding.root.at("roleRef.name");
  return {role.span(), format("{} {} gives the role {} {}", binding.kind, binding.name, role.text(), where)};
}

/// A service account goes by the group of all in its namespace.
std::string subject_name(const yaml::Node& subject, const Object& binding) {
  if (subject["kind"].text() != "ServiceAccount") return subject["name"].text();
  return "system:serviceaccounts:" + subject["namespace"].text_or(binding.name_space);
}

class SafeguardSurvey {
 public:
  SafeguardSurvey(const Inventory& inventory, const Policy& policy, const Facts& facts)
      : policy_(policy), platform_(inventory, policy, {}), network_(inventory) {
    for (const Object* binding : inventory.of("RoleBinding")) bindings_[binding->name_space].push_back(binding);
    for (const Object* binding : inventory.of("ClusterRoleBinding")) {
      for (const yaml::Node& subject : binding->root["subjects"].items()) {
        wide_bindings_.try_emplace(subject_name(subject, *binding), binding);
      }
    }
    for (const PodWorkload& each : facts.pods) {
      if (each.pod.origin.source != WorkloadSource::possible) pods_[each.pod.name_space()].push_back(&each);
    }
    for (const SelfServiceSpace& each : facts.self_service) {
      if (each.host_access && each.host_access->doubts.is_firm()) host_access_[each.name] = &*each.host_access;
    }
  }

  NamespaceSafeguards survey(const Tenant& tenant, const std::string& name) {
    const Namespace space = platform_.name_space(name, {}, repeated_);
    return {name, &tenant, refusals(space), roles(tenant, space), ingress(space)};
  }

 private:
  /// Why what admission does in the namespace cannot be told from the input; empty if it can.
  std::string unseen_admission(const Namespace& space) const {
    if (!space.span) return "its Namespace object, with the Pod Security label, is not in the files";
    if (space.pod_security().is_unknown) return "its Pod Security label is a placeholder";
    return platform_.is_openshift() ? "OpenShift's security context constraints are not read" : "";
  }

  /// A refusal is unknown if it takes a step that the tenant can undo.
  void doubt_undoable(Namespace space, Refusals& all) const {
    for (const UndoableStep& each : space.undoable) std::erase(space.steps, each.step);
    const Refusals firm = refusals_by_policies(platform_, space);
    for (size_t i = 0; i < hazard_count; ++i) {
      if (all[i].holds == true && firm[i].holds != true) all[i] = {std::nullopt, space.undoable[0].means};
    }
  }

  Refusals refusals(const Namespace& space) {
    const Located<dynamic::PodSecurityLevel> level = space.pod_security();
    const std::string key = name_of(level.value) + platform_.policies().view_of(space);
    if (!by_policies_.contains(key)) by_policies_[key] = refusals_by_policies(platform_, space);
    Refusals all = by_policies_[key];
    if (!space.undoable.empty()) doubt_undoable(space, all);
    const std::string unseen = unseen_admission(space);
    const bool may_undo = may_edit_namespace(space.rights) || space.rights.anyone_may(Right::change_cluster);
    for (size_t i = 0; i < hazard_count; ++i) {
      Safeguard& each = all[i];
      if (is_refused_at(level.value, static_cast<Hazard>(i))) {
        each = {true, {level.span, format("Pod Security enforces the {} level", name_of(level.value))}};
      }
      if (each.holds == true && may_undo) {
        each = {std::nullopt, {each.line.span, "the tenant holds rights with which it may switch this off"}};
      } else if (each.holds == false) {
        each.line = {level.span.otherwise(space.span), unseen};
        if (!unseen.empty()) each.holds.reset();
      }
    }
    // The search has tried every way round a policy, where the test pods try only the plain ones.
    if (const HostAccess* const* access = lookup(host_access_, space.name); access != nullptr && space.span) {
      const Hazard hazard = (*access)->is_privileged ? Hazard::privileged : Hazard::host_path;
      all[static_cast<size_t>(hazard)] = {false, {level.span.otherwise(space.span), ""}};
    }
    return all;
  }

  /// A ClusterRoleBinding that names the tenant, its groups or service accounts, or anyone who is bound in its
  /// namespace.
  const Object* wide_binding(const Tenant& tenant, const Namespace& space) const {
    Strings names{tenant.name, space.name, "system:serviceaccounts:" + space.name};
    if (const DeclaredTenant* declared = lookup(policy_.tenants, tenant.name)) {
      for (const Pattern& group : declared->groups) names.push_back(group.text);
    }
    if (const auto* own = lookup(bindings_, space.name)) {
      for (const Object* binding : *own) {
        for (const yaml::Node& each : binding->root["subjects"].items()) {
          if (each["kind"].text() != "ServiceAccount") names.push_back(each["name"].text());
        }
      }
    }
    for (const std::string& name : names) {
      if (const Object* const* binding = lookup(wide_bindings_, name)) return *binding;
    }
    return nullptr;
  }

  std::optional<Safeguard> excess(const Tenant& tenant, const Namespace& space) {
    for (const auto& [right, power] : excessive_rights) {
      if (!space.rights.anyone_may(right)) continue;
      const Evidence grant = space.rights.grant_of(right);
      return Safeguard{false, {grant.span, format("{}, with which it can {}", grant.text, power)}};
    }
    for (const TenantSpace& each : tenant.spaces) {
      if (!each.borrowed) continue;
      const std::optional<Tenant> owner = platform_.name_space(each.name, {}, repeated_).owner;
      if (owner && owner->domain == tenant.domain) continue;
      const std::string text = format("{}, with which it can run pods in namespace {}", each.borrowed.text, each.name);
      return Safeguard{false, {each.borrowed.span, text}};
    }
    return std::nullopt;
  }

  std::optional<Safeguard> roles(const Tenant& tenant, const Namespace& space) {
    if (std::optional<Safeguard> found = excess(tenant, space)) return found;
    if (const Object* wide = wide_binding(tenant, space)) {
      return Safeguard{std::nullopt, binding_line(*wide, "across the cluster to someone who may be the tenant's")};
    }
    const std::vector<const Object*>* own = lookup(bindings_, space.name);
    if (own == nullptr) return std::nullopt;
    const Evidence first = binding_line(*own->front(), "in this namespace only");
    if (space.rights.unseen_roles.empty()) return Safeguard{true, first};
    const std::string unseen = prose_list(space.rights.unseen_roles);
    return Safeguard{std::nullopt, {first.span, format("the role {} is not in the files", unseen)}};
  }

  /// Null if the input has no pod there.
  const PodWorkload* least_guarded(const Namespace& space) const {
    const std::vector<const PodWorkload*>* pods = lookup(pods_, space.name);
    if (pods == nullptr) return nullptr;
    return *std::min_element(pods->begin(), pods->end(), [](const PodWorkload* left, const PodWorkload* right) {
      return left->ingress.state < right->ingress.state;
    });
  }

  /// The least guarded of its pods decides. With none in the input, a pod without labels stands for them.
  Safeguard ingress(const Namespace& space) const {
    using State = IngressGuard::State;
    const PodWorkload* member = least_guarded(space);
    const IngressGuard worst = member != nullptr ? member->ingress : network_.guard_of(space.name, {});
    const std::string pod = member != nullptr ? member->pod.title() : "a new pod";
    if (worst.state == State::limited || worst.state == State::open) return {worst.state == State::limited, worst.line};
    if (worst.state != State::unselected) return {std::nullopt, worst.line};
    if (!space.span) return {std::nullopt, {{}, "neither its Namespace object nor a network policy is in the files"}};
    return {false, {space.span, format("no network policy limits who can call {} in namespace {}", pod, space.name)}};
  }

  const Policy& policy_;
  const Platform platform_;
  const NetworkPolicies network_;
  /// The model has reported these already.
  Diagnostics repeated_;
  std::map<std::string, Refusals> by_policies_;
  /// By subject.
  std::map<std::string, const Object*> wide_bindings_;
  /// The rest are by namespace.
  std::map<std::string, std::vector<const Object*>> bindings_;
  std::map<std::string, std::vector<const PodWorkload*>> pods_;
  std::map<std::string, const HostAccess*> host_access_;
};

}  // namespace

std::vector<NamespaceSafeguards> find_safeguards(const Inventory& inventory, const Policy& policy, const Facts& facts,
                                                 const std::vector<const Tenant*>& tenants) {
  SafeguardSurvey survey(inventory, policy, facts);
  std::vector<NamespaceSafeguards> all;
  for (const Tenant* tenant : tenants) {
    for (const std::string& name : tenant->namespaces()) all.push_back(survey.survey(*tenant, name));
  }
  return all;
}

}  // namespace gpulint::kubernetes
