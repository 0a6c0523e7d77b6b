#include "engine/since/period.hpp"

#include "engine/baseline.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

std::vector<Finding> with_suppressed(const Outcome& outcome) {
  std::vector<Finding> all = outcome.findings;
  append(all, outcome.suppressed);
  return all;
}

/// For each finding, whether `others` hold it, however bad it is there.
std::vector<bool> find_among(const std::vector<Finding>& others, const std::vector<Finding>& findings) {
  Baseline baseline;
  for (const Finding& each : others) {
    baseline.emplace(each.fingerprint, Accepted{.severity = Severity::error, .path = each.location.path});
  }
  return find_accepted(baseline, findings);
}

/// A finding that came with its exception was opened all the same.
std::vector<OpenedFinding> list_opened(const Outcome& before, const Outcome& now) {
  using Cause = OpenedFinding::Cause;
  const std::vector<Finding> earlier = with_suppressed(before);
  const std::vector<Finding> later = with_suppressed(now);
  const std::vector<bool> was_there = find_among(earlier, later);
  const std::vector<bool> was_as_bad = find_accepted(baseline_of(earlier), later);
  const std::vector<bool> was_reported = find_among(before.findings, later);
  std::vector<OpenedFinding> opened;
  for (size_t i = 0; i < later.size(); ++i) {
    if (!was_there[i]) {
      opened.push_back({later[i], Cause::introduced});
    } else if (!was_as_bad[i]) {
      opened.push_back({later[i], Cause::worsened});
    } else if (!was_reported[i] && !later[i].suppression) {
      opened.push_back({later[i], Cause::exception_ended});
    }
  }
  return opened;
}

/// The files that could be read in the base, and that now cannot.
std::set<std::string> newly_unread(const Diagnostics& before, const Diagnostics& now) {
  std::map<std::string, int> rises;
  const auto count = [&](const Diagnostics& side, int step) {
    for (const Diagnostic& each : side.problems) rises[each.path] += step;
    for (const Diagnostic& each : side.skipped) rises[each.path] += step;
  };
  count(before, -1);
  count(now, 1);
  std::set<std::string> paths;
  for (const auto& [path, rise] : rises) {
    if (rise > 0) paths.insert(path);
  }
  return paths;
}

/// A finding that is only excepted is not closed.
std::vector<ClosedFinding> list_closed(const Outcome& before, const Outcome& now, const Outcome& under_base) {
  using Cause = ClosedFinding::Cause;
  const std::vector<Finding> earlier = with_suppressed(before);
  const std::vector<bool> is_there = find_among(with_suppressed(now), earlier);
  const std::vector<bool> is_in_files = find_among(with_suppressed(under_base), earlier);
  const std::set<std::string> unread = newly_unread(before.diagnostics, now.diagnostics);
  const auto is_unread = [&](const Location& place) {
    return any_of(unread, [&](const std::string& path) { return is_within(place.path, path); });
  };
  std::vector<ClosedFinding> closed;
  for (size_t i = 0; i < earlier.size(); ++i) {
    const Finding& finding = earlier[i];
    if (is_there[i]) continue;
    const bool rests_on_unread = is_unread(finding.location) ||
                                 any_of(finding.related, [&](const Related& each) { return is_unread(each.location); });
    const Cause otherwise = rests_on_unread ? Cause::unread : Cause::mended;
    closed.push_back({finding, is_in_files[i] ? Cause::policy_changed : otherwise});
  }
  return closed;
}

void add_changed_walls(const Cluster& cluster, const Analysis* before, const Analysis* now, Period& period) {
  WallChanges changes = compare_walls(before, now);
  for (WallChange& change : changes.listed) {
    if (change.before != change.now) period.walls.push_back({cluster.name, cluster.scheduler, std::move(change)});
  }
  changes.counts[static_cast<size_t>(Trend::same)] = 0;
  if (any_of(changes.counts, [](size_t count) { return count > most_walls_listed; })) period.has_more_walls = true;
}

/// By what each is from and for.
using Grants = std::map<std::tuple<bool, std::string, std::string>, std::vector<ExceptionTerms>>;

Grants grants_at(const PeriodEnd& end) {
  Grants grants;
  const auto add = [&](ExceptionTerms grant) {
    grants[{grant.is_inline, grant.rule, grant.target}].push_back(std::move(grant));
  };
  for (const Exception& exception : end.policy.exceptions) add(terms_of(exception));
  for (ExceptionTerms& each : inline_terms(end.outcome.suppressed)) add(std::move(each));
  return grants;
}

std::vector<ExceptionChange> list_exception_changes(const PeriodEnd& before, const PeriodEnd& now) {
  using Kind = ExceptionChange::Kind;
  std::vector<ExceptionChange> changes;
  const auto add = [&](const ExceptionTerms& grant, Kind kind) { changes.push_back({kind, grant}); };
  const Grants earlier = grants_at(before);
  const Grants later = grants_at(now);
  for (const auto& [key, grants] : later) {
    const std::vector<ExceptionTerms>* former = lookup(earlier, key);
    for (const ExceptionTerms& grant : grants) {
      const auto has_same_terms = [&](const ExceptionTerms& each) {
        return each.reason == grant.reason && each.approver == grant.approver && each.expires == grant.expires;
      };
      if (former == nullptr) {
        add(grant, Kind::granted);
      } else if (!any_of(*former, has_same_terms)) {
        add(grant, Kind::changed);
      } else if (grant.expires >= before.date && grant.expires < now.date) {
        add(grant, Kind::expired);
      }
    }
  }
  for (const auto& [key, grants] : earlier) {
    if (!later.contains(key)) add(grants[0], Kind::withdrawn);
  }
  sort_stably(changes,
              [](const ExceptionChange& left, const ExceptionChange& right) { return left.kind < right.kind; });
  return changes;
}

}  // namespace

void compare_ends(const PeriodEnd& before, const PeriodEnd& now, const Outcome& under_base, Period& period) {
  period.opened = list_opened(before.outcome, now.outcome);
  period.closed = list_closed(before.outcome, now.outcome, under_base);
  period.exceptions = list_exception_changes(before, now);
  period.unread_in_base = before.model.diagnostics.problems.size() + before.model.diagnostics.count_bearing_skips();
  for (const ClusterModel& each : now.model.clusters) {
    const ClusterModel* former = before.model.namesake_of(each.cluster);
    add_changed_walls(each.cluster, former != nullptr ? &former->analysis : nullptr, &each.analysis, period);
  }
  for (const ClusterModel& each : before.model.clusters) {
    if (now.model.namesake_of(each.cluster) == nullptr) {
      add_changed_walls(each.cluster, &each.analysis, nullptr, period);
    }
  }
  sort_stably(period.walls,
              [](const ChangedWall& left, const ChangedWall& right) { return left.change.trend < right.change.trend; });
}

}  // namespace gpulint
