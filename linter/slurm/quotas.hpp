// The limits, priorities and preemption that bind a Slurm workload.
#pragma once

#include "slurm/tenants.hpp"

namespace gpulint::slurm {

/// What a workload submits as, and where to.
struct Submission {
  Strings accounts;
  /// Empty leaves it to the account's default.
  std::string qos;
  std::vector<const Partition*> partitions;
};

class Limits {
 public:
  /// Adds the GPU limits of the tenants' accounts, and the priorities, to the cluster.
  Limits(const Facts& facts, const std::vector<Identity>& identities, Cluster& cluster);

  /// Sets the workload's priority, whether it can be evicted, and the caps on its requests.
  void judge(const Submission& submission, Workload& workload);

 private:
  const Quota* quota_for(const Limit& limit, const std::string& object, const Tenant* tenant);
  std::vector<const Quota*> quotas_of(const Record* record, const char* kind);
  void judge_caps(const Submission& submission, Request& request);
  const Record* qos_of(const Submission& submission) const;

  const Facts& facts_;
  Cluster& cluster_;
  std::map<const Limit*, const Quota*> quotas_;
  std::map<const Partition*, const Partition*> preemptors_;
  bool ranks_by_qos_ = false;
};

}  // namespace gpulint::slurm
