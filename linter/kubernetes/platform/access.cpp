#include "kubernetes/platform/access.hpp"

#include "kubernetes/platform/tenancy.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr std::string_view account_prefix = "system:serviceaccount:";
constexpr std::string_view accounts_prefix = "system:serviceaccounts:";

bool may_run_pods(const RightSet& rights) {
  return has_right(rights, Right::create_pods) || has_right(rights, Right::create_controllers);
}

bool is_everyone(const std::string& group) {
  return is_one_of(group, {"system:authenticated", "system:serviceaccounts"});
}

/// Such as `team-vision` or `oidc:vision-admins`. A group with another name may be the platform's own, bound
/// everywhere.
bool is_called_after(const std::string& subject, const Tenant& tenant) {
  const auto as_words = [](const std::string& name) { return " " + join(split(name, "-_:./@"), " ") + " "; };
  return contains(as_words(subject), as_words(tenant.name));
}

/// Each person holds `edit` at least.
Actor person_called(const std::string& kind, const std::string& name, const Tenant& owner) {
  Actor actor{.user = kind == "Group" ? owner.name : name, .groups = {"system:authenticated"}};
  if (kind == "Group") actor.groups.push_back(name);
  for (const Right right : {Right::create_pods, Right::create_controllers, Right::update_pods}) {
    actor.rights.set(static_cast<size_t>(right));
  }
  return actor;
}

Evidence cite_binding(const Object& binding, const std::string& subject) {
  const Node& role = binding.root.at("roleRef.name");
  return {role.span(), format("{} {} gives {} the role {}", binding.kind, binding.name, subject, role.text())};
}

}  // namespace

Actor account_called(const std::string& name_space, const std::string& name) {
  return {.user = format("{}{}:{}", account_prefix, name_space, name),
          .groups = {"system:authenticated", "system:serviceaccounts", format("{}{}", accounts_prefix, name_space)},
          .is_account = true};
}

/// A service account may also be written as the user that it is.
Access::Subject::Subject(const Node& entry, const Object& binding)
    : Subject(entry["kind"].text(), entry["name"].text()) {
  if (kind == "ServiceAccount") name_space = entry["namespace"].text_or(binding.name_space);
  if (kind == "Group" && name.starts_with(accounts_prefix)) name_space = after(name, accounts_prefix);
  if (kind != "User" || !name.starts_with(account_prefix)) return;
  const std::string rest(after(name, account_prefix));
  kind = "ServiceAccount";
  name_space = before(rest, ":");
  name = after(rest, ":");
}

Access::Access(const Inventory& inventory, const Policy& policy, const Tenancy& tenancy)
    : policy_(policy), roles_(inventory) {
  std::vector<const Object*> bindings = inventory.of("RoleBinding", rbac_group);
  // With no namespace, it is not known where a RoleBinding counts.
  std::erase_if(bindings, [](const Object* each) { return each->name_space.empty(); });
  append(bindings, inventory.of("ClusterRoleBinding", rbac_group));
  for (const Object* binding : bindings) {
    const bool is_wide = binding->kind == "ClusterRoleBinding";
    for (const Node& each : binding->root["subjects"].items()) {
      Subject subject(each, *binding);
      if (is_wide && roles_.rights_by(*binding, "").all()) administrators_.insert(subject);
      if (subject.is_of_accounts() && !account_owners_.contains(subject.name_space)) {
        account_owners_[subject.name_space] = tenancy.owner_of(subject.name_space);
      }
      by_name_[subject.is_of_accounts() ? subject.name_space : subject.name].push_back({binding, subject});
      by_namespace_[is_wide ? "" : binding->name_space].push_back({binding, std::move(subject)});
    }
  }
}

std::vector<const Access::Grant*> Access::grants_in(const std::string& name_space) const {
  std::vector<const Grant*> all;
  const auto add = [&](const std::vector<Grant>* grants) {
    if (grants == nullptr) return;
    for (const Grant& grant : *grants) all.push_back(&grant);
  };
  if (!name_space.empty()) add(lookup(by_namespace_, name_space));
  add(lookup(by_namespace_, std::string()));
  return all;
}

/// A tenant can act as any service account of any of its namespaces.
bool Access::is_named_for(const Subject& subject, const Tenant& tenant, const std::string& name_space) const {
  if (subject.is_of_accounts()) {
    return subject.name_space == name_space || account_owners_.at(subject.name_space) == tenant.name;
  }
  if (subject.kind == "ServiceAccount") return false;
  const DeclaredTenant* declared = lookup(policy_.tenants, tenant.name);
  return subject.name == tenant.name || subject.name == name_space ||
         (declared != nullptr && matches_any(declared->groups, subject.name));
}

/// Kubernetes' own users and groups, service accounts, and whoever may do anything anywhere.
bool Access::is_infrastructure(const Subject& subject) const {
  if (is_everyone(subject.name)) return false;
  return subject.kind == "ServiceAccount" || subject.name.starts_with("system:") || administrators_.contains(subject);
}

void Access::give(const Grant& grant, const std::string& name_space, Actor& actor) const {
  const RightSet gained = roles_.rights_by(*grant.binding, name_space) & ~actor.rights;
  for (size_t right = 0; right < right_count; ++right) {
    if (gained[right]) actor.grants[right] = cite_binding(*grant.binding, grant.subject.name);
  }
  actor.rights |= gained;
}

