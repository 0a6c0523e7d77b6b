#include "cli/reading.hpp"

namespace gpulint::cli {

Status run_why(const Options& options) {
  const Reading& reading = read_input(options, true);
  const report::Answer answer =
      report::why(reading.survey, options.first, options.second, reading.context(wants_colour()));
  const Status status = reading.report_problems();
  if (!answer.found) throw UsageError(join(split(answer.text, "\n"), " "));
  write_output("", answer.text);
  return status;
}

}  // namespace gpulint::cli
