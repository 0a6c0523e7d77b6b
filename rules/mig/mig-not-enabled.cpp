#include "rules/queries.hpp"

namespace gpulint {

void mig_not_enabled(const Scope& scope, Findings& findings) {
  report_mig_misses(scope, findings, kubernetes::MigMiss::Cause::not_enabled);
}

}  // namespace gpulint
