// The settings of tenants' GPU pods, one check for each. Three rules report them, several to a finding.
#include "audit/steps.hpp"

namespace gpulint::audit {
namespace {

using yaml::Node;

constexpr const char* privilege_rule = "privileged-gpu-workload";
constexpr const char* host_rule = "gpu-workload-host-access";
constexpr const char* hardening_rule = "missing-security-context";

/// One place in a pod at which a setting is right or wrong.
struct Sighting {
  bool is_sound;
  /// The value that decides; missing if the default does.
  Node value;
  std::string shows;
  /// What a finding about it would have as its rule and detail. The rule is empty if none reports it.
  std::string rule{};
  std::string detail{};
};

struct ContainerView {
  std::string name;
  /// The container's `securityContext`, and the pod's.
  const Node& own;
  const Node& pod;

  const Node& inherited(std::string_view key) const { return own[key].otherwise(pod[key]); }
  bool is_privileged() const { return own["privileged"].boolean() == true; }
  Sighting hardening(bool is_sound, const Node& value, const char* sound, const char* unsound) const {
    return {is_sound, value, format("container {} {}", name, is_sound ? sound : unsound), hardening_rule, name};
  }
  Sighting privilege(const Node& value, std::string_view what) const {
    return {false, value, format("container {} {}", name, what), privilege_rule, name};
  }
};

Sighting sight_privilege(const ContainerView& container) {
  const Node& stated = container.own["privileged"];
  if (container.is_privileged()) return container.privilege(stated, "is privileged");
  const Node& escalation = container.own["allowPrivilegeEscalation"];
  if (!stated && escalation.boolean() == false) {
    return {true, escalation, "the API server refuses a privileged container that sets this"};
  }
  return {true, stated, format("container {} does not ask for privilege, which is off by default", container.name)};
}

Sighting sight_escalation(const ContainerView& container) {
  if (container.is_privileged()) return container.privilege(container.own["privileged"], "is privileged");
  const Node& value = container.own["allowPrivilegeEscalation"];
  return container.hardening(value.boolean() == false, value, "cannot gain privileges", "can gain privileges");
}

Sighting sight_user(const ContainerView& container) {
  const Node& user = container.inherited("runAsUser");
  const Node& value = user.integer() == 0 ? user : container.inherited("runAsNonRoot");
  return container.hardening(value.boolean() == true, value, "cannot start as root", "can run as root");
}

Sighting sight_capabilities(const ContainerView& container) {
  const Node& dropped = container.own.at("capabilities.drop");
  for (const Node& added : container.own.at("capabilities.add").items()) {
    if (added.text() == "NET_BIND_SERVICE") continue;
    Sighting sighting = container.privilege(added, "adds the capability " + added.text());
    if (!is_one_of(lower(added.text()), {"sys_admin", "cap_sys_admin", "all"})) sighting.rule.clear();
    return sighting;
  }
  const std::span<const Node> names = dropped.items();
  const Node* all = first_where(names, [](const Node& each) { return each.text() == "ALL"; });
  return container.hardening(all != nullptr, all != nullptr ? *all : dropped, "drops all capabilities",
                             "keeps the default capabilities");
}

Sighting sight_seccomp(const ContainerView& container) {
  const Node& type = container.inherited("seccompProfile")["type"];
  return container.hardening(type && type.text() != "Unconfined", type, "has a seccomp profile",
                             "has no seccomp profile");
}

Sighting sight_root_filesystem(const ContainerView& container) {
  const Node& value = container.own["readOnlyRootFilesystem"];
  return container.hardening(value.boolean() == true, value, "has a read-only root", "can write to its root");
}

struct PodCheck {
  const char* id;
  const char* rule;
  /// One of these is set: how to judge a container, or the pod's own field.
  Sighting (*of_container)(const ContainerView&);
  const char* field;
};

constexpr std::array pod_checks{
    PodCheck{"not-privileged", privilege_rule, sight_privilege, nullptr},
    PodCheck{"no-host-pid", host_rule, nullptr, "hostPID"},
    PodCheck{"no-host-ipc", host_rule, nullptr, "hostIPC"},
    PodCheck{"no-host-network", host_rule, nullptr, "hostNetwork"},
    PodCheck{"no-host-path", host_rule, nullptr, "volumes"},
    PodCheck{"no-escalation", hardening_rule, sight_escalation, nullptr},
    PodCheck{"non-root", hardening_rule, sight_user, nullptr},
    PodCheck{"drops-capabilities", hardening_rule, sight_capabilities, nullptr},
    PodCheck{"seccomp-profile", hardening_rule, sight_seccomp, nullptr},
    PodCheck{"read-only-root", hardening_rule, sight_root_filesystem, nullptr},
};

Sighting sight_host_namespace(const Node& spec, const std::string& field) {
  const Node& value = spec[field];
  const bool is_set = value.boolean() == true;
  const char* shows = is_set ? "is on" : "is not turned on, and is off by default";
  return {!is_set, value, format("{} {}", field, shows), host_rule, field};
}

std::vector<Sighting> sight_volumes(const Node& value) {
  std::vector<Sighting> sightings{{true, value, value ? "none of its volumes is a hostPath" : "it has no volumes"}};
  for (const Node& volume : value.items()) {
    const Node& host = volume["hostPath"];
    if (!host) continue;
    const std::string& path = host["path"].text();
    sightings.push_back({false, host["path"].otherwise(host), "it mounts " + path, host_rule, "hostPath " + path});
  }
  return sightings;
}

std::vector<Sighting> sight_field(const Node& spec, const std::string& field) {
  if (field == "volumes") return sight_volumes(spec[field]);
  return {sight_host_namespace(spec, field)};
}

class PodObserver {
 public:
  PodObserver(const Outcome& outcome, const std::string& cluster) {
    for (const Finding* each : all_findings(outcome)) {
      const bool is_about_pods = is_one_of(each->rule, {privilege_rule, host_rule, hardening_rule});
      if (is_about_pods && has(each->clusters, cluster)) findings_[each->object].push_back(each);
    }
  }

