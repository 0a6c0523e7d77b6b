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
constexpr size_t most_folded_shown = 10;
constexpr size_t most_causes_skipped = 20;
constexpr size_t most_causes_unseen = 5;
constexpr size_t most_places_skipped = 20;
constexpr size_t most_problems_shown = 100;
constexpr int widest_snippet = 110;

const char* colour_of(Severity severity) {
  if (severity == Severity::error) return ansi::red;
  if (severity == Severity::warning) return ansi::yellow;
  return ansi::cyan;
}

/// A finding, and those that say the same of the same line, as each overlay of one base does.
struct SharedLine {
  const Finding* finding;
  std::vector<const Finding*> copies{};
};

/// The findings are of one rule, and sorted by place.
std::vector<SharedLine> merge_overlays(std::span<const Finding> findings) {
  std::vector<SharedLine> lines;
  std::map<std::tuple<std::string_view, int, int, std::string_view>, size_t> by_place;
  for (const Finding& finding : findings) {
    const Location& at = finding.location;
    // All that kustomize renders stands at the start of the kustomization, whatever it is.
    const bool is_own_line = at.line == 1 && at.column == 1;
    const auto [known, is_new] = by_place.try_emplace({at.path, at.line, at.column, finding.detail}, lines.size());
    if (is_new || is_own_line) {
      lines.push_back({&finding});
    } else {
      lines[known->second].copies.push_back(&finding);
    }
  }
  return lines;
}

/// Empty if there is no copy.
std::string copies_of(const SharedLine& line) {
  Strings objects;
  for (const Finding* copy : line.copies) objects.push_back(copy->object);
  return objects.empty() ? "" : terminal_text("the same line gives " + prose_list(objects, 3));
}

using SameCause = std::vector<SharedLine>;

