#include "engine/rule.hpp"

namespace gpulint {

void confidential_without_tee(const Scope& scope, Findings& findings) {
  if (!any_of(scope.cluster.tenants, [](const auto& each) { return each.second.trust.value == Trust::confidential; }))
    return findings.not_applicable("no tenant is declared confidential");
  for (const Workload& workload : scope.cluster.workloads) {
    if (workload.tenant == nullptr || workload.tenant->trust.value != Trust::confidential || !workload.uses_gpu())
      continue;
    const Placement* open = workload.firmest_placement([](const Placement& each) {
      return !is_one_of(each.pool->confidential_mode.value, {"", "on", "ppcie"});
    });
    const bool mode_unknown = workload.placements.empty() || any_of(workload.placements, [](const Placement& each) {
                                return each.pool->confidential_mode.value.empty();
                              });
    const bool in_confidential_vm = workload.tier.value == Tier::confidential_vm && !workload.cpu_only_confidential;
    findings.examined(workload.id, workload.request_span(),
                      in_confidential_vm && open == nullptr && mode_unknown
                          ? "the input does not show the GPU's confidential mode"
                          : "");
    if (in_confidential_vm && open == nullptr) continue;
    Fault& fault = findings.add(workload, in_confidential_vm ? open->doubts : workload.tier_doubts)
                       .because(workload.tenant->trust.span, "{} is declared confidential", workload.tenant->name)
                       .harm("whoever runs the host can read its data and models");
    if (in_confidential_vm) {
      fault
          .at(workload.request_span(),
              "{} is in a confidential VM, but can land on GPUs whose confidential mode is `{}`", workload.title,
              open->pool->confidential_mode.value)
          .because(open->pool->confidential_mode.span, "the mode is set here")
          .help("set the mode to `on`, in `ccManager.defaultMode` or the node label nvidia.com/cc.mode");
    } else {
      fault
          .at(workload.request_span(),
              "{} of the confidential tenant {} runs at the {} tier, without a confidential GPU", workload.title,
              workload.tenant->name, name_of(workload.tier.value))
          .help("{}",
                scope.cluster.scheduler == Scheduler::slurm
                    ? "Slurm jobs are host processes; run this tenant's work in confidential VMs instead"
                    : "use a runtime class such as kata-qemu-nvidia-gpu-snp or -tdx, on GPUs in confidential mode");
    }
  }
}

}  // namespace gpulint
