#include "engine/rule.hpp"

namespace gpulint {
namespace {

Fault& add_exposure(const Tenant& tenant, const Workload& workload, const Doubts& doubts, Findings& findings) {
  return findings.add(workload, doubts)
      .because(tenant.trust.span, "{} is declared confidential", tenant.name)
      .harm("whoever runs the host can read its data and models");
}

/// For a workload in a confidential VM.
void check_gpu_mode(const Cluster& cluster, const Tenant& tenant, const Workload& workload, Findings& findings) {
  const std::optional<Placement> open = cluster.firmest_placement(workload, [](const Placement& each) {
    const std::optional<ConfidentialMode>& mode = each.pool->confidential_mode.value;
    return mode && *mode < ConfidentialMode::ppcie;
  });
  if (!open) {
    const auto has_mode = [&](const Assignment& each) {
      return cluster.pools[each.pool].confidential_mode.value.has_value();
    };
    const bool is_known = !workload.assignments.empty() && all_of(workload.assignments, has_mode);
    findings.examined(workload.id, workload.request_span(),
                      is_known ? "" : "the input does not show the GPU's confidential mode");
    return;
  }
  const Located<std::optional<ConfidentialMode>>& mode = open->pool->confidential_mode;
  findings.examined(workload);
  add_exposure(tenant, workload, open->doubts, findings)
      .at(workload.request_span(), "{} is in a confidential VM, but can land on GPUs whose confidential mode is `{}`",
          workload.title, name_of(mode.value.value_or(ConfidentialMode::off)))
      .because(mode.span, "the mode is set here")
      .help("set the mode to `on`, in `ccManager.defaultMode` or the node label nvidia.com/cc.mode");
}

void report_plain_workload(const Cluster& cluster, const Tenant& tenant, const Workload& workload, Findings& findings) {
  findings.examined(workload);
  add_exposure(tenant, workload, workload.isolation.doubts, findings)
      .at(workload.request_span(), "{} of the confidential tenant {} runs at the {} tier, without a confidential GPU",
          workload.title, tenant.name, name_of(workload.isolation.tier.value))
      .help("{}", cluster.scheduler == Scheduler::slurm
                      ? "Slurm jobs are host processes; run this tenant's work in confidential VMs instead"
                      : "use a runtime class such as kata-qemu-nvidia-gpu-snp or -tdx, on GPUs in confidential mode");
}

}  // namespace

void confidential_without_tee(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  bool applies = false;
  for (const Tenant& tenant : cluster.tenants) {
    if (tenant.trust.value != Trust::confidential) continue;
    applies = true;
    for (const Workload& workload : cluster.workloads_of(tenant)) {
      if (!workload.uses_gpu() || workload.is_hypothetical()) continue;
      if (workload.isolation.tier.value == Tier::confidential_vm && !workload.isolation.cpu_only) {
        check_gpu_mode(cluster, tenant, workload, findings);
      } else {
        report_plain_workload(cluster, tenant, workload, findings);
      }
    }
  }
  if (!applies) findings.not_applicable("no tenant is declared confidential");
}

}  // namespace gpulint
