// The rights that each role gives, of those that could take a pod past a wall.
#pragma once

#include <bitset>
#include <set>

#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

constexpr std::string_view rbac_group = "rbac.authorization.k8s.io";

enum class Right : uint8_t {
  create_pods,
  create_controllers,
  update_pods,
  bind_by_subresource,
  bind_by_resource,
  edit_namespace,
  edit_namespace_status,
  edit_quotas,
  /// To make role bindings, and so to give any service account there its own rights.
  grant_roles,
  /// To make Kyverno's namespaced policies, which mutate after all others; to make exceptions to any of its policies.
  add_policies,
  add_exceptions,
  /// Over nodes, runtime classes, admission, RBAC or other users.
  change_cluster,
};
constexpr size_t right_count = static_cast<size_t>(Right::change_cluster) + 1;
using RightSet = std::bitset<right_count>;

inline bool has_right(const RightSet& rights, Right right) { return rights[static_cast<size_t>(right)]; }

class Roles {
 public:
  explicit Roles(const Inventory& inventory);

  /// Whether the role that a binding names is built in, or in the input.
  bool is_known(const Object& binding) const { return rules_of(binding) != nullptr; }
  /// What the binding lets its subjects do in a namespace where it counts.
  RightSet rights_by(const Object& binding, const std::string& name_space) const;
  /// Whether it lets them change or delete this object.
  bool lets_write(const Object& binding, const Object& object) const;

 private:
  void add_rules(const std::string& role, std::set<std::string>& seen, std::vector<yaml::Node>& rules) const;
  const std::vector<yaml::Node>* rules_of(const Object& binding) const;

  const Inventory& inventory_;
  bool admin_writes_policies_;
  /// With aggregation followed, by `ClusterRole/name` or `namespace/name`.
  std::map<std::string, std::vector<yaml::Node>> rules_;
};

}  // namespace gpulint::kubernetes
