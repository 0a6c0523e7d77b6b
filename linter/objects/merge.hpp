#pragma once

#include "objects/object.hpp"

namespace gpulint {

/// A strategic merge. Only Kubernetes' own kinds merge their lists by key. Missing if the patch deletes the object.
yaml::Node strategic_merge(const Object& object, const yaml::Node& patch);

}  // namespace gpulint
