#include "source/writing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <tuple>

#include "source/descriptor.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

/// Zero, or the error.
int write_descriptor(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return errno;
    content.remove_prefix(static_cast<size_t>(std::max<ssize_t>(written, 0)));
  }
  return 0;
}

}  // namespace

void create_file(const std::string& path, std::string_view content) {
  constexpr mode_t as_umask_allows = 0666;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, as_umask_allows));
  if (!file) throw_file_error();
  int error = write_descriptor(file.get(), content);
  if (error == 0 && fsync(file.get()) != 0) error = errno;
  if (error == 0) return;
  unlink(path.c_str());
  throw_file_error(error);
}

void write_file(const std::string& path, std::string_view content) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && (!S_ISREG(status.st_mode) || path.starts_with("/dev/"))) {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK));
    if (!device) throw_file_error();
    fcntl(device.get(), F_SETFL, O_WRONLY | O_APPEND);
    if (const int error = write_descriptor(device.get(), content); error != 0) throw_file_error(error);
    return;
  }
  const std::string target = exists ? DiskFiles().real_path(path) : path;
  const std::string temporary = target + ".tmp" + std::to_string(getpid());
  create_file(temporary, content);
  if (exists) {
    // Only root may give a file away, and anyone else becomes its owner.
    std::ignore = chown(temporary.c_str(), status.st_uid, status.st_gid);
    chmod(temporary.c_str(), status.st_mode);
  }
  if (rename(temporary.c_str(), target.c_str()) == 0) return;
  const int error = errno;
  unlink(temporary.c_str());
  throw_file_error(error);
}

void create_folder(const std::string& path) {
  constexpr mode_t as_umask_allows = 0777;
  if (DiskFiles().type(path) == FileType::folder) return;
  create_folder(parent_path(path));
  if (mkdir(path.c_str(), as_umask_allows) != 0) throw_file_error();
}

void remove_file(const std::string& path) {
  if (unlink(path.c_str()) != 0) throw_file_error();
}

void write_standard_output(std::string_view content) {
  if (const int error = write_descriptor(STDOUT_FILENO, content); error != 0 && error != EPIPE) throw_file_error(error);
}

}  // namespace gpulint
