#include "engine/session.hpp"

#include "source/path.hpp"

namespace gpulint {
namespace {

/// The nearest from `start` up to the root of its repository; empty if there is none.
std::string policy_above(const Workspace& workspace, const std::string& start, const std::string& root) {
  for (std::string folder = start;; folder = parent_path(folder)) {
    std::string path = resolve_path(folder, policy_file_name);
    if (workspace.files.type(path) != FileType::missing) return path;
    if (folder == root || folder == "/") return "";
  }
}

/// With none from the working folder up, a single named folder brings its own.
std::string nearest_policy(const Workspace& workspace, const Strings& paths) {
  std::string path = policy_above(workspace, workspace.folder, workspace.root);
  if (!path.empty() || paths.size() != 1 || workspace.files.type(paths[0]) != FileType::folder) return path;
  const std::string root = git_root(workspace.files, paths[0]);
  return policy_above(workspace, paths[0], root.empty() ? paths[0] : root);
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

Policy policy_in_force(Workspace& workspace, Rules rules, const SessionOptions& options, Diagnostics& diagnostics) {
  const std::string path =
      options.policy_path.empty() ? nearest_policy(workspace, options.model.paths) : options.policy_path;
  return load_policy(workspace, path, rules, diagnostics);
}

Session::Session(const FileSystem& files, Rules rules, const SessionOptions& options, Diagnostics earlier)
    : workspace(files, options.folder) {
  workspace.records_digests = options.records_digests;
  policy = policy_in_force(workspace, rules, options, earlier);
  model = build_model(workspace, policy, options.model, std::move(earlier));
  if (!options.live.empty()) {
    model = with_live_clusters(workspace, policy, options.model, options.live, std::move(model));
  }
}

}  // namespace gpulint
