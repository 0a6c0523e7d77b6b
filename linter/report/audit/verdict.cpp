// The few sentences that open the report. The conclusion does not depend on which frameworks are shown.
#include <set>

#include "report/audit/audit.hpp"

namespace gpulint::report::audit {
namespace {

constexpr size_t most_gaps = 3;

/// Pairs of tenants in different trust domains whose relation `accept` takes.
struct PairCount {
  size_t pairs = 0;
  std::set<std::string> tenants;

  template <typename Accept>
  PairCount(const Audit& audit, Accept accept) {
    for (const ClusterResult& cluster : audit.clusters) {
      std::set<size_t> groups;
      for (const Boundary& boundary : cluster.boundaries) {
        if (boundary.relation.same_domain || !accept(boundary.relation)) continue;
        pairs += boundary.pairs;
        groups.insert({boundary.one, boundary.other});
      }
      for (const size_t group : groups) {
        for (const Tenant* tenant : cluster.groups[group].tenants)
          tenants.insert(tenant->anonymous ? "unnamed users" : tenant->name);
      }
    }
  }
  std::string text() const {
    return format("{} of tenants ({}{})", counted(pairs, "pair"), pairs > 1 ? "among " : "",
                  prose_list({tenants.begin(), tenants.end()}, 4));
  }
};

void state_walls(const Audit& audit, Verdict& verdict) {
  const auto state = [&](Wall weakest, Wall strongest, std::string_view what) {
    const PairCount count(
        audit, [&](Relation each) { return !each.is_unsettled() && each.wall >= weakest && each.wall <= strongest; });
    if (count.pairs > 0) verdict.statements.push_back(format("{} {}.", count.text(), what));
  };
  state(Wall::unmanaged, Wall::mps,
        "can use the same GPU with no hardware wall between them, so one can slow or crash the other's work");
  state(Wall::vgpu, Wall::mig, "can use separate partitions of the same GPU");
  state(Wall::node, Wall::vm, "can use the same machine, but not the same GPU");
  state(Wall::voluntary, Wall::voluntary, "stay on separate machines only by their own choice");
  state(Wall::enforced, Wall::enforced, "cannot use the same machine, whatever they submit");
}

std::string control_tally(const Audit& audit) {
  std::map<Status, size_t> counts;
  size_t total = 0;
  for (const FrameworkResult& framework : audit.frameworks) {
    total += framework.controls.size();
    for (const ControlResult& control : framework.controls) ++counts[control.status];
  }
  constexpr std::array outcomes{"failed", "excepted", "not assessed", "passed", "not applicable"};
  Strings parts;
  for (const auto& [status, count] : counts)
    parts.push_back(format("{} {}", count, outcomes[static_cast<size_t>(status)]));
  return format("Of {}: {}.", counted(total, "compliance control"), prose_list(parts));
}

Strings open_questions(const Audit& audit) {
  Strings open;
  const auto ask = [&](size_t count, std::string_view noun, std::string_view what) {
    if (count > 0) open.push_back(format("{} {}.", counted(count, noun), what));
  };
  size_t ownerless = 0;
  for (const ClusterResult& cluster : audit.clusters) ownerless += cluster.ownerless.size();
  size_t possible = 0;
  Strings gaps;
  Strings switched_off;
  for (const RuleResult& rule : audit.rules) {
    possible += rule.possible.size();
    if (rule.switched_off) switched_off.push_back(rule.id);
    for (const Subject* subject : rule.unjudged) add_once(gaps, subject->gap);
  }
  if (!any_of(audit.clusters, [](const ClusterResult& each) { return !each.tenants.empty(); }))
    open.emplace_back("The files show no tenant that uses a GPU.");
  ask(audit.outcome.diagnostics.problems.size(), "input", "could not be read");
  ask(audit.outcome.diagnostics.skipped.size(), "input", "had to be skipped");
  if (const PairCount unsettled(audit, [](Relation each) { return each.is_unsettled(); }); unsettled.pairs > 0) {
    open.push_back(format("For {}, the files do not settle whether they can meet.", unsettled.text()));
  }
  ask(ownerless, "GPU workload", "could not be traced to a tenant");
  ask(possible, "possible fault", "could be neither confirmed nor ruled out");
  if (!gaps.empty()) {
    const std::string more = gaps.size() > most_gaps ? format("; and {} more", gaps.size() - most_gaps) : "";
    gaps.resize(std::min(gaps.size(), most_gaps));
    open.push_back(format("Not every object could be judged: {}{}.", join(gaps, "; "), more));
  }
  if (!switched_off.empty()) open.push_back(format("The policy switches off {}.", prose_list(switched_off, 3)));
  if (!audit.outcome.guessed_clusters.empty())
    open.emplace_back("Which files belong to which cluster is inferred from the folders.");
  return open;
}

}  // namespace

Verdict reach_verdict(const Audit& audit) {
  Verdict verdict{.open_questions = open_questions(audit)};
  size_t failures = 0;
  size_t errors = 0;
  size_t excepted = 0;
  for (const RuleResult& rule : audit.rules) {
    failures += rule.failures.size();
    excepted += rule.excepted.size();
    for (const Finding* finding : rule.failures) errors += finding->severity == Severity::error ? 1 : 0;
  }
  state_walls(audit, verdict);
  verdict.statements.push_back(control_tally(audit));
  if (excepted > 0) verdict.statements.push_back(format("Recorded exceptions cover {}.", counted(excepted, "fault")));
  if (!audit.options.honours_exceptions)
    verdict.statements.emplace_back("All exceptions were ignored for this report.");

  if (failures > 0) {
    verdict.conclusion = Conclusion::fail;
    verdict.headline = format("This configuration has {} to fix{}.", counted(failures, "fault"),
                              errors == 0          ? ""
                              : failures == 1      ? ", and it is serious"
                              : errors == failures ? ", all serious"
                                                   : format(", {} of them serious", errors));
  } else if (!verdict.open_questions.empty()) {
    verdict.conclusion = Conclusion::incomplete;
    verdict.headline = "These files do not show enough to say that tenants are kept apart as they should be.";
  } else if (excepted > 0) {
    verdict.conclusion = Conclusion::excepted;
    verdict.headline = "The only faults found in this configuration are covered by recorded exceptions.";
  } else {
    verdict.conclusion = Conclusion::pass;
    verdict.headline = "No fault was found: tenants share no more than their trust allows.";
  }
  return verdict;
}

}  // namespace gpulint::report::audit
