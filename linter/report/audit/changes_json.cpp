#include "engine/live/live.hpp"
#include "engine/since/period.hpp"
#include "report/audit/json.hpp"

namespace gpulint::report::pages {
namespace {

Json changed_finding_entry(const Finding& finding, const char* cause, const Audit& audit) {
  Json entry = json_object();
  entry["id"] = reference_of(finding);
  entry["cause"] = cause;
  entry["rule"] = finding.rule;
  entry["object"] = finding.object;
  entry["severity"] = name_of(finding.severity);
  entry["message"] = finding.message();
  entry["fingerprint"] = finding.fingerprint;
  entry["excepted"] = finding.suppression.has_value();
  add_place(entry, finding.location, audit);
  return entry;
}

Json wall_change_entry(const WallChange& change, const char* before_key, const char* now_key) {
  Json entry = json_object();
  entry["tenants"] = Strings{change.one, change.other};
  entry[before_key] = change.before ? Json(name_of(*change.before)) : Json(nullptr);
  entry[now_key] = change.now ? Json(name_of(*change.now)) : Json(nullptr);
  entry["change"] = name_of(change.trend);
  return entry;
}

Json exception_change_entry(const ExceptionChange& change, const Audit& audit) {
  Json entry = terms_entry(change.terms, audit);
  entry["change"] = name_of(change.kind);
  return entry;
}

void stream_period(JsonStream& out, const Period& period, const Audit& audit) {
  const auto finding = [&](const auto& each) {
    return changed_finding_entry(each.finding, name_of(each.cause), audit);
  };
  out.open_object("changes");
  out.field("since", period.ref);
  out.field("commit", period.commit);
  out.field("start", period.start);
  out.field("unread_in_base", period.unread_in_base);
  out.list("opened", period.opened, finding);
  out.list("closed", period.closed, finding);
  out.list("walls", period.walls, [](const ChangedWall& each) {
    Json entry = wall_change_entry(each.change, "before", "now");
    entry["cluster"] = each.cluster;
    entry["scheduler"] = name_of(each.scheduler);
    return entry;
  });
  out.field("has_more_walls", period.has_more_walls);
  out.list("exceptions", period.exceptions,
           [&](const ExceptionChange& each) { return exception_change_entry(each, audit); });
  out.close();
}

/// A wall that is weaker shows in any dump. Any other may rest on what the dump lacks, and is then unknown.
Json live_wall_entry(const WallChange& change, const LiveCheck& check) {
  const bool is_known = change.now && change.now != Wall::unknown;
  const bool is_checked = change.trend == Trend::weaker || (check.shows_all_walls && is_known);
  Json entry = wall_change_entry(change, "declared", "live");
  entry["checked"] = is_checked;
  if (!is_checked && change.now) entry["live"] = name_of(Wall::unknown);
  return entry;
}

void stream_live_check(JsonStream& out, const LiveCheck& check, const Audit& audit) {
  out.open_object();
  out.field("cluster", check.cluster);
  out.field("scheduler", name_of(check.scheduler));
  out.list("dumps", check.dumps, [&](const std::string& path) { return Json(audit.path(path)); });
  out.field("compared", check.compared);
  out.field("unseen", check.unseen);
  out.field("differences", check.drifts.size());
  out.open_object("wall_counts");
  for (size_t i = 0; i < check.walls.counts.size(); ++i) out.field(names_of(Trend())[i], check.walls.counts[i]);
  out.close();
  out.list("walls", check.walls.listed, [&](const WallChange& each) { return live_wall_entry(each, check); });
  out.close();
}

}  // namespace

void stream_changes(JsonStream& out, const Audit& audit) {
  if (audit.outcome.period) stream_period(out, *audit.outcome.period, audit);
  if (!audit.session.model.live) return;
  out.open_list("live");
  for (const LiveCheck& check : audit.session.model.live->checks) stream_live_check(out, check, audit);
  out.close();
}

}  // namespace gpulint::report::pages
