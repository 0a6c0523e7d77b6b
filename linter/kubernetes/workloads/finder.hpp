// Finds the pods that an object would run.
#pragma once

#include "kubernetes/pod.hpp"
#include "policy/policy.hpp"

namespace gpulint::kubernetes {

/// By the table of kinds where it lists the object's, and else by shape. `others` holds the runtimes it may refer to.
std::vector<Pod> find_pods(const Object& object, const Objects& others);

/// Pod specs at any depth, and GPU requests outside any, with the pod settings written around them.
std::vector<Pod> find_pods_by_shape(const yaml::Node& tree, bool is_values);

/// A template for the kinds whose pods an operator puts together from several places.
yaml::Node compose_template(std::string_view shape, const yaml::Node& node, const Object& object,
                            const Objects& others);

/// An LLMInferenceService merged over the configs that its `baseRefs` name.
yaml::Node with_base_configs(const Object& object, const Objects& others);

/// `spec` with the settings of a pod that `node` states beside its other keys.
yaml::Node with_pod_settings(yaml::Node spec, const yaml::Node& node);

}  // namespace gpulint::kubernetes
