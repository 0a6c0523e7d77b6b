// The requests that a tenant may make, after which its pod runs on a pool. gpulint never sends them anywhere.
#pragma once

#include "model/pool.hpp"
#include "yaml/node.hpp"

namespace gpulint::kubernetes {

struct WitnessStep {
  /// `create`, with the whole object; `patch`, with a JSON merge patch that names it; or `delete`.
  std::string verb;
  yaml::Node object;
  std::string subresource{};
  /// The service account to impersonate; empty for the tenant's own people.
  std::string as{};
};

/// That of one probe, which stands for every namespace of its class and may reach several pools.
struct Witness {
  std::vector<WitnessStep> steps{};
  /// Its pod is to name a node of whichever pool it is shown for.
  bool names_any_node = false;

  /// The steps as they would be sent from this namespace, to get onto this pool.
  std::vector<WitnessStep> from(const std::string& name_space, const Pool& pool) const;
};

/// In lower case, with one dash for each run of anything but letters and digits, and none at either end.
std::string dashed_name(std::string_view text);

/// The name of one of the pool's nodes, or a stand-in for it if the input names none.
std::string node_name_in(const Pool& pool);

}  // namespace gpulint::kubernetes
