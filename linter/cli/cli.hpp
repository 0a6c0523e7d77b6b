#pragma once

namespace gpulint::cli {

class Input;

/// Runs one command line, and gives the exit status. What it reads is left in `input`.
int run(int count, const char* const* arguments, Input& input);

}  // namespace gpulint::cli
