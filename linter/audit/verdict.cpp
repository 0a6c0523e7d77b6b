// The few sentences that open the report. The conclusion does not depend on which frameworks are shown.
#include <set>

#include "audit/steps.hpp"
#include "engine/live/live.hpp"
#include "engine/since/period.hpp"

namespace gpulint::audit {
namespace {

constexpr size_t most_gaps = 3;

/// Pairs of tenants in different trust domains.
struct PairCount {
  size_t pairs = 0;
  std::set<std::string> tenants;

  std::string text() const {
    return format("{} of tenants ({}{})", counted(pairs, "pair"), pairs > 1 ? "among " : "",
                  prose_list({tenants.begin(), tenants.end()}, 4));
  }
};

/// The same two tenants are another pair in another cluster, so counts are never added up.
PairCount count_pairs(const ClusterResult& cluster, const std::function<bool(const Boundary&)>& accept) {
  PairCount count;
  std::vector<bool> takes_part(cluster.walls.groups.size());
  for (const Boundary& boundary : cluster.walls.boundaries) {
    if (boundary.relation.standing.same_domain || !accept(boundary)) continue;
    count.pairs += boundary.pairs;
    takes_part[boundary.one] = true;
    takes_part[boundary.other] = true;
  }
  for (size_t group = 0; group < takes_part.size(); ++group) {
    if (!takes_part[group]) continue;
    for (const Tenant* tenant : cluster.walls.groups[group].tenants) {
      count.tenants.insert(tenant->anonymous ? "unnamed users" : tenant->name);
    }
  }
  return count;
}

/// Empty where there is only one.
std::string in_cluster(const Audit& audit, const ClusterResult& cluster) {
  return audit.clusters.size() > 1 ? " in " + cluster_title(*cluster.cluster) : "";
}

/// One sentence for each cluster that has settled walls from `weakest` to `strongest`.
void state_walls_between(const Audit& audit, Wall weakest, Wall strongest, std::string_view what, Verdict& verdict) {
  for (const ClusterResult& cluster : audit.clusters) {
    const PairCount count = count_pairs(cluster, [&](const Boundary& each) {
      const Standing standing = each.relation.standing;
      return !standing.is_unsettled() && standing.wall >= weakest && standing.wall <= strongest;
    });
    if (count.pairs == 0) continue;
    verdict.statements.push_back(format("{}{} {}.", count.text(), in_cluster(audit, cluster), what));
  }
}

void state_walls(const Audit& audit, Verdict& verdict) {
  state_walls_between(
      audit, Wall::unmanaged, Wall::mps,
      "can use the same GPU with no hardware wall between them, so one can slow or crash the other's work", verdict);
  state_walls_between(audit, Wall::vgpu, Wall::mig, "can use separate partitions of the same GPU", verdict);
  state_walls_between(audit, Wall::node, Wall::vm, "can use the same GPU machine, but not the same GPU", verdict);
  state_walls_between(audit, Wall::voluntary, Wall::voluntary, "stay on separate GPU machines only by their own choice",
                      verdict);
  state_walls_between(audit, Wall::enforced, Wall::enforced, "cannot use the same GPU machine, whatever they submit",
                      verdict);
}

/// What the verdict rests on, besides the files.
void state_reliances(const Audit& audit, Verdict& verdict) {
  if (!audit.promises.empty()) {
    const auto held = std::ranges::count(audit.promises, Passage::closed,
                                         [](const PromiseResult& each) { return each.promise.verdict; });
    const size_t all = audit.promises.size() + audit.unplaced_promises.size();
    verdict.statements.push_back(format("Of {} about who is alone where, {} proved.", counted(all, "promise"),
                                        held == 1 ? "1 is" : format("{} are", held)));
  }
  if (!audit.assertions.empty()) {
    verdict.statements.push_back(
        format("The results take on trust {} by the audited party.", counted(audit.assertions.size(), "assertion")));
  }
  const auto flagged =
      std::ranges::count_if(audit.exceptions, [](const ExceptionResult& each) { return !each.flags.empty(); });
  if (flagged > 0) {
    verdict.statements.push_back(format("Flagged for no approver, no expiry or a blanket scope: {}.",
                                        counted(static_cast<size_t>(flagged), "exception")));
  }
}

/// What was seen besides the files of today.
void state_comparisons(const Audit& audit, Verdict& verdict) {
  if (const auto& period = audit.outcome.period) {
    const auto weaker =
        std::ranges::count(period->walls, Trend::weaker, [](const ChangedWall& each) { return each.change.trend; });
    verdict.statements.push_back(
        format("In the period's changes to the files, {} opened and {} closed, and {}{} got weaker.",
               counted(period->opened.size(), "finding"), period->closed.size(),
               period->has_more_walls ? "at least " : "", counted(static_cast<size_t>(weaker), "wall")));
  }
  if (!audit.session.model.live) return;
  for (const ClusterResult& cluster : audit.clusters) {
    const std::string title = cluster_title(*cluster.cluster);
    const LiveCheck* check = audit.session.model.live->check_of(*cluster.cluster);
    if (check == nullptr || check->compared.empty()) {
      verdict.statements.push_back(format("{} was not compared with a dump of it.", title));
      continue;
    }
    verdict.statements.push_back(format("{} {} shows {} from the files, and {} weaker than declared.",
                                        check->shows_all_walls ? "A dump of" : "A partial dump of", title,
                                        counted(check->drifts.size(), "difference"),
                                        counted(check->walls.count(Trend::weaker), "wall")));
  }
}

/// The tenants for whom an exception accepts a fault in how GPUs are shared. An empty name stands for a whole cluster.
std::set<std::pair<std::string, std::string>> excused_tenants(const Audit& audit) {
  std::set<std::pair<std::string, std::string>> excused;
  for (const RuleResult& rule : audit.rules) {
    if (rule.page.audit_part != AuditPart::mechanism) continue;
    for (const Finding* finding : rule.excepted) {
      for (const std::string& cluster : finding->clusters) {
        if (rule.page.is_cluster_wide || !finding->owner.empty()) excused.emplace(cluster, finding->owner);
      }
    }
  }
  return excused;
}

/// Soft walls between domains that no exception accounts for. They fail the audit by themselves, since a rule that is
/// switched off or lowered to a note does not make a wall.
std::string unexcused_soft_walls(const Audit& audit) {
  const auto excused = excused_tenants(audit);
  Strings places;
  for (const ClusterResult& result : audit.clusters) {
    if (excused.contains({result.cluster->name, ""})) continue;
    const auto is_excused = [&](const Tenant* each) { return excused.contains({result.cluster->name, each->name}); };
    const PairCount count = count_pairs(result, [&](const Boundary& boundary) {
      return boundary.relation.standing.is_soft_wall() &&
             !all_of(result.walls.groups[boundary.one].tenants, is_excused) &&
             !all_of(result.walls.groups[boundary.other].tenants, is_excused);
    });
    if (count.pairs > 0) places.push_back(count.text() + in_cluster(audit, result));
  }
  return prose_list(places);
}

struct FaultTally {
  size_t failures = 0;
  /// Among the failures.
  size_t errors = 0;
  size_t excepted = 0;
  size_t shortfalls = 0;
};

FaultTally count_faults(const Audit& audit) {
  FaultTally tally;
  for (const RuleResult& rule : audit.rules) {
    tally.failures += rule.failures.size();
    tally.excepted += rule.excepted.size();
    for (const Finding* finding : rule.failures) {
      if (finding->severity == Severity::error) ++tally.errors;
    }
  }
  for (const RegisterEntry& entry : audit.findings) {
    if (entry.kind == RegisterEntry::Kind::shortfall) ++tally.shortfalls;
  }
  return tally;
}

std::string how_serious(const FaultTally& tally) {
  if (tally.errors == 0) return "";
  if (tally.failures == 1) return ", and it is serious";
  return tally.errors == tally.failures ? ", all serious" : format(", {} of them serious", tally.errors);
}

std::string control_tally(const Audit& audit) {
  std::map<Status, size_t> counts;
  size_t total = 0;
  for (const FrameworkResult& framework : audit.frameworks) {
    total += framework.controls.size();
    for (const ControlResult& control : framework.controls) ++counts[control.status];
  }
  // In the order of Status.
  constexpr std::array outcomes{"failed", "excepted", "not assessed", "remarked on", "passed", "not applicable"};
  Strings parts;
  for (const auto& [status, count] : counts) {
    parts.push_back(format("{} {}", count, outcomes[static_cast<size_t>(status)]));
  }
  return format("Of {}: {}.", counted(total, "compliance control"), prose_list(parts));
}

/// For each reason, which objects some rule could not judge. An object is named under its first reason only.
Strings unjudged_objects(const Audit& audit) {
  std::set<std::string_view> named;
  std::map<std::string_view, Strings> by_gap;
  for (const RuleResult& rule : audit.rules) {
    for (const Subject* subject : rule.unjudged) {
      if (named.insert(subject->object).second) by_gap[subject->gap].push_back(subject->object);
    }
  }
  Strings sentences;
  for (const auto& [gap, objects] : by_gap) {
    if (sentences.size() == most_gaps) {
      sentences.push_back(format("The evidence gives {} why objects could not be judged.",
                                 counted(by_gap.size() - most_gaps, "more reason")));
      break;
    }
    sentences.push_back(format("{} could not be wholly judged: {}.", prose_list(objects, 2), gap));
  }
  return sentences;
}

Strings open_questions(const Audit& audit) {
  Strings open;
  const auto ask = [&](size_t count, std::string_view noun, std::string_view what) {
    if (count > 0) open.push_back(format("{} {}.", counted(count, noun), what));
  };
  size_t ownerless = 0;
  for (const ClusterResult& cluster : audit.clusters) ownerless += cluster.ownerless.size();
  size_t possible = 0;
  Strings switched_off;
  for (const RuleResult& rule : audit.rules) {
    possible += rule.possible.size();
    if (rule.switched_off) switched_off.push_back(rule.id);
  }
  if (!any_of(audit.clusters, [](const ClusterResult& each) { return !each.tenants.empty(); })) {
    open.emplace_back("The files show no tenant that uses a GPU.");
  }
  for (const std::string& unread : unread_input(audit.outcome.diagnostics)) open.push_back(unread + ".");
  for (const ClusterResult& cluster : audit.clusters) {
    const PairCount unsettled =
        count_pairs(cluster, [](const Boundary& each) { return each.relation.standing.is_unsettled(); });
    if (unsettled.pairs == 0) continue;
    open.push_back(format("For {}{}, the files do not settle whether they can meet.", unsettled.text(),
                          in_cluster(audit, cluster)));
    if (!cluster.absent.empty()) open.back() += format(" They hold no workload of {}.", prose_list(cluster.absent));
  }
  ask(ownerless, "GPU workload", "could not be traced to a tenant");
  ask(possible, "possible fault", "could be neither confirmed nor ruled out");
  append(open, unjudged_objects(audit));
  const std::string stale = stale_advisories(audit.options.date);
  if (any_of(audit.rules, [&](const RuleResult& each) { return has(each.missing, stale); })) {
    open.push_back(format("Known flaws could not be judged: {}.", stale));
  }
  if (!switched_off.empty()) open.push_back(format("The policy switches off {}.", prose_list(switched_off, 3)));
  if (!audit.outcome.guessed_clusters.empty()) {
    open.emplace_back("Which files belong to which cluster is inferred from the folders.");
  }
  return open;
}

/// The first case that applies decides.
void conclude(const Audit& audit, const FaultTally& tally, Verdict& verdict) {
  if (tally.failures > 0) {
    verdict.conclusion = Conclusion::fail;
    verdict.headline =
        format("This configuration has {} to fix{}.", counted(tally.failures, "fault"), how_serious(tally));
  } else if (const std::string soft = unexcused_soft_walls(audit); !soft.empty()) {
    verdict.conclusion = Conclusion::fail;
    verdict.headline = format("No hardware wall stands between {}, and no exception accepts that.", soft);
  } else if (!verdict.open_questions.empty()) {
    verdict.conclusion = Conclusion::incomplete;
    verdict.headline = "These files do not show enough to say that tenants are kept apart as they should be.";
  } else if (tally.shortfalls > 0) {
    verdict.conclusion = Conclusion::incomplete;
    verdict.headline =
        "No fault stands in how tenants share GPUs, but some safeguards that controls ask for are missing.";
  } else if (tally.excepted > 0) {
    verdict.conclusion = Conclusion::excepted;
    verdict.headline = "The only faults found in this configuration are covered by recorded exceptions.";
  } else {
    verdict.conclusion = Conclusion::pass;
    verdict.headline = "No fault was found: tenants share no more than their trust allows.";
  }
}

}  // namespace

Verdict reach_verdict(const Audit& audit) {
  const FaultTally tally = count_faults(audit);
  Verdict verdict{.open_questions = open_questions(audit)};
  state_walls(audit, verdict);
  verdict.statements.push_back(control_tally(audit));
  if (tally.shortfalls > 0) {
    verdict.statements.push_back(
        format("The findings include {}, where a safeguard that a control asks for is missing.",
               counted(tally.shortfalls, "shortfall")));
  }
  state_comparisons(audit, verdict);
  state_reliances(audit, verdict);
  if (tally.excepted > 0) {
    verdict.statements.push_back(format("Recorded exceptions cover {}.", counted(tally.excepted, "fault")));
  }
  if (!audit.options.honours_exceptions) {
    verdict.statements.emplace_back("All exceptions were ignored for this report.");
  }
  conclude(audit, tally, verdict);
  return verdict;
}

}  // namespace gpulint::audit
