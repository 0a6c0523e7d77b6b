// What a Slurm node's GRES offer, and how its GPUs are divided.
#pragma once

#include "policy/policy.hpp"
#include "slurm/config.hpp"

namespace gpulint::slurm {

/// Nodes of one `NodeName=` line that the same lines of gres.conf describe.
struct NodeGroup {
  const NodeLine* line;
  std::vector<const DeviceLine*> devices;
  /// One of its nodes.
  size_t node;
};

/// The GPUs that a line of gres.conf declares.
int64_t devices_in(const DeviceLine& line);
bool is_mig_line(const DeviceLine& line);

std::vector<Offer> offers_in(const Config& config, const NodeGroup& group);
/// `declared` is what the policy says of these nodes; null if it says nothing.
std::vector<MigLayout> mig_layouts_in(const NodeGroup& group, const DeclaredPool* declared);

}  // namespace gpulint::slurm
