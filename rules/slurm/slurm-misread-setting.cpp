#include "engine/rule.hpp"

namespace gpulint {

void slurm_misread_setting(const Scope& scope, Findings& findings) {
  const slurm::Config& config = scope.slurm.config;
  const bool mentions_gpus =
      scope.slurm.has_gpus || !scope.slurm.gres_faults.empty() || config.lists("grestypes", {"gpu"}).is_on();
  if (config.is_complete && !mentions_gpus) return findings.not_applicable("the cluster has no GPUs");
  findings.examined(config.id(), config.span);
  for (const Fault& fault : config.misreads) findings.add(fault);
}

}  // namespace gpulint
