#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/views.hpp"

namespace gpulint::cli {

ExitStatus run_alerts(const Options& options, Input& input) {
  const Reading& reading = input.read(options);
  reading.refuse_to_overwrite(options.output, "alert:");
  write_output(options.output, report::alert_rules(reading.model(), options.format != "rules"));
  return reading.report_problems();
}

}  // namespace gpulint::cli
