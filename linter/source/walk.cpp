// Finds the files below the paths of a run, as git would see them.
#include <set>

#include "source/path.hpp"
#include "source/workspace.hpp"

namespace gpulint {
namespace {

/// One line of a .gitignore file.
struct IgnoreRule {
  std::string folder;
  std::string glob;
  bool anchored = false;
  bool folders_only = false;
  bool negated = false;
};

class Walk {
 public:
  Walk(const Workspace& workspace, const std::function<bool(const std::string&)>& excluded, Diagnostics& diagnostics)
      : workspace_(workspace), files_(workspace.files), excluded_(excluded), diagnostics_(diagnostics) {}

  void start(const std::string& path) {
    if (path == standard_input || files_.type(path) != FileType::folder) {
      found[path] = true;
      return;
    }
    const std::string root = workspace_.root_of(path);
    rules_.clear();
    read_ignore_file(root, ".git/info/exclude");
    Strings above;
    std::string parent = path;
    while (parent != root && is_within(parent, root)) {
      parent = parent_path(parent);
      above.insert(above.begin(), parent);
    }
    for (const std::string& folder : above) read_ignore_file(folder, ".gitignore");
    visit(path);
  }

  /// A link is followed only to what the walk has not met, so a loop ends and no file counts twice.
  void follow_links() {
    while (!links_.empty()) {
      const std::string link = links_.extract(links_.begin()).value();
      const std::string target = files_.real_path(link);
      const FileType type = files_.type(link);
      const bool of_interest = type == FileType::folder || has_input_name(link);
      if (target.empty()) {
        if (of_interest) diagnostics_.skip(Unread::inaccessible, link, "this symbolic link is broken or loops");
      } else if (workspace_.escapes(link)) {
        if (of_interest) {
          diagnostics_.skip(Unread::not_in_input, link,
                            "this symbolic link leads out of the repository, and is not followed");
        }
      } else if (type == FileType::folder && !excluded_(target)) {
        visit(target);
      } else if (type == FileType::file && !excluded_(target)) {
        // Slurm finds its files by their names in one folder, so there the link's own name counts.
        found.emplace(link.ends_with(".conf") ? link : target, false);
      }
    }
  }

  std::map<std::string, bool> found;

 private:
  static bool has_input_name(std::string_view path) {
    return is_one_of(after_last(path, '.'), {"yaml", "yml", "json", "conf"});
  }

  void read_ignore_file(const std::string& folder, std::string_view name) {
    const std::string path = resolve_path(folder, name);
    if (files_.type(path) != FileType::file) return;
    std::string text;
    try {
      text = files_.read(path, whole_file);
    } catch (const FileError& error) {
      diagnostics_.skip(error.code, path, std::string("cannot be read: ") + error.what());
    }
    decode(text);
    for (std::string_view line : lines_of(text)) {
      line = trim(line);
      if (line.empty() || line[0] == '#') continue;
      IgnoreRule rule{.folder = folder, .folders_only = line.ends_with('/'), .negated = line[0] == '!'};
      if (rule.negated) line.remove_prefix(1);
      if (rule.folders_only) line.remove_suffix(1);
      rule.anchored = contains(line, "/");
      rule.glob = line.substr(line.starts_with('/') ? 1 : 0);
      rules_.push_back(std::move(rule));
    }
  }

  bool ignored(const std::string& path, bool is_folder) const {
    for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
      if (rule->folders_only && !is_folder) continue;
      if (rule->anchored ? glob_match(rule->glob, relative_path(path, rule->folder))
                         : glob_match(rule->glob, file_name(path))) {
        return !rule->negated;
      }
    }
    return false;
  }

  void visit(const std::string& folder) {
    if (!visited_.insert(folder).second) return;
    std::vector<FolderEntry> entries;
    try {
      entries = files_.list(folder);
    } catch (const FileError& error) {
      diagnostics_.problem(error.code, folder, std::string("the folder cannot be read: ") + error.what());
    }
    const size_t inherited = rules_.size();
    if (any_of(entries, [](const FolderEntry& entry) { return entry.name == ".gitignore"; })) {
      read_ignore_file(folder, ".gitignore");
    }
    for (const FolderEntry& entry : entries) {
      const std::string path = resolve_path(folder, entry.name);
      if (entry.name[0] == '.' || ignored(path, entry.type == FileType::folder) || excluded_(path)) continue;
      if (entry.type == FileType::folder) {
        visit(path);
      } else if (entry.type == FileType::link) {
        links_.insert(path);
      } else if (entry.type == FileType::file) {
        found.emplace(path, false);
      } else if (has_input_name(path)) {
        diagnostics_.skip(Unread::inaccessible, path,
                          "a named pipe, socket or device is not a regular file, and is not read");
      }
    }
    rules_.resize(inherited);
  }

  const Workspace& workspace_;
  const FileSystem& files_;
  const std::function<bool(const std::string&)>& excluded_;
  Diagnostics& diagnostics_;
  std::vector<IgnoreRule> rules_;
  std::set<std::string> visited_;
  std::set<std::string> links_;
};

}  // namespace

std::vector<InputPath> find_files(const Workspace& workspace, const Strings& paths,
                                  const std::function<bool(const std::string&)>& excluded, Diagnostics& diagnostics) {
  Walk walk(workspace, excluded, diagnostics);
  Strings ordered = paths;
  sort_unique(ordered);
  for (const std::string& path : ordered) walk.start(path);
  walk.follow_links();
  std::vector<InputPath> inputs;
  inputs.reserve(walk.found.size());
  for (const auto& [path, named] : walk.found) inputs.push_back({path, named});
  return inputs;
}

}  // namespace gpulint
