// The `PartitionName=` lines of slurm.conf.
#pragma once

#include <set>

#include "slurm/files/pairs.hpp"

namespace gpulint::slurm {

class PartitionReader {
 public:
  PartitionReader(Config& config, PairReader& pairs) : config_(config), pairs_(pairs) {}

  void read_partition_line(const Line& line);

 private:
  void note_overridden(const Partition& partition, std::string_view winner, std::string_view loser);

  Config& config_;
  PairReader& pairs_;
  Settings defaults_;
  std::set<std::string> names_;
};

/// Works out exclusivity and preemption. Both depend on global settings, which may stand below the partition's line.
void settle_partition(const Config& config, Partition& partition);

}  // namespace gpulint::slurm
