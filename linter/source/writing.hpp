// All that gpulint writes goes through here. Each function throws FileError.
#pragma once

#include "source/file_system.hpp"

namespace gpulint {

/// Replaces `path` in one step, so that a failure leaves the old file whole.
void write_file(const std::string& path, std::string_view content);
/// Writes a file that must not exist yet.
void create_file(const std::string& path, std::string_view content);
/// Makes the folder and those above it, where they are missing.
void create_folder(const std::string& path);
void remove_file(const std::string& path);
/// A reader that has gone away is no error.
void write_standard_output(std::string_view content);

}  // namespace gpulint
