#include "engine/rule.hpp"

namespace gpulint {

Findings::Findings(const Cluster& cluster, bool keeps_subjects) : cluster_(cluster), keeps_subjects_(keeps_subjects) {
  for (const Pool& pool : cluster.pools) {
    if (any_of(pool.offers, [](const Offer& each) { return each.is_presumed; })) has_presumed_offers_ = true;
  }
}

Fault& Findings::add(const Workload& workload, const Doubts& doubts) {
  Fault& fault = add(workload.id, doubts);
  if (!workload.name.role.empty()) fault.parts.holder = workload.name.object();
  if (const Tenant* tenant = cluster_.tenant_of(workload)) fault.owned_by(*tenant);
  return fault;
}

Fault& Findings::add(const Meeting& meeting) {
  const Presence& own = meeting.own;
  Fault& fault = add(*own.workload, meeting.doubts)
                     .at(own.span(), "")
                     .label("{} can land on {}", own.workload->title, own.pool->title)
                     .tenants(meeting.tenants());
  for (Evidence& link : meeting.proof()) fault.because(std::move(link));
  return fault;
}

void Findings::examined(const std::string& object, Span span, std::string_view gap) {
  if (keeps_subjects_) subjects.push_back({object, span, std::string(gap)});
}

void Findings::examined_landing(const Workload& workload) { add_landing(workload, ""); }

void Findings::examined_among_tenants(const Workload& workload) {
  add_landing(workload, workload.tenant ? "" : "its tenant is unknown");
}

void Findings::add_landing(const Workload& workload, std::string_view gap) {
  if (!keeps_subjects_ || workload.infrastructure || !workload.uses_gpu()) return;
  // What admission refuses meets nobody, and the refusal is the evidence of that.
  const std::optional<Obstacle>& obstacle = workload.obstacle;
  const bool is_refused = workload.reach.empty() && obstacle && !obstacle->nearest && obstacle->doubts.empty();
  if (is_refused && obstacle->cause.span) {
    examined(workload.id, obstacle->cause.span);
  } else {
    examined(workload.id, workload.request_span(), gap.empty() ? gap_in_landing(workload) : gap);
  }
}

std::string_view Findings::gap_in_landing(const Workload& workload) const {
  if (workload.assignments.empty()) return "it lands on no pool in the input";
  const auto is_presumed = [&](const Assignment& each) {
    return each.offer && cluster_.pools[each.pool].offers[*each.offer].is_presumed &&
           workload.requests[each.request].layers.empty();
  };
  if (!has_presumed_offers_ || !any_of(workload.assignments, is_presumed)) return "";
  return "the input does not show how its GPUs are shared";
}

RulePage read_page(const Rule& rule) {
  const std::string_view head = before(rule.page, "\n## ");
  const auto item = [&](std::string_view name) {
    return std::string(before(after(head, format("\n- {}: ", name)), "\n"));
  };
  const auto section = [&](std::string_view title) {
    return std::string(trim(before(after(rule.page, format("\n## {}\n", title)), "\n## ")));
  };
  const std::string audit = item("Audit");
  RulePage page{.summary = replace_all(before(after(head, "\n\n"), "\n\n"), "\n", " "),
                .severity = term_named<Severity>(item("Severity")).value_or(Severity::warning),
                .reads_scripts = item("Also reads") == "shell scripts",
                .is_folded = item("In text") == "folded",
                .runs_only = item("Not in an audit"),
                .audit_part = term_named<AuditPart>(before(audit, ",")).value_or(AuditPart::controls),
                .is_cluster_wide = after(audit, ", ") == "for the whole cluster",
                .security_severity = item("Security severity"),
                .expects = item("Expects"),
                .needs = item("Needs"),
                .why = section("Why it matters"),
                .fix = section("How to fix")};
  for (const std::string& name : split(item("Schedulers"), ",")) {
    page.schedulers.push_back(term_named<Scheduler>(name).value_or(Scheduler::none));
  }
  for (const std::string& group : split(item("Controls"), ";")) {
    for (const std::string& id : split(after(group, " "), " ")) page.controls.emplace_back(before(group, " "), id);
  }
  return page;
}

Strings ids_of(Rules rules) {
  Strings ids;
  for (const Rule& rule : rules) ids.emplace_back(rule.id);
  return ids;
}

const Rule* find_rule(Rules rules, std::string_view id) {
  return first_where(rules, [&](const Rule& rule) { return rule.id == id; });
}

}  // namespace gpulint
