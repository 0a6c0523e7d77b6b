// Which tenant each namespace belongs to, and what admission does to its pods.
#pragma once

#include "kubernetes/pod.hpp"
#include "model/cluster.hpp"
#include "policy/policy.hpp"

namespace gpulint::kubernetes {

struct Namespace {
  std::string name;
  Span span{};
  Labels labels{};
  Labels annotations{};
  /// The Capsule Tenant that owns it, if that is in the input.
  const Object* capsule = nullptr;
  /// The `default`, or else the `max`, of its LimitRanges.
  std::vector<Amount> default_gpus{};
  bool has_default_memory_limit = false;
};

class Tenancy {
 public:
  Tenancy(const Objects& objects, const Policy& policy, Cluster& cluster, Diagnostics& diagnostics);

  const Namespace& name_space(const std::string& name);
  /// Null for a system namespace, and for an unknown one. `seen` is a place that names the namespace.
  const Tenant* tenant_of(const std::string& name, Span seen);
  /// A tenant that a label or a Capsule Tenant names.
  Tenant& named_tenant(const Located<std::string>& name);
  bool is_declared(const std::string& name);
  bool is_system(const std::string& name);
  /// The namespaces met so far, by tenant.
  const std::map<std::string, Strings>& namespaces_by_tenant() const { return by_tenant_; }

 private:
  Located<std::string> labelled_tenant(const Namespace& space, size_t depth);
  const DeclaredTenant* claimant(const std::string& name);

  const Objects& objects_;
  const Policy& policy_;
  Cluster& cluster_;
  Diagnostics& diagnostics_;
  std::map<std::string, Namespace> namespaces_;
  std::map<std::string, const DeclaredTenant*> claimants_;
  std::map<std::string, const Tenant*> tenants_;
  std::map<std::string, Strings> by_tenant_;
  /// HNC's parent of each namespace.
  Labels parents_;
};

}  // namespace gpulint::kubernetes
