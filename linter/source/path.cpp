#include "source/path.hpp"

#include "source/glob.hpp"
#include "source/text.hpp"

namespace gpulint {

std::string resolve_path(std::string_view base, std::string_view path) {
  std::string result(path.starts_with('/') || base == "/" ? "" : base);
  for (; !path.empty(); path = after(path, "/")) {
    const std::string_view part = before(path, "/");
    if (part == "..") {
      result.resize(std::min(result.rfind('/'), result.size()));
    } else if (!part.empty() && part != ".") {
      result.append("/").append(part);
    }
  }
  return result.empty() ? "/" : result;
}

std::string parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  return std::string(slash == 0 || slash == std::string::npos ? "/" : path.substr(0, slash));
}

std::string_view file_name(std::string_view path) { return after_last(path, '/'); }

bool has_yaml_suffix(std::string_view path) { return path.ends_with(".yaml") || path.ends_with(".yml"); }

bool has_manifest_suffix(std::string_view path) { return has_yaml_suffix(path) || path.ends_with(".json"); }

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

size_t shared_depth(std::string_view left, std::string_view right) {
  const auto differs = std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first;
  return static_cast<size_t>(std::count(left.begin(), differs, '/'));
}

std::string relative_path(std::string_view path, std::string_view base) {
  if (!path.starts_with('/')) return std::string(path);
  std::string up;
  std::string common(base);
  for (; !is_within(path, common); common = parent_path(common)) up += "../";
  if (path.size() == common.size()) return up.empty() ? "." : up.substr(0, up.size() - 1);
  return up.append(path.substr(common == "/" ? 1 : common.size() + 1));
}

bool path_matches(std::string_view glob, std::string_view path) {
  if (glob.starts_with("./")) glob.remove_prefix(2);
  while (glob.starts_with('/')) glob.remove_prefix(1);
  while (glob.ends_with('/')) glob.remove_suffix(1);
  if (glob.empty() || glob == ".") return true;
  return glob_match(glob, path) || glob_match(std::string(glob) + "/**", path);
}

}  // namespace gpulint
