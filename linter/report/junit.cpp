// JUnit XML: a failure for each finding, an error for each problem, and a skipped test for each skipped input.
#include "report/escape.hpp"
#include "report/prose.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

class TestCases {
 public:
  explicit TestCases(std::string folder) : folder_(std::move(folder)) {}

  void add(const Finding& finding) {
    Strings lines{format("{}: {}: {}", file_and_line(finding.location.path, finding.location.line, folder_),
                         name_of(finding.severity), finding.message())};
    append(lines, supporting_lines(finding, folder_));
    for (std::string& line : lines) line = markup_text(line);
    std::string subject = finding.object.empty() ? relative_path(finding.location.path, folder_) : finding.object;
    if (!finding.detail.empty()) subject += format(" ({})", finding.detail);
    const std::string failure = format(R"(<failure type="{}" message="{}">{}</failure>)", name_of(finding.severity),
                                       markup_text(finding.headline), join(lines, "\n"));
    add_case(finding.rule, subject, finding.location, failure);
  }

  void add(const Diagnostic& diagnostic, const std::string& group, std::string_view element) {
    add_case(group, relative_path(diagnostic.path, folder_), {diagnostic.path, diagnostic.line},
             format(R"(<{0} message="{1}">{2}: {1}</{0}>)", element, markup_text(diagnostic.message),
                    markup_text(file_and_line(diagnostic.path, diagnostic.line, folder_))));
  }

  std::string xml;

 private:
  void add_case(const std::string& group, const std::string& subject, const Location& location,
                std::string_view result) {
    // Of test cases with one name, GitLab keeps only the first.
    std::string name = markup_text(format("{}: {}", group, subject));
    if (const size_t use = ++uses_[name]; use > 1) name += format(" #{}", use);
    xml += format("    <testcase classname=\"{}\" name=\"{}\" file=\"{}\" line=\"{}\">\n      {}\n    </testcase>\n",
                  markup_text(group), name, markup_text(relative_path(location.path, folder_)),
                  std::max(1, location.line), result);
  }

  std::string folder_;
  std::map<std::string, size_t> uses_;
};

}  // namespace

std::string junit(const Outcome& outcome, const Context& context) {
  const auto& [problems, skipped] = outcome.diagnostics;
  TestCases cases(context.folder);
  for (const Diagnostic& each : problems) cases.add(each, "gpulint/problem", "error");
  for (const Finding& each : outcome.findings) cases.add(each);
  for (const Diagnostic& each : skipped) cases.add(each, "gpulint/skipped", "skipped");

  size_t tests = problems.size() + outcome.findings.size() + skipped.size();
  // Some readers take a report without tests for a broken run.
  if (problems.empty() && outcome.findings.empty()) {
    cases.xml += "    <testcase classname=\"gpulint\" name=\"no findings\"/>\n";
    ++tests;
  }
  const std::string counts =
      format(R"(name="gpulint" tests="{}" failures="{}" errors="{}")", tests, outcome.findings.size(), problems.size());
  return format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="{1}">
{2}  </testsuite>
</testsuites>
)",
                counts, skipped.size(), cases.xml);
}

}  // namespace gpulint::report
