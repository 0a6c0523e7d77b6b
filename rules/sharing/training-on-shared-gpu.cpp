#include "engine/rule.hpp"

namespace gpulint {

void training_on_shared_gpu(const Scope& scope, Findings& findings) {
  for (const Workload& workload : scope.cluster.workloads) {
    if (!workload.distributed) continue;
    findings.examined_landing(workload);
    const std::optional<Placement> divided =
        scope.cluster.placement_on(workload, [](Mechanism each) { return each != Mechanism::whole; });
    if (!divided) continue;
    findings.add(workload, divided->doubts)
        .at(divided->request->span, "{} is distributed training, and can land on GPUs divided by {}", workload.title,
            in_words(divided->mechanism()))
        .label("it can land on {}", divided->pool->title)
        .because(divided->weakest_layer()->source)
        .because(workload.distributed)
        .harm("every step waits for its slowest worker")
        .help("request whole GPUs, and select a pool that does not divide them");
  }
}

}  // namespace gpulint
