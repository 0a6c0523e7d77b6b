// What keeps Slurm jobs on different nodes: `--exclusive`, exclusive partitions and MCS.
#pragma once

#include "slurm/jobs.hpp"

namespace gpulint::slurm {

/// Gives each job's workload its repulsions. The jobs must be all of the cluster's, in its order.
void add_repulsions(const Facts& facts, std::vector<Job>& jobs);

}  // namespace gpulint::slurm
