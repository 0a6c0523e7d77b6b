#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/views.hpp"

namespace gpulint::cli {

ExitStatus run_why(const Options& options, Input& input) {
  const Reading& reading = input.read(options);
  const report::Answer answer =
      report::why(reading.model(), options.first, options.second, reading.context(wants_colour()));
  const ExitStatus status = reading.report_problems();
  if (!answer.found) throw UsageError(join(split(answer.text, "\n"), " "));
  write_output("", answer.text);
  return status;
}

}  // namespace gpulint::cli
