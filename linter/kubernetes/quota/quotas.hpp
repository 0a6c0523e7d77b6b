// ResourceQuotas, and the same inside Capsule Tenants and Kubeflow Profiles.
#pragma once

#include "kubernetes/quota/queues.hpp"
#include "kubernetes/tenancy.hpp"

namespace gpulint::kubernetes {

class Quotas {
 public:
  /// Adds every GPU quota to the cluster.
  Quotas(const Objects& objects, Tenancy& tenancy, Cluster& cluster);

  /// By namespace.
  const std::map<std::string, std::vector<const Quota*>>& by_namespace() const { return by_namespace_; }
  /// Sets `capped` and `missed_quota` on each request.
  void judge(const PodWorkload& member, Workload& workload, const Queues& queues) const;

 private:
  std::map<std::string, std::vector<const Quota*>> by_namespace_;
  std::map<const Tenant*, std::vector<const Quota*>> by_tenant_;
  /// Quotas with scopes, which may pass a pod by.
  std::map<const Quota*, yaml::Node> scoped_;
};

/// Sets each workload's priority and whether it can be evicted, and the cluster's priorities.
void add_priorities(const Objects& objects, const Queues& queues, std::vector<PodWorkload>& members, Cluster& cluster);

/// The jobs among the members whose GPU pods must start together. Marks those that are distributed training.
std::vector<CoupledJob> coupled_jobs(const Objects& objects, const Queues& queues,
                                     const std::vector<PodWorkload>& members, Cluster& cluster);

}  // namespace gpulint::kubernetes
