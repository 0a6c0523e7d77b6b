#include "source/memory_files.hpp"

#include "source/path.hpp"

namespace gpulint {

FileType MemoryFiles::type_without_links(const std::string& path) const {
  if (files.contains(path)) return FileType::file;
  for (const auto* entries : {&files, &links}) {
    const auto next = entries->lower_bound(path == "/" ? path : path + "/");
    if (next != entries->end() && is_within(next->first, path)) return FileType::folder;
  }
  return FileType::missing;
}

/// Replaces the first link on the way with what it holds, until none is left.
std::string MemoryFiles::with_links_followed(const std::string& path) const {
  constexpr int most_links = 40;
  std::string followed = path;
  size_t end = 0;
  for (int met = 0; !links.empty() && end < followed.size();) {
    end = std::min(followed.find('/', end + 1), followed.size());
    const std::string start = followed.substr(0, end);
    const std::string* target = lookup(links, start);
    if (target == nullptr) continue;
    if (++met > most_links) return "";
    followed = resolve_path(parent_path(start), *target + followed.substr(end));
    end = 0;
  }
  return followed;
}

FileType MemoryFiles::type(const std::string& path) const {
  const std::string followed = with_links_followed(path);
  return followed.empty() ? FileType::missing : type_without_links(followed);
}

std::vector<FolderEntry> MemoryFiles::list(const std::string& folder) const {
  const std::string prefix = folder == "/" ? folder : with_links_followed(folder) + "/";
  std::map<std::string_view, FileType> names;
  for (const auto& [entries, leaf] : {std::pair(&files, FileType::file), {&links, FileType::link}}) {
    for (auto at = entries->lower_bound(prefix); at != entries->end() && at->first.starts_with(prefix); ++at) {
      const std::string_view rest = std::string_view(at->first).substr(prefix.size());
      names[before(rest, "/")] = contains(rest, "/") ? FileType::folder : leaf;
    }
  }
  std::vector<FolderEntry> entries;
  entries.reserve(names.size());
  for (const auto& [name, type] : names) entries.push_back({std::string(name), type});
  return entries;
}

std::string MemoryFiles::read(const std::string& path, size_t most) const {
  const std::string* content = lookup(files, with_links_followed(path));
  if (content == nullptr) throw_file_error(ENOENT);
  return content->substr(0, most);
}

std::string MemoryFiles::real_path(const std::string& path) const {
  return type(path) == FileType::missing ? "" : with_links_followed(path);
}

}  // namespace gpulint
