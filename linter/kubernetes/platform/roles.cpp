#include "kubernetes/platform/roles.hpp"

#include "kubernetes/trees.hpp"
#include "kyverno/delegation.hpp"
#include "objects/selector.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// Of the built-in roles, the rules that bear on admission.
const Node& built_in_roles() {
  static const Node roles = json_node(R"({
    "view": [],
    "edit": [{"apiGroups": [""], "resources": ["pods", "configmaps", "secrets"], "verbs": ["create", "patch"]},
             {"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["create"]}],
    "admin": [{"apiGroups": ["rbac.authorization.k8s.io"], "resources": ["rolebindings"], "verbs": ["create"]}],
    "system:kube-scheduler": [{"apiGroups": [""], "resources": ["bindings", "pods/binding"], "verbs": ["create"]}],
    "cluster-admin": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]})");
  return roles;
}

Node kyverno_admin_rule() {
  return json_node(R"({
    "apiGroups": ["kyverno.io", "policies.kyverno.io"], "verbs": ["*"],
    "resources": ["policies", "clusterpolicies", "namespacedvalidatingpolicies", "policyexceptions"]})");
}

/// Which of a rule's `resourceNames` leave a permission of use. A create names nothing, unless it is on a subresource.
enum class Names : uint8_t { none, any, own_namespace, cluster_admin };

/// Any of the verbs on any of the resources, in any of the groups, gives the right. All are separated by spaces.
struct Permission {
  Right right;
  std::string_view groups;
  std::string_view resources;
  std::string_view verbs;
  Names names = Names::none;
};

constexpr std::string_view changing_verbs = "delete deletecollection patch update";
constexpr std::string_view kyverno_groups = "kyverno.io policies.kyverno.io";

constexpr std::array permissions{
    Permission{Right::create_pods, "", "pods", "create"},
    Permission{Right::create_controllers, "", "replicationcontrollers", "create"},
    Permission{Right::create_controllers, "apps", "deployments replicasets daemonsets statefulsets", "create"},
    Permission{Right::create_controllers, "batch", "jobs cronjobs", "create"},
    Permission{Right::update_pods, "", "pods", "patch update"},
    Permission{Right::bind_by_subresource, "", "pods/binding", "create", Names::any},
    Permission{Right::bind_by_resource, "", "bindings", "create"},
    Permission{Right::edit_namespace, "", "namespaces", "patch update", Names::own_namespace},
    Permission{Right::edit_namespace_status, "", "namespaces/status", "patch update", Names::own_namespace},
    Permission{Right::edit_quotas, "", "resourcequotas", changing_verbs, Names::any},
    Permission{Right::grant_roles, rbac_group, "rolebindings", "create"},
    Permission{Right::add_policies, kyverno_groups, "policies namespacedmutatingpolicies", "create"},
    Permission{Right::add_exceptions, kyverno_groups, "policyexceptions", "create"},
};

/// With these, a subject can give itself every right wherever its binding counts.
constexpr std::array escalations{
    Permission{Right::change_cluster, rbac_group, "clusterroles", "bind", Names::cluster_admin},
    Permission{Right::change_cluster, rbac_group, "roles clusterroles", "escalate", Names::any},
};

/// These count only under a ClusterRoleBinding.
constexpr std::array wide_permissions{
    Permission{Right::change_cluster, "", "namespaces", "create patch update"},
    Permission{Right::change_cluster, "", "nodes nodes/status nodes/proxy", "create patch update", Names::any},
    Permission{Right::change_cluster, "", "users groups serviceaccounts", "impersonate", Names::any},
    Permission{Right::change_cluster, "node.k8s.io", "runtimeclasses", "create patch update", Names::any},
    Permission{Right::change_cluster, "admissionregistration.k8s.io",
               "validatingadmissionpolicies validatingadmissionpolicybindings mutatingadmissionpolicies "
               "mutatingadmissionpolicybindings validatingwebhookconfigurations mutatingwebhookconfigurations",
               changing_verbs, Names::any},
    Permission{Right::change_cluster, "admissionregistration.k8s.io",
               "mutatingadmissionpolicybindings mutatingwebhookconfigurations", "create"},
    Permission{Right::change_cluster, kyverno_groups, "clusterpolicies mutatingpolicies", "create"},
    Permission{Right::change_cluster, "mutations.gatekeeper.sh", "assign modifyset", "create"},
};

/// `*/status` stands for that subresource of every resource.
bool lists_any(const Node& list, std::string_view words) {
  for (std::string_view rest = words;; rest = after(rest, " ")) {
    const std::string_view word = before(rest, " ");
    const auto covers = [&](const Node& each) {
      const std::string& text = each.text();
      return text == "*" || text == word || (text.starts_with("*/") && word.ends_with(text.substr(1)));
    };
    if (any_of(list.items(), covers)) return true;
    if (word.size() == rest.size()) return false;
  }
}

