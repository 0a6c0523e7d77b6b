#include "rules/queries.hpp"

namespace gpulint {

void time_slicing_across_tenants(const Scope& scope, Findings& findings) {
  report_sharing(scope, findings, Mechanism::time_slicing,
                 "nothing divides the GPU's memory, so one can run the other out of it, and a GPU fault hits both");
}

}  // namespace gpulint
