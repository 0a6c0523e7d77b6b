// A pod's constraints as the scheduler sees them, after admission has added to them.
#pragma once

#include "kubernetes/facts.hpp"
#include "kubernetes/pools/machine.hpp"
#include "kubernetes/tenancy.hpp"

namespace gpulint::kubernetes {

/// One alternative: an affinity term, under one Kueue flavor.
struct SchedulingAlternative {
  Selector needs{};
  std::vector<Toleration> tolerations{};
};

struct Constraints {
  std::vector<SchedulingAlternative> ways{};
  /// Set if the pod names its node, and so skips the scheduler.
  Span bound{};
  /// It may have tolerations that the input does not show.
  bool may_tolerate_more = false;
  /// Set if admission refuses the pod.
  Evidence refusal{};
};

class Admission {
 public:
  /// `is_managed` says that the input shows GPU tolerations being added, as on GKE, EKS and AKS.
  Admission(const Objects& objects, const ClusterSettings& settings, bool is_managed)
      : objects_(objects), settings_(settings), is_managed_(is_managed) {}

  /// `flavors` are the ResourceFlavors of which Kueue would inject one.
  Constraints admit(const PodWorkload& member, const Workload& workload, const Namespace& space,
                    const std::vector<const Object*>& flavors) const;

  /// What holds a tenant with these namespaces to some of the pools; nothing if any namespace is free.
  std::optional<Gate> gate(const std::vector<const Namespace*>& spaces, const std::vector<Pool>& pools,
                           const std::vector<NodeClass>& machines) const;

  /// The labels by which admission pins any tenant.
  Strings pinned_keys(Tenancy& tenancy) const;

 private:
  /// Unknown unless the policy lists the plugins.
  std::optional<bool> is_on(const char* plugin) const;
  Selector pinned_selector(const Namespace& space) const;
  std::vector<Toleration> annotated_tolerations(const Namespace& space, std::string_view name) const;

  const Objects& objects_;
  const ClusterSettings& settings_;
  bool is_managed_;
};

/// Whether a label or a taint's key belongs to GKE, EKS or AKS.
bool is_managed_cloud_key(std::string_view key);

}  // namespace gpulint::kubernetes
