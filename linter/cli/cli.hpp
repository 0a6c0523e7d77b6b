#pragma once

namespace gpulint::cli {

/// Runs one command line, and ends the process with its status.
[[noreturn]] void run_and_exit(int count, const char* const* arguments);

}  // namespace gpulint::cli
