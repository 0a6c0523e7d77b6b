// Sorts the files of a run by what they are, and reads each as far as it needs no other.
#pragma once

#include "engine/survey.hpp"
#include "slurm/files/sources.hpp"
#include "slurm/script.hpp"

namespace gpulint {

struct Inputs {
  deploy::ReadOptions read_options;
  std::vector<deploy::Manifest> manifests{};
  std::vector<slurm::Source> slurm_sources{};
  std::vector<slurm::Accounts> account_dumps{};
  std::vector<slurm::Script> scripts{};
  std::vector<MigLayout> mig_commands{};
};

/// Prose, source code and media, which quote configuration without being it.
bool is_never_input(std::string_view path);

Inputs read_inputs(Workspace& workspace, const Policy& policy, const ModelOptions& options, Diagnostics& diagnostics);

}  // namespace gpulint
