#include "engine/rule.hpp"

namespace gpulint {
namespace {

/// What the layout does not fit, in words. `model` is only an example if the layout names none.
std::string hardware_of(const MigLayout& layout, const catalog::GpuModel& model, int64_t gpus) {
  if (layout.models.empty()) return gpus == 1 ? "any GPU" : format("{} GPUs of any model", gpus);
  return gpus == 1 ? "the " + model.name : format("{} GPUs of the {}", gpus, model.name);
}

}  // namespace

void mig_geometry_invalid(const Scope& scope, Findings& findings) {
  // Where the number of GPUs is unknown, a layout must at least fit the largest node there is.
  constexpr int64_t most_gpus = 16;
  for (const MigLayout& layout : scope.cluster.mig_layouts) {
    findings.examined(layout.object, layout.span, layout.gpus ? "" : "the number of GPUs on the node is unknown");
    const int64_t gpus = layout.gpus.value_or(most_gpus);
    const catalog::GpuModel* model = catalog::misfit_model(layout.models, layout.cut, gpus);
    if (model == nullptr) continue;
    findings.add(layout.object, layout.doubts)
        .about(layout.name)
        .at(layout.span, "the MIG layout {} does not fit {}: {}", catalog::describe(layout.cut),
            hardware_of(layout, *model, gpus), catalog::why_not_fit(*model, layout.cut, gpus))
        .because(layout.models.empty() ? Evidence() : layout.model_source)
        .harm("it cannot be applied, so those instances never appear")
        .help("the nearest layout that fits{} is {}", layout.models.empty() ? " the " + model->name : "",
              catalog::describe(catalog::nearest_fit(*model, layout.cut, gpus)));
  }
}

}  // namespace gpulint
