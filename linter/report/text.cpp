// Findings for a terminal: each a short proof, and the rest of one cause a line each.
#include <set>

#include "report/escape.hpp"
#include "report/formats.hpp"
#include "source/decode.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

class TextReport {
 public:
  explicit TextReport(const Context& context) : context_(context) {}

  void add_findings(const std::vector<Finding>& findings) {
    constexpr size_t most_in_full = 5;
    for (auto first = findings.begin(); first != findings.end();) {
      const auto last = std::find_if(first, findings.end(), [&](const Finding& each) {
        return each.rule != first->rule || each.severity != first->severity;
      });
      std::map<std::pair<std::string, int>, size_t> causes;
      std::vector<std::vector<const Finding*>> groups;
      for (; first != last; ++first) {
        const bool has_cause = first->tenants.size() > 1 && !first->related.empty();
        const size_t index =
            has_cause
                ? causes.try_emplace({first->related[0].location.path, first->related[0].location.line}, groups.size())
                      .first->second
                : groups.size();
        (index == groups.size() ? groups.emplace_back() : groups[index]).push_back(&*first);
      }
      for (size_t i = 0; i < groups.size(); ++i) {
        i < most_in_full ? add_in_full(*groups[i][0]) : add_in_brief(*groups[i][0]);
        std::for_each(groups[i].begin() + 1, groups[i].end(), [&](const Finding* each) { add_in_brief(*each); });
        if (i < most_in_full || i + 1 == groups.size()) output += '\n';
      }
    }
  }

  void add_diagnostics(const std::vector<Diagnostic>& all, const char* word, const char* colour, size_t most) {
    for (const Diagnostic& each : std::span(all).first(std::min(all.size(), most))) {
      output +=
          format("{}: {}:{}: {}\n", paint(colour, word), path_of(each.path), each.line, terminal_text(each.message));
    }
    if (all.size() > most)
      output += format("{}: {} more; --format json lists them all\n", paint(colour, word), all.size() - most);
    if (!all.empty()) output += '\n';
  }

  void add_cluster_guess(const Outcome& outcome) {
    if (outcome.guessed_clusters.empty()) return;
    output += format(
        "{}: the input holds {} GPU stacks, so each file was taken to go with the nearest. To settle it, list each "
        "cluster's folders in .gpulint.yaml:\n  clusters:\n",
        paint(cyan, "clusters"), outcome.guessed_clusters.size());
    for (const auto& [name, paths] : outcome.guessed_clusters) {
      const auto quoted = [](const std::string& text) {
        return "'" + replace_all(terminal_text(text), "'", "''") + "'";
      };
      output +=
          format("    {}: {{paths: [{}]}}\n", quoted(name), quoted(relative_path(paths[0], context_.policy.folder)));
    }
    output += '\n';
  }

