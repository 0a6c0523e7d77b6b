#include "engine/rule.hpp"

namespace gpulint {

void slurm_exclusivity_ineffective(const Scope& scope, Findings& findings) {
  const slurm::Controls& controls = scope.slurm.controls;
  const slurm::Partition* shared = nullptr;
  for (const slurm::Partition& partition : scope.slurm.config.partitions) {
    if (!partition.serves_gpus()) continue;
    const bool is_exclusive =
        partition.exclusivity.value != slurm::Partition::Exclusivity::none && partition.exclusivity_doubts.empty();
    if (is_exclusive || partition.lost_exclusive_user)
      findings.examined(partition.id(), partition.exclusivity.span.otherwise(partition.span));
    if (is_exclusive) continue;
    shared = &partition;
    const bool is_cancelled = partition.settings.boolean("exclusiveuser") == true;
    if (!partition.lost_exclusive_user && !is_cancelled) continue;
    findings.add(partition.id(), partition.doubts)
        .at(partition.span, "partition {} {}", partition.name,
            is_cancelled ? "sets ExclusiveUser, but Exclusive= cancels it"
                         : "does not inherit ExclusiveUser from the DEFAULT line")
        .because(is_cancelled ? partition.exclusivity.span : partition.lost_exclusive_user, "{}",
                 is_cancelled ? "this has the last word" : "Slurm accepts this, and passes it to no partition")
        .harm("different users share its GPU nodes")
        .help("{}", is_cancelled ? "write Exclusive=USER" : "repeat ExclusiveUser=YES on this line");
  }
  if (controls.mcs.is_on()) findings.examined(scope.slurm.config.id(), controls.mcs_separates.span);
  if (shared == nullptr || controls.mcs_flaw.empty()) return;
  findings.add(scope.slurm.config.id(), controls.mcs.doubts)
      .about("mcs")
      .rated(Severity::warning)
      .at(controls.mcs_separates.span, "MCS {}", controls.mcs_flaw)
      .because(controls.mcs.span, "the plugin is chosen here")
      .harm("jobs of different tenants still share GPU nodes")
      .help("set MCSParameters=enforced,select, with mcs/account, mcs/group or mcs/user");
}

}  // namespace gpulint
