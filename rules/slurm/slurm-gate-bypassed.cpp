#include "engine/rule.hpp"

namespace gpulint {

void slurm_gate_bypassed(const Scope& scope, Findings& findings) {
  for (const slurm::Partition& partition : scope.slurm.config.partitions) {
    if (!partition.serves_gpus() || partition.gate() == nullptr) continue;
    findings.examined(partition.id(), partition.gate()->span,
                      scope.slurm.config.is_complete ? "" : "other partitions may be missing from the input");
  }
  for (const slurm::Overlap& overlap : scope.slurm.overlaps) {
    const slurm::Partition& restricted = scope.slurm.config.partitions[overlap.restricted];
    const slurm::Partition& open = scope.slurm.config.partitions[overlap.open];
    const bool scavenges = scope.slurm.controls.preempts_by_tier.is_on() && open.tier.value < restricted.tier.value &&
                           is_one_of(open.preempt_mode.value, {"cancel", "requeue"});
    findings.add(open.id(), restricted.doubts | open.doubts)
        .about(restricted.name)
        .rated(Severity::note, scavenges)
        .at(open.settings.span("nodes"),
            "the GPU nodes {} of the restricted partition {} are also in the open partition {}",
            scope.cluster.pools[overlap.pool].title, restricted.name, open.name)
        .because(restricted.gate()->span, "the gate")
        .harm("{}", scavenges ? "anyone can run there until the owners preempt them" : "anyone can run there")
        .help("take those nodes out of {}, or gate it too", open.name);
  }
}

}  // namespace gpulint
