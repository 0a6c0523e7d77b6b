// Objects as `kubectl get` prints them: a Pod counts as the workload that made it.
#pragma once

#include "kubernetes/pod.hpp"
#include "policy/policy.hpp"

namespace gpulint::kubernetes {

/// Notes the object's owner, and sheds what a dump adds and no rule reads. False if nothing is left of it.
bool settle_live_object(Object& object, bool keep_all_pods);

/// Equal for Pods that fold into one workload; empty for any other object.
std::string fold_key(const Object& object);

/// Drops what an owner in the input already describes. Of other owned Pods, one stays and takes its owner's name.
void fold_into_owners(std::vector<Object>& objects);

}  // namespace gpulint::kubernetes