/// Findings between tenants whose first related place is the same, such as one MPS setting, have one cause. Any other
/// finding stands alone. The groups are in the order of their first findings.
std::vector<SameCause> group_by_cause(const std::vector<SharedLine>& lines) {
  std::vector<SameCause> groups;
  std::map<std::pair<std::string, int>, size_t> group_of_cause;
  for (const SharedLine& line : lines) {
    const Finding& finding = *line.finding;
    if (finding.tenants.size() < 2 || finding.related.empty()) {
      groups.push_back({line});
      continue;
    }
    const Location& cause = finding.related[0].location;
    const auto [entry, is_new] = group_of_cause.try_emplace({cause.path, cause.line}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(line);
  }
  return groups;
}

using SameReason = std::vector<const Diagnostic*>;

/// The skipped inputs that can bear on the answer, by their message. Those that surely can come first.
std::vector<SameReason> group_by_reason(const std::vector<Diagnostic>& skipped) {
  std::vector<SameReason> groups;
  std::map<std::string_view, size_t> group_of_message;
  for (const Bearing bearing : {Bearing::shown, Bearing::unseen}) {
    for (const Diagnostic& each : skipped) {
      if (each.bearing != bearing) continue;
      const auto [entry, is_new] = group_of_message.try_emplace(each.message, groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(&each);
    }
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

  /// The findings are sorted, so those of one rule and severity lie together. Folded rules come after all others.
  void add_findings(std::span<const Finding> findings) {
    std::vector<std::span<const Finding>> folded;
    while (!findings.empty()) {
      const Finding& first = findings.front();
      const auto next = std::ranges::find_if(
          findings, [&](const Finding& each) { return each.rule != first.rule || each.severity != first.severity; });
      const auto count = static_cast<size_t>(next - findings.begin());
      const Rule* rule = find_rule(context_.rules, first.rule);
      if (rule != nullptr && first.severity != Severity::error && read_page(*rule).is_folded) {
        folded.push_back(findings.first(count));
      } else {
        add_findings_of_one_rule(findings.first(count));
      }
      findings = findings.subspan(count);
    }
    for (const std::span<const Finding> some : folded) add_folded(some);
  }

  void add_problems(const std::vector<Diagnostic>& all) {
    if (all.empty()) return;
    const std::string tag = paint(ansi::red, "problem");
    for (const Diagnostic& each : at_most(most_problems_shown, all)) add_diagnostic(tag, each);
    if (all.size() > most_problems_shown) add_remainder(tag, format("{} more", all.size() - most_problems_shown));
    output_ += '\n';
  }

  /// Lists what can bear on the answer, the surest first and with each reason told once, and counts the rest.
  void add_skipped(const std::vector<Diagnostic>& all) {
    if (all.empty()) return;
    const std::vector<SameReason> causes = group_by_reason(all);
    const std::string tag = paint(ansi::cyan, "skipped");
    size_t shown = 0;
    size_t unseen = 0;
    for (const SameReason& cause : at_most(most_causes_skipped, causes)) {
      if (cause[0]->bearing == Bearing::unseen && ++unseen > most_causes_unseen) break;
      add_diagnostic(tag, *cause[0]);
      const std::span<const Diagnostic* const> places = at_most(most_places_skipped, cause);
      for (const Diagnostic* each : places.subspan(1)) {
        output_ += format("    also {}:{}\n", path_of(each->path), each->line);
      }
      shown += places.size();
    }
    const auto idle = static_cast<size_t>(std::ranges::count(all, Bearing::none, &Diagnostic::bearing));
    Strings rest;
    if (all.size() > shown + idle) {
      rest.push_back(format("{} more that can bear on the answer", all.size() - shown - idle));
    }
    if (idle > 0) rest.push_back(format("{} that cannot bear on the answer", counted(idle, "input")));
    if (!rest.empty()) add_remainder(tag, join(rest, ", and "));
    output_ += '\n';
  }

  void add_policy_hint(const Outcome& outcome) {
    const auto is_between_tenants = [](const Finding& each) { return each.tenants.size() > 1; };
    if (outcome.sharing_namespaces.empty() || !any_of(outcome.findings, is_between_tenants)) return;
    Strings names;
    for (const std::string& name : outcome.sharing_namespaces) names.push_back(single_quoted(name));
    output_ += format(
        "{}: there is none, so each namespace counts as a tenant. If these are all yours, say so in .gpulint.yaml:\n"
        "  tenants: {{mine: {{namespaces: [{}]}}}}\n\n",
        paint(ansi::cyan, "policy"), join(names, ", "));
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

  void add_fix_hint(const Outcome& outcome) {
    if (context_.fixes == nullptr) return;
    const auto is_offered = [&](const Finding& each) { return context_.fixes->contains(each.fingerprint); };
    const auto count = static_cast<size_t>(std::ranges::count_if(outcome.findings, is_offered));
    if (count == 0) return;
    output_ += format("{}: `gpulint fix` can mend up to {}; with --diff it only shows how\n\n",
                      paint(ansi::cyan, "fix"), counted(count, "finding"));
  }

  void add_summary(const Outcome& outcome) {
    Strings found = severity_counts(outcome.findings);
    if (found.empty()) found.emplace_back(context_.since.empty() ? "no findings" : "no new findings");
    if (!outcome.suppressed.empty()) found.push_back(format("{} suppressed", outcome.suppressed.size()));
    if (!outcome.diagnostics.problems.empty()) found.push_back(counted(outcome.diagnostics.problems.size(), "problem"));
    found.push_back(format("{} skipped", outcome.diagnostics.skipped.size()));
    if (const size_t unread = outcome.diagnostics.count_unread_files(); unread > 0) {
      found.back() += format("; {} that can bear on the answer went unread", counted(unread, "file"));
    }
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

  void add_diagnostic(const std::string& tag, const Diagnostic& entry) {
    output_ += format("{}: {}:{}: {}\n", tag, path_of(entry.path), entry.line, terminal_text(entry.message));
  }

  void add_remainder(const std::string& tag, const std::string& how_many) {
    output_ += format("{}: {}; --format json lists them all\n", tag, how_many);
  }

  /// Each of the first few causes is told in full once. Every other finding takes one line.
  void add_findings_of_one_rule(std::span<const Finding> findings) {
    const std::vector<SameCause> groups = group_by_cause(merge_overlays(findings));
    for (const SameCause& group : at_most(most_causes_in_full, groups)) {
      add_in_full(group[0]);
      for (const SharedLine& line : std::span(group).subspan(1)) add_in_brief(line);
      output_ += '\n';
    }
    if (groups.size() <= most_causes_in_full) return;
    for (const SameCause& group : std::span(groups).subspan(most_causes_in_full)) {
      for (const SharedLine& line : group) add_in_brief(line);
    }
    output_ += '\n';
  }

  /// One finding is told in full, the next few give their places, and the rest are counted.
  void add_folded(std::span<const Finding> findings) {
    const std::vector<SharedLine> lines = merge_overlays(findings);
    add_in_full(lines[0]);
    for (const SharedLine& line : at_most(most_folded_shown, lines).subspan(1)) {
      output_ += format("    also {}: {}\n", place_of(line.finding->location), terminal_text(line.finding->object));
    }
    if (lines.size() > most_folded_shown) {
      add_remainder(tag_of(findings[0]), counted(lines.size() - most_folded_shown, "more place"));
    }
    output_ += '\n';
  }

  void add_in_brief(const SharedLine& line) {
    const Finding& finding = *line.finding;
    output_ += format("{}: {}: {}", tag_of(finding), place_of(finding.location), terminal_text(finding.headline));
    output_ += line.copies.empty() ? "\n" : format(" ({})\n", copies_of(line));
  }

  void add_in_full(const SharedLine& line) {
    const Finding& finding = *line.finding;
    const Location& at = finding.location;
    const std::string margin(std::to_string(at.line).size(), ' ');
    output_ += format("{}: {}\n", tag_of(finding), paint(ansi::bold, terminal_text(finding.headline)));
    output_ += format("{}{} {}", margin, paint(ansi::blue, "-->"), place_of(at));
    if (!at.helm_template.empty()) output_ += format(" (from {})", terminal_text(at.helm_template));
    output_ += '\n';
    if (!at.snippet.empty()) add_snippet(finding, margin);
    add_related(finding, margin);
    if (!line.copies.empty()) output_ += format("{} {} {}\n", margin, paint(ansi::blue, "="), copies_of(line));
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
  report.add_policy_hint(outcome);
  report.add_cluster_guess(outcome);
  report.add_skipped(outcome.diagnostics.skipped);
  report.add_problems(outcome.diagnostics.problems);
  report.add_fix_hint(outcome);
  report.add_summary(outcome);
  return report.finish();
}

}  // namespace gpulint::report
