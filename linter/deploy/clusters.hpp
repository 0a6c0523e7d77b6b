// Decides which objects are deployed to one cluster.
#pragma once

#include "deploy/units.hpp"
#include "objects/inventory.hpp"

namespace gpulint::deploy {

/// `--namespace NS` or, with a path, `--namespace NS=PATH`.
struct NamespaceOption {
  std::string name_space;
  std::string path{};
};

/// Names are relative to `folder`.
std::vector<Inventory> divide_into_clusters(std::vector<Unit> units, const Policy& policy,
                                            const std::vector<NamespaceOption>& namespaces, const std::string& folder);

}  // namespace gpulint::deploy
