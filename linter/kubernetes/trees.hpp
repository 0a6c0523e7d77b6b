// The trees that gpulint writes itself, when it asks admission about a pod that is in no file. They have no spans.
#pragma once

#include "yaml/node.hpp"

namespace gpulint::kubernetes {

yaml::Node text_node(std::string text);
/// From JSON that is known to be sound.
yaml::Node json_node(std::string text);

/// Empty for what is no list.
std::vector<yaml::Node> copy_of_items(const yaml::Node& list);

/// A Pod that sleeps, and that the restricted Pod Security level admits.
yaml::Node harmless_pod(const std::string& name_space);

}  // namespace gpulint::kubernetes
