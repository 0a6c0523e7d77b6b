#include "engine/since/commit_files.hpp"

#include <cstdlib>
#include <filesystem>

#include "source/format.hpp"
#include "source/git.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"
#include "source/writing.hpp"

namespace gpulint {
namespace {

std::string git_output(const std::string& root, const Strings& arguments, std::string_view input = {}) {
  ProcessResult result = run_git(root, arguments, {.input = input});
  if (!result.failure.empty()) throw FileError(result.failure);
  return std::move(result.output);
}

struct TreeEntry {
  enum class Kind : uint8_t { file, link, submodule };
  std::string path;
  std::string id;
  Kind kind;
};

/// The commit's entries that are not too large to read. Each is `MODE TYPE ID SIZE<tab>PATH`.
std::vector<TreeEntry> list_tree(const std::string& root, const std::string& commit) {
  constexpr std::string_view entry_end("\0", 1);
  const std::string listing = git_output(root, {"ls-tree", "-r", "-l", "-z", "--full-tree", commit});
  std::vector<TreeEntry> entries;
  for (std::string_view rest = listing; !rest.empty(); rest = after(rest, entry_end)) {
    const std::string_view entry = before(rest, entry_end);
    const Strings fields = split(before(entry, "\t"), " ");
    if (fields.size() != 4 || parse_integer(fields[3]) > int64_t{limits::file_bytes}) continue;
    TreeEntry::Kind kind = fields[0] == "120000" ? TreeEntry::Kind::link : TreeEntry::Kind::file;
    if (fields[1] == "commit") kind = TreeEntry::Kind::submodule;
    entries.push_back({resolve_path(root, after(entry, "\t")), fields[2], kind});
  }
  return entries;
}

bool has_commit(const std::string& root, const std::string& commit) {
  return DiskFiles().type(root + "/.git") != FileType::missing &&
         run_git(root, {"cat-file", "-e", commit}).failure.empty();
}

}  // namespace

std::string merge_base(const std::string& root, const std::string& ref) {
  const bool is_shallow = trim(git_output(root, {"rev-parse", "--is-shallow-repository"})) == "true";
  const char* fix =
      is_shallow ? "; this is a shallow clone, so run `git fetch --unshallow`, or check out with `fetch-depth: 0`" : "";
  const ProcessResult commit =
      run_git(root, {"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"});
  if (!commit.failure.empty()) throw FileError(format("git knows no commit called {}{}", ref, fix));
  const ProcessResult base = run_git(root, {"merge-base", "HEAD", std::string(trim(commit.output))});
  if (!base.failure.empty()) throw FileError(format("HEAD and {} have no commit in common{}", ref, fix));
  return std::string(trim(base.output));
}

CommitFiles::CommitFiles(const std::string& root, const std::string& commit,
                         const std::function<bool(const std::string&)>& wanted)
    : root_(root) {
  add_commit(root, commit, wanted);
}

void CommitFiles::add_commit(const std::string& root, const std::string& commit,
                             const std::function<bool(const std::string&)>& wanted) {
  std::vector<TreeEntry> blobs;
  std::string ids;
  for (TreeEntry& entry : list_tree(root, commit)) {
    const bool is_submodule = entry.kind == TreeEntry::Kind::submodule;
    const bool is_held = entry.kind == TreeEntry::Kind::link || wanted(entry.path);
    // What is not held is absent, just as if a sparse checkout had left it out.
    tracked_[root].push_back({entry.path, entry.id, is_submodule, !is_held});
    if (is_submodule) {
      if (has_commit(entry.path, entry.id)) add_commit(entry.path, entry.id, wanted);
    } else if (is_held) {
      ids += entry.id + "\n";
      blobs.push_back(std::move(entry));
    }
  }
  // For each id, git prints a line that ends with the size, then the bytes and a line end.
  const std::string output = git_output(root, {"cat-file", "--batch"}, ids);
  std::string_view rest = output;
  for (const TreeEntry& blob : blobs) {
    const std::optional<int64_t> size = parse_integer(after_last(before(rest, "\n"), ' '));
    if (!size) {
      throw FileError(format("git does not have {} of that commit; fetch it whole", relative_path(blob.path, root)));
    }
    rest = after(rest, "\n");
    const std::string_view bytes = rest.substr(0, static_cast<size_t>(*size));
    if (blob.kind == TreeEntry::Kind::link) {
      links[blob.path] = bytes;
    } else {
      files[blob.path] = bytes;
    }
    rest.remove_prefix(std::min(bytes.size() + 1, rest.size()));
  }
  // This marks the repository's root.
  files[resolve_path(root, ".git")] = "";
}

std::vector<TrackedPath> CommitFiles::tracked(const std::string& root) const {
  const std::vector<TrackedPath>* paths = lookup(tracked_, root);
  return paths != nullptr ? *paths : std::vector<TrackedPath>();
}

CommitFiles::~CommitFiles() {
  std::error_code ignored;
  if (!exported_.empty()) std::filesystem::remove_all(exported_, ignored);
}

std::string CommitFiles::disk_path(const std::string& path) const {
  if (exported_.empty()) {
    std::string folder = (std::filesystem::temp_directory_path() / "gpulint-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) throw FileError("no temporary folder can be made");
    exported_ = folder;
    for (const auto& [name, content] : files) {
      if (!is_within(name, root_)) continue;
      const std::string target = resolve_path(exported_, relative_path(name, root_));
      std::filesystem::create_directories(parent_path(target));
      create_file(target, content);
    }
    // Links come last, so that nothing is written through one. Those that lead nowhere in the commit are left out.
    for (const auto& [name, written] : links) {
      const std::string real = real_path(name);
      if (real.empty() || !is_within(real, root_)) continue;
      const std::string link = resolve_path(exported_, relative_path(name, root_));
      std::filesystem::create_directories(parent_path(link));
      std::filesystem::create_symlink(relative_path(real, parent_path(name)), link);
    }
  }
  return resolve_path(exported_, relative_path(path, root_));
}

}  // namespace gpulint
