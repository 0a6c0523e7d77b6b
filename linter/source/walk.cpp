#include "source/walk.hpp"

#include <set>

#include "source/format.hpp"
#include "source/parallel.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

bool has_input_name(std::string_view path) { return has_manifest_suffix(path) || path.ends_with(".conf"); }

/// Slurm finds its files by their names in one folder, and kubectl takes a link for a manifest by the link's name.
bool counts_by_own_name(std::string_view link, std::string_view target) {
  return link.ends_with(".conf") || (has_input_name(link) && !has_input_name(target));
}

/// Folders that tools fill with other people's files. They count as ignored, also where no `.gitignore` says so.
bool is_tool_folder(std::string_view name) {
  return name.starts_with('.') &&
         (name.ends_with("cache") || is_one_of(name, {".terraform", ".venv", ".tox", ".nox", ".hg", ".svn", ".jj",
                                                      ".direnv", ".gradle", ".ipynb_checkpoints", ".pixi", ".yarn"}));
}

class Walk {
 public:
  Walk(Workspace& workspace, const WalkOptions& options, Diagnostics& diagnostics)
      : workspace_(workspace), files_(workspace.files), options_(options), diagnostics_(diagnostics) {}

  void start(const std::string& path) {
    if (path == standard_input || files_.type(path) != FileType::folder) {
      found[path] = {path, true};
      return;
    }
    starts_.push_back(path);
    visit(path, {.root = workspace_.root_of(path)});
  }

  /// A link is followed only to what the walk has not met, so a loop ends and no file counts twice.
  void follow_links() {
    while (!links_.empty()) {
      const auto entry = links_.extract(links_.begin());
      const std::string& link = entry.key();
      const std::string target = files_.real_path(link);
      const FileType type = files_.type(link);
      if (target.empty() || workspace_.escapes(link)) {
        if (!entry.mapped().hidden && (type == FileType::folder || has_input_name(link))) skip_link(link, target);
      } else if (options_.is_excluded(target)) {
        if (type == FileType::folder || has_input_name(link)) {
          workspace_.excluded_targets.try_emplace(target, Location{.path = link, .line = 1});
        }
      } else if (type == FileType::folder) {
        visit(target, entry.mapped());
      } else if (type == FileType::file) {
        add(counts_by_own_name(link, target) ? link : target, entry.mapped());
      }
    }
  }

  /// One entry for each absent submodule, and for each topmost folder or file that a sparse checkout leaves out.
  void list_absent() {
    std::map<std::string, std::vector<UnreadPart>> left_out;
    for (const auto& [root, index] : indexes_) {
      for (const TrackedPath& each : index) {
        if (each.is_submodule) {
          list_if_absent(each);
        } else if (each.is_sparse && options_.may_be_input(each.path) && files_.type(each.path) == FileType::missing) {
          std::vector<UnreadPart>& parts = left_out[topmost_missing(each.path)];
          if (is_in_scope(each.path)) parts.push_back({each.path, 1, each.id});
        }
      }
    }
    for (auto& [path, parts] : left_out) {
      workspace_.left_out.push_back(path);
      if (parts.empty()) continue;
      skip_unseen(Unread::not_in_input, path,
                  "the sparse checkout leaves this out; `git sparse-checkout add` brings it")
          .parts = std::move(parts);
    }
  }

  std::map<std::string, InputPath> found;

 private:
  /// What a folder passes on to its entries.
  struct Inherited {
    std::string root;
    bool ignored = false;
    bool hidden = false;
  };

  struct Folder {
    std::string path;
    Inherited from;
    std::vector<FolderEntry> entries{};
    std::optional<FileError> failure{};
  };

  Diagnostic& skip_unseen(Unread code, const std::string& path, std::string message) {
    Diagnostic& entry = diagnostics_.skip(code, path, std::move(message));
    entry.bearing = Bearing::unseen;
    return entry;
  }

  void skip_link(const std::string& link, const std::string& target) {
    if (target.empty()) {
      skip_unseen(Unread::inaccessible, link, "this symbolic link is broken or loops");
    } else {
      skip_unseen(Unread::not_in_input, link, "this symbolic link leads out of the repository, and is not followed");
    }
  }

  bool is_in_scope(const std::string& path) const {
    return any_of(starts_, [&](const std::string& start) { return is_within(path, start); }) &&
           !options_.is_excluded(path);
  }

  std::string topmost_missing(std::string path) const {
    while (files_.type(parent_path(path)) == FileType::missing) path = parent_path(path);
    return path;
  }

  void list_if_absent(const TrackedPath& submodule) {
    if (files_.type(submodule.path + "/.git") != FileType::missing) return;
    workspace_.left_out.push_back(submodule.path);
    if (!is_in_scope(submodule.path)) return;
    skip_unseen(Unread::not_in_input, submodule.path,
                "this submodule is not checked out; `git submodule update --init` brings it")
        .parts.push_back({submodule.path, 1, submodule.id});
  }

