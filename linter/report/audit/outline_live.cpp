// Which walls were checked against the live cluster, under --live.
#include "engine/live/live.hpp"
#include "report/audit/outline.hpp"

namespace gpulint::report::pages {
namespace {

const char* live_result(const WallChange& change, const LiveCheck& check) {
  switch (change.trend) {
    case Trend::weaker: return "Weaker than declared";
    case Trend::added: return "Not in the files";
    case Trend::removed: return "Not in the cluster";
    case Trend::unknown: return "Not confirmed";
    default: break;
  }
  if (!check.shows_all_walls) return "Not confirmed";
  return change.trend == Trend::same ? "Confirmed" : "Stronger than declared";
}

void write_live_check(Page& page, const Audit& audit, const LiveCheck& check) {
  Strings dumps;
  for (const std::string& path : check.dumps) dumps.push_back(audit.path(path));
  std::string text = format("Checked against {}. Compared: {}.", prose_list(dumps),
                            check.compared.empty() ? "nothing" : join(check.compared, ", "));
  if (!check.unseen.empty()) text += format(" Not in the dump, and so unknown: {}.", prose_list(check.unseen, 24));
  if (!check.shows_all_walls) text += " A wall may rest on what was not seen, so none is confirmed.";
  page.paragraph(plain(text + format(" {} found.", capitalized(counted(check.drifts.size(), "difference")))));

  TextTable table{"changes", {"Wall between", "In the files", "In the cluster", "Result"}};
  for (const WallChange& change : check.walls.listed) {
    if (table.rows.size() == most_change_rows) break;
    const bool is_seen = check.shows_all_walls || change.trend == Trend::weaker;
    table.rows.push_back({{plain(format("{} and {}", change.one, change.other))},
                          wall_or_none(change.before),
                          wall_or_none(is_seen ? change.now : Wall::unknown),
                          {TextLine{strong(live_result(change, check))}}});
  }
  if (!table.rows.empty()) page.table(table);
  if (check.walls.listed.size() <= most_change_rows) return;
  Strings counts;
  for (size_t i = 0; i < check.walls.counts.size(); ++i) {
    if (check.walls.counts[i] > 0) counts.push_back(format("{} {}", check.walls.counts[i], names_of(Trend())[i]));
  }
  page.paragraph({aside(format("The worst {} are shown. In all: {}.", most_change_rows, join(counts, ", ")))});
}

}  // namespace

void write_live(Page& page, const Audit& audit) {
  const Model& model = audit.session.model;
  if (!model.live) return;
  page.heading(2, plain("The live cluster"), "live");
  for (const Diagnostic& each : model.live->remarks) {
    if (each.code == Unread::unattached) page.paragraph(plain(format("{}: {}.", audit.path(each.path), each.message)));
  }
  for (const ClusterModel& each : model.clusters) {
    if (each.cluster.scheduler == Scheduler::none) continue;
    page.heading(3, plain(cluster_title(each.cluster)), "");
    if (const LiveCheck* check = model.live->check_of(each.cluster)) {
      write_live_check(page, audit, *check);
    } else {
      page.paragraph(plain("No dump of this cluster was seen, so none of its walls was checked against it."));
    }
  }
}

std::string method_of(const Audit& audit) {
  if (!saw_live_cluster(audit)) return "configuration files were examined; no live cluster was seen";
  Strings names;
  for (const LiveCheck& check : audit.session.model.live->checks) names.push_back(check.cluster);
  return format("configuration files were examined, and compared with dumps of {}", prose_list(names));
}

}  // namespace gpulint::report::pages
