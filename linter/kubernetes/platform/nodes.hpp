// The GPU nodes that the input describes or implies.
#pragma once

#include "kubernetes/platform/assumptions.hpp"
#include "kubernetes/platform/node_class.hpp"

namespace gpulint::kubernetes {

Kinds node_kinds();

/// The GPU nodes that Nodes, pool objects and the policy describe.
std::vector<NodeClass> described_classes(const Inventory& inventory, const Stack& stack);

/// A class for each way of sharing that may be in use on nodes that the input does not show, and for each other vendor.
std::vector<NodeClass> assumed_classes(const Inventory& inventory, const Stack& stack, const Assumptions& assumptions);

/// The pool objects of clouds and autoscalers, with or without GPUs.
std::vector<NodeClass> read_pool_objects(const Inventory& inventory);

/// Taints that NodeFeatureRules put on nodes with NVIDIA cards.
std::vector<Taint> feature_taints(const Inventory& inventory);

}  // namespace gpulint::kubernetes
