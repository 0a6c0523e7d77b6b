#include "rules/queries.hpp"

namespace gpulint {

void ignored_sharing_setting(const Scope& scope, Findings& findings) {
  examine_plugin_configs(scope, findings);
  for (const Fault& fault : scope.kubernetes.ignored_settings) findings.add(fault);
}

}  // namespace gpulint
