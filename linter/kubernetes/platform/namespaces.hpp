// A namespace, and what admission does to the pods in it.
#pragma once

#include "dynamic/pod_security.hpp"
#include "dynamic/step.hpp"
#include "kubernetes/platform/access.hpp"
#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

/// Whether each of the API server's optional admission plugins is on; unknown unless the input shows it.
struct AdmissionPlugins {
  std::optional<bool> pod_node_selector{};
  std::optional<bool> pod_toleration_restriction{};
  std::optional<bool> extended_resource_toleration{};
};

/// `adds_gpu_tolerations` says that the input shows it happening, as on GKE, EKS and AKS.
AdmissionPlugins admission_plugins(const ClusterSettings& settings, bool adds_gpu_tolerations);

/// The only tolerations that the pods of a namespace may have.
struct TolerationWhitelist {
  std::vector<Toleration> allowed;
  Span span;
  /// If any, the list may not be in force.
  Doubts doubts{};

  bool allows(const Toleration& toleration) const;
};

/// A step that the people of a namespace can delete, override or be excused from.
struct UndoableStep {
  const dynamic::Step* step;
  /// The right by which they can.
  Evidence means;
};

struct Namespace {
  std::string name;
  /// Nowhere if the Namespace object is not in the input.
  Span span{};
  Labels labels{};
  Labels annotations{};
  /// Annotations about which the copies of its object disagree.
  Strings disputed{};

  /// Nothing for a system namespace, and for an unknown one.
  std::optional<Tenant> owner{};
  bool is_system = false;

  /// What its LimitRanges give a container that states no limit: their `default`, or else their `max`.
  yaml::Node default_limits{};
  /// These carry doubts where their plugin may be off.
  Selector node_selector{};
  std::vector<Toleration> default_tolerations{};
  std::optional<TolerationWhitelist> whitelist{};
  /// The line of a quota that allows no pods at all.
  Span no_pods{};
  /// The ResourceQuotas that allow none of something.
  std::vector<const Object*> zero_quotas{};
  /// The Capsule Tenant that owns it, or null.
  const Object* capsule = nullptr;

  // The platform fills in the rest.
  /// As admission sees it; missing unless a policy or the tenant itself may have to do with it.
  yaml::Node object{};
  /// Those that can apply there, in the order in which they run.
  std::vector<const dynamic::Step*> steps{};
  /// Equal for namespaces that the steps' selectors treat alike.
  std::string scope{};
  Rights rights{};
  /// Among `steps`.
  std::vector<UndoableStep> undoable{};

  bool is_declared() const { return owner && owner->declared; }
  /// The level that Pod Security Admission enforces there.
  Located<dynamic::PodSecurityLevel> pod_security() const;
  /// The line that restricts where its pods can go, if any does.
  Evidence restriction() const;
};

/// Whether the spec of a ResourceQuota counts only some of its namespace's pods.
inline bool has_scopes(const yaml::Node& quota) { return quota["scopes"] || quota["scopeSelector"]; }

constexpr std::string_view pod_security_label = "pod-security.kubernetes.io/enforce";

/// The annotations by which the API server's own plugins restrict a namespace.
constexpr std::array restricting_annotations{
    "openshift.io/node-selector", "scheduler.alpha.kubernetes.io/node-selector",
    "scheduler.alpha.kubernetes.io/defaultTolerations", "scheduler.alpha.kubernetes.io/tolerationsWhitelist"};

/// Fills in the selector and the tolerations that admission holds the namespace to.
void read_restrictions(const AdmissionPlugins& plugins, Namespace& space);

/// Gives the namespace the labels and annotations of this object, and the restrictions that follow from them.
void edit_marks(const AdmissionPlugins& plugins, const yaml::Node& edited, Namespace& space);

}  // namespace gpulint::kubernetes
