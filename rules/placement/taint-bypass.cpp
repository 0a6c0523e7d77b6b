#include "engine/rule.hpp"

namespace gpulint {

void taint_bypass(const Scope& scope, Findings& findings) {
  const bool knows_taints = any_of(scope.cluster.pools, [](const Pool& each) { return each.fenced.has_value(); });
  if (!knows_taints) return;
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    if (workload.infrastructure || workload.is_hypothetical()) continue;
    findings.examined(workload.id, member.pod.spec["tolerations"].span().otherwise(workload.request_span()));
    if (!member.taint_bypass) continue;
    const kubernetes::TaintBypass& bypass = *member.taint_bypass;
    const Pool& pool = scope.cluster.pools[bypass.pool];
    findings.add(workload, bypass.doubts)
        .at(bypass.how.span, "{} {}", workload.title, bypass.how.text)
        .label("it can land on {}", pool.title)
        .because(pool.span, "the GPU nodes are described here")
        .harm("the taint keeps nothing of this tenant's off those GPU nodes")
        .help("{}", member.pod.node_name.value.empty()
                        ? "tolerate only the taints that it needs; if it is infrastructure, list its namespace in "
                          "`system-namespaces`"
                        : "replace nodeName with a node selector, so that the scheduler decides");
  }
}

}  // namespace gpulint
