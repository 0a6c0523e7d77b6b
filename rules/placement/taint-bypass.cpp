#include "engine/rule.hpp"

namespace gpulint {

void taint_bypass(const Scope& scope, Findings& findings) {
  const bool knows_taints = any_of(scope.cluster.pools, [](const Pool& each) { return each.fenced.has_value(); });
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    if (workload.infrastructure || member.is_stand_in || !knows_taints) continue;
    findings.examined(workload.id, workload.span);
    if (!member.taint_bypass) continue;
    findings
        .add(workload,
             first_where(workload.reach, [&](const Reach& each) { return each.pool == member.bypassed; })->doubts)
        .at(member.taint_bypass.span, "{} {}", workload.title, member.taint_bypass.text)
        .label("it can land on {}", member.bypassed->title)
        .because(member.bypassed->span, "the GPU nodes are described here")
        .harm("the taint keeps nothing of this tenant's off those GPU nodes")
        .help("{}", member.pod->node_name.value.empty()
                        ? "tolerate only the taints that it needs; if it is infrastructure, list its namespace in "
                          "`system-namespaces`"
                        : "replace nodeName with a node selector, so that the scheduler decides");
  }
}

}  // namespace gpulint
