#include "rules/queries.hpp"

namespace gpulint {

void hard_slo_on_soft_sharing(const Scope& scope, Findings& findings) {
  for (const Workload& workload : scope.cluster.workloads) {
    if (workload.slo.value == Slo::hard) findings.examined_landing(workload, false);
    if (const std::optional<Placement> soft = soft_placement_under_hard_slo(scope.cluster, workload)) {
      findings.add(workload, doubts_of(*soft))
          .at(soft->request->span, "{} is promised a hard SLO but can land on {}", workload.title,
              in_words(soft->mechanism()))
          .label("it can land on {}", soft->pool->title)
          .because(soft->weakest_layer()->source)
          .because(workload.slo.span, "the promise")
          .because(soft->pool->is_assumed() ? Span() : soft->pool->span, "the nodes are described here")
          .harm("any neighbour on that GPU can slow it or run it out of memory")
          .help("request a MIG instance or a whole GPU on a pool that does not share them, or declare the SLO soft");
    }
  }
  if (!any_of(scope.cluster.workloads, [](const Workload& each) { return each.slo.value == Slo::hard; }))
    findings.not_applicable("no workload has a hard SLO");
}

}  // namespace gpulint
