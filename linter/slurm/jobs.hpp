// What is submitted to a Slurm cluster, and where it lands: each batch script, and each tenant's jobs in each
// partition.
#pragma once

#include "slurm/tenants.hpp"

namespace gpulint::slurm {

/// A workload, with what it submits as, and where to.
struct Job {
  /// A partition that admits it.
  struct Route {
    const Partition* partition;
    Doubts doubts;
  };

  Workload workload;
  Strings accounts{};
  /// Empty leaves it to the account's default.
  std::string qos{};
  std::vector<Route> routes{};
  /// Its `--exclusive`; nowhere if it has none.
  Span exclusive{};
  /// It is `--exclusive=user`, which lets in the same user's other jobs.
  bool is_exclusive_by_user = false;
};

/// In the order in which the cluster keeps its workloads, each with its reach and assignments.
std::vector<Job> find_jobs(const Facts& facts, const Cluster& cluster, const std::vector<Script>& scripts);

}  // namespace gpulint::slurm
