#include "rules/queries.hpp"

namespace gpulint {

void mig_unsupported_gpu(const Scope& scope, Findings& findings) {
  report_mig_misses(scope, findings, kubernetes::MigMiss::Cause::unsupported);
  for (const MigLayout& layout : scope.cluster.mig_layouts) {
    findings.examined(layout.object, layout.span, layout.models.empty() ? "its GPU model is unknown" : "");
    const bool may_have_mig = any_of(layout.models, [](const catalog::GpuModel* each) { return each->has_mig; });
    if (layout.models.empty() || may_have_mig) continue;
    findings.add(layout.object, layout.doubts)
        .about(layout.name)
        .at(layout.span, "the MIG layout `{}` is set on the {}, which has no MIG", layout.name, layout.models[0]->name)
        .because(layout.model_source)
        .harm("no instance is ever made")
        .help("switch MIG off for these nodes; to share this model inside one trust domain, use time-slicing");
  }
}

}  // namespace gpulint
