// The controls, and then each rule's evidence once, however many controls cite it.
#include "report/audit/outline.hpp"
#include "report/prose.hpp"

namespace gpulint::report::pages {
namespace {

constexpr size_t most_findings = 5;
constexpr size_t most_subjects = 3;
constexpr size_t most_missing = 2;

TextRun tally_count(const FrameworkResult& framework, Status status) {
  const auto count = std::ranges::count(framework.controls, status, &ControlResult::status);
  if (count == 0) return aside("0");
  return {std::to_string(count), TextRun::Style::badge, wording(status).tone};
}

void write_tally(Page& page, const Audit& audit) {
  TextTable tally{"tally", {"Framework"}};
  constexpr std::array statuses{Status::fail, Status::excepted, Status::not_assessed, Status::pass,
                                Status::not_applicable};
  Strings meanings;
  for (const Status status : statuses) {
    tally.heads.emplace_back(wording(status).brief);
    meanings.push_back(format("{}: {}.", wording(status).brief, wording(status).meaning));
  }
  for (const FrameworkResult& framework : audit.frameworks) {
    std::vector<Cell> row{{plain(framework.framework->title)}};
    for (const Status status : statuses) row.push_back({TextLine{tally_count(framework, status)}});
    tally.rows.push_back(std::move(row));
  }
  page.table(tally);
  page.paragraph({aside(join(meanings, " "))});
}

/// The control's rules, a line for each status, and what is missing if that decides.
Cell basis_of(const ControlResult& control) {
  // The key puts rules that had nothing to examine last.
  std::map<std::pair<bool, Status>, TextLine> lines;
  for (const RuleResult* rule : control.rules) {
    if (rule->status == Status::not_applicable && control.status != Status::not_applicable) continue;
    const bool is_idle = rule->is_idle() && rule->status != Status::not_applicable;
    TextLine& line = lines[{is_idle, rule->status}];
    const char* label = is_idle ? "Nothing to examine" : wording(rule->status).brief;
    line.push_back(aside(line.empty() ? format("{}: ", label) : ", "));
    line.push_back({rule->id, TextRun::Style::link, anchor_of(*rule)});
  }
  Cell basis;
  for (const auto& [status, line] : lines) basis.push_back(line);
  if (control.status == Status::fail) return basis;
  for (const std::string& missing : at_most(most_missing, control.missing)) {
    basis.push_back({aside("Open: " + missing)});
  }
  if (control.missing.size() > most_missing) {
    basis.push_back({aside(format("and {} more, under each rule", control.missing.size() - most_missing))});
  }
  return basis;
}

Cell found_at(const Audit& audit, const Location& location) {
  return {{code(value_found(location))}, {place(audit, location)}};
}

void add_findings(TextTable& table, const Audit& audit, const FindingList& findings, Wording words) {
  for (const Finding* finding : at_most(most_findings, findings)) {
    Cell result{{badge(words)}};
    if (finding->severity != Severity::note) {
      result.push_back({aside(finding->severity == Severity::error ? "serious" : "warning")});
    }
    Cell what{{strong(finding->object)}, plain(finding->message())};
    for (const std::string& assumption : finding->assumptions()) {
      what.push_back({aside(format("{}: {}", capitalized(name_of(finding->confidence)), assumption))});
    }
    if (finding->suppression) {
      what.push_back({aside("Accepted: " + finding->suppression->reason)});
    } else if (!finding->help.empty()) {
      what.push_back({aside("Fix: " + finding->help)});
    }
    table.rows.push_back({result, what, found_at(audit, finding->location)});
  }
}

void add_subjects(TextTable& table, const Audit& audit, const std::vector<const Subject*>& subjects, Status status) {
  for (const Subject* subject : at_most(most_subjects, subjects)) {
    Cell what{plain(subject->object)};
    if (!subject->gap.empty()) what.push_back({aside(subject->gap)});
    table.rows.push_back({{{badge(wording(status))}}, what, found_at(audit, locate(subject->span))});
  }
}

/// "2 failed, 14 passed".
std::string evidence_counts(const RuleResult& rule) {
  Strings counts;
  const auto add = [&](size_t count, const char* what) {
    if (count > 0) counts.push_back(format("{} {}", count, what));
  };
  add(rule.failures.size(), "failed");
  add(rule.excepted.size(), "excepted");
  add(rule.possible.size(), "possible");
  add(rule.remarks.size(), "remarked on");
  add(rule.unjudged.size(), "not assessed");
  add(rule.passed.size(), "passed");
  return join(counts, ", ");
}

void write_rule(Page& page, const Audit& audit, const RuleResult& rule) {
  TextTable table{"evidence", {"Result", "Object", "Found"}};
  add_findings(table, audit, rule.failures, wording(Status::fail));
  add_findings(table, audit, rule.excepted, wording(Status::excepted));
  add_findings(table, audit, rule.possible, {"Possible", "", "unknown"});
  add_findings(table, audit, rule.remarks, {"Remark", "", "plain"});
  add_subjects(table, audit, rule.unjudged, Status::not_assessed);
  add_subjects(table, audit, rule.passed, Status::pass);

  std::string counts = evidence_counts(rule);
  if (table.rows.size() < rule.count_evidence()) counts += format("; {} shown", table.rows.size());
  page.heading(4, {badge(wording(rule.status)), {" " + rule.id}, aside(" " + counts)}, anchor_of(rule));
  TextLine expected = plain(rule.page.expects.empty() ? rule.page.summary : format("Expected: {}.", rule.page.expects));
  if (!rule.missing.empty()) expected.push_back(aside(format(" Open: {}.", join(rule.missing, "; "))));
  page.paragraph(expected);
  page.table(table);
}

}  // namespace

std::string anchor_of(const RuleResult& rule) {
  std::string anchor = "rule-" + rule.id;
  for (char& c : anchor) {
    if (!is_word(c)) c = '-';
  }
  return anchor;
}

void write_controls(Page& page, const Audit& audit) {
  page.heading(2, plain("Controls"), "controls");
  write_tally(page, audit);
  for (const FrameworkResult& framework : audit.frameworks) {
    page.heading(3, plain(framework.framework->title), "");
    TextTable table{"controls", {"Control", "Status", "Basis"}};
    for (const ControlResult& control : framework.controls) {
      table.rows.push_back({{{strong(control.control->id)}, plain(control.control->title)},
                            {{badge(wording(control.status))}, {aside(format("{} examined", control.examined))}},
                            basis_of(control)});
    }
    page.table(table);
  }
}

void write_evidence(Page& page, const Audit& audit) {
  page.heading(2, plain("Evidence"), "evidence");
  page.paragraph(
      plain("What each rule examined, faults first. Long lists are cut short here; the JSON report holds them whole."));
  TextTable idle{"idle", {"Rule", "Status", "Why"}};
  for (const RuleResult& rule : audit.rules) {
    if (rule.count_evidence() > 0) {
      write_rule(page, audit, rule);
    } else {
      const std::string why = rule.status == Status::not_applicable ? rule.inapplicable : join(rule.missing, "; ");
      const TextLine name{TextRun{rule.id, TextRun::Style::anchor, anchor_of(rule)}};
      const TextLine status{badge(wording(rule.status))};
      idle.rows.push_back({Cell{name}, Cell{status}, Cell{plain(why)}});
    }
  }
  if (idle.rows.empty()) return;
  page.heading(3, plain("Rules that examined nothing"), "");
  page.table(idle);
}

}  // namespace gpulint::report::pages
