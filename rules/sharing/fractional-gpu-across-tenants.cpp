#include "rules/queries.hpp"

namespace gpulint {

void fractional_gpu_across_tenants(const Scope& scope, Findings& findings) {
  report_sharing(
      scope, findings, Mechanism::fractional,
      "a share is bookkeeping and no wall, so one can take the other's memory and compute, and a GPU fault hits both");
}

}  // namespace gpulint
