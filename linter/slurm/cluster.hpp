// Puts one Slurm configuration, with its account dump and batch scripts, into the model.
#pragma once

#include "slurm/tenants.hpp"

namespace gpulint::slurm {

/// `facts` holds the config and the accounts. It and `cluster` point into each other, and must stay where they are.
void build_cluster(const std::vector<Script>& scripts, const Policy& policy, const ClusterSettings& settings,
                   Cluster& cluster, Facts& facts, Diagnostics& diagnostics);

}  // namespace gpulint::slurm
