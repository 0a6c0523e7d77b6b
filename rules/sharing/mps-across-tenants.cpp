#include "rules/queries.hpp"

namespace gpulint {

void mps_across_tenants(const Scope& scope, Findings& findings) {
  report_sharing(scope, findings, Mechanism::mps,
                 scope.cluster.scheduler == Scheduler::slurm
                     ? "their jobs are given one device, and one can stall the other"
                     : "a fault in either process kills both, and MPS limits reserve nothing");
}

}  // namespace gpulint