  /// In order of path. It is empty outside git.
  const std::vector<TrackedPath>& index_of(const std::string& root) {
    const auto [known, is_new] = indexes_.try_emplace(root);
    if (!is_new || files_.type(root + "/.git") == FileType::missing) return known->second;
    try {
      known->second = files_.tracked(root);
      std::ranges::sort(known->second, {}, &TrackedPath::path);
    } catch (const FileError& error) {
      failures_[root] = error.what();
    }
    return known->second;
  }

  /// Whether git tracks the entry, or anything below it.
  bool is_tracked(const std::string& root, const std::string& path) {
    const std::vector<TrackedPath>& index = index_of(root);
    if (const auto failure = failures_.extract(root)) {
      skip_unseen(Unread::program_failed, path,
                  format("this is ignored, and git cannot say whether it is tracked: {}", failure.mapped()));
    }
    if (std::ranges::binary_search(index, path, {}, &TrackedPath::path)) return true;
    const auto below = std::ranges::lower_bound(index, path + "/", {}, &TrackedPath::path);
    return below != index.end() && is_within(below->path, path);
  }

  void add(const std::string& path, const Inherited& from) {
    InputPath& input = found.try_emplace(path, InputPath{path, false, from.hidden}).first->second;
    input.hidden = input.hidden && from.hidden;
  }

  /// Goes down a level at a time, so that the folders of a level can be listed side by side.
  void visit(const std::string& top, const Inherited& from) {
    constexpr size_t folders_per_thread = 32;
    enqueue(top, from);
    while (!queue_.empty()) {
      std::vector<Folder> level = std::exchange(queue_, {});
      const auto list_one = [&](size_t i) { list(level[i]); };
      for_each_parallel(level.size(), options_.threads, list_one, folders_per_thread);
      for (const Folder& folder : level) visit_entries(folder);
    }
  }

  void enqueue(const std::string& path, const Inherited& from) {
    if (visited_.emplace(path, from.hidden).second) queue_.push_back({path, from});
  }

  void list(Folder& folder) const {
    try {
      folder.entries = files_.list(folder.path);
    } catch (const FileError& error) {
      folder.failure = error;
    }
  }

  void visit_entries(const Folder& folder) {
    Inherited from = folder.from;
    if (folder.failure) {
      const std::string message = format("the folder cannot be read: {}", folder.failure->what());
      if (from.hidden) {
        skip_unseen(folder.failure->code, folder.path, message);
      } else {
        diagnostics_.problem(folder.failure->code, folder.path, message);
      }
    }
    if (any_of(folder.entries, [](const FolderEntry& entry) { return entry.name == ".git"; })) {
      from = {.root = folder.path, .hidden = from.hidden};
    }
    index_of(from.root);
    for (const FolderEntry& entry : folder.entries) {
      if (entry.name != ".git") visit_entry(resolve_path(folder.path, entry.name), entry, from);
    }
  }

  void visit_entry(const std::string& path, const FolderEntry& entry, Inherited from) {
    const bool is_folder = entry.type == FileType::folder;
    from.hidden = from.hidden || entry.name.starts_with('.');
    from.ignored = from.ignored || (is_folder && is_tool_folder(entry.name)) ||
                   workspace_.ignore_rules.match(from.root, path, is_folder);
    if (options_.is_excluded(path) || (from.ignored && !is_tracked(from.root, path))) return;
    if (is_folder) {
      enqueue(path, from);
    } else if (entry.type == FileType::link) {
      links_.emplace(path, Inherited{.root = from.root, .hidden = from.hidden});
    } else if (entry.type == FileType::file) {
      add(path, from);
    } else if (has_input_name(path)) {
      skip_unseen(Unread::inaccessible, path, "a named pipe, socket or device is not a regular file, and is not read");
    }
  }

  Workspace& workspace_;
  const FileSystem& files_;
  const WalkOptions& options_;
  Diagnostics& diagnostics_;
  Strings starts_;
  /// By the root of each repository.
  std::map<std::string, std::vector<TrackedPath>> indexes_;
  /// Why git gave no index, until that has been said.
  std::map<std::string, std::string> failures_;
  /// Each folder, and whether it was met as a hidden one. It may be met both ways.
  std::set<std::pair<std::string, bool>> visited_;
  std::vector<Folder> queue_;
  std::map<std::string, Inherited> links_;
};

}  // namespace

std::vector<InputPath> find_files(Workspace& workspace, const Strings& paths, const WalkOptions& options,
                                  Diagnostics& diagnostics) {
  Walk walk(workspace, options, diagnostics);
  Strings ordered = paths;
  sort_unique(ordered);
  for (const std::string& path : ordered) walk.start(path);
  walk.follow_links();
  walk.list_absent();
  std::vector<InputPath> inputs;
  inputs.reserve(walk.found.size());
  for (auto& [path, input] : walk.found) inputs.push_back(std::move(input));
  return inputs;
}

}  // namespace gpulint
