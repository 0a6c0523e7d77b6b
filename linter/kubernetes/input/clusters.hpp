// Decides which objects are deployed to one cluster.
#pragma once

#include "kubernetes/input/units.hpp"

namespace gpulint::kubernetes {

/// `--namespace NS` or, with a path, `--namespace NS=PATH`.
struct NamespaceOption {
  std::string name_space;
  std::string path{};
};

struct ClusterInput {
  std::string name;
  const ClusterSettings* settings;
  std::vector<Object> objects{};
  /// Files that join several clusters on a tie, with how many.
  std::map<const SourceFile*, size_t> guessed_files{};
  /// For an inferred cluster, the `paths` that would state it in the policy.
  Strings paths{};
};

/// Names are relative to `folder`.
std::vector<ClusterInput> divide_into_clusters(std::vector<Unit> units, const Policy& policy,
                                               const std::vector<NamespaceOption>& namespaces,
                                               const std::string& folder);

}  // namespace gpulint::kubernetes
