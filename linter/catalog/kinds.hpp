// Where each Kubernetes kind keeps its pods, and which images belong to the GPU stack.
#pragma once

#include "source/text.hpp"

namespace gpulint::catalog {

/// One row of rules/data/workload-kinds.tsv, which explains the columns.
struct PodPlace {
  std::string group;
  std::string kind;
  std::string path;
  std::string shape;
  std::string role;
  Strings replicas;
  std::string trait;
};

/// Empty for a kind that is not listed.
std::vector<const PodPlace*> pod_places(std::string_view group, std::string_view kind);

/// What part of a GPU stack a full image name is, such as `device-plugin`; empty for any other image.
std::string_view stack_component_of_image(std::string_view image);
/// The same for a Helm chart's name.
std::string_view stack_component_of_chart(std::string_view chart);

}  // namespace gpulint::catalog
