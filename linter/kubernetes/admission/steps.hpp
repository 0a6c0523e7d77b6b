// The steps of admission, one file each. admission.cpp has their order.
#pragma once

#include "kubernetes/admission/admission.hpp"

namespace gpulint::kubernetes {

/// A pod on its way through the steps.
class PodReview {
 public:
  PodReview(const Platform& on_platform, const Namespace& in_space, Pod pod)
      : platform(on_platform), space(in_space), result_{std::move(pod)}, spec_(result_.pod.spec) {}

  /// The pod as it was submitted, until `settle` is called.
  const Pod& pod() const { return result_.pod; }
  /// With the changes so far.
  const yaml::Node& spec() const { return spec_; }

  void set_spec(yaml::Node changed) { spec_ = std::move(changed); }
  /// Adds to `nodeSelector`. A pod that gives the label another value is refused, in the name of `by`.
  void require(const Requirement& requirement, const char* by);
  void tolerate(const Toleration& toleration);
  /// The first refusal is final.
  void refuse(Evidence why);
  void doubt(const Doubts& doubts) { result_.doubts |= doubts; }

  /// Reads the changes into `pod`, for the validating steps.
  void settle();
  AdmittedPod finish() && { return std::move(result_); }

  const Platform& platform;
  const Namespace& space;

 private:
  AdmittedPod result_;
  yaml::Node spec_;
  std::vector<yaml::Node> added_tolerations_;
};

/// An item of `tolerations` that reads as this toleration, at its place.
yaml::Node toleration_tree(const Toleration& toleration);

void apply_limit_ranges(PodReview& review);
void apply_namespace_selector(PodReview& review);
void add_default_tolerations(PodReview& review);
void add_namespace_tolerations(PodReview& review);
void tolerate_extended_resources(PodReview& review);
void apply_runtime_class(PodReview& review);

void check_toleration_whitelist(PodReview& review);
void check_pod_quota(PodReview& review);

}  // namespace gpulint::kubernetes
