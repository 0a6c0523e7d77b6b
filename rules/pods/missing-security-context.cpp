#include "engine/rule.hpp"

namespace gpulint {

void missing_security_context(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    if (!member.is_tenant_gpu_pod() || member.pod->machine_tier) continue;
    const bool is_whole = !member.pod->partial && !member.pod->completed_elsewhere;
    for (const kubernetes::Container& container : member.pod->containers) {
      findings.examined(member.workload->id, container.security_context.otherwise(container.span),
                        is_whole ? "" : "a chart or an operator completes its pods");
      if (!is_whole || container.gaps.empty()) continue;
      Strings missing;
      Span span = container.security_context.otherwise(container.span);
      Fault& fault = findings.add(*member.workload).about(container.name);
      for (const kubernetes::Gap& gap : container.gaps) {
        missing.push_back(gap.setting);
        if (gap.misplaced)
          fault.see(gap.span, "`{}` has no effect on the pod; it belongs on the container",
                    before(before(gap.setting, ":"), "."));
        span = gap.misplaced ? span : gap.span.otherwise(span);
      }
      fault.at(span, "container {} of {} lacks {}", container.name, member.workload->title, prose_list(missing))
          .harm("code in it starts with more of the kernel in reach than GPU work needs")
          .help("set {} in the container's securityContext", missing.size() == 1 ? "it" : "them");
    }
  }
}

}  // namespace gpulint
