// GitLab's Code Quality report.
#include "report/json_writer.hpp"
#include "report/prose.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::report {
namespace {

class CodeQuality {
 public:
  explicit CodeQuality(std::string root) : root_(std::move(root)) { writer_.array(); }

  void add(const Finding& finding) {
    std::string description = finding.message();
    if (finding.confidence != Confidence::proven) description += format(" ({})", name_of(finding.confidence));
    if (!finding.help.empty()) description += ". Help: " + finding.help;
    const char* severity = finding.severity == Severity::error     ? "critical"
                           : finding.severity == Severity::warning ? "major"
                                                                   : "info";
    add_entry(finding.rule, severity, finding.fingerprint, {finding.location.path, finding.location.line, description});
  }

  void add(const Diagnostic& diagnostic, std::string_view check, std::string_view severity) {
    add_entry(check, severity,
              sha256(join({std::string(check), relative_path(diagnostic.path, root_), diagnostic.message}, "\n")),
              diagnostic);
  }

  std::string finish() { return writer_.finish(); }

 private:
  void add_entry(std::string_view check, std::string_view severity, const std::string& fingerprint,
                 const Diagnostic& what) {
    // GitLab shows one entry for each fingerprint, so a repeat needs one of its own.
    const size_t repeats = uses_[fingerprint]++;
    writer_.object()
        .text("description", printable(what.message))
        .text("check_name", check)
        .text("fingerprint", repeats == 0 ? fingerprint : sha256(format("{}/{}", fingerprint, repeats)))
        .text("severity", severity);
    writer_.object("location").text("path", what.path.empty() ? "." : relative_path(what.path, root_));
    writer_.object("lines").number("begin", std::max(1, what.line)).end().end().end();
  }

  std::string root_;
  JsonWriter writer_;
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
