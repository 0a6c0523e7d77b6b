#include "rules/queries.hpp"

namespace gpulint {
namespace {

void check_batch_scripts(const Cluster& cluster, Findings& findings) {
  if (cluster.pools.empty()) return;
  for (const Workload& script : cluster.workloads) {
    if (script.is_hypothetical()) continue;
    findings.examined(script);
    if (!script.obstacle) continue;
    const Obstacle& obstacle = *script.obstacle;
    findings.add(script, obstacle.doubts)
        .at(script.request_span(), "{} cannot be served: {}", script.title, obstacle.cause.text)
        .because(obstacle.cause)
        .harm("sbatch refuses the job, or it waits forever")
        .help("{}", obstacle.help);
  }
}

}  // namespace

void unschedulable_gpu_workload(const Scope& scope, Findings& findings) {
  if (scope.cluster.scheduler == Scheduler::slurm) check_batch_scripts(scope.cluster, findings);
  const bool describes_pools = any_of(scope.cluster.pools, [](const Pool& each) { return !each.is_assumed(); });
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    if (!workload.uses_gpu() || workload.is_hypothetical()) continue;
    if (!describes_pools && !is_refused_by_admission(workload)) continue;
    findings.examined(workload);
    if (!workload.obstacle || member.mig_miss) continue;
    const Obstacle& obstacle = *workload.obstacle;
    Fault& fault = findings.add(workload, obstacle.doubts)
                       .because(obstacle.cause)
                       .harm("its pods never start")
                       .help("{}", obstacle.help);
    if (!obstacle.nearest) {
      fault.at(workload.request_span(), "admission refuses the pods of {}: {}", workload.title, obstacle.cause.text);
    } else {
      fault.at(workload.request_span(), "no described pool takes {}: the nearest, {}, {}", workload.title,
               scope.cluster.pools[*obstacle.nearest].title, obstacle.cause.text);
    }
  }
}

}  // namespace gpulint
