#include "source/ignore_rules.hpp"

#include "source/glob.hpp"
#include "source/path.hpp"

namespace gpulint {

void IgnoreRules::read(const std::string& folder, std::string_view name, std::vector<const Rule*>& rules) {
  const std::string path = resolve_path(folder, name);
  if (files_.type(path) != FileType::file) return;
  std::string text;
  try {
    text = files_.read(path, whole_file);
  } catch (const FileError&) {
    return;  // With no rules, more is read.
  }
  decode(text);
  for (std::string_view line : lines_of(text)) {
    line = trim(line);
    if (line.empty() || line[0] == '#') continue;
    Rule rule{.folder = folder, .folders_only = line.ends_with('/'), .negated = line[0] == '!'};
    if (rule.negated) line.remove_prefix(1);
    if (rule.folders_only) line.remove_suffix(1);
    rule.anchored = contains(line, "/");
    rule.glob = line.substr(line.starts_with('/') ? 1 : 0);
    rules.push_back(all_.emplace_back(std::make_unique<Rule>(std::move(rule))).get());
  }
}

const std::vector<const IgnoreRules::Rule*>& IgnoreRules::rules_in(const std::string& root, const std::string& folder) {
  if (const auto* known = lookup(by_folder_, folder)) return *known;
  std::vector<const Rule*> rules;
  if (folder != root && is_within(folder, root)) {
    rules = rules_in(root, parent_path(folder));
  } else {
    read(folder, ".git/info/exclude", rules);
  }
  read(folder, ".gitignore", rules);
  return by_folder_.emplace(folder, std::move(rules)).first->second;
}

bool IgnoreRules::match(const std::string& root, const std::string& path, bool is_folder) {
  const std::vector<const Rule*>& rules = rules_in(root, parent_path(path));
  for (auto each = rules.rbegin(); each != rules.rend(); ++each) {
    const Rule& rule = **each;
    if (rule.folders_only && !is_folder) continue;
    const std::string_view below = std::string_view(path).substr(rule.folder == "/" ? 1 : rule.folder.size() + 1);
    if (glob_match(rule.glob, rule.anchored ? below : file_name(path))) return !rule.negated;
  }
  return false;
}

bool IgnoreRules::cover(const std::string& root, const std::string& path) {
  for (std::string each = path; each != root && is_within(each, root); each = parent_path(each)) {
    if (match(root, each, each != path)) return true;
  }
  return false;
}

}  // namespace gpulint
