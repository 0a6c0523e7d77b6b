// Prints the outputs of a root module as JSON, to be compared with OpenTofu's. An unknown value is "$unknown".
//
// usage: eval_terraform FOLDER [VAR-FILE...]     with absolute paths
#include <iostream>

#include "hcl/documents.hpp"
#include "terraform/instance.hpp"
#include "terraform/module_files.hpp"

int main(int count, char** arguments) {
  using namespace gpulint;
  if (count < 2) {
    std::cerr << "usage: eval_terraform FOLDER [VAR-FILE...]\n";
    return 2;
  }
  const std::string folder = arguments[1];
  const DiskFiles disk;
  Workspace workspace(disk, folder);
  terraform::ModuleFiles files(workspace, folder);
  DeclaredTerraform root{folder, {}};
  for (int i = 2; i < count; ++i) root.var_files.push_back({arguments[i]});
  Policy policy;
  policy.clusters.push_back({.name = "only", .terraform = {root}});
  Diagnostics diagnostics;
  terraform::Modules modules(workspace, policy, {}, 1, diagnostics);
  const std::vector<terraform::Environment> environments =
      terraform::find_environments(modules, workspace, policy, {}, diagnostics);
  append(diagnostics.problems, diagnostics.skipped);
  for (const Diagnostic& each : diagnostics.problems) {
    std::cerr << each.path << ":" << each.line << ": " << each.message << "\n";
  }
  if (!diagnostics.problems.empty()) return 1;

  hcl::Evaluator evaluator(files);
  terraform::Evaluation evaluation{environments[0], evaluator};
  terraform::Instance instance(evaluation);
  std::vector<hcl::Entry> outputs;
  for (const auto& [address, block] : instance.module.blocks) {
    if (block->type == "output") outputs.push_back({block->labels[0], instance.output(block->labels[0], block->span)});
  }
  std::cout << hcl::json_text(hcl::Value::map(std::move(outputs), {})) << "\n";
}
