// Which Slurm jobs go first, and which can be preempted.
#pragma once

#include "slurm/jobs.hpp"

namespace gpulint::slurm {

/// Sets the precedence of each job, and the priorities that the cluster offers. They are those of the QOS if these
/// differ, and otherwise the partitions' tiers.
void add_priorities(const Facts& facts, std::vector<Job>& jobs, Cluster& cluster);

}  // namespace gpulint::slurm
