// What nodes advertise, given their labels and the stack.
#pragma once

#include "kubernetes/platform/node_class.hpp"

namespace gpulint::kubernetes {

/// Sets `offers`, and the labels that GPU Feature Discovery would derive from them.
void add_offers(NodeClass& nodes, const Stack& stack);

/// What the nodes offer under this name. Where their layout is unknown, they are taken to offer whatever they could.
std::optional<Offer> offer_of(const NodeClass& nodes, const Stack& stack, const std::string& resource);

}  // namespace gpulint::kubernetes