bool allows(const Node& rule, const Permission& permission, const std::string& name_space) {
  if (!lists_any(rule["apiGroups"], permission.groups) || !lists_any(rule["resources"], permission.resources) ||
      !lists_any(rule["verbs"], permission.verbs)) {
    return false;
  }
  const Strings names = rule["resourceNames"].texts();
  if (names.empty() || permission.names == Names::any) return true;
  if (permission.names == Names::own_namespace) return has(names, name_space);
  return permission.names == Names::cluster_admin && has(names, "cluster-admin");
}

/// A resource is its kind in lower case, mostly in the plural.
bool lists_kind(const Node& resources, const std::string& kind) {
  const std::string name = lower(kind);
  const std::string stem = name.ends_with('y') ? name.substr(0, name.size() - 1) + "i" : name;
  return lists_any(resources, format("{0} {0}s {1}es", name, stem));
}

}  // namespace

Roles::Roles(const Inventory& inventory)
    : inventory_(inventory), admin_writes_policies_(kyverno::gives_policies_to_admins(inventory)) {
  for (const Object* role : inventory.of("Role", rbac_group)) {
    const std::span<const Node> rules = role->root["rules"].items();
    std::vector<Node>& all = rules_[format("{}/{}", role->name_space, role->name)];
    all.insert(all.end(), rules.begin(), rules.end());
  }
  for (const char* kind : {"RoleBinding", "ClusterRoleBinding"}) {
    for (const Object* binding : inventory.of(kind, rbac_group)) {
      const std::string& role = binding->root.at("roleRef.name").text();
      const bool exists = built_in_roles()[role].exists() || inventory.find("ClusterRole", role) != nullptr;
      if (!exists || rules_.contains("ClusterRole/" + role)) continue;
      std::set<std::string> seen;
      add_rules(role, seen, rules_["ClusterRole/" + role]);
    }
  }
}

/// `admin` takes in `edit`, and each of the two the roles that are labelled for it.
void Roles::add_rules(const std::string& role, std::set<std::string>& seen, std::vector<Node>& rules) const {
  if (!seen.insert(role).second) return;
  for (const Node& rule : built_in_roles()[role].items()) rules.push_back(rule);
  if (role == "admin" && admin_writes_policies_) rules.push_back(kyverno_admin_rule());
  if (role == "admin") add_rules("edit", seen, rules);
  if (role == "edit") add_rules("view", seen, rules);
  std::vector<Selector> selectors;
  if (is_one_of(role, {"admin", "edit", "view"})) {
    selectors.push_back({{format("{}/aggregate-to-{}", rbac_group, role), Operator::in, {"true"}}});
  }
  if (const Object* own = inventory_.find("ClusterRole", role)) {
    for (const Node& rule : own->root["rules"].items()) rules.push_back(rule);
    for (const Node& each : own->root.at("aggregationRule.clusterRoleSelectors").items()) {
      selectors.push_back(read_label_selector(each));
    }
  }
  if (selectors.empty()) return;
  for (const Object* part : inventory_.of("ClusterRole", rbac_group)) {
    const Labels labels = read_labels(part->root.at("metadata.labels"));
    if (any_of(selectors, [&](const Selector& each) { return selects(each, labels); })) {
      add_rules(part->name, seen, rules);
    }
  }
}

const std::vector<Node>* Roles::rules_of(const Object& binding) const {
  const Node& role = binding.root["roleRef"];
  const std::string& scope = role["kind"].text() == "Role" ? binding.name_space : role["kind"].text();
  return lookup(rules_, format("{}/{}", scope, role["name"].text()));
}

RightSet Roles::rights_by(const Object& binding, const std::string& name_space) const {
  RightSet rights;
  const std::vector<Node>* rules = rules_of(binding);
  if (rules == nullptr) return rights;
  const auto add = [&](std::span<const Permission> table) {
    for (const Permission& permission : table) {
      const auto gives_it = [&](const Node& rule) { return allows(rule, permission, name_space); };
      if (any_of(*rules, gives_it)) rights.set(static_cast<size_t>(permission.right));
    }
  };
  add(permissions);
  const bool is_wide = binding.kind == "ClusterRoleBinding";
  // Whoever can edit the namespace and bind pods there already gains nothing by granting itself more.
  const bool has_all_here = has_right(rights, Right::edit_namespace) && has_right(rights, Right::bind_by_resource);
  if (is_wide || !has_all_here) add(escalations);
  if (is_wide) add(wide_permissions);
  return rights;
}

bool Roles::lets_write(const Object& binding, const Object& object) const {
  const std::vector<Node>* rules = rules_of(binding);
  const auto covers_it = [&](const Node& rule) {
    const Strings names = rule["resourceNames"].texts();
    return lists_any(rule["apiGroups"], object.group) && lists_any(rule["verbs"], changing_verbs) &&
           lists_kind(rule["resources"], object.kind) && (names.empty() || has(names, object.name));
  };
  return rules != nullptr && any_of(*rules, covers_it);
}

}  // namespace gpulint::kubernetes
