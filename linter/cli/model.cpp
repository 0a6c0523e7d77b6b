#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/views.hpp"

namespace gpulint::cli {

ExitStatus run_model(const Options& options, Input& input) {
  const Reading& reading = input.read(options);
  if (options.format == "json") {
    write_output("", report::model_json(reading.model(), options.pairs, reading.context()));
  } else if (options.format == "mermaid") {
    write_output("", report::model_mermaid(reading.model()));
  } else {
    write_output("", report::model_text(reading.model(), reading.context(wants_colour())));
  }
  return reading.report_problems();
}

}  // namespace gpulint::cli
