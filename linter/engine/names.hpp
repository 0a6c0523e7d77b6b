// What a name on the command line stands for: a tenant, a namespace, a workload's id, or its bare name.
#pragma once

#include "engine/model.hpp"

namespace gpulint {

/// What a name stands for in one cluster.
struct Named {
  const ClusterModel* model;
  /// Null for infrastructure, and where the namespace is unknown.
  const Tenant* tenant = nullptr;
  Workloads workloads{};
};

struct NameLookup {
  /// In the model's order of clusters; empty if the name is unknown.
  std::vector<Named> found{};
  /// If a bare name fits several workloads, their ids.
  Strings rival_ids{};
};

/// The meanings are tried in the order above, and the first that fits in any cluster counts in all.
NameLookup look_up(const Model& model, const std::string& name);

/// Every name that `look_up` knows, with workloads by their id or else by their bare name.
Strings known_names(const Model& model, bool by_id);

}  // namespace gpulint
