// Puts a line's pairs into settings, noting what Slurm would refuse and what it would misread.
#pragma once

#include "slurm/config.hpp"

namespace gpulint::slurm {

class PairReader {
 public:
  PairReader(Config& config, Diagnostics& diagnostics) : config_(config), diagnostics_(diagnostics) {}

  /// The pairs after a record's first.
  Settings record(const Line& line, const std::string& object);
  /// A line that is no record, and so holds one pair.
  void global(const Line& line, Settings& settings, bool is_cgroup);
  void refuse(Span span, const std::string& cause);

 private:
  void put(const Pair& pair, const std::string& object, Settings& settings);
  void check_quotes(const Line& line, const std::string& object);
  Fault& misread(const Pair& pair, const std::string& object);

  Config& config_;
  Diagnostics& diagnostics_;
};

}  // namespace gpulint::slurm
