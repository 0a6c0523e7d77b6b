// Puts one Slurm configuration, with its account dump and batch scripts, into the model.
#pragma once

#include "slurm/tenants.hpp"

namespace gpulint::slurm {

/// The files that go together.
struct Installation {
  Config config;
  const ClusterSettings* settings;
  std::optional<Accounts> accounts{};
  std::vector<Script> scripts{};
  /// The run holds a Kubernetes cluster too, so a tenant that lists only namespaces need not be one of Slurm's.
  bool is_beside_kubernetes = false;
};

struct BuiltCluster {
  /// Its name is left to the caller.
  Cluster cluster{};
  Facts facts{};
  Diagnostics diagnostics{};
};

BuiltCluster build_cluster(Installation installation, const Policy& policy);

}  // namespace gpulint::slurm
