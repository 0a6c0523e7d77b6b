#include "deploy/globs.hpp"

#include <re2/re2.h>

#include <set>

#include "source/format.hpp"

namespace gpulint::deploy {
namespace {

constexpr const char* glob_marks = "*?[{";

/// The expression for the first element of the glob, and that element's length.
std::pair<std::string, size_t> glob_element(std::string_view glob, PathGlob::Star star, bool is_in_braces) {
  if (glob.starts_with("**/")) return {"(?:.*/)?", 3};
  if (glob.starts_with("**")) return {".*", 2};
  const std::string any = star == PathGlob::Star::across_folders ? "." : "[^/]";
  if (glob[0] == '*') return {any + "*", 1};
  if (glob[0] == '?') return {any, 1};
  if (glob[0] == '{') return {"(?:", 1};
  if (is_in_braces && glob[0] == ',') return {"|", 1};
  if (is_in_braces && glob[0] == '}') return {")", 1};
  if (glob[0] == '[' && contains(glob, "]")) {
    const size_t length = glob.find(']') + 1;
    return {replace_all(glob.substr(0, length), "[!", "[^"), length};
  }
  return {re2::RE2::QuoteMeta(std::string(1, glob[0])), 1};
}

/// The glob as seen from `base`, without `.` and `..`.
std::string plain_glob(const std::string& base, std::string_view glob) {
  return relative_path(resolve_path(base, format("./{}", glob)), base);
}

}  // namespace

PathGlob::PathGlob(std::string_view glob, Star star) {
  std::string pattern;
  int braces = 0;
  while (!glob.empty()) {
    const auto [element, length] = glob_element(glob, star, braces > 0);
    if (element == "(?:") ++braces;
    if (element == ")") --braces;
    pattern += element;
    glob.remove_prefix(length);
  }
  re2::RE2::Options options(re2::RE2::Latin1);
  options.set_log_errors(false);
  expression_ = std::make_shared<const re2::RE2>(pattern, options);
}

bool PathGlob::matches(const std::string& path) const { return re2::RE2::FullMatch(path, *expression_); }

bool is_glob(std::string_view text) { return text.find_first_of(glob_marks) != std::string::npos; }

void FileFinder::list(const std::string& folder, Strings& found) const {
  std::vector<FolderEntry> entries;
  try {
    entries = workspace_.files.list(folder);
  } catch (const FileError&) {
    return;  // The walk reports it.
  }
  put_first(entries, [](const FolderEntry& each) { return each.type != FileType::folder; });
  for (const FolderEntry& entry : entries) {
    if (is_one_of(entry.name, {".git", ".terraform", "node_modules"})) continue;
    std::string path = resolve_path(folder, entry.name);
    if (entry.type == FileType::folder) {
      list(path, found);
    } else if (entry.type == FileType::file || workspace_.holds_file(path)) {
      found.push_back(std::move(path));
    }
  }
}

const Strings& FileFinder::candidates(const std::string& base, std::string_view glob) {
  const std::string_view literal = glob.substr(0, glob.find_first_of(glob_marks));
  const std::string folder = resolve_path(base, format("./{}", literal.substr(0, literal.rfind('/') + 1)));
  const auto [known, is_new] = listed_.try_emplace(folder);
  if (is_new && workspace_.holds_folder(folder)) {
    list(folder, known->second);
  }
  return known->second;
}

Strings FileFinder::files(const std::string& base, std::string_view glob, PathGlob::Star star) {
  const PathGlob pattern(plain_glob(base, glob), star);
  Strings found;
  for (const std::string& path : candidates(base, glob)) {
    if (pattern.matches(relative_path(path, base))) found.push_back(path);
  }
  return found;
}

Strings FileFinder::folders(const std::string& base, std::string_view glob) {
  std::set<std::string> all;
  for (const std::string& path : candidates(base, glob)) {
    std::string folder = parent_path(path);
    while (folder != base && is_within(folder, base) && all.insert(folder).second) folder = parent_path(folder);
  }
  const PathGlob pattern(plain_glob(base, glob), PathGlob::Star::within_folder);
  Strings found;
  for (const std::string& folder : all) {
    const std::string relative = relative_path(folder, base);
    if (!contains("/" + relative, "/.") && pattern.matches(relative)) found.push_back(folder);
  }
  return found;
}

}  // namespace gpulint::deploy
