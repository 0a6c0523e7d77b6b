#include "cli/reading.hpp"

#include <unistd.h>

#include <chrono>
#include <ctime>

#include "cli/output.hpp"
#include "engine/since/since.hpp"
#include "policy/date.hpp"
#include "rules/rules.hpp"
#include "source/path.hpp"

namespace gpulint::cli {
namespace {

constexpr unsigned most_threads = 256;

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

/// Earlier output lies among the inputs when it is JSON. So can a manifest, Helm values or Terraform.
bool is_own_json(std::string_view text) {
  if (is_one_of(text, {"[]", "{}"})) return true;
  const bool is_json = text.starts_with('{') || text.starts_with('[');
  if (!is_json || contains(text, "\"apiVersion\":")) return false;
  // A report, SARIF, GitLab's report or a baseline, and an empty baseline, which another tool may have reformatted.
  return contains_any(text, {"\"tool_version\":", "sarif-2.1.0", "\"fingerprint\":", "\"items\": []", "\"items\":[]"});
}

/// One line on a terminal, once a run has taken a second. It is wiped when the reading ends.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) tell("\r\x1b[K");
  }

  void update(size_t done, size_t total) {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    is_shown_ = true;
    tell(format("\r\x1b[KRead {} of {}", done, counted(total, "file")));
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::mutex mutex_;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool is_shown_ = false;
};

}  // namespace

Reading::Reading(const Options& options, bool records_digests)
    : session_options{.folder = working_folder(), .records_digests = records_digests} {
  if (!options.date.empty() && !is_date(options.date)) {
    throw UsageError(format("--date must be a date, written YYYY-MM-DD, not `{}`", options.date));
  }
  check_options = {.date = options.date.empty() ? today() : options.date, .honours_exceptions = !options.no_exceptions};
  if (!options.policy.empty()) session_options.policy_path = absolute(options.policy);

  ModelOptions& wanted = session_options.model;
  wanted.renders = options.render;
  wanted.screens = !options.no_screen;
  wanted.threads = std::min(options.threads, most_threads);
  choose_inputs(options);
  wanted.charts = chart_rendering(options);
  open_session();
}

void Reading::choose_inputs(const Options& options) {
  ModelOptions& wanted = session_options.model;
  for (const std::string& text : options.namespaces) wanted.namespaces.push_back(namespace_option(text));
  for (const std::string& text : options.live) {
    const LiveOption live = live_option(text);
    session_options.live.push_back(live);
    wanted.dumps.push_back(live.path);
  }
  for (const std::string& path : options.paths) wanted.paths.push_back(absolute(path));
  if (wanted.paths.empty()) wanted.paths.push_back(absolute("."));
  for (const std::string& dump : wanted.dumps) {
    if (!has(wanted.paths, dump)) continue;
    throw UsageError(
        format("{} is named both as the files and as the live cluster", relative_path(dump, session_options.folder)));
  }
}

ChartRendering Reading::chart_rendering(const Options& options) const {
  if (options.no_render) return ChartRendering::never;
  if (options.renders_charts) return ChartRendering::always;
  if (options.since.empty() || options.render) return ChartRendering::by_policy;
  // A change must not get helm run by editing the policy.
  const bool base_renders =
      base_policy_renders(options.since, all_rules(), session_options, as_written(options.policy));
  return base_renders ? ChartRendering::by_policy : ChartRendering::never;
}

void Reading::open_session() {
  ModelOptions& wanted = session_options.model;
  Diagnostics diagnostics;
  try {
    if (has(wanted.paths, standard_input) || has(wanted.dumps, standard_input)) piped_ = read_standard_input();
  } catch (const FileError& error) {
    report_unreadable(std::string(standard_input), error, diagnostics);
  }
  wanted.standard_input = piped_;

  ProgressLine progress;
  SessionOptions with_progress = session_options;
  if (isatty(STDERR_FILENO) != 0) {
    with_progress.model.progress = [&](size_t done, size_t total) { progress.update(done, total); };
  }
  session_ = std::make_unique<const Session>(disk, all_rules(), with_progress, std::move(diagnostics));
}

/// A path may hold a `=` of its own.
LiveOption Reading::live_option(const std::string& text) const {
  if (!contains(text, "=") || disk.type(absolute(text)) != FileType::missing) {
    if (text.empty()) throw UsageError("--live takes PATH or CLUSTER=PATH");
    return {"", absolute(text)};
  }
  if (before(text, "=").empty() || after(text, "=").empty()) throw UsageError("--live takes PATH or CLUSTER=PATH");
  return {std::string(before(text, "=")), absolute(std::string(after(text, "=")))};
}

deploy::NamespaceOption Reading::namespace_option(const std::string& text) const {
  deploy::NamespaceOption option{std::string(before(text, "="))};
  if (option.name_space.empty()) throw UsageError("--namespace takes NS or NS=PATH");
  if (!contains(text, "=")) return option;
  option.path = absolute(std::string(after(text, "=")));
  if (option.path != standard_input && disk.type(option.path) == FileType::missing) {
    throw UsageError(format("--namespace {}: there is no such path", text));
  }
  return option;
}

std::string Reading::absolute(const std::string& path) const {
  if (path == "-") return std::string(standard_input);
  std::string plain = resolve_path(session_options.folder, path);
  // A folder or file that is named through a link is reported at its real place, where code hosts can show it.
  // A pipe has no such place, and a Slurm file's role follows from the link's own name.
  if (disk.type(plain) == FileType::special || plain.ends_with(".conf")) return plain;
  const std::string real = disk.real_path(plain);
  return real.empty() ? plain : real;
}

std::string Reading::as_written(const std::string& path) const {
  return path.empty() ? path : resolve_path(session_options.folder, path);
}

report::Context Reading::context(bool colour) const {
  return {all_rules(), policy(), session_->workspace.folder, session_->workspace.root, colour};
}

void Reading::refuse_to_overwrite(const std::string& path, std::string_view own_mark) const {
  if (path.empty() || path == "-") return;
  const SourceFile* const* file = lookup(session_->workspace.opened(), absolute(path));
  if (file == nullptr) return;
  const std::string_view text = trim((*file)->text);
  const bool has_own_mark = !own_mark.empty() && contains(text, own_mark) && contains(text, "gpulint");
  const bool is_earlier_output = is_own_json(text) && *file != policy().file;
  if (text.empty() || has_own_mark || is_earlier_output) return;
  throw UsageError(format("{} is an input of this run, and is not overwritten", path));
}

ExitStatus Reading::report_problems(const std::vector<Diagnostic>& problems) const {
  if (model().live) {
    for (const Diagnostic& each : model().live->remarks) {
      tell_line(format("gpulint: {}: {}", relative_path(each.path, session_options.folder), each.message));
    }
  }
  for (const Diagnostic& each : problems) {
    const std::string path = relative_path(each.path, session_options.folder);
    tell_line(format("problem: {}:{}: {}", path, each.line, each.message));
  }
  return problems.empty() ? clean : trouble;
}

}  // namespace gpulint::cli
