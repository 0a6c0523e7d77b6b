// Accounts and groups as tenants, and which partitions admit each.
#pragma once

#include "model/cluster.hpp"
#include "policy/policy.hpp"
#include "slurm/facts.hpp"
#include "slurm/script.hpp"

namespace gpulint::slurm {

/// The names under which a tenant submits. An empty list means unknown.
struct Identity {
  const Tenant* tenant;
  Strings accounts{};
  Strings groups{};
};

/// Adds the tenants to the cluster. With fewer than two domains known, anonymous ones stand for everyone else.
std::vector<Identity> find_tenants(const Facts& facts, const std::vector<Script>& scripts, const Policy& policy,
                                   Cluster& cluster, Diagnostics& diagnostics);

/// The doubts with which the partition admits the tenant; nothing if it does not.
std::optional<Doubts> admits(const Facts& facts, const Partition& partition, const Identity& identity);

}  // namespace gpulint::slurm
