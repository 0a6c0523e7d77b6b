// The controls, and then each check's evidence once, however many controls cite it.
#include "report/audit/outline.hpp"
#include "report/prose.hpp"

namespace gpulint::report::pages {
namespace {

constexpr size_t most_faults = 5;
constexpr size_t most_others = 3;
constexpr size_t most_checks = 5;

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

/// A custom rule's id may hold anything; this holds only word characters and dashes.
std::string anchor_of(const CheckResult& check) {
  std::string anchor = "check-" + check.id;
  for (char& c : anchor) {
    if (!is_word(c)) c = '-';
  }
  return anchor;
}

/// The check's title as a link, between its result and the count behind that.
TextLine check_line(const CheckResult& check) {
  const auto line = [&](const TextRun& result, size_t count, const char* what) {
    const TextRun title{check.title, TextRun::Style::link, anchor_of(check)};
    return TextLine{result, title, aside(format(" ({} of {}{})", count, check.observations.size(), what))};
  };
  if (check.status == Status::pass) return line(aside("Met: "), check.count(Status::pass), "");
  if (check.status == Status::not_assessed) return line(strong("Undecided: "), check.count_examined(), " examined");
  if (check.status == Status::remark) return line(strong("Remark: "), check.count(Status::remark), " not so");
  const size_t at_fault = check.count(Status::fail) + check.count(Status::excepted);
  return line(strong(check.status == Status::fail ? "Not met: " : "Excepted: "), at_fault, " at fault");
}

/// The checks that do not pass, the worst first; then the control's own; then a count of the rest.
Cell basis_of(const ControlResult& control) {
  std::vector<const CheckResult*> shown;
  size_t further = 0;
  for (size_t i = 0; i < control.checks.size(); ++i) {
    const CheckResult* check = control.checks[i];
    if (check->is_idle()) continue;
    if (check->status != Status::pass || i < control.own_checks) {
      shown.push_back(check);
    } else {
      ++further;
    }
  }
  sort_stably(shown, [](const CheckResult* left, const CheckResult* right) { return left->status < right->status; });
  Cell basis;
  for (const CheckResult* check : at_most(most_checks, shown)) basis.push_back(check_line(*check));
  if (shown.size() > most_checks) {
    basis.push_back({aside(format("And {}.", counted(shown.size() - most_checks + further, "more check")))});
  } else if (further > 0) {
    basis.push_back({aside(format("{} found no fault.", counted(further, "related check")))});
  }
  for (const std::string& note : control_notes(control)) basis.push_back({aside(note)});
  return basis;
}

std::vector<Cell> observation_row(const Audit& audit, const Observation& seen) {
  Cell result{{badge(wording(seen.status))}};
  if (!seen.reference.empty()) result.push_back({aside(seen.reference)});
  Cell what{plain(seen.object)};
  if (!seen.cluster.empty() && audit.clusters.size() > 1) what[0].push_back(aside(" in " + seen.cluster));
  if (!seen.line.text.empty()) what.push_back({aside(seen.line.text)});
  Cell found = found_at(audit, seen.location());
  if (seen.is_unset) found[0] = {aside(unset_value)};
  return {result, what, found};
}

/// "16 objects, 14 examined: 2 failed, 12 passed".
std::string evidence_counts(const CheckResult& check) {
  Strings counts;
  for (const auto& [status, what] : {std::pair(Status::fail, "failed"),
                                     {Status::excepted, "excepted"},
                                     {Status::remark, "with a remark"},
                                     {Status::pass, "passed"}}) {
    if (const size_t count = check.count(status); count > 0) counts.push_back(format("{} {}", count, what));
  }
  const std::string start =
      format("{}, {} examined", counted(check.observations.size(), "object"), check.count_examined());
  return counts.empty() ? start : format("{}: {}", start, join(counts, ", "));
}

/// The checks on admission often rest on the very same lines.
bool has_same_evidence(const CheckResult& one, const CheckResult& other) {
  const auto shown = [](const Observation& each) {
    return std::tie(each.object, each.cluster, each.status, each.reference, each.line.span, each.line.text);
  };
  return std::ranges::equal(one.observations, other.observations, {}, shown, shown);
}

/// `above` is the check that was written last, if any.
void write_check(Page& page, const Audit& audit, const CheckResult& check, const CheckResult* above) {
  const bool is_repeated = above != nullptr && has_same_evidence(check, *above);
  TextTable table{"evidence", {"Result", "Object", "Found"}};
  std::map<Status, size_t> met;
  for (const Observation& seen : check.observations) {
    const size_t most = seen.status <= Status::excepted ? most_faults : most_others;
    if (++met[seen.status] <= most) table.rows.push_back(observation_row(audit, seen));
  }
  std::string counts = evidence_counts(check);
  if (is_repeated) {
    counts += "; the objects and lines are as above";
  } else if (table.rows.size() < check.observations.size()) {
    counts += format("; {} shown", table.rows.size());
  }
  if (!check.missing.empty()) counts += ". Open: " + some_of(check.missing);
  if (check.is_whole_rule && !check.rule->page.expects.empty()) {
    counts += ". An object passes if " + check.rule->page.expects;
  }
  page.heading(4, {badge(wording(check.status)), {" " + check.title}}, anchor_of(check));
  page.paragraph({aside(counts + ".")});
  if (!table.rows.empty() && !is_repeated) page.table(table);
}

std::string why_idle(const CheckResult& check) {
  if (check.rule != nullptr && !check.rule->inapplicable.empty()) return check.rule->inapplicable;
  return "it needs " + (check.needs.empty() ? "objects that it applies to" : check.needs);
}

std::string workload_census(const Audit& audit) {
  size_t all = 0;
  size_t at_gpus = 0;
  size_t platform = 0;
  for (const ClusterResult& cluster : audit.clusters) {
    for (const Workload& workload : cluster.cluster->workloads) {
      if (workload.source == WorkloadSource::possible) continue;
      ++all;
      if (workload.infrastructure) ++platform;
      if (!workload.infrastructure && workload.holds_gpus()) ++at_gpus;
    }
  }
  return format(
      "The files hold {}: {} of tenants with GPUs, {} of tenants without, and {} of the platform. Checks of pods "
      "examine the first kind. Other checks also count the pods and jobs that tenants are allowed to submit, "
      "which are named after the role binding, quota or partition that allows them.",
      counted(all, "workload"), at_gpus, all - at_gpus - platform, platform);
}

}  // namespace

void write_controls(Page& page, const Audit& audit) {
  page.heading(2, plain("Controls"), "controls");
  write_tally(page, audit);
  for (const FrameworkResult& framework : audit.frameworks) {
    page.heading(3, plain(framework.framework->title), "");
    TextTable table{"controls", {"Control", "Status", "Basis"}};
    for (const ControlResult& control : framework.controls) {
      Cell status{{badge(wording(control.status))}};
      if (control.population > 0) {
        status.push_back({aside(format("{} of {} examined", control.examined, control.population))});
      }
      table.rows.push_back({{{strong(control.control->id)}, plain(control.control->title)}, status, basis_of(control)});
    }
    page.table(table);
  }
}

void write_evidence(Page& page, const Audit& audit) {
  page.heading(2, plain("Evidence"), "evidence");
  page.paragraph(plain(workload_census(audit)));
  page.paragraph(plain(format(
      "Nothing was sampled: each check was put to every object of its kind. Shown here are the first {} "
      "at fault and the first {} of each other result, in order of name. The CSV and JSON reports hold them all.",
      most_faults, most_others)));
  TextTable idle{"idle", {"Check", "Why"}};
  const CheckResult* above = nullptr;
  for (const CheckResult& check : audit.checks) {
    if (!check.is_idle()) {
      write_check(page, audit, check, above);
      above = &check;
      continue;
    }
    idle.rows.push_back({Cell{plain(check.title)}, Cell{TextLine{aside(why_idle(check))}}});
  }
  if (idle.rows.empty()) return;
  page.heading(3, plain("Checks that had nothing to examine"), "");
  page.table(idle);
}

}  // namespace gpulint::report::pages
