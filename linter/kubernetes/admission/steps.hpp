// The steps of admission, one file each. admission.cpp has their order.
#pragma once

#include <functional>

#include "kubernetes/admission/admission.hpp"

namespace gpulint::kubernetes {

/// A pod on its way through the steps.
class PodReview {
 public:
  PodReview(const Platform& on_platform, const Namespace& in_space, const Asking& as_asked, AdmittedPod so_far)
      : platform(on_platform), space(in_space), asking(as_asked), result(std::move(so_far)), spec_(result.pod.spec) {}

  /// The pod as it was submitted, until `settle` is called.
  const Pod& pod() const { return result.pod; }
  /// With the changes so far.
  const yaml::Node& spec() const { return spec_; }

  void set_spec(yaml::Node changed) { spec_ = std::move(changed); }
  /// Adds to `nodeSelector`. A pod that gives the label another value is refused, in the name of `by`.
  void require(const Requirement& requirement, const char* by);
  /// `seconds` is its `tolerationSeconds`, if it has one.
  void tolerate(const Toleration& toleration, const char* seconds = nullptr);
  /// The first refusal is final. `reads` gives what it rests on, and is called only for a traced request.
  void refuse(Evidence why, const std::function<cel::Trail()>& reads);
  void doubt(const Doubts& doubts) { result.doubts |= doubts; }
  /// Reads the changes into `pod`, for the steps that follow.
  void settle();
  /// Whether the pod has, or has been given, a toleration that `accept` takes.
  bool has_toleration(const std::function<bool(const yaml::Node&)>& accept) const;
  /// Whether a refusal for what the pod lacks can be believed. Something that gpulint does not see may add it.
  bool is_whole() const;

  const Platform& platform;
  const Namespace& space;
  const Asking& asking;
  AdmittedPod result;

 private:
  yaml::Node spec_;
  std::vector<yaml::Node> added_tolerations_;
};

/// The path of a field of the request's pod spec.
cel::Path in_spec(std::string_view key);
/// Which of `restricting_annotations` the request's namespace has.
cel::Trail annotation_reads();

/// That of the first container's limits.
inline cel::Path first_limits() { return {"object", "spec", "containers", "[0]", "resources", "limits"}; }
/// Whether the first container names the resource, and whether it asks for none of it.
cel::Trail limit_reads(std::string_view resource);
/// Whether each container names CPU or memory, which decides whether the pod is BestEffort.
cel::Trail compute_reads(const Pod& pod);

/// An item of `tolerations` that reads as this toleration, at its place.
yaml::Node toleration_tree(const Toleration& toleration);

/// A pod is given a toleration for each of these, unless one of its own covers it.
constexpr std::array default_toleration_keys{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"};

/// The class that the pod names, or else the cluster's default; empty if there is neither.
std::string priority_class_of(const PodReview& review);
/// The spec with the class and the priority that the Priority plugin gives it.
yaml::Node with_priority(const yaml::Node& spec, const PodReview& review);
/// The priority classes that every cluster has.
constexpr std::array system_priority_classes{"system-cluster-critical", "system-node-critical"};
/// The class of a pod that names none; null if there is no default. Of several, the API server takes the lowest.
const Object* default_priority_class(const Inventory& inventory);

/// The spec with the volume and the mounts that the ServiceAccount plugin adds.
yaml::Node with_account_token(const yaml::Node& spec);

/// The Pod as the API server would show it to a policy now.
yaml::Node pod_object(const PodReview& review);

void apply_limit_ranges(PodReview& review);
void apply_namespace_selector(PodReview& review);
void add_default_tolerations(PodReview& review);
void add_namespace_tolerations(PodReview& review);
void tolerate_extended_resources(PodReview& review);
void apply_runtime_class(PodReview& review);

void apply_mutating_policies(PodReview& review);
void check_pod_security(PodReview& review);
void check_validating_policies(PodReview& review);
void check_toleration_whitelist(PodReview& review);
void check_pod_quota(PodReview& review);

}  // namespace gpulint::kubernetes
