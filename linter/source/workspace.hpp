// The files of one run: where they may come from, and who keeps their text alive.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "source/diagnostics.hpp"
#include "source/file_system.hpp"
#include "source/ignore_rules.hpp"
#include "source/path.hpp"

namespace gpulint {

/// The nearest folder from `folder` upwards that holds `.git`; empty if there is none.
std::string git_root(const FileSystem& files, std::string folder);

class Workspace {
 public:
  Workspace(const FileSystem& file_system, std::string working_folder);

  /// Lets references from an input outside the repository reach that input's own repository or folder.
  void admit(const std::string& path);
  /// The root of the repository that `path` lies in.
  std::string root_of(const std::string& path) const;
  /// Whether a path with no link in it lies in the repository.
  bool is_inside(const std::string& real_path) const;
  /// Whether `path`, or a link on the way to it, leads out of the repository.
  bool escapes(const std::string& path) const;
  /// Whether `path` is a file, and does not escape.
  bool holds_file(const std::string& path) const { return files.type(path) == FileType::file && !escapes(path); }
  bool holds_folder(const std::string& path) const { return files.type(path) == FileType::folder && !escapes(path); }

  /// Whether `path` lies in something that git tracks and the checkout lacks.
  bool is_left_out(const std::string& path) const {
    return any_of(left_out, [&](const std::string& each) { return is_within(path, each); });
  }

  /// Reads `path` once. Throws FileError. Safe to call from several threads, as is `keep`.
  const SourceFile& open(const std::string& path);
  /// Keeps bytes that the caller has read.
  const SourceFile& keep(const std::string& path, std::string bytes);
  /// Keeps `file` for as long as the workspace lives.
  const SourceFile& keep(std::unique_ptr<SourceFile> file);
  /// Every file kept so far, by path. Rendered text is left out.
  const std::map<std::string, const SourceFile*>& opened() const { return by_path_; }
  /// The SHA-256 of each of those files, taken from the bytes that were read; empty unless `records_digests` is set.
  const std::map<std::string, std::string>& digests() const { return digests_; }

  bool records_digests = false;
  const FileSystem& files;
  const std::string folder;
  /// The repository's root; outside git, the working folder.
  const std::string root;
  IgnoreRules ignore_rules;
  /// Absent submodules, and what a sparse checkout leaves out. The walk finds them.
  Strings left_out;
  /// What the policy excludes, and a link or a file that it does not exclude leads to; with where that is written.
  std::map<std::string, Location> excluded_targets;

 private:
  Strings roots_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<SourceFile>> kept_;
  std::map<std::string, const SourceFile*> by_path_;
  std::map<std::string, std::string> digests_;
};

}  // namespace gpulint
