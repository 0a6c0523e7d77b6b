// From the machines that the input describes or implies to the pools of the model.
#pragma once

#include <set>

#include "kubernetes/pools/machine.hpp"
#include "model/cluster.hpp"

namespace gpulint::kubernetes {

/// What the workloads ask of nodes, which decides what is assumed and which nodes count as alike.
struct Demand {
  /// With the first place that asks for each.
  std::map<std::string, Span> resources{};
  /// Each value that some workload requires of each label.
  std::map<std::string, std::map<std::string, Span>, std::less<>> selected{};
  std::set<std::string> topology_keys{};
  std::set<std::string> vendors{};

  /// Where a workload requires this value; nowhere if none does.
  Span selects(std::string_view key, const std::string& value) const;
};

/// The GPU machines that Nodes, pool objects and the policy describe.
std::vector<NodeClass> described_machines(const Objects& objects, const ClusterSettings& settings, const Stack& stack);

/// A machine for each way of sharing that may be in use on nodes that the input does not show.
std::vector<NodeClass> assumed_machines(const Objects& objects, const Stack& stack, const Demand& demand);

/// Taints that NodeFeatureRules put on nodes with NVIDIA cards.
std::vector<Taint> feature_taints(const Objects& objects);

/// Fills `cluster.pools`, and returns one machine for each pool, in the same order.
std::vector<NodeClass> group_into_pools(std::vector<NodeClass> machines, const Stack& stack, const Demand& demand,
                                        Cluster& cluster);

/// Whether nodes with this label can be taken away by their provider.
bool is_spot_label(std::string_view key, const Strings& values);

}  // namespace gpulint::kubernetes
