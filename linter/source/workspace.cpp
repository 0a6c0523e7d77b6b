#include "source/workspace.hpp"

#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint {
namespace {

std::string root_or_self(const FileSystem& files, const std::string& folder) {
  std::string root = git_root(files, folder);
  return root.empty() ? folder : root;
}

}  // namespace

std::string git_root(const FileSystem& files, std::string folder) {
  for (;; folder = parent_path(folder)) {
    if (files.type(resolve_path(folder, ".git")) != FileType::missing) return folder;
    if (folder == "/") return "";
  }
}

Workspace::Workspace(const FileSystem& file_system, std::string working_folder)
    : files(file_system),
      folder(std::move(working_folder)),
      root(root_or_self(files, folder)),
      ignore_rules(files),
      roots_{root} {}

void Workspace::admit(const std::string& path) {
  for (const std::string& form : {path, files.real_path(path)}) {
    if (form.empty() || is_within(form, root)) continue;
    add_once(roots_, root_or_self(files, files.type(form) == FileType::folder ? form : parent_path(form)));
  }
}

std::string Workspace::root_of(const std::string& path) const {
  const std::string* found = first_where(roots_, [&](const std::string& each) { return is_within(path, each); });
  return found != nullptr ? *found : root;
}

bool Workspace::is_inside(const std::string& real_path) const {
  return any_of(roots_, [&](const std::string& each) { return is_within(real_path, each); });
}

bool Workspace::escapes(const std::string& path) const {
  const std::string real = files.real_path(path);
  return !is_inside(real.empty() ? path : real);
}

const SourceFile& Workspace::open(const std::string& path) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto* known = lookup(by_path_, path)) return **known;
  }
  if (files.type(path) == FileType::special) throw FileError("it is not a regular file");
  return keep(path, files.read(path, whole_file));
}

const SourceFile& Workspace::keep(const std::string& path, std::string bytes) {
  if (records_digests) {
    std::string digest = sha256(bytes);
    const std::lock_guard lock(mutex_);
    digests_.emplace(path, std::move(digest));
  }
  return keep(std::make_unique<SourceFile>(path, std::move(bytes)));
}

const SourceFile& Workspace::keep(std::unique_ptr<SourceFile> file) {
  const std::lock_guard lock(mutex_);
  if (file->rendered_from.empty()) by_path_.emplace(file->path, file.get());
  return *kept_.emplace_back(std::move(file));
}

}  // namespace gpulint
