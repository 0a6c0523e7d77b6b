// GitLab's Code Quality report.
#include "report/json_stream.hpp"
#include "report/prose.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::report {
namespace {

const char* gitlab_severity(Severity severity) {
  if (severity == Severity::error) return "critical";
  if (severity == Severity::warning) return "major";
  return "info";
}

class CodeQuality {
 public:
  explicit CodeQuality(std::string root) : root_(std::move(root)) { out_.open_list(); }

  void add(const Finding& finding) {
    std::string description = finding.message();
    if (finding.confidence != Confidence::proven) description += format(" ({})", name_of(finding.confidence));
    if (!finding.help.empty()) description += ". Help: " + finding.help;
    add_entry(finding.rule, gitlab_severity(finding.severity), finding.fingerprint, description, finding.location);
  }

  void add(const Diagnostic& diagnostic, std::string_view check, std::string_view severity) {
    const std::string identity = format("{}\n{}\n{}", check, relative_path(diagnostic.path, root_), diagnostic.message);
    add_entry(check, severity, sha256(identity), diagnostic.message, {diagnostic.path, diagnostic.line});
  }

  std::string finish() {
    out_.close();
    return out_.finish();
  }

 private:
  void add_entry(std::string_view check, std::string_view severity, const std::string& fingerprint,
                 std::string_view description, const Location& location) {
    // GitLab shows one entry for each fingerprint, so a repeat needs one of its own.
    const size_t repeats = uses_[fingerprint]++;
    Json entry = json_object();
    entry["description"] = printable(description);
    entry["check_name"] = check;
    entry["fingerprint"] = repeats == 0 ? fingerprint : sha256(format("{}/{}", fingerprint, repeats));
    entry["severity"] = severity;
    entry["location"]["path"] = location.path.empty() ? "." : relative_path(location.path, root_);
    entry["location"]["lines"]["begin"] = std::max(1, location.line);
    out_.item(entry);
  }

  std::string root_;
  JsonStream out_;
  std::map<std::string, size_t> uses_;
};

}  // namespace

std::string gitlab(const Outcome& outcome, const Context& context) {
  CodeQuality entries(context.root);
  for (const Diagnostic& problem : outcome.diagnostics.problems) entries.add(problem, "gpulint/problem", "blocker");
  for (const Finding& finding : outcome.findings) entries.add(finding);
  for (const Diagnostic& skipped : outcome.diagnostics.skipped) entries.add(skipped, "gpulint/skipped", "info");
  return entries.finish();
}

}  // namespace gpulint::report
