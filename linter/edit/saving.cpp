#include "edit/saving.hpp"

#include <sys/stat.h>

#include "source/file_system.hpp"
#include "source/format.hpp"
#include "source/writing.hpp"

namespace gpulint::edit {
namespace {

/// Empty if it can be written.
std::string obstacle_to_saving(const std::string& path, const Rewrite& rewrite) {
  const DiskFiles disk;
  try {
    if (disk.real_path(path) != path || disk.read(path, whole_file) != rewrite.before) {
      return "it has changed since it was read";
    }
  } catch (const FileError& error) {
    return error.what();
  }
  return is_read_only(path) ? "it is read-only" : "";
}

}  // namespace

bool is_read_only(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & S_IWUSR) == 0;
}

std::map<std::string, std::string> save_all(const Rewrites& files) {
  std::map<std::string, std::string> refused;
  for (const auto& [path, rewrite] : files) {
    if (std::string why = obstacle_to_saving(path, rewrite); !why.empty()) refused[path] = std::move(why);
  }
  if (!refused.empty()) return refused;

  auto next = files.begin();
  try {
    for (; next != files.end(); ++next) write_file(next->first, next->second.after);
    return {};
  } catch (const FileError& error) {
    refused[next->first] = error.what();
  }
  for (auto written = files.begin(); written != next; ++written) {
    try {
      write_file(written->first, written->second.before);
    } catch (const FileError& error) {
      refused[written->first] = format("it was edited, and cannot be put back: {}", error.what());
    }
  }
  return refused;
}

}  // namespace gpulint::edit
