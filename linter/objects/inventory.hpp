#pragma once

#include "objects/object.hpp"
#include "policy/policy.hpp"

namespace gpulint {

struct Inventory {
  std::string name;
  const ClusterSettings* settings;
  std::vector<Object> objects{};
  /// Files that join several clusters on a tie, with how many.
  std::map<const SourceFile*, size_t> guessed_files{};
  /// For an inferred cluster, the `paths` that would state it in the policy.
  Strings paths{};
};

}  // namespace gpulint
