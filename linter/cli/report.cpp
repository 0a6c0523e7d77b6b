#include "catalog/controls.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "engine/since/since.hpp"
#include "report/views.hpp"
#include "rules/rules.hpp"
#include "source/path.hpp"

namespace gpulint::cli {
namespace {

void require_known_frameworks(const Strings& wanted) {
  Strings known;
  for (const catalog::Framework& framework : catalog::all_frameworks()) known.push_back(framework.id);
  for (const std::string& name : wanted) {
    if (!has(known, name)) throw UsageError(format("--framework: `{}` is not one of {}", name, join(known, ", ")));
  }
}

/// Empty if there is no such file.
std::string trimmed_content(const FileSystem& files, const std::string& path) {
  return files.type(path) == FileType::file ? std::string(trim(files.read(path, whole_file))) : "";
}

/// A ref has a file of its own, or else a line among the packed ones. Work trees keep theirs in a common folder.
std::string commit_of_ref(const FileSystem& files, const std::string& git_folder, std::string_view ref) {
  const std::string common = resolve_path(git_folder, trimmed_content(files, git_folder + "/commondir"));
  std::string loose = trimmed_content(files, resolve_path(common, ref));
  if (!loose.empty()) return loose;
  for (const std::string& line : split(trimmed_content(files, common + "/packed-refs"), "\n")) {
    if (after(line, " ") == ref) return std::string(before(line, " "));
  }
  return "";
}

/// Read from git's own files, since only --since and --render may start a program. Empty if there is none.
std::string current_commit(const FileSystem& files, const std::string& root) {
  std::string folder = resolve_path(root, ".git");
  // In a work tree or a submodule, `.git` is a file that names the folder.
  const std::string link = trimmed_content(files, folder);
  if (!link.empty()) folder = resolve_path(root, after(link, "gitdir: "));
  std::string head = trimmed_content(files, folder + "/HEAD");
  if (head.starts_with("ref: ")) head = commit_of_ref(files, folder, after(head, "ref: "));
  return head.find_first_not_of("0123456789abcdef") == std::string::npos ? head : "";
}

std::string write_audit(const audit::Audit& audit, std::string_view format_name) {
  if (format_name == "json") return report::audit_json(audit);
  if (format_name == "csv") return report::audit_csv(audit);
  if (format_name == "markdown") return report::audit_markdown(audit);
  return report::audit_html(audit);
}

}  // namespace

ExitStatus run_report(const Options& options, Input& input) {
  require_known_frameworks(options.frameworks);
  const Reading& reading = input.read_with_digests(options);
  reading.refuse_to_overwrite(options.output);
  CheckOptions check_options = reading.check_options;
  check_options.audits = true;
  Outcome& outcome = input.keep(check(reading.model(), reading.policy(), all_rules(), check_options));
  if (!options.since.empty()) {
    const Comparison comparison{options.since, all_rules(), reading.session_options, check_options,
                                reading.as_written(options.policy)};
    add_period(reading.session(), comparison, outcome);
  }
  const Workspace& workspace = reading.session().workspace;
  const audit::Options audit_options{.frameworks = options.frameworks,
                                     .date = check_options.date,
                                     .commit = current_commit(reading.disk, workspace.root),
                                     .honours_exceptions = check_options.honours_exceptions};
  const audit::Audit audit = audit::make_audit(reading.session(), all_rules(), outcome, audit_options);
  write_output(options.output, write_audit(audit, options.format));
  return reading.report_problems(outcome.diagnostics.problems);
}

}  // namespace gpulint::cli
