// What the API server makes of a pod: the changes of its admission plugins and policies, or their refusal.
#pragma once

#include "kubernetes/platform/platform.hpp"
#include "kubernetes/pod.hpp"

namespace gpulint::kubernetes {

/// How a pod is sent.
struct Asking {
  /// Who asks, and for what. With no `object`, that is made of the pod where a policy needs one.
  dynamic::Request request{};
  /// The policies that it meets. Those that mutate must be in the order in which they run.
  std::span<const dynamic::Step* const> steps{};
  /// The Namespace may be edited, so trails say how its labels were read.
  bool traces_scope = false;
};

/// The creation of a pod in the namespace, by someone unknown, with no trails.
Asking plain_asking(const Namespace& space);

/// What one step of admission said.
struct Ruling {
  Evidence cause{};
  /// Null for the API server's own plugins.
  const dynamic::Step* step = nullptr;
  /// Empty unless the request is traced.
  cel::Trail trail{};
};

struct AdmittedPod {
  /// With every change that is sure to be made.
  Pod pod;
  /// The same as policies see it, with the API's defaults; missing if there is no policy to see it.
  yaml::Node object{};
  /// What a plugin that may be off would add. Each carries its doubts.
  Selector unsure_selector{};
  std::vector<Toleration> unsure_tolerations{};
  /// Its cause is set if the pod is refused.
  Ruling refusal{};
  /// The first step that applies and is not understood.
  Ruling unknown{};
  /// Each policy that mutates, whether or not it changed anything. One that did has a cause.
  std::vector<Ruling> mutations{};
  /// The lines by which policies that are meant for such pods let it by.
  std::vector<Evidence> waivers{};
  /// If any, it may be refused.
  Doubts doubts{};

  /// The first of the `mutations` that changed the pod; null if none did.
  const Ruling* first_change() const;
};

/// The two phases of admission, each with its steps in Kubernetes' order.
AdmittedPod mutate(const Platform& platform, const Namespace& space, Pod pod, const Asking& asking);
AdmittedPod validate(const Platform& platform, const Namespace& space, AdmittedPod mutated, const Asking& asking);

/// Both phases, for a pod of the input or one that stands for a quota.
AdmittedPod admit(const Platform& platform, const Namespace& space, Pod pod);

}  // namespace gpulint::kubernetes
