// Paths as strings. Inside gpulint every path is absolute and has no `.` or `..` in it.
#pragma once

#include <string>
#include <string_view>

namespace gpulint {

constexpr std::string_view standard_input = "<stdin>";

/// `path` as seen from the absolute folder `base`.
std::string resolve_path(std::string_view base, std::string_view path);
std::string parent_path(std::string_view path);
std::string_view file_name(std::string_view path);
/// Whether it ends in `.yaml` or `.yml`.
bool has_yaml_suffix(std::string_view path);
/// Whether it ends in one of those or `.json`, as the files that kubectl takes from a folder do.
bool has_manifest_suffix(std::string_view path);
/// Whether `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);
/// How many folders two paths have in common.
size_t shared_depth(std::string_view left, std::string_view right);
/// The way from `base` to `path`. Names that are not absolute, such as `<stdin>`, stay as they are.
std::string relative_path(std::string_view path, std::string_view base);
/// Whether the glob, or a folder that it matches, covers the relative `path`.
bool path_matches(std::string_view glob, std::string_view path);

}  // namespace gpulint
