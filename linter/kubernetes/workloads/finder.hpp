// Finds the pods that an object would run.
#pragma once

#include "kubernetes/pod.hpp"
#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

/// The kinds that run nothing themselves, and that workloads refer to.
Kinds workload_kinds();

/// By the table of kinds where it lists the object's, and else by shape. The pods point to the object.
std::vector<Pod> find_pods(const Object& object, const Inventory& inventory);

/// Pod specs at any depth, and GPU requests outside any, with the pod settings written around them.
std::vector<Pod> find_pods_by_shape(const yaml::Node& tree, bool is_values);

/// A template for the kinds whose pods an operator puts together from several places.
yaml::Node compose_template(catalog::PodShape shape, const yaml::Node& node, const Object& object,
                            const Inventory& inventory);

/// An LLMInferenceService merged over the configs that its `baseRefs` name.
yaml::Node with_base_configs(const Object& object, const Inventory& inventory);

/// `spec` with the settings of a pod that `node` states beside its other keys.
yaml::Node with_pod_settings(yaml::Node spec, const yaml::Node& node);

}  // namespace gpulint::kubernetes