  /// A pod that asks for no GPU is examined only for privilege, and only if it takes that onto a GPU node.
  bool covers(const PodCheck& check, const kubernetes::PodWorkload& member, const Workload& workload) const {
    if (member.pod.origin.machine_tier && check.of_container != nullptr) return false;
    if (member.is_tenant_gpu_pod) return true;
    const FindingList* own = lookup(findings_, workload.id);
    return check.of_container == sight_privilege && own != nullptr;
  }

  /// The worst of the pod's places decides.
  Observation observe(const PodCheck& check, const kubernetes::Pod& pod, const Workload& workload) const {
    const bool is_hardening = check.rule == std::string_view(hardening_rule);
    const bool is_whole = !pod.origin.partial && !(is_hardening && pod.origin.completed_elsewhere);
    Observation worst{workload.id, Status::not_applicable};
    const auto consider = [&](const Sighting& sighting, Span otherwise) {
      Observation each = judge(sighting, workload, is_whole);
      each.line.span = sighting.value.span().otherwise(otherwise).otherwise(workload.span);
      each.is_unset = !sighting.value;
      if (each.status < worst.status) worst = std::move(each);
    };
    if (check.field != nullptr) {
      for (const Sighting& each : sight_field(pod.spec, check.field)) consider(each, pod.origin.spec.span());
      return worst;
    }
    for (const std::string_view list : {"containers", "initContainers", "ephemeralContainers"}) {
      if (is_hardening && list == "ephemeralContainers") continue;
      for (const Node& container : pod.spec[list].items()) {
        const Node& context = container["securityContext"];
        consider(check.of_container({container["name"].text_or("main"), context, pod.spec["securityContext"]}),
                 context.span().otherwise(container["name"].span()));
      }
    }
    if (worst.status != Status::not_applicable) return worst;
    return {workload.id, Status::not_assessed, {workload.span, "its containers are not in the files"}};
  }

 private:
  /// A rule that is switched off or lowered to a note changes no setting, so the check fails all the same.
  Observation judge(const Sighting& sighting, const Workload& workload, bool is_whole) const {
    if (!sighting.is_sound) {
      if (const Finding* finding = finding_of(sighting, workload)) {
        const Status status = status_by(*finding);
        if (status != Status::remark) return {workload.id, status, {{}, sighting.shows}, finding};
      }
    }
    if (sighting.value.is_placeholder()) {
      return {workload.id, Status::not_assessed, {{}, "a placeholder stands for it"}};
    }
    if (!is_whole) return {workload.id, Status::not_assessed, {{}, "a chart or an operator completes its pods"}};
    return {workload.id, sighting.is_sound ? Status::pass : Status::fail, {{}, sighting.shows}};
  }

  const Finding* finding_of(const Sighting& sighting, const Workload& workload) const {
    const FindingList* own = lookup(findings_, workload.id);
    if (own == nullptr) return nullptr;
    const Finding* worst = nullptr;
    for (const Finding* each : *own) {
      if (each->rule != sighting.rule || each->detail != sighting.detail) continue;
      if (worst == nullptr || status_by(*each) < status_by(*worst)) worst = each;
    }
    return worst;
  }

  std::map<std::string, FindingList> findings_;
};

}  // namespace

std::vector<CheckResult> observe_pods(const Audit& audit) {
  std::vector<CheckResult> checks;
  for (const PodCheck& check : pod_checks) {
    const RuleResult* rule = first_where(audit.rules, [&](const RuleResult& each) { return each.id == check.rule; });
    checks.push_back({.id = check.id, .needs = "tenant workloads that use a GPU", .rule = rule});
  }
  for (const ClusterModel& model : audit.session.model.clusters) {
    const PodObserver observer(audit.outcome, model.cluster.name);
    for (const kubernetes::PodWorkload& member : model.kubernetes.pods) {
      const Workload& workload = model.cluster.workloads[member.workload];
      for (size_t i = 0; i < pod_checks.size(); ++i) {
        if (!observer.covers(pod_checks[i], member, workload)) continue;
        checks[i].observations.push_back(observer.observe(pod_checks[i], member.pod, workload));
        checks[i].observations.back().cluster = model.cluster.name;
      }
    }
  }
  return checks;
}

}  // namespace gpulint::audit
