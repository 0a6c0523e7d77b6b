#include "rules/queries.hpp"

namespace gpulint {

void mig_profile_unavailable(const Scope& scope, Findings& findings) {
  report_mig_misses(scope, findings, kubernetes::MigMiss::Cause::unavailable);
}

}  // namespace gpulint
