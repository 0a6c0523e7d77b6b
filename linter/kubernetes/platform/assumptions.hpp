// The one thing that a platform takes from the pods on it: signs of nodes and settings that the input does not show.
#pragma once

#include "kubernetes/pod.hpp"

namespace gpulint::kubernetes {

/// Values that something requires of node labels, each with the first place that does.
class SelectedLabels {
 public:
  using Values = std::map<std::string, Span>;

  void add(const Selector& selector);
  /// Where this value is required; nowhere if it is not.
  Span selects(std::string_view key, const std::string& value) const;
  /// Null if nothing tests the label at all.
  const Values* values_of(std::string_view key) const { return lookup(by_key_, key); }

 private:
  std::map<std::string, Values, std::less<>> by_key_;
};

struct Assumptions {
  /// Nodes with these labels, and that offer these resources, probably exist.
  SelectedLabels selected{};
  std::map<std::string, Span> resources{};
  /// Pods show that admission adds GPU tolerations.
  bool adds_gpu_tolerations = false;
};

Assumptions assume(std::span<const Pod> pods);

/// Whether a label or a taint's key belongs to GKE, EKS or AKS.
bool is_managed_cloud_key(std::string_view key);

}  // namespace gpulint::kubernetes