  void add_summary(const Outcome& outcome) {
    Strings found;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
      const auto count = std::count_if(outcome.findings.begin(), outcome.findings.end(),
                                       [&](const Finding& each) { return each.severity == severity; });
      if (count > 0) found.push_back(counted(static_cast<size_t>(count), name_of(severity)));
    }
    if (found.empty()) found.emplace_back(context_.since.empty() ? "no findings" : "no new findings");
    if (!outcome.suppressed.empty()) found.push_back(format("{} suppressed", outcome.suppressed.size()));
    if (!outcome.diagnostics.problems.empty()) found.push_back(counted(outcome.diagnostics.problems.size(), "problem"));
    found.push_back(format("{} skipped", outcome.diagnostics.skipped.size()));
    output += paint(bold, format("Examined {} ({}, {}, {}): {}", counted(outcome.files, "file"),
                                 counted(outcome.gpu_workloads, "GPU workload"), counted(outcome.tenants, "tenant"),
                                 counted(outcome.clusters, "cluster"), join(found, ", "))) +
              "\n";
  }

  static constexpr const char* bold = "1";
  static constexpr const char* red = "1;31";
  static constexpr const char* yellow = "1;33";
  static constexpr const char* blue = "1;34";
  static constexpr const char* cyan = "1;36";
  std::string output;

 private:
  static const char* colour_of(Severity severity) {
    return severity == Severity::error ? red : severity == Severity::warning ? yellow : cyan;
  }
  std::string paint(const char* colour, const std::string& text) const {
    return context_.colour ? format("\x1b[{}m{}\x1b[0m", colour, text) : text;
  }
  std::string path_of(const std::string& path) const { return terminal_text(relative_path(path, context_.folder)); }
  std::string place_of(const Location& location) const {
    return format("{}:{}:{}", path_of(location.path), location.line, location.column);
  }
  std::string tag_of(const Finding& finding) const {
    return paint(colour_of(finding.severity), format("{}[{}]", name_of(finding.severity), terminal_text(finding.rule)));
  }

  void add_in_brief(const Finding& finding) {
    output += format("{}: {}: {}\n", tag_of(finding), place_of(finding.location), terminal_text(finding.headline));
  }

  /// A long line is cut to the part around the mark.
  void add_snippet(const Finding& finding, const std::string& margin) {
    constexpr int widest = 110;
    const Location& at = finding.location;
    const int cut =
        at.end_column - at.snippet_column > widest ? std::max(0, at.column - at.snippet_column - widest / 4) : 0;
    std::string shown;
    std::string_view rest = at.snippet;
    for (int column = 0; !rest.empty() && column < cut + widest; ++column) {
      const size_t length = first_code_point(rest).second;
      if (column >= cut) shown += rest[0] == '\t' ? " " : rest.substr(0, length);
      rest.remove_prefix(length);
    }
    const int lead = at.column - at.snippet_column - cut;
    const std::string bar = paint(blue, margin + " |");
    const std::string marks =
        std::string(static_cast<size_t>(std::clamp(at.end_column - at.column, 1, std::max(1, widest - lead))), '^') +
        (finding.label.empty() ? "" : " " + terminal_text(finding.label));
    output += format("{}\n{} {}{}\n{} {}{}\n", bar, paint(blue, format("{} |", at.line)), terminal_text(shown),
                     rest.empty() ? "" : "...", bar, std::string(static_cast<size_t>(lead), ' '),
                     paint(colour_of(finding.severity), marks));
    if (!finding.related.empty()) output += bar + "\n";
  }

  void add_in_full(const Finding& finding) {
    const Location& at = finding.location;
    const std::string margin(std::to_string(at.line).size(), ' ');
    output += format("{}: {}\n{}{} {}{}\n", tag_of(finding), paint(bold, terminal_text(finding.headline)), margin,
                     paint(blue, "-->"), place_of(at),
                     at.helm_template.empty() ? "" : format(" (from {})", terminal_text(at.helm_template)));
    add_snippet(finding, margin);
    size_t width = 0;
    for (const Related& each : finding.related) width = std::max(width, place_of(each.location).size());
    // After the margin a runner would take `:::` for a workflow command, but it knows none with an empty name.
    for (const Related& each : finding.related)
      output += format("{}{} {:{}}  {}\n", margin, paint(blue, ":::"), place_of(each.location), width,
                       terminal_text(each.message));
    const auto add_remark = [&](const std::string& text) {
      output += format("{} {} {}\n", margin, paint(blue, "="), terminal_text(text));
    };
    if (!finding.harm.empty()) add_remark(finding.harm);
    for (const std::string& assumption : finding.assumptions()) {
      if (explained_.emplace(finding.rule, assumption).second)
        add_remark(format("{}: {}", name_of(finding.confidence), assumption));
    }
    if (!finding.help.empty()) add_remark("help: " + finding.help);
  }

  const Context& context_;
  std::set<std::pair<std::string, std::string>> explained_;
};

}  // namespace

std::string text(const Outcome& outcome, const Context& context) {
  TextReport report(context);
  report.add_findings(outcome.findings);
  report.add_cluster_guess(outcome);
  report.add_diagnostics(outcome.diagnostics.skipped, "skipped", TextReport::cyan, 10);
  report.add_diagnostics(outcome.diagnostics.problems, "problem", TextReport::red, 100);
  report.add_summary(outcome);
  return std::move(report.output);
}

}  // namespace gpulint::report
