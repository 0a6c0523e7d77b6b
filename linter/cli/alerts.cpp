#include "cli/reading.hpp"

namespace gpulint::cli {

Status run_alerts(const Options& options) {
  const Reading& reading = read_input(options, false);
  reading.refuse_to_overwrite(options.output, "alert:");
  write_output(options.output, report::alert_rules(reading.survey, options.format != "rules"));
  return reading.report_problems();
}

}  // namespace gpulint::cli
