// Accounts and groups as tenants.
#pragma once

#include "model/cluster.hpp"
#include "policy/policy.hpp"
#include "slurm/facts.hpp"
#include "slurm/script.hpp"

namespace gpulint::slurm {

/// The names under which a tenant submits. An empty list means unknown.
struct Identity {
  TenantId tenant{};
  Strings accounts{};
  Strings groups{};
  /// The policy gives it a pattern of accounts, and no dump lists them all.
  bool has_unseen_accounts = false;
  /// It stands for whoever else an open partition admits.
  bool is_anonymous = false;
  /// If any, the tenant may not use this cluster at all.
  Doubts doubts{};
};

struct TenantSources {
  const Facts& facts;
  const std::vector<Script>& scripts;
  const Policy& policy;
  bool is_beside_kubernetes;
};

/// Adds the tenants to the cluster, and gives their identities in the same order. With fewer than two domains known,
/// anonymous tenants stand for everyone else.
std::vector<Identity> find_tenants(const TenantSources& sources, Cluster& cluster, Diagnostics& diagnostics);

/// The account and those above it, nearest first.
Strings lineage_of(const Facts& facts, const std::string& account);

}  // namespace gpulint::slurm
