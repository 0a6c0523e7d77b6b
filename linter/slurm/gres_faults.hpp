// Where slurm.conf and gres.conf disagree, so that GPUs vanish, a node drains or a daemon stops.
#pragma once

#include "slurm/facts.hpp"
#include "slurm/offers.hpp"

namespace gpulint::slurm {

std::vector<Fault> find_gres_faults(const Config& config, const Controls& controls,
                                    const std::vector<NodeGroup>& groups);

}  // namespace gpulint::slurm
