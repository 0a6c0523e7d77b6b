// Files that are held in memory: those of a commit, or of a test.
#pragma once

#include <map>

#include "source/file_system.hpp"

namespace gpulint {

class MemoryFiles : public FileSystem {
 public:
  FileType type(const std::string& path) const override;
  std::vector<FolderEntry> list(const std::string& folder) const override;
  std::string read(const std::string& path, size_t most) const override;
  std::string real_path(const std::string& path) const override;

  /// Contents by absolute path.
  std::map<std::string, std::string> files;
  /// What each symbolic link holds, by its absolute path.
  std::map<std::string, std::string> links;

 private:
  FileType type_without_links(const std::string& path) const;
  /// Empty if the links loop.
  std::string with_links_followed(const std::string& path) const;
};

}  // namespace gpulint
