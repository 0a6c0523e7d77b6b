// A commit's files, read through git without touching the work tree.
#pragma once

#include <functional>

#include "source/file_system.hpp"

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

 private:
  void copy_links(const std::map<std::string, std::string>& links);

  std::string root_;
  mutable std::string exported_;
};

}  // namespace gpulint
