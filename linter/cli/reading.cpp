#include "cli/reading.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>

#include "report/escape.hpp"
#include "rules/rules.hpp"
#include "source/path.hpp"

namespace gpulint::cli {
namespace {

std::string working_folder() {
  std::string folder = DiskFiles().real_path(".");
  if (folder.empty()) throw UsageError("the working folder cannot be read");
  return folder;
}

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  return format("{:04}-{:02}-{:02}", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
}

/// One line on a terminal, once a run has taken a second. It is wiped when the reading ends.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) std::fputs("\r\x1b[K", stderr);
  }

  void update(size_t done, size_t total) {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    is_shown_ = true;
    std::fputs(format("\r\x1b[KRead {} of {}", done, counted(total, "file")).c_str(), stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::mutex mutex_;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool is_shown_ = false;
};

}  // namespace

Reading::Reading(const Options& options, bool all_pods) : workspace(disk, working_folder()) {
  if (!options.date.empty() && !is_date(options.date))
    throw UsageError(format("--date must be a date, written YYYY-MM-DD, not `{}`", options.date));
  check_options = {.date = options.date.empty() ? today() : options.date, .honours_exceptions = !options.no_exceptions};
  model_options = {.renders = options.render,
                   .screens = !options.no_screen,
                   .all_pods = all_pods,
                   .threads = std::min(options.threads, 256U)};
  for (const std::string& option : options.namespaces) {
    const std::string name(before(option, "="));
    if (name.empty()) throw UsageError("--namespace takes NS or NS=PATH");
    const std::string path = contains(option, "=") ? absolute(std::string(after(option, "="))) : "";
    if (!path.empty() && path != standard_input && disk.type(path) == FileType::missing)
      throw UsageError(format("--namespace {}: there is no such path", option));
    model_options.namespaces.push_back({name, path});
  }
  Diagnostics diagnostics;
  for (const std::string& path : options.paths.empty() ? Strings{"."} : options.paths)
    model_options.paths.push_back(absolute(path));
  try {
    if (has(model_options.paths, standard_input)) piped = read_standard_input();
  } catch (const FileError& error) {
    diagnostics.problems.push_back({std::string(standard_input), 1, format("cannot be read: {}", error.what())});
  }
  model_options.standard_input = piped;
  if (!options.policy.empty()) named_policy = absolute(options.policy);
  policy =
      load_policy(workspace, named_policy.empty() ? find_policy(workspace) : named_policy, all_rules(), diagnostics);

  ProgressLine progress;
  if (isatty(STDERR_FILENO) != 0)
    model_options.progress = [&](size_t done, size_t total) { progress.update(done, total); };
  survey = gpulint::survey(workspace, policy, model_options);
  model_options.progress = nullptr;
  survey.diagnostics.take(diagnostics);
  sort_unique(survey.diagnostics.problems);
}

std::string Reading::absolute(const std::string& path) const {
  if (path == "-") return std::string(standard_input);
  // A folder or file that is named through a link is reported at its real place, where code hosts can show it.
  const std::string plain = resolve_path(workspace.folder, path);
  const std::string real =
      disk.type(plain) == FileType::special || plain.ends_with(".conf") ? "" : disk.real_path(plain);
  return real.empty() ? plain : real;
}

report::Context Reading::context(bool colour) const {
  return {all_rules(), policy, workspace.folder, workspace.root, colour};
}

void Reading::refuse_to_overwrite(const std::string& path, std::string_view own_mark) const {
  const SourceFile* const* file = path.empty() ? nullptr : lookup(workspace.opened(), absolute(path));
  if (file == nullptr || (!own_mark.empty() && contains((*file)->text, own_mark) && contains((*file)->text, "gpulint")))
    return;
  // Earlier output of ours lies among the inputs when it is JSON.
  const std::string_view text = trim((*file)->text);
  const bool is_output = text.empty() || ((text.starts_with('{') || text.starts_with('[')) &&
                                          !contains(text, "\"apiVersion\":") && *file != policy.file);
  if (!is_output) throw UsageError(format("{} is an input of this run, and is not overwritten", path));
}

Status Reading::report_problems() const {
  for (const Diagnostic& each : survey.diagnostics.problems) {
    std::fputs((report::terminal_text(
                    format("problem: {}:{}: {}", relative_path(each.path, workspace.folder), each.line, each.message)) +
                "\n")
                   .c_str(),
               stderr);
  }
  return survey.diagnostics.problems.empty() ? clean : trouble;
}

const Reading& read_input(const Options& options, bool all_pods) {
  static const Reading* volatile kept = nullptr;
  kept = new Reading(options, all_pods);
  return *kept;
}

void write_output(const std::string& path, std::string_view content) {
  const bool to_file = !path.empty() && path != "-";
  try {
    to_file ? write_file(path, content) : write_standard_output(content);
  } catch (const FileError& error) {
    throw UsageError(format("cannot write {}: {}", to_file ? path : "to standard output", error.what()));
  }
}

bool wants_colour() {
  const auto variable = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return variable("NO_COLOR").empty() && variable("TERM") != "dumb" && isatty(STDOUT_FILENO) != 0;
}

}  // namespace gpulint::cli
