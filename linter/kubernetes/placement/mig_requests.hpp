#pragma once

#include "kubernetes/placement/scheduler.hpp"

namespace gpulint::kubernetes {

/// Why the workload's request for a MIG instance cannot be met; nothing if it can, or may.
std::optional<MigMiss> mig_miss(const Workload& workload, const Constraints& constraints, const Stack& stack,
                                const Cluster& cluster, const PodScheduler& scheduler);

}  // namespace gpulint::kubernetes
