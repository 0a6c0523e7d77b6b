#include "source/file_system.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "source/descriptor.hpp"
#include "source/format.hpp"
#include "source/git.hpp"
#include "source/limits.hpp"
#include "source/text.hpp"

namespace gpulint {
namespace {

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::file;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISLNK(mode) ? FileType::link : FileType::special;
}

/// Reads to the end, or until `most` bytes have come. A regular file is read into one string of its size, in one call.
/// A pipe has no size, and is gathered in pieces, since a growing string would need thrice the limit.
std::string read_descriptor(int descriptor, size_t most) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_file_error();
  const size_t expected = std::min(static_cast<size_t>(status.st_size), most);
  if (expected > limits::file_bytes) throw FileError(limits::file_too_large, Unread::limit);
  constexpr size_t piece_bytes = size_t{64} << 10U;
  Strings pieces;
  size_t total = 0;
  bool more = true;
  while (more && total < most) {
    std::string piece(pieces.empty() && expected > 0 ? std::min(expected + 1, most) : piece_bytes, '\0');
    size_t filled = 0;
    while (more && filled < piece.size()) {
      const ssize_t got = ::read(descriptor, piece.data() + filled, piece.size() - filled);
      if (got < 0 && errno != EINTR) throw_file_error();
      filled += static_cast<size_t>(std::max<ssize_t>(got, 0));
      const bool has_all = S_ISREG(status.st_mode) && total + filled == expected;
      more = got != 0 && !has_all;
    }
    total += filled;
    if (total > limits::file_bytes) throw FileError(limits::file_too_large, Unread::limit);
    piece.resize(filled);
    pieces.push_back(std::move(piece));
  }
  if (pieces.size() == 1) return std::move(pieces[0]);
  std::string content;
  content.reserve(total);
  for (std::string& piece : pieces) content += std::exchange(piece, {});
  return content;
}

}  // namespace

void throw_file_error(int error) { throw FileError(std::generic_category().message(error)); }

void report_unreadable(const std::string& path, const FileError& error, Diagnostics& diagnostics) {
  diagnostics.problem(error.code, path, format("cannot be read: {}", error.what()));
}

FileType DiskFiles::type(const std::string& path) const {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? type_of(status.st_mode) : FileType::missing;
}

std::vector<FolderEntry> DiskFiles::list(const std::string& folder) const {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  if (!stream) throw_file_error();
  std::vector<FolderEntry> entries;
  while (const dirent* entry = readdir(stream.get())) {
    if (is_one_of(entry->d_name, {".", ".."})) continue;
    struct stat status {};
    status.st_mode = DTTOIF(entry->d_type);
    if (entry->d_type == DT_UNKNOWN) fstatat(dirfd(stream.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    entries.push_back({entry->d_name, type_of(status.st_mode)});
  }
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  return entries;
}

std::string DiskFiles::read(const std::string& path, size_t most) const {
  // Opening a named pipe that nobody writes to would otherwise wait for ever.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw_file_error();
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw_file_error();
  if (S_ISREG(status.st_mode)) return read_descriptor(file.get(), most);
  if (!S_ISFIFO(status.st_mode)) throw FileError("it is not a regular file");
  fcntl(file.get(), F_SETFL, O_RDONLY);
  std::string content = read_descriptor(file.get(), most);
  if (content.empty()) throw FileError("it is a named pipe, and nothing was written to it");
  return content;
}

std::string DiskFiles::real_path(const std::string& path) const {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
  return real ? real.get() : "";
}

std::vector<TrackedPath> DiskFiles::tracked(const std::string& root) const {
  const bool has_no_index = type(root + "/.git") == FileType::folder && type(root + "/.git/index") == FileType::missing;
  return has_no_index ? std::vector<TrackedPath>() : read_git_index(root);
}

std::string read_standard_input() { return read_descriptor(STDIN_FILENO, whole_file); }

}  // namespace gpulint
