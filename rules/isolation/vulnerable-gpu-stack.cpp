#include "catalog/advisories.hpp"
#include "rules/fixes.hpp"

namespace gpulint {
namespace {

/// Some flaws need CDI, and others the legacy runtime.
bool meets_condition(const catalog::Advisory& advisory, const kubernetes::Component& component,
                     const kubernetes::Stack& stack) {
  if (advisory.condition.empty()) return true;
  return advisory.condition == "cdi" ? component.cdi : !stack.cdi_runtime;
}

/// What the advisories say of one component.
struct KnownFlaws {
  Strings cves;
  /// The advisory that is fixed last; null if none applies.
  const catalog::Advisory* latest = nullptr;
};

KnownFlaws known_flaws(const kubernetes::Component& component, const catalog::Version& version,
                       const kubernetes::Stack& stack) {
  KnownFlaws flaws;
  for (const catalog::Advisory& advisory : catalog::all_advisories()) {
    if (advisory.component != component.name || !meets_condition(advisory, component, stack)) continue;
    const catalog::Version fixed = catalog::parse_version(advisory.fixed);
    if (version < advisory.introduced || version >= fixed) continue;
    append(flaws.cves, advisory.cves);
    if (flaws.latest == nullptr || fixed > catalog::parse_version(flaws.latest->fixed)) flaws.latest = &advisory;
  }
  return flaws;
}

}  // namespace

void vulnerable_gpu_stack(const Scope& scope, Findings& findings) {
  const kubernetes::Stack& stack = scope.kubernetes.stack;
  for (const kubernetes::Component& component : stack.components) {
    const catalog::Version version = catalog::parse_version(component.version.value);
    const Span span = component.version.span.otherwise(stack.span);
    if (version.size() < 3) {
      findings.examined(component.object, span, format("the {} version is unknown", component.name));
      continue;
    }
    findings.examined(component.object, span);
    const KnownFlaws flaws = known_flaws(component, version, stack);
    if (flaws.latest == nullptr) continue;
    // The operator leaves its default driver out where a node's image brings one, which no file shows.
    const bool may_be_unused = component.name == "driver" && !component.shipped_by.empty();
    findings.add(component.object)
        .rated(Severity::note, may_be_unused)
        .about(component.name)
        .facets(flaws.cves)
        .fixed_by(upgrade_of(component, stack))
        .at(component.version.span, "NVIDIA {} {}{} is affected by {}", component.name, component.version.value,
            component.shipped_by.empty() ? "" : format(", which operator {} ships,", component.shipped_by),
            prose_list(flaws.cves, 20))
        .harm("{}", flaws.latest->effect)
        .help("upgrade the {} to {} or later; the advisories are complete to {}", component.name, flaws.latest->fixed,
              catalog::advisories_complete_to());
  }
}

}  // namespace gpulint
