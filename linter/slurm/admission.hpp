// Which partitions admit a tenant.
#pragma once

#include "slurm/tenants.hpp"

namespace gpulint::slurm {

/// The doubts with which the partition admits the tenant; nothing if it does not.
std::optional<Doubts> admits(const Facts& facts, const Partition& partition, const Identity& identity);

}  // namespace gpulint::slurm
