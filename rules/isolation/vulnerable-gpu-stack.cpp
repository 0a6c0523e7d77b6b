#include "catalog/advisories.hpp"
#include "engine/rule.hpp"

namespace gpulint {

void vulnerable_gpu_stack(const Scope& scope, Findings& findings) {
  const kubernetes::Stack& stack = scope.kubernetes.stack;
  for (const kubernetes::Component& component : stack.components) {
    const catalog::Version version = catalog::parse_version(component.version.value);
    findings.examined(component.object, component.version.span.otherwise(stack.span),
                      version.size() < 3 ? format("the {} version is unknown", component.name) : "");
    Strings cves;
    const catalog::Advisory* latest = nullptr;
    for (const catalog::Advisory& advisory : catalog::all_advisories()) {
      const bool holds =
          advisory.condition.empty() || (advisory.condition == "cdi" ? component.cdi : !stack.cdi_runtime);
      if (advisory.component != component.name || version.size() < 3 || version < advisory.introduced ||
          version >= catalog::parse_version(advisory.fixed) || !holds)
        continue;
      append(cves, advisory.cves);
      if (latest == nullptr || catalog::parse_version(advisory.fixed) > catalog::parse_version(latest->fixed))
        latest = &advisory;
    }
    if (latest == nullptr) continue;
    findings.add(component.object)
        .about(component.name)
        .at(component.version.span, "NVIDIA {} {}{} is affected by {}", component.name, component.version.value,
            component.shipped_by.empty() ? "" : format(", which operator {} ships,", component.shipped_by),
            prose_list(cves, 20))
        .harm("{}", latest->effect)
        .help("upgrade the {} to {} or later; the advisories are complete to {}", component.name, latest->fixed,
              catalog::advisories_complete_to());
  }
}

}  // namespace gpulint
