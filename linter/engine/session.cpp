#include "engine/session.hpp"

#include "source/path.hpp"

namespace gpulint {
namespace {

/// Empty if there is none.
std::string nearest_policy(const Workspace& workspace) {
  for (std::string folder = workspace.folder;; folder = parent_path(folder)) {
    std::string path = resolve_path(folder, policy_file_name);
    if (workspace.files.type(path) != FileType::missing) return path;
    if (folder == workspace.root || folder == "/") return "";
  }
}

/// An empty path gives the default policy, as does one that cannot be read.
Policy load_policy(Workspace& workspace, const std::string& path, Rules rules, Diagnostics& diagnostics) {
  try {
    if (!path.empty()) return read_policy(workspace.open(path), ids_of(rules), diagnostics);
  } catch (const FileError& error) {
    diagnostics.problem(error.code, path, format("the policy cannot be read: {}", error.what()));
  }
  return {.folder = workspace.folder};
}

}  // namespace

Session::Session(const FileSystem& files, Rules rules, const SessionOptions& options, Diagnostics earlier)
    : workspace(files, options.folder) {
  workspace.records_digests = options.records_digests;
  const std::string path = options.policy_path.empty() ? nearest_policy(workspace) : options.policy_path;
  policy = load_policy(workspace, path, rules, earlier);
  model = build_model(workspace, policy, options.model, std::move(earlier));
}

}  // namespace gpulint
