// Puts a line's pairs into settings, noting what Slurm would refuse and what it would misread.
#pragma once

#include "slurm/config.hpp"

namespace gpulint::slurm {

class PairReader {
 public:
  PairReader(Config& config, Diagnostics& diagnostics) : config_(config), diagnostics_(diagnostics) {}

  /// The pairs after a record's first.
  Settings record(const Line& line, const std::string& object);
  /// The same with the first pair, which outside slurm.conf is a setting like the others.
  Settings whole_line(const Line& line, const std::string& object);
  /// A line that is no record, and so holds one pair.
  void global(const Line& line, Settings& settings);
  /// Notes a pair of slurm.conf that belongs in cgroup.conf.
  void note_cgroup_key(const Pair& pair);
  /// Reports a line that parses, but with which Slurm would not start.
  void refuse(Span span, const std::string& cause);

 private:
  void put(const Pair& pair, const std::string& object, Settings& settings);
  void note_sign(const Pair& pair, const Pair* earlier, const std::string& object);
  void note_unknown_key(const Pair& pair, const std::string& object);
  void check_boolean(const Pair& pair, const Settings& settings);
  void check_exclusive(const Pair& pair);
  void check_enforcement(const Pair& pair, const std::string& object);
  void check_quotes(const Line& line, const std::string& object);
  Fault& misread(const Pair& pair, const std::string& object);

  Config& config_;
  Diagnostics& diagnostics_;
};

/// Raised if it stands in a branch or a loop of a template. The line must have a pair.
Doubts branch_doubt(const Line& line);

/// `NodeName=DEFAULT` or `PartitionName=DEFAULT`.
bool is_default_line(const Line& line);
/// A DEFAULT line adds to those above it, and replaces their values for the keys that it sets.
void add_to_defaults(const Settings& settings, Settings& defaults);
/// Any other line takes the defaults for the keys that it does not set.
void inherit_defaults(const Settings& defaults, Settings& settings);

}  // namespace gpulint::slurm
