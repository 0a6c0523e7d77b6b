// Which objects a patch selects, and Kustomize's `replacements`. The patches themselves are applied by objects/.
#pragma once

#include "objects/json_patch.hpp"
#include "objects/merge.hpp"

namespace gpulint::deploy {

/// Whether a patch's `target`, or a replacement's `select`, takes the object.
bool is_target(const yaml::Node& target, const Object& object);

/// Copies a field of one object into others, as Kustomize's `replacements` do. Throws InputError.
void apply_replacement(const yaml::Node& replacement, std::vector<Object>& objects);

}  // namespace gpulint::deploy
