// Questions that several rules ask of the model.
#pragma once

#include "engine/rule.hpp"

namespace gpulint {

/// Reports each workload that can meet another domain on a GPU divided this way. What a tenant merely could submit is
/// reported once for the tenant.
void report_sharing(const Scope& scope, Findings& findings, Mechanism mechanism, std::string_view harm);

/// Names, in the fault, the tenants whose GPUs an unmanaged workload can reach.
void name_exposed_tenants(const Scope& scope, const Workload& workload, Fault& fault);

/// Reports each MIG request that cannot be met for this cause.
void report_mig_misses(const Scope& scope, Findings& findings, kubernetes::MigMiss::Cause cause);

/// Lists each device plugin as examined, for a rule about its config.
void examine_plugin_configs(const Scope& scope, Findings& findings);

/// Reports what the reader has judged.
void report_judged(Findings& findings, const kubernetes::Judged& judged);

/// A placement's doubts, and that a job need not ask for what its partition offers.
inline Doubts doubts_of(const Placement& placement) {
  return placement.doubts | doubt_if(placement.request->optional, Doubt::optional_request);
}

/// Its tenant, if it uses GPUs, is more than a right to make pods, and the policy declares that tenant; otherwise null.
inline const Tenant* declared_gpu_tenant(const Cluster& cluster, const Workload& workload) {
  const Tenant* tenant = cluster.tenant_of(workload);
  if (tenant == nullptr || !tenant->declared) return nullptr;
  return workload.uses_gpu() && !workload.is_self_service ? tenant : nullptr;
}

inline bool is_refused_by_admission(const Workload& workload) {
  return workload.obstacle && !workload.obstacle->nearest;
}

/// No chart or operator completes the pod, so what it does not state is absent.
inline bool is_written_whole(const kubernetes::Pod& pod) {
  return !pod.origin.partial && !pod.origin.completed_elsewhere;
}

inline bool has_hard_slo(const Workload& workload) { return workload.slo.value == Slo::hard; }

inline bool are_all_internal(const Cluster& cluster) {
  return all_of(cluster.tenants, [](const Tenant& each) { return each.trust.value == Trust::internal; });
}

}  // namespace gpulint
