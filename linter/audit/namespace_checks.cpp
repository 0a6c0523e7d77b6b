// What admission, RBAC and network policies do for each tenant's namespace, as checks.
#include "audit/steps.hpp"
#include "kubernetes/safeguards.hpp"

namespace gpulint::audit {
namespace {

using kubernetes::NamespaceSafeguards;
using kubernetes::Safeguard;

/// Those on admission come first, in the order of `Hazard`.
constexpr std::array namespace_check_ids{
    "refuses-privileged", "refuses-host-pid",     "refuses-host-ipc",  "refuses-host-network", "refuses-escalation",
    "refuses-root",       "refuses-capabilities", "refuses-host-path", "tenant-roles",         "namespace-ingress"};
constexpr size_t roles_check = kubernetes::hazard_count;
constexpr size_t ingress_check = roles_check + 1;

/// One sentence for all that a namespace lets in, so that the register has one entry for it.
std::string accepted_hazards(const NamespaceSafeguards& space) {
  Strings accepted;
  for (size_t i = 0; i < kubernetes::hazard_count; ++i) {
    if (space.refusals[i].holds == false) accepted.emplace_back(name_of(static_cast<kubernetes::Hazard>(i)));
  }
  return format("admission in namespace {} accepts {}", space.name, prose_list(accepted, kubernetes::hazard_count));
}

class NamespaceObserver {
 public:
  NamespaceObserver(const Outcome& outcome, const Cluster& cluster, std::vector<CheckResult>& checks)
      : cluster_(cluster), checks_(checks) {
    for (const Finding* each : all_findings(outcome)) {
      const bool stands = status_by(*each) <= Status::excepted && has(each->clusters, cluster.name);
      if (stands && each->rule == "missing-pod-security") open_admission_.try_emplace(each->object, each);
    }
  }

  void observe(const NamespaceSafeguards& space) {
    const std::string object = "Namespace/" + space.name;
    const Finding* const* finding = lookup(open_admission_, object);
    const std::string accepted = accepted_hazards(space);
    for (size_t i = 0; i < kubernetes::hazard_count; ++i) {
      Observation& seen = add(i, object, space.refusals[i]);
      if (seen.status != Status::fail) continue;
      seen.line.text = accepted;
      if (finding == nullptr) continue;
      seen.finding = *finding;
      seen.status = status_by(**finding);
    }
    if (space.roles) add(roles_check, object, *space.roles);
    add(ingress_check, object, space.ingress);
  }

  Observation& add(size_t check, const std::string& object, const Safeguard& safeguard) {
    Status status = Status::not_assessed;
    if (safeguard.holds) status = *safeguard.holds ? Status::pass : Status::fail;
    return checks_[check].observations.emplace_back(
        Observation{object, status, safeguard.line, nullptr, cluster_.name});
  }

 private:
  const Cluster& cluster_;
  std::vector<CheckResult>& checks_;
  /// By object.
  std::map<std::string, const Finding*> open_admission_;
};

}  // namespace

std::vector<CheckResult> observe_namespaces(const Audit& audit) {
  std::vector<CheckResult> checks;
  checks.reserve(namespace_check_ids.size());
  for (const char* id : namespace_check_ids) checks.push_back({.id = id, .needs = "the tenants' Namespace objects"});
  checks[roles_check].needs = "the RoleBindings and ClusterRoleBindings of tenants, with their roles";
  checks[ingress_check].needs = "the tenants' Namespace objects and network policies";

  const Model& model = audit.session.model;
  for (const ClusterModel& each : model.clusters) {
    const Cluster& cluster = each.cluster;
    const Inventory* inventory =
        first_where(model.inventories, [&](const Inventory& one) { return one.identity().name == cluster.name; });
    if (cluster.scheduler != Scheduler::kubernetes || inventory == nullptr) continue;
    const std::vector<NamespaceSafeguards> spaces =
        find_safeguards(*inventory, audit.session.policy, each.kubernetes, gpu_tenants(cluster));
    NamespaceObserver observer(audit.outcome, cluster, checks);
    for (const NamespaceSafeguards& space : spaces) observer.observe(space);
    const bool shows_roles = any_of(spaces, [](const NamespaceSafeguards& one) { return one.roles.has_value(); });
    if (spaces.empty() || shows_roles) continue;
    observer.add(roles_check, "Cluster/" + cluster.name,
                 {std::nullopt, {{}, "no role binding of a tenant is in the files"}});
  }
  return checks;
}

}  // namespace gpulint::audit
