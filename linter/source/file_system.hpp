// The one seam through which input is read: the disk, a git commit, or a test's files.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "source/diagnostics.hpp"

namespace gpulint {

enum class FileType { missing, file, folder, link, special };

struct FolderEntry {
  std::string name;
  FileType type;
};

/// Its message is the cause alone, without the path.
struct FileError : std::runtime_error {
  explicit FileError(const std::string& cause, Unread why = Unread::inaccessible)
      : std::runtime_error(cause), code(why) {}

  Unread code;
};

/// Throws the FileError for an error number.
[[noreturn]] void throw_file_error(int error = errno);

void report_unreadable(const std::string& path, const FileError& error, Diagnostics& diagnostics);

/// An entry of git's index.
struct TrackedPath {
  /// Absolute.
  std::string path;
  /// That of its content, or of the commit that a submodule is pinned to.
  std::string id{};
  bool is_submodule = false;
  /// A sparse checkout may have left it out.
  bool is_sparse = false;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// What `path` leads to, links followed.
  virtual FileType type(const std::string& path) const = 0;
  /// The entries in order of name, links not followed. Throws FileError.
  virtual std::vector<FolderEntry> list(const std::string& folder) const = 0;
  /// The first `most` bytes. Throws FileError, also when more than the file limit would be read.
  virtual std::string read(const std::string& path, size_t most) const = 0;
  /// `path` with links resolved; empty if it leads nowhere.
  virtual std::string real_path(const std::string& path) const = 0;
  /// What git tracks in the repository at `root`. Throws FileError.
  virtual std::vector<TrackedPath> tracked(const std::string& /*root*/) const { return {}; }
  /// Where another program can find `path`.
  virtual std::string disk_path(const std::string& path) const { return path; }
};

constexpr size_t whole_file = std::string::npos;

class DiskFiles : public FileSystem {
 public:
  FileType type(const std::string& path) const override;
  std::vector<FolderEntry> list(const std::string& folder) const override;
  std::string read(const std::string& path, size_t most) const override;
  std::string real_path(const std::string& path) const override;
  std::vector<TrackedPath> tracked(const std::string& root) const override;
};

/// Everything on standard input. Throws FileError.
std::string read_standard_input();

}  // namespace gpulint
