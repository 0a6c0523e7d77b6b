// What stands between a pod and its callers: network policies, keys and rate limits.
#pragma once

#include "kubernetes/facts.hpp"

namespace gpulint::kubernetes {

Kinds network_kinds();

/// Sets `has_ingress_policy` and `server` on each pod.
void add_network_facts(const Inventory& inventory, std::vector<PodWorkload>& pods);

}  // namespace gpulint::kubernetes
