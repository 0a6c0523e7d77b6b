// What a machine advertises, given its labels and the stack.
#pragma once

#include "kubernetes/pools/machine.hpp"

namespace gpulint::kubernetes {

/// The profile that the machine's label, or else the default, selects; null if there is none.
const Profile* profile_of(const NodeClass& machine);

/// What the machine's GPUs are to be cut into. Empty if MIG is off, or its layout unknown.
std::vector<MigLayout> mig_layouts_of(const NodeClass& machine, const Stack& stack);

/// Where a machine's layout is unknown, it is taken to offer whichever of the `wanted` resources it could.
std::vector<Offer> offers_of(const NodeClass& machine, const Stack& stack, const Strings& wanted);

}  // namespace gpulint::kubernetes