/// First the people who hold a right there by a RoleBinding or are named for the tenant, and then its service accounts.
/// The account `default` stands for a group of accounts.
std::vector<Access::Subject> Access::subjects_in(const std::string& name_space, const Tenant& owner) const {
  std::vector<Subject> people;
  std::vector<Subject> accounts;
  for (const Grant* grant : grants_in(name_space)) {
    const Subject& subject = grant->subject;
    const bool is_own = is_named_for(subject, owner, name_space);
    if (subject.kind == "ServiceAccount") {
      if (is_own) add_once(accounts, subject);
    } else if (subject.name.starts_with("system:")) {
      const bool takes_in_own = subject.is_of_accounts() ? is_own : subject.name == "system:serviceaccounts";
      const std::string& home = subject.is_of_accounts() ? subject.name_space : name_space;
      if (takes_in_own) add_once(accounts, Subject("ServiceAccount", "default", home));
    } else if (is_own || is_local_holder(*grant)) {
      add_once(people, subject);
    }
  }
  if (const DeclaredTenant* declared = lookup(policy_.tenants, owner.name)) {
    for (const Pattern& group : declared->groups) {
      if (group.is_literal()) add_once(people, Subject("Group", group.text));
    }
  }
  if (people.empty()) people.emplace_back("User", owner.name);
  append(people, accounts);
  return people;
}

bool Access::is_local_holder(const Grant& grant) const {
  const Object& binding = *grant.binding;
  return binding.kind == "RoleBinding" && !is_infrastructure(grant.subject) &&
         roles_.rights_by(binding, binding.name_space).any();
}

void Access::find_self_service(const std::string& name_space, const Tenant& owner, bool counts_accounts,
                               Rights& rights) const {
  for (const Grant* grant : grants_in(name_space)) {
    const Subject& subject = grant->subject;
    const Object& binding = *grant->binding;
    const bool is_own = is_named_for(subject, owner, name_space);
    bool counts = is_own || !is_infrastructure(subject);
    if (subject.kind == "ServiceAccount") counts = is_own && counts_accounts;
    if (!counts) continue;
    const std::string& role = binding.root.at("roleRef.name").text();
    if (!roles_.is_known(binding) && !role.starts_with("system:")) add_once(rights.unseen_roles, role);
    if (rights.self_service || !may_run_pods(roles_.rights_by(binding, name_space))) continue;
    rights.self_service = cite_binding(binding, subject.name);
    rights.binding = binding.name;
  }
}

Rights Access::rights_in(const std::string& name_space, const Tenant& owner, bool counts_accounts) const {
  Rights rights;
  const std::vector<const Grant*> grants = grants_in(name_space);
  for (const Subject& subject : subjects_in(name_space, owner)) {
    Actor actor = subject.kind == "ServiceAccount" ? account_called(subject.name_space, subject.name)
                                                   : person_called(subject.kind, subject.name, owner);
    for (const Grant* grant : grants) {
      const bool is_member = grant->subject.kind == "Group" && has(actor.groups, grant->subject.name);
      if (is_member || grant->subject == subject) give(*grant, name_space, actor);
    }
    if (actor.rights.any()) rights.actors.push_back(std::move(actor));
  }
  if (!name_space.empty()) find_self_service(name_space, owner, counts_accounts, rights);
  return rights;
}

/// Elsewhere, only someone who is surely the tenant's counts: a group that is bound everywhere is the platform's.
std::vector<HeldBinding> Access::bindings_held(const std::string& place, const std::string& name_space,
                                               const Tenant& owner) const {
  std::vector<HeldBinding> held;
  const std::vector<Subject> own = subjects_in(name_space, owner);
  for (const Grant* grant : grants_in(place)) {
    const Subject& subject = grant->subject;
    const bool is_one_of_its_people =
        has(own, subject) && (place == name_space || is_called_after(subject.name, owner));
    if (is_one_of_its_people || is_everyone(subject.name) || is_named_for(subject, owner, name_space)) {
      held.push_back({grant->binding, cite_binding(*grant->binding, subject.name)});
    }
  }
  return held;
}

/// The keys of `by_name_` that may stand for the tenant: its own name, its namespaces, its groups, and whoever is bound
/// in those namespaces and called after it.
std::set<std::string> Access::aliases_of(const Tenant& tenant, const Strings& own) const {
  std::set<std::string> names(own.begin(), own.end());
  names.insert(tenant.name);
  if (const DeclaredTenant* declared = lookup(policy_.tenants, tenant.name)) {
    for (const Pattern& group : declared->groups) names.insert(group.text);
  }
  for (const std::string& name_space : own) {
    const std::vector<Grant>* grants = lookup(by_namespace_, name_space);
    if (grants == nullptr) continue;
    for (const Grant& grant : *grants) {
      if (grant.subject.kind != "ServiceAccount" && is_called_after(grant.subject.name, tenant)) {
        names.insert(grant.subject.name);
      }
    }
  }
  return names;
}

/// A ClusterRoleBinding lets them into every namespace, of which `kube-system` is the one that policies leave alone.
std::map<std::string, Evidence> Access::borrowed_by(const Tenant& tenant, const Strings& own) const {
  std::map<std::string, Evidence> borrowed;
  for (const std::string& name : aliases_of(tenant, own)) {
    const std::vector<Grant>* grants = lookup(by_name_, name);
    if (grants == nullptr) continue;
    for (const Grant& grant : *grants) {
      const std::string place = grant.binding->kind == "RoleBinding" ? grant.binding->name_space : "kube-system";
      const bool is_tenants = !grant.subject.is_of_accounts() || (tenant.declared && has(own, name));
      if (!is_tenants || has(own, place) || !may_run_pods(roles_.rights_by(*grant.binding, place))) continue;
      borrowed.try_emplace(place, cite_binding(*grant.binding, grant.subject.name));
    }
  }
  return borrowed;
}

}  // namespace gpulint::kubernetes
