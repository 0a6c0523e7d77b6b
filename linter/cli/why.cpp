#include <utility>

#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/views.hpp"

namespace gpulint::cli {
namespace {

/// The options of `why NAME PATH...`, from those in which the first path stands as a second name.
Options with_one_name(Options options) {
  options.paths.insert(options.paths.begin(), std::exchange(options.second, ""));
  return options;
}

bool is_written_as_path(std::string_view word) {
  return word == "-" || word.starts_with('.') || word.starts_with('/') || word.ends_with('/');
}

/// The second word is a path if it is written as one, or if it is on the disk and names nothing in the input.
const Reading& read_for_why(Options& options, Input& input) {
  const std::string word = options.second;
  if (is_written_as_path(word)) options = with_one_name(options);
  const Reading& reading = input.read(options);
  if (options.second.empty()) return reading;
  // Standard input cannot be read a second time.
  if (has(options.paths, "-")) return reading;
  if (!look_up(reading.model(), word).found.empty() || reading.disk.type(word) == FileType::missing) return reading;
  options = with_one_name(options);
  return input.read(options);
}

}  // namespace

ExitStatus run_why(const Options& given, Input& input) {
  Options options = given;
  const Reading& reading = read_for_why(options, input);
  const report::Context context = reading.context(wants_colour());
  const report::Answer answer = options.second.empty()
                                    ? report::why_runs(reading.model(), options.first, context)
                                    : report::why(reading.model(), options.first, options.second, context);
  const ExitStatus status = reading.report_problems();
  if (!answer.found) throw UsageError(join(split(answer.text, "\n"), " "));
  write_output("", answer.text);
  return status;
}

}  // namespace gpulint::cli
