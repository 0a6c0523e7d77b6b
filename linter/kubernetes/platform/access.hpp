// RBAC: who may create pods in a namespace, and what else they may do that could take a pod past a wall.
#pragma once

#include <set>

#include "kubernetes/platform/roles.hpp"
#include "model/tenant.hpp"
#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

class Tenancy;

/// Someone whom a tenant can act as.
struct Actor {
  std::string user{};
  Strings groups{};
  /// It is a service account of one of its namespaces, which `edit` may impersonate.
  bool is_account = false;
  RightSet rights{};
  /// The binding that gives each right; empty for those that every tenant is taken to hold.
  std::array<Evidence, right_count> grants{};

  bool may(Right right) const { return has_right(rights, right); }
  const Evidence& grant(Right right) const { return grants[static_cast<size_t>(right)]; }
};

/// It has no rights yet.
Actor account_called(const std::string& name_space, const std::string& name);

struct Rights {
  /// The first is a person. Each person holds `edit` at least.
  std::vector<Actor> actors{};
  /// Set if anyone but infrastructure may create pods there: the binding, and its name.
  Evidence self_service{};
  std::string binding{};
  /// Roles that are bound there, and that are not in the input.
  Strings unseen_roles{};

  /// Null if nobody may.
  const Actor* holder_of(Right right) const {
    return first_where(actors, [&](const Actor& each) { return each.may(right); });
  }
  bool anyone_may(Right right) const { return holder_of(right) != nullptr; }
  /// The binding by which the first holder has it; empty if nobody may.
  Evidence grant_of(Right right) const {
    const Actor* actor = holder_of(right);
    return actor != nullptr ? actor->grant(right) : Evidence();
  }
};

inline bool may_edit_namespace(const Rights& rights) {
  return rights.anyone_may(Right::edit_namespace) || rights.anyone_may(Right::edit_namespace_status);
}

struct HeldBinding {
  const Object* binding;
  Evidence line;
};

class Access {
 public:
  static Kinds kinds_read() { return {"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"}; }

  Access(const Inventory& inventory, const Policy& policy, const Tenancy& tenancy);

  /// `counts_accounts` says that the namespace's own service accounts work for its people, and are no operator's.
  Rights rights_in(const std::string& name_space, const Tenant& owner, bool counts_accounts) const;

  /// The bindings that count in the namespace `place`, or across the cluster if that is empty, and that name someone
  /// whom the people of `name_space` can act as.
  std::vector<HeldBinding> bindings_held(const std::string& place, const std::string& name_space,
                                         const Tenant& owner) const;
  const Roles& roles() const { return roles_; }

  /// The namespaces, besides `own`, in which someone who is surely the tenant's may create pods, each with its binding.
  std::map<std::string, Evidence> borrowed_by(const Tenant& tenant, const Strings& own) const;

 private:
  struct Subject {
    Subject(std::string of_kind, std::string called, std::string home = "")
        : kind(std::move(of_kind)), name(std::move(called)), name_space(std::move(home)) {}
    Subject(const yaml::Node& entry, const Object& binding);

    /// It is a service account, or the group of all those in `name_space`.
    bool is_of_accounts() const { return !name_space.empty(); }
    auto operator<=>(const Subject&) const = default;

    std::string kind;
    std::string name;
    std::string name_space;
  };
  struct Grant {
    const Object* binding;
    Subject subject;
  };

  /// Those of its RoleBindings, and then those of ClusterRoleBindings.
  std::vector<const Grant*> grants_in(const std::string& name_space) const;
  bool is_local_holder(const Grant& grant) const;
  bool is_named_for(const Subject& subject, const Tenant& tenant, const std::string& name_space) const;
  bool is_infrastructure(const Subject& subject) const;
  void give(const Grant& grant, const std::string& name_space, Actor& actor) const;
  std::vector<Subject> subjects_in(const std::string& name_space, const Tenant& owner) const;
  std::set<std::string> aliases_of(const Tenant& tenant, const Strings& own) const;
  void find_self_service(const std::string& name_space, const Tenant& owner, bool counts_accounts,
                         Rights& rights) const;

  const Policy& policy_;
  Roles roles_;
  /// The tenant of each namespace whose service accounts are bound.
  std::map<std::string, std::string> account_owners_;
  /// Those of ClusterRoleBindings are under the empty name.
  std::map<std::string, std::vector<Grant>> by_namespace_;
  /// By a person's or group's name, or by a service account's namespace.
  std::map<std::string, std::vector<Grant>> by_name_;
  std::set<Subject> administrators_;
};

}  // namespace gpulint::kubernetes
