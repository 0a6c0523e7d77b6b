#include "cli/reading.hpp"

namespace gpulint::cli {

Status run_model(const Options& options) {
  const Reading& reading = read_input(options, true);
  write_output("", options.format == "json"      ? report::model_json(reading.survey, options.pairs, reading.context())
                   : options.format == "mermaid" ? report::model_mermaid(reading.survey)
                                                 : report::model_text(reading.survey, reading.context(wants_colour())));
  return reading.report_problems();
}

}  // namespace gpulint::cli
