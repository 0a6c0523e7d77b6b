#include "engine/rule.hpp"

namespace gpulint {

void unschedulable_gpu_workload(const Scope& scope, Findings& findings) {
  const bool describes_pools = any_of(scope.cluster.pools, [](const Pool& each) { return !each.is_assumed(); });
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    if (!workload.uses_gpu() || member.is_stand_in || !describes_pools) continue;
    findings.examined(workload);
    if (!workload.obstacle || member.mig_miss) continue;
    const Obstacle& obstacle = *workload.obstacle;
    Fault& fault = findings.add(workload, obstacle.doubts)
                       .because(obstacle.cause)
                       .harm("its pods never start")
                       .help("{}", obstacle.help);
    if (obstacle.nearest == nullptr) {
      fault.at(workload.request_span(), "admission refuses the pods of {}: {}", workload.title, obstacle.cause.text);
    } else {
      fault.at(workload.request_span(), "no described pool takes {}: the nearest, {}, {}", workload.title,
               obstacle.nearest->title, obstacle.cause.text);
    }
  }
}

}  // namespace gpulint
