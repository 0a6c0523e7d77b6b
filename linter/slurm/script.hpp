// The `#SBATCH` lines of a batch script.
#pragma once

#include "model/workload.hpp"

namespace gpulint::slurm {

struct Script {
  std::string file_name;
  Span span;
  std::vector<Request> requests{};
  /// A placeholder leaves these empty.
  Located<std::string> account{};
  Located<std::string> qos{};
  Located<std::string> partitions{};
  /// Its `--exclusive`; nowhere if it has none.
  Span exclusive{};
  /// It is `--exclusive=user`, which lets in the same user's other jobs.
  bool is_exclusive_by_user = false;
  Located<int64_t> nodes{1};
  /// The upper end of `--nodes`; nothing if it may spread over any number.
  std::optional<int64_t> most_nodes{};
  /// What `--gpus` asks for on all its nodes together; 0 if that is not known.
  Located<int64_t> total_gpus{};
  /// What `--gpus-per-task` or `--gpus-per-socket` asks for, and so one node must have.
  Located<int64_t> gpus_together{};
  /// Its `--clusters`, which may send it anywhere; nowhere if it has none.
  Span clusters{};
};

/// One for each component of the job that asks for GPUs.
std::vector<Script> read_scripts(const SourceFile& file);

}  // namespace gpulint::slurm
