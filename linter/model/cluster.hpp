// Inputs that are deployed together, whatever their scheduler. Nothing is compared across clusters.
#pragma once

#include <deque>
#include <map>

#include "model/workload.hpp"

namespace gpulint {

/// A cap on, or a promise of, one GPU resource.
struct Quota {
  std::string object;
  /// The key as written, and the resource that it names.
  std::string key;
  std::string resource;
  std::optional<double> amount{};
  Span span{};
  /// Null for a queue's, or where the namespace is unknown.
  const Tenant* tenant = nullptr;
  /// A queue promises this much, where a quota only caps.
  bool guarantee = false;
  /// Set if it limits nothing and no working key stands beside it: the key that would.
  std::string working_key{};
};

struct Cluster {
  Cluster() = default;
  /// Its parts point at each other, so it can be moved but not copied.
  Cluster(Cluster&&) = default;
  Cluster& operator=(Cluster&&) = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() = default;

  std::string name;
  /// The policy names it, so the name is steady enough for fingerprints.
  bool named_by_policy = false;
  Scheduler scheduler = Scheduler::none;
  std::map<std::string, Tenant> tenants;
  std::vector<Pool> pools;
  /// The described pools are all there are.
  bool pools_complete = false;
  /// Its workloads stand for everything that its tenants are able to submit.
  bool workloads_complete = false;
  /// In the order of `precedes`, so that each domain and each tenant is one run.
  std::vector<Workload> workloads;
  std::deque<Quota> quotas;
  std::vector<MigLayout> mig_layouts;
  /// The priorities on offer, lowest first.
  std::vector<int64_t> priorities;
  /// Files that may belong to several clusters, with how many.
  std::map<const SourceFile*, size_t> guessed_files;

  size_t count_domains() const;
  size_t count_declared_tenants() const;
  size_t count_declared_domains() const;
  /// Whether the pool is dedicated to someone, and the tenant is in the domain of none of them.
  bool is_outsider(const Tenant& tenant, const Pool& pool) const;
};

/// By domain, tenant and id.
bool precedes(const Workload& left, const Workload& right);

}  // namespace gpulint
