// Questions that several rules ask of the model.
#pragma once

#include "engine/rule.hpp"

namespace gpulint {

/// Reports each workload that can meet another domain on a GPU divided this way.
void report_sharing(const Scope& scope, Findings& findings, Mechanism mechanism, std::string_view harm);

/// Names, in the fault, the tenants whose GPUs an unmanaged workload can reach.
void name_exposed_tenants(const Scope& scope, const Workload& workload, Fault& fault);

/// Reports each MIG request that cannot be met for this cause.
void report_mig_misses(const Scope& scope, Findings& findings, kubernetes::MigMiss::Cause cause);

/// The best-proven meeting of any two domains on a node; nothing if there is none.
std::optional<Meeting> any_node_meeting(const Scope& scope);

/// The placement on a soft mechanism that breaks the workload's hard SLO; null if there is none.
const Placement* soft_placement_under_hard_slo(const Workload& workload);

/// A placement's doubts, and that a job need not ask for what its partition offers.
inline Doubts doubts_of(const Placement& placement) {
  return placement.doubts | doubt_if(placement.request->optional, Doubt::optional_request);
}

/// Whether the workload belongs to a tenant that the policy declares, and uses GPUs.
inline bool is_declared_gpu_work(const Workload& workload) {
  return workload.tenant != nullptr && workload.tenant->declared && workload.uses_gpu();
}

}  // namespace gpulint
