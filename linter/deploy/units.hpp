// Turns files into sets of objects that are surely deployed together.
#pragma once

#include "deploy/manifests.hpp"

namespace gpulint::deploy {

/// A plain file, or a kustomization that no other includes, with all that it deploys.
struct Unit {
  /// The file at its root.
  std::string path;
  std::vector<Object> objects{};
  /// Set if the policy says whose it is.
  std::string cluster{};
};

std::vector<Unit> gather_units(Workspace& workspace, Manifests& manifests, const Policy& policy, bool renders,
                               Diagnostics& diagnostics);

}  // namespace gpulint::deploy
