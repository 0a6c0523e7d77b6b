// The limits of the account tree and of QOS that cap a Slurm job's GPUs.
#pragma once

#include "slurm/jobs.hpp"

namespace gpulint::slurm {

/// Adds the GPU limits that bear on the tenants and jobs to the cluster's quotas, and sets the cap of each request.
void add_quotas(const Facts& facts, std::vector<Job>& jobs, Cluster& cluster);

}  // namespace gpulint::slurm
