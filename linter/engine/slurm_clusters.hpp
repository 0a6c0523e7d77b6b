// Decides which of Slurm's files, account dumps and batch scripts make one cluster.
#pragma once

#include "engine/inputs.hpp"
#include "slurm/cluster.hpp"

namespace gpulint {

std::vector<slurm::BuiltCluster> build_slurm_clusters(Workspace& workspace, const Policy& policy, SlurmInputs inputs,
                                                      Diagnostics& diagnostics);

}  // namespace gpulint
