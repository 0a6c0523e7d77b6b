#include <unistd.h>

#include "cli/fix.hpp"
#include "cli/output.hpp"
#include "edit/diff.hpp"
#include "report/escape.hpp"
#include "report/fixes.hpp"
#include "rules/rules.hpp"
#include "source/path.hpp"
#include "source/spelling.hpp"

namespace gpulint::cli {
namespace {

void require_known_rules(const Strings& wanted) {
  const Strings ids = ids_of(all_rules());
  for (const std::string& id : wanted) {
    if (has(ids, id)) continue;
    throw UsageError(format("--rule: there is no rule `{}`; did you mean {}?", id, nearest(id, ids)));
  }
}

/// A path that is named on the command line is read wherever it leads, but written only inside the repository.
/// Gives the named path that lies inside and leads out to `path`; empty if there is none.
std::string named_link_to(const std::string& path, const Reading& reading, const Options& options) {
  const Workspace& workspace = reading.session().workspace;
  if (is_within(path, workspace.root)) return "";
  const std::string* link = first_where(options.paths, [&](const std::string& each) {
    const std::string plain = resolve_path(workspace.folder, each);
    return is_within(plain, workspace.root) && is_within(path, reading.disk.real_path(plain));
  });
  return link != nullptr ? *link : "";
}

/// How many more findings --unsafe would mend.
size_t count_unsafe(const Session& session, const Outcome& outcome, FixRequest request) {
  if (request.allows_unsafe) return 0;
  request.allows_unsafe = true;
  size_t count = 0;
  for (const Mend& mend : plan_mends(session, outcome.findings, request)) {
    if (mend.obstacle.empty() && mend.fix().is_unsafe) count += mend.findings.size();
  }
  return count;
}

/// A patch holds the files' own bytes, unless it goes to a terminal.
void print_patch(const edit::Rewrites& rewrites, const Workspace& workspace) {
  std::string patch;
  for (const auto& [path, rewrite] : rewrites) {
    patch += edit::unified_diff(relative_path(path, workspace.root_of(path)), rewrite.before, rewrite.after);
  }
  if (isatty(STDOUT_FILENO) == 0) return write_output("", patch);
  patch = replace_all(replace_all(patch, "\r\n", "\n"), "\t", " ");
  std::string shown;
  for (const std::string_view line : lines_of(patch)) shown += report::terminal_text(line) + "\n";
  write_output("", shown);
}

[[noreturn]] void refuse_files(const std::map<std::string, std::string>& reasons, const Reading& reading) {
  Strings parts;
  for (const auto& [path, why] : reasons) {
    parts.push_back(format("{}: {}", relative_path(path, reading.session_options.folder), why));
  }
  throw UsageError(format("the fixes are not written: {}", join(parts, "; ")));
}

void save_fixes(const edit::Rewrites& rewrites, const Reading& reading) {
  const std::map<std::string, std::string> refused = edit::save_all(rewrites);
  if (!refused.empty()) refuse_files(refused, reading);
}

}  // namespace

FixRequest fix_request(const Reading& reading, const Options& options) {
  const auto write_obstacle = [&reading, &options](const std::string& path) -> std::string {
    const std::string link = named_link_to(path, reading, options);
    if (!link.empty()) return link + " is a link out of the repository";
    if (options.diff || !edit::is_read_only(path)) return "";
    return relative_path(path, reading.session_options.folder) + " is read-only";
  };
  return {reading.session_options, reading.check_options, all_rules(), options.rules, options.unsafe, write_obstacle};
}

ExitStatus run_fix(const Options& options, Input& input) {
  require_known_rules(options.rules);
  const Reading& reading = input.read(options);
  FixRequest request = fix_request(reading, options);
  request.check.gives_unsafe_fixes = true;
  const Outcome before = check(reading.model(), reading.policy(), all_rules(), request.check);
  FixResult result;
  try {
    result = fix_findings(reading.session(), before, request);
  } catch (const FileChanged& error) {
    refuse_files({{error.path, error.what()}}, reading);
  }

  const Session& session = result.run ? result.run->session : reading.session();
  const Outcome& after = result.run ? result.run->outcome : before;
  const std::string text =
      report::fix_text({result, after, count_unsafe(session, after, request), !options.diff}, reading.context());
  if (options.diff) {
    if (result.run) print_patch(result.run->files.rewrites, reading.session().workspace);
    tell(text);
  } else {
    if (result.run) save_fixes(result.run->files.rewrites, reading);
    write_output("", text);
  }
  reading.report_problems(after.diagnostics.problems);
  return status_of(options.diff ? before : after, options, reading.policy());
}

}  // namespace gpulint::cli
