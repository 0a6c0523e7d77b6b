// What stands between a pod and its callers: network policies, keys and rate limits.
#pragma once

#include "kubernetes/facts.hpp"

namespace gpulint::kubernetes {

/// Sets `has_ingress_policy` and `server` on each member.
void add_network_facts(const Objects& objects, std::vector<PodWorkload>& members);

}  // namespace gpulint::kubernetes
