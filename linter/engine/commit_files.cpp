#include "engine/commit_files.hpp"

#include <cstdlib>
#include <filesystem>

#include "source/format.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"
#include "source/process.hpp"

namespace gpulint {
namespace {

ProcessResult git(const std::string& root, const Strings& arguments, std::string_view input = {}) {
  Strings command{"git", "-C", root};
  append(command, arguments);
  ProcessResult result = run_process(command, input);
  if (result.missing_program) throw FileError(result.failure);
  return result;
}

std::string git_output(const std::string& root, const Strings& arguments, std::string_view input = {}) {
  ProcessResult result = git(root, arguments, input);
  if (!result.failure.empty()) throw FileError(result.failure);
  return std::move(result.output);
}

}  // namespace

std::string merge_base(const std::string& root, const std::string& ref) {
  const bool is_shallow = trim(git_output(root, {"rev-parse", "--is-shallow-repository"})) == "true";
  const char* fix =
      is_shallow ? "; this is a shallow clone, so run `git fetch --unshallow`, or check out with `fetch-depth: 0`" : "";
  const ProcessResult commit = git(root, {"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"});
  if (!commit.failure.empty()) throw FileError(format("git knows no commit called {}{}", ref, fix));
  const ProcessResult base = git(root, {"merge-base", "HEAD", std::string(trim(commit.output))});
  if (!base.failure.empty()) throw FileError(format("HEAD and {} have no commit in common{}", ref, fix));
  return std::string(trim(base.output));
}

CommitFiles::CommitFiles(const std::string& root, const std::string& commit,
                         const std::function<bool(const std::string&)>& wanted)
    : root_(root) {
  std::vector<std::pair<std::string, bool>> paths;
  std::string ids;
  const std::string listing = git_output(root, {"ls-tree", "-r", "-l", "-z", "--full-tree", commit});
  for (std::string_view rest = listing; !rest.empty();
       rest.remove_prefix(std::min(rest.find('\0'), rest.size() - 1) + 1)) {
    const std::string_view entry = rest.substr(0, rest.find('\0'));
    const Strings fields = split(before(entry, "\t"), " ");
    const std::string path = resolve_path(root, after(entry, "\t"));
    if (fields.size() != 4 || fields[1] != "blob" || parse_integer(fields[3]) > int64_t{limits::file_bytes} ||
        !wanted(path))
      continue;
    paths.emplace_back(path, fields[0] == "120000");
    ids += fields[2] + "\n";
  }
  const std::string blobs = git_output(root, {"cat-file", "--batch"}, ids);
  std::string_view rest = blobs;
  std::map<std::string, std::string> links;
  for (const auto& [path, is_link] : paths) {
    const std::optional<int64_t> size = parse_integer(after_last(before(rest, "\n"), ' '));
    if (!size)
      throw FileError(format("git does not have {} of that commit; fetch it whole", relative_path(path, root)));
    rest = after(rest, "\n");
    (is_link ? links : files)[path] = rest.substr(0, static_cast<size_t>(*size));
    rest.remove_prefix(std::min(static_cast<size_t>(*size) + 1, rest.size()));
  }
  copy_links(links);
  files[resolve_path(root, ".git")];
}

/// Only where the link's own name counts, as in a Slurm folder; the walk meets other targets by themselves.
void CommitFiles::copy_links(const std::map<std::string, std::string>& links) {
  for (const auto& [path, target] : links) {
    const std::string* content = lookup(files, resolve_path(parent_path(path), target));
    if (content != nullptr && path.ends_with(".conf")) files[path] = *content;
  }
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
  }
  return resolve_path(exported_, relative_path(path, root_));
}

}  // namespace gpulint
