// Findings for a terminal: each a short proof, and the rest of one cause a line each.
#include <set>

#include "report/escape.hpp"
#include "report/prose.hpp"
#include "source/decode.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

/// Parameters of the terminal's "select graphic rendition" sequence.
namespace ansi {
constexpr const char* bold = "1";
constexpr const char* red = "1;31";
constexpr const char* yellow = "1;33";
constexpr const char* blue = "1;34";
constexpr const char* cyan = "1;36";
}  // namespace ansi

constexpr size_t most_causes_in_full = 5;
constexpr size_t most_skipped_shown = 10;
constexpr size_t most_problems_shown = 100;
constexpr int widest_snippet = 110;

const char* colour_of(Severity severity) {
  if (severity == Severity::error) return ansi::red;
  if (severity == Severity::warning) return ansi::yellow;
  return ansi::cyan;
}

using SameCause = std::vector<const Finding*>;

/// Findings between tenants whose first related place is the same, such as one MPS setting, have one cause. Any other
/// finding stands alone. The groups are in the order of their first findings.
std::vector<SameCause> group_by_cause(std::span<const Finding> findings) {
  std::vector<SameCause> groups;
  std::map<std::pair<std::string, int>, size_t> group_of_cause;
  for (const Finding& finding : findings) {
    if (finding.tenants.size() < 2 || finding.related.empty()) {
      groups.push_back({&finding});
      continue;
    }
    const Location& cause = finding.related[0].location;
    const auto [entry, is_new] = group_of_cause.try_emplace({cause.path, cause.line}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&finding);
  }
  return groups;
}

/// The part of a line that is shown, and the columns of that part which are marked.
struct MarkedSnippet {
  std::string text{};
  bool goes_on = false;
  size_t mark_start = 0;
  size_t mark_width = 1;
};

/// If the mark would end past the widest snippet, the start of the line is dropped, so that the mark begins a quarter
/// of the way across. Columns are code points, and a tab is shown as one space to keep the mark under its text.
MarkedSnippet cut_around_mark(const Location& at) {
  const int mark_start = at.column - at.snippet_column;
  const int mark_end = at.end_column - at.snippet_column;
  const int dropped = mark_end > widest_snippet ? std::max(0, mark_start - widest_snippet / 4) : 0;

  MarkedSnippet snippet;
  std::string_view rest = at.snippet;
  for (int column = 0; !rest.empty() && column < dropped + widest_snippet; ++column) {
    const size_t length = first_code_point(rest).second;
    if (column >= dropped) snippet.text += rest[0] == '\t' ? " " : rest.substr(0, length);
    rest.remove_prefix(length);
  }
  snippet.goes_on = !rest.empty();

  const int lead = mark_start - dropped;
  const int room = std::max(1, widest_snippet - lead);
  snippet.mark_start = static_cast<size_t>(lead);
  snippet.mark_width = static_cast<size_t>(std::clamp(mark_end - mark_start, 1, room));
  return snippet;
}

std::string single_quoted(const std::string& text) { return "'" + replace_all(terminal_text(text), "'", "''") + "'"; }

class TextReport {
 public:
  explicit TextReport(const Context& context) : context_(context) {}

  /// The findings are sorted, so those of one rule and severity lie together.
  void add_findings(std::span<const Finding> findings) {
    while (!findings.empty()) {
      const Finding& first = findings.front();
      const auto next = std::ranges::find_if(
          findings, [&](const Finding& each) { return each.rule != first.rule || each.severity != first.severity; });
      const auto count = static_cast<size_t>(next - findings.begin());
      add_findings_of_one_rule(findings.first(count));
      findings = findings.subspan(count);
    }
  }

  void add_diagnostics(const std::vector<Diagnostic>& all, const char* word, const char* colour, size_t most) {
    if (all.empty()) return;
    const std::string tag = paint(colour, word);
    for (const Diagnostic& each : at_most(most, all)) {
      output_ += format("{}: {}:{}: {}\n", tag, path_of(each.path), each.line, terminal_text(each.message));
    }
    if (all.size() > most) output_ += format("{}: {} more; --format json lists them all\n", tag, all.size() - most);
    output_ += '\n';
  }

  void add_cluster_guess(const Outcome& outcome) {
    if (outcome.guessed_clusters.empty()) return;
    output_ += format(
        "{}: the input holds {} GPU stacks, so each file was taken to go with the nearest. To settle it, list each "
        "cluster's folders in .gpulint.yaml:\n  clusters:\n",
        paint(ansi::cyan, "clusters"), outcome.guessed_clusters.size());
    for (const auto& [name, paths] : outcome.guessed_clusters) {
      const std::string path = relative_path(paths[0], context_.policy.folder);
      output_ += format("    {}: {{paths: [{}]}}\n", single_quoted(name), single_quoted(path));
    }
    output_ += '\n';
  }

