// Whether a model server asks its callers for a key, and limits their rate: by itself, or at a route in front of it.
#pragma once

#include "kubernetes/facts.hpp"

namespace gpulint::kubernetes {

/// Nothing unless the pod is marked `gpulint/serves`.
std::optional<Server> read_server(const Inventory& inventory, const Pod& pod);

}  // namespace gpulint::kubernetes
