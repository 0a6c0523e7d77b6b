// Which GPUs some nodes have, and how many, as far as their labels and taints show it.
#pragma once

#include "kubernetes/platform/node_class.hpp"

namespace gpulint::kubernetes {

/// The GPU models that a node label names, as a product or as a machine type.
catalog::GpuModels models_in_label(std::string_view key, std::string_view value);

/// Fills in the vendor, the model and the count from the labels.
void identify_gpus(NodeClass& nodes);

/// The most GPUs that any machine type which the labels allow has; unknown unless every such type is known.
std::optional<int64_t> most_gpus_by_type(const NodeClass& nodes);

}  // namespace gpulint::kubernetes
