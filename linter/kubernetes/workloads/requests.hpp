// What a pod asks of GPUs: by resource, by annotation, by claim, or past the scheduler altogether.
#pragma once

#include "kubernetes/facts.hpp"
#include "kubernetes/tenancy.hpp"

namespace gpulint::kubernetes {

/// Sets the workload's requests, tier and `unmanaged`, and the member's accesses.
void read_gpu_use(PodWorkload& member, Workload& workload, const Namespace& space, const Objects& objects,
                  const Stack& stack, Diagnostics& diagnostics);

/// A request that no ResourceQuota can count: a fraction in an annotation, or a hand-run MPS client.
bool is_unmetered(const Request& request);

}  // namespace gpulint::kubernetes
