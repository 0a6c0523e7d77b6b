#include "engine/rule.hpp"

namespace gpulint {

void mig_geometry_invalid(const Scope& scope, Findings& findings) {
  // Where the number of GPUs is unknown, a layout must at least fit the largest node there is.
  constexpr int64_t most_gpus = 16;
  for (const MigLayout& layout : scope.cluster.mig_layouts) {
    findings.examined(layout.object, layout.span, layout.gpus ? "" : "the number of GPUs on the node is unknown");
    const int64_t gpus = layout.gpus.value_or(most_gpus);
    const catalog::GpuModel* model = catalog::misfit_model(layout.models, layout.cut, gpus);
    if (model == nullptr) continue;
    std::string place = layout.models.empty() ? "any GPU" : "the " + model->name;
    if (gpus != 1) place = format("{} GPUs of {}", gpus, layout.models.empty() ? "any model" : place);
    findings.add(layout.object, layout.doubts)
        .about(layout.name)
        .at(layout.span, "the MIG layout {} does not fit {}: {}", catalog::describe(layout.cut), place,
            catalog::why_not_fit(*model, layout.cut, gpus))
        .because(layout.models.empty() ? Evidence() : layout.model_source)
        .harm("it cannot be applied, so those instances never appear")
        .help("the nearest layout that fits{} is {}", layout.models.empty() ? " the " + model->name : "",
              catalog::describe(catalog::nearest_fit(*model, layout.cut, gpus)));
  }
}

}  // namespace gpulint
