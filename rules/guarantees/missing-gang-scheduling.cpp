#include "engine/rule.hpp"

namespace gpulint {

void missing_gang_scheduling(const Scope& scope, Findings& findings) {
  if (scope.kubernetes.jobs.empty()) findings.not_applicable("no GPU job spans several pods");
  for (const kubernetes::CoupledJob& job : scope.kubernetes.jobs) {
    const Workload& workload = scope.cluster.workloads[job.workload];
    const Tenant* tenant = scope.cluster.tenant_of(workload);
    findings.examined(workload.name.object(), job.pods_span);
    const bool too_small = job.gang_size.value && *job.gang_size.value < job.pods;
    if (job.is_ganged && !too_small) continue;
    const std::string title = format("{} {}", workload.name.kind, workload.name.name);
    Fault& fault = findings.add(workload.name.object())
                       .rated(Severity::note, tenant == nullptr || !tenant->declared)
                       .harm("the pods that start hold GPUs while they wait, and two such jobs can block each other");
    if (tenant != nullptr) fault.owned_by(*tenant);
    if (too_small) {
      fault
          .at(job.gang_size.span, "{} has {} GPU pods, but its gang is only {}", title, job.pods,
              job.gang_size.value.value_or(0))
          .help("raise it to {}", job.pods);
    } else {
      fault.at(workload.span, "{} has {} GPU pods and can start in part", title, job.pods)
          .help("admit it whole: label it kueue.x-k8s.io/queue-name, or use a gang scheduler such as Volcano or KAI");
    }
  }
}

}  // namespace gpulint
