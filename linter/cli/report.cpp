#include "catalog/controls.hpp"
#include "cli/reading.hpp"
#include "rules/rules.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::cli {
namespace {

/// Read from git's own files, since only --since and --render may start a program. Empty if there is none.
std::string current_commit(const FileSystem& files, const std::string& root) {
  const auto content = [&](const std::string& path) {
    return files.type(path) == FileType::file ? std::string(trim(files.read(path, whole_file))) : "";
  };
  std::string folder = resolve_path(root, ".git");
  if (const std::string link = content(folder); !link.empty()) folder = resolve_path(root, after(link, "gitdir: "));
  std::string head = content(folder + "/HEAD");
  if (head.starts_with("ref: ")) {
    const std::string ref = head.substr(5);
    const std::string common = resolve_path(folder, content(folder + "/commondir"));
    head = content(resolve_path(common, ref));
    for (const std::string& line : split(content(common + "/packed-refs"), "\n")) {
      if (head.empty() && after(line, " ") == ref) head = before(line, " ");
    }
  }
  return head.find_first_not_of("0123456789abcdef") == std::string::npos ? head : "";
}

std::map<std::string, std::string> digests_of(const Reading& reading) {
  std::map<std::string, std::string> digests;
  for (const auto& [path, file] : reading.workspace.opened()) {
    digests[path] = sha256(path == standard_input                      ? reading.piped
                           : reading.disk.type(path) == FileType::file ? reading.disk.read(path, whole_file)
                                                                       : file->text);
  }
  return digests;
}

}  // namespace

Status run_report(const Options& options) {
  Strings known;
  for (const catalog::Framework& framework : catalog::all_frameworks()) known.push_back(framework.id);
  for (const std::string& name : options.frameworks) {
    if (!has(known, name)) throw UsageError(format("--framework: `{}` is not one of {}", name, join(known, ", ")));
  }
  const Reading& reading = read_input(options, true);
  reading.refuse_to_overwrite(options.output);
  CheckOptions check_options = reading.check_options;
  check_options.audits = true;
  const Outcome outcome = check(reading.survey, reading.policy, all_rules(), check_options);
  const report::AuditOptions audit{options.frameworks, check_options.date,
                                   current_commit(reading.disk, reading.workspace.root), digests_of(reading),
                                   check_options.honours_exceptions};
  const auto write = options.format == "json"       ? report::audit_json
                     : options.format == "markdown" ? report::audit_markdown
                                                    : report::audit_html;
  write_output(options.output, write(reading.survey, outcome, audit, reading.context()));
  return reading.report_problems();
}

}  // namespace gpulint::cli
