// Fixes that several rules share, or that take more than a line to work out.
#pragma once

#include "engine/rule.hpp"

namespace gpulint {

// fixes_of_slurm.cpp. Each is unsafe.

/// Sets a key of slurm.conf, on the line that has it or on a new one. `key` is spelt as the manual has it.
Fix slurm_setting(const slurm::Config& config, const char* key, const std::string& value);
/// Adds an item to a list of slurm.conf.
Fix slurm_list_item(const slurm::Config& config, const char* key, const std::string& item);
/// Adds an item to AccountingStorageEnforce, which is of use only with a database.
Fix slurm_enforcement(const slurm::Facts& facts, const char* item);
Fix partition_setting(const slurm::Partition& partition, const char* key, const std::string& value);
/// Both as one.
Fix joined(Fix first, const Fix& second);

// fixes_of_versions.cpp

/// To the first version that no advisory affects or, if the operator ships the component, to the first such release.
Fix upgrade_of(const kubernetes::Component& component, const kubernetes::Stack& stack);

// fixes_of_taints.cpp

/// Taints all the nodes of a pool with `key`, and gives a toleration to each workload and part of the stack that must
/// still get there. It has an obstacle if the place for the taint is not known.
SharedFix taint_with_tolerations(const Scope& scope, const Pool& pool, const std::string& key);

}  // namespace gpulint
