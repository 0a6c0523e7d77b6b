#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/views.hpp"
#include "source/path.hpp"
#include "source/writing.hpp"

namespace gpulint::cli {

ExitStatus run_init(const Options& options, Input& input) {
  const std::string name(policy_file_name);
  if (DiskFiles().type(name) != FileType::missing) throw UsageError(name + " exists already, and is left as it is");
  Options with_charts = options;
  with_charts.renders_charts = true;
  const Reading& reading = input.read(with_charts);
  if (reading.policy().file != nullptr) {
    throw UsageError(format("the policy {} is in force here already, and a new one would hide it",
                            relative_path(reading.policy().file->path, reading.session().workspace.folder)));
  }
  try {
    create_file(name, report::draft_policy(reading.model(), reading.context()));
  } catch (const FileError& error) {
    throw UsageError(format("cannot write {}: {}", name, error.what()));
  }
  write_output("", format("Wrote {}. Read it, say who trusts whom, and run `gpulint check`.\n", name));
  return reading.report_problems();
}

}  // namespace gpulint::cli
