// Who shares what, by pool rather than by pair, for the table and the diagram of `gpulint model`.
#pragma once

#include "engine/survey.hpp"

namespace gpulint::report {

/// Tenants of which each can meet at least one other, in one way on one pool.
struct SharedPlace {
  const Pool* pool;
  /// `whole` is a node.
  Mechanism mechanism;
  /// In order of name.
  std::vector<const Tenant*> tenants{};
  /// Of the firmest meeting, between domains if there is one.
  Confidence confidence = Confidence::possible;
  bool crosses_domains = false;
};

/// By pool, the weakest wall first.
std::vector<SharedPlace> shared_places(const ClusterModel& site);

/// How a tenant's workloads use one pool.
struct PoolUse {
  /// Strongest first; empty if they take no GPU there.
  std::vector<Mechanism> mechanisms{};
  Confidence confidence = Confidence::possible;
};

/// The pools that the tenant's workloads can land on, in the cluster's order.
std::map<const Pool*, PoolUse> pools_used(const Cluster& cluster, const Tenant& tenant);

Strings mechanism_names(const std::vector<Mechanism>& mechanisms);
/// "a node", "a GPU through MPS".
std::string shared_thing(Mechanism mechanism);
/// "nvidia.com/gpu x8 (mps)".
std::string offer_in_brief(const Offer& offer);

}  // namespace gpulint::report
