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

struct Division {
  const Policy& policy;
  const std::vector<NamespaceOption>& namespaces;
  /// The kinds that readers declare.
  const Kinds& declared;
  /// The names of inferred clusters are relative to it.
  std::string folder;
};

std::vector<Inventory> divide_into_clusters(std::vector<Unit> units, const Division& division);

}  // namespace gpulint::deploy
