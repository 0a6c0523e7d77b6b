#include "engine/rule.hpp"

namespace gpulint {

void slurm_gres_mismatch(const Scope& scope, Findings& findings) {
  const slurm::Config& config = scope.slurm.config;
  for (const Pool& pool : scope.cluster.pools) {
    findings.examined(pool.sources[0].object, pool.offers[0].span,
                      config.is_gres_complete ? "" : "gres.conf is not in the input whole");
  }
  for (const Fault& fault : scope.slurm.gres_faults) findings.add(fault);
}

}  // namespace gpulint
