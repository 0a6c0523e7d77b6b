// A commit's files, read through git without touching the work tree.
#pragma once

#include <functional>

#include "source/file_system.hpp"
#include "source/memory_files.hpp"

namespace gpulint {

/// The commit at which the work tree's branch left `ref`. Throws FileError, whose message names the fix.
std::string merge_base(const std::string& root, const std::string& ref);

class CommitFiles : public MemoryFiles {
 public:
  /// Holds the files that `wanted` takes, by absolute path. Throws FileError.
  CommitFiles(const std::string& root, const std::string& commit,
              const std::function<bool(const std::string&)>& wanted);
  CommitFiles(const CommitFiles&) = delete;
  CommitFiles& operator=(const CommitFiles&) = delete;
  ~CommitFiles() override;

  /// The first call writes the files to a temporary folder, for helm and kustomize.
  std::string disk_path(const std::string& path) const override;
  std::vector<TrackedPath> tracked(const std::string& root) const override;

 private:
  /// Adds one repository, and those of its submodules that the work tree has at the commit that they are pinned to.
  void add_commit(const std::string& root, const std::string& commit,
                  const std::function<bool(const std::string&)>& wanted);

  std::string root_;
  std::map<std::string, std::vector<TrackedPath>> tracked_;
  mutable std::string exported_;
};

}  // namespace gpulint
