// What every deployer asks of a path before it reads there, and says when it cannot.
#pragma once

#include "source/format.hpp"
#include "source/workspace.hpp"

namespace gpulint::deploy {

/// Whether the path is a file, and no link leads it out of the repository.
inline bool holds_file(const Workspace& workspace, const std::string& path) {
  return workspace.files.type(path) == FileType::file && !workspace.escapes(path);
}

inline bool holds_folder(const Workspace& workspace, const std::string& path) {
  return workspace.files.type(path) == FileType::folder && !workspace.escapes(path);
}

inline void report_unreadable(const std::string& path, const FileError& error, Diagnostics& diagnostics) {
  diagnostics.problem(error.code, path, format("cannot be read: {}", error.what()));
}

}  // namespace gpulint::deploy
