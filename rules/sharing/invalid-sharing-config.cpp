#include "rules/queries.hpp"

namespace gpulint {

void invalid_sharing_config(const Scope& scope, Findings& findings) {
  examine_plugin_configs(scope, findings);
  for (const Fault& fault : scope.kubernetes.refused_configs) findings.add(fault);
}

}  // namespace gpulint
