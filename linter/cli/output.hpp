// Where a command's output goes.
#pragma once

#include "cli/commands.hpp"

namespace gpulint::cli {

/// To the file, in one step, or to standard output if the path is empty or `-`. Throws UsageError.
void write_output(const std::string& path, std::string_view content);

/// To standard error, as it is.
void tell(std::string_view text);
/// One line to standard error, made safe for a terminal.
void tell_line(std::string_view line);

bool wants_colour();

}  // namespace gpulint::cli
