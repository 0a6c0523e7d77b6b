// Finds `nvidia-smi mig -cgi` commands, in scripts and in the manifests that carry scripts.
#pragma once

#include "model/pool.hpp"

namespace gpulint::shell {

/// The layout that each command asks of one GPU. Commands with variables in their list are left out.
std::vector<MigLayout> read_mig_commands(const SourceFile& file);

}  // namespace gpulint::shell
