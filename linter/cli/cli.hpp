#pragma once

namespace gpulint::cli {

/// Runs one command line, and gives the exit status.
int run(int count, const char* const* arguments);

}  // namespace gpulint::cli
