// Prints what gpulint builds from a kustomization, one JSON object a line, to be compared with `kustomize build`.
// References may reach anything below the working folder. What was not applied goes to standard error.
#include <filesystem>
#include <iostream>

#include "deploy/kustomize/kustomize.hpp"
#include "source/path.hpp"

int main(int argc, char** argv) {
  using namespace gpulint;
  using namespace gpulint::deploy;
  if (argc != 2) {
    std::cerr << "usage: print_objects FOLDER\n";
    return 2;
  }
  const DiskFiles files;
  Workspace workspace(files, std::filesystem::current_path().string());
  Manifests manifests(workspace, {}, {.screens = false});
  const Policy policy;
  BuildRecord record;
  for (const Object& object :
       Kustomize(workspace, manifests, policy, record).build(resolve_path(workspace.folder, argv[1]))) {
    std::cout << yaml::to_json(object.root) << '\n';
  }
  for (const Diagnostic& each : record.diagnostics.skipped) {
    std::cerr << format("skipped: {}:{}: {}\n", each.path, each.line, each.message);
  }
  for (const Diagnostic& each : record.diagnostics.problems) {
    std::cerr << format("problem: {}:{}: {}\n", each.path, each.line, each.message);
  }
  return record.diagnostics.problems.empty() ? 0 : 1;
}