  void add_summary(const Outcome& outcome) {
    Strings found = severity_counts(outcome.findings);
    if (found.empty()) found.emplace_back(context_.since.empty() ? "no findings" : "no new findings");
    if (!outcome.suppressed.empty()) found.push_back(format("{} suppressed", outcome.suppressed.size()));
    if (!outcome.diagnostics.problems.empty()) found.push_back(counted(outcome.diagnostics.problems.size(), "problem"));
    found.push_back(format("{} skipped", outcome.diagnostics.skipped.size()));
    const std::string summary = format(
        "Examined {} ({}, {}, {}): {}", counted(outcome.files, "file"), counted(outcome.gpu_workloads, "GPU workload"),
        counted(outcome.tenants, "tenant"), counted(outcome.clusters, "cluster"), join(found, ", "));
    output_ += paint(ansi::bold, summary) + "\n";
  }

  std::string finish() { return std::move(output_); }

 private:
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

  /// Each of the first few causes is told in full once. Every other finding takes one line.
  void add_findings_of_one_rule(std::span<const Finding> findings) {
    const std::vector<SameCause> groups = group_by_cause(findings);
    for (const SameCause& group : at_most(most_causes_in_full, groups)) {
      add_in_full(*group[0]);
      for (const Finding* finding : std::span(group).subspan(1)) add_in_brief(*finding);
      output_ += '\n';
    }
    if (groups.size() <= most_causes_in_full) return;
    for (const SameCause& group : std::span(groups).subspan(most_causes_in_full)) {
      for (const Finding* finding : group) add_in_brief(*finding);
    }
    output_ += '\n';
  }

  void add_in_brief(const Finding& finding) {
    output_ += format("{}: {}: {}\n", tag_of(finding), place_of(finding.location), terminal_text(finding.headline));
  }

  void add_in_full(const Finding& finding) {
    const Location& at = finding.location;
    const std::string margin(std::to_string(at.line).size(), ' ');
    output_ += format("{}: {}\n", tag_of(finding), paint(ansi::bold, terminal_text(finding.headline)));
    output_ += format("{}{} {}", margin, paint(ansi::blue, "-->"), place_of(at));
    if (!at.helm_template.empty()) output_ += format(" (from {})", terminal_text(at.helm_template));
    output_ += '\n';
    add_snippet(finding, margin);
    add_related(finding, margin);
    add_remarks(finding, margin);
  }

  void add_snippet(const Finding& finding, const std::string& margin) {
    const MarkedSnippet snippet = cut_around_mark(finding.location);
    const std::string bar = paint(ansi::blue, margin + " |");
    const std::string numbered_bar = paint(ansi::blue, format("{} |", finding.location.line));
    std::string marks(snippet.mark_width, '^');
    if (!finding.label.empty()) marks += " " + terminal_text(finding.label);

    output_ += bar + "\n";
    output_ += format("{} {}{}\n", numbered_bar, terminal_text(snippet.text), snippet.goes_on ? "..." : "");
    output_ +=
        format("{} {}{}\n", bar, std::string(snippet.mark_start, ' '), paint(colour_of(finding.severity), marks));
    if (!finding.related.empty()) output_ += bar + "\n";
  }

  void add_related(const Finding& finding, const std::string& margin) {
    size_t width = 0;
    for (const Related& each : finding.related) width = std::max(width, place_of(each.location).size());
    // After the margin a runner would take `:::` for a workflow command, but it knows none with an empty name.
    for (const Related& each : finding.related) {
      output_ += format("{}{} {:{}}  {}\n", margin, paint(ansi::blue, ":::"), place_of(each.location), width,
                        terminal_text(each.message));
    }
  }

  void add_remarks(const Finding& finding, const std::string& margin) {
    const auto add = [&](const std::string& text) {
      output_ += format("{} {} {}\n", margin, paint(ansi::blue, "="), terminal_text(text));
    };
    if (!finding.harm.empty()) add(finding.harm);
    for (const OpenDoubt& doubt : finding.doubts) {
      const std::string text = doubt_with_place(doubt, context_.folder);
      const bool is_new = told_doubts_.emplace(finding.rule, text).second;
      if (is_new) add(format("{}: {}", name_of(finding.confidence), text));
    }
    if (!finding.help.empty()) add("help: " + finding.help);
  }

  const Context& context_;
  std::string output_;
  /// A rule and the text of a doubt, which is told only once for each rule.
  std::set<std::pair<std::string, std::string>> told_doubts_;
};

}  // namespace

std::string text(const Outcome& outcome, const Context& context) {
  TextReport report(context);
  report.add_findings(outcome.findings);
  report.add_cluster_guess(outcome);
  report.add_diagnostics(outcome.diagnostics.skipped, "skipped", ansi::cyan, most_skipped_shown);
  report.add_diagnostics(outcome.diagnostics.problems, "problem", ansi::red, most_problems_shown);
  report.add_summary(outcome);
  return report.finish();
}

}  // namespace gpulint::report
