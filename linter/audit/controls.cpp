// From checks to a status for each control. Any of a control's checks can fail it, and only its own can earn it a pass.
#include <set>
#include <unordered_map>

#include "audit/steps.hpp"

namespace gpulint::audit {
namespace {

/// A rule that is one check joins the controls that its page cites. The others are named in the table of controls.
void gather_checks(const Audit& audit, ControlResult& result) {
  const catalog::Control& control = *result.control;
  for (const CheckResult& check : audit.checks) {
    if (any_of(control.needs, [&](const Strings& choice) { return has(choice, check.id); })) {
      result.checks.push_back(&check);
    }
  }
  result.own_checks = result.checks.size();
  for (const CheckResult& check : audit.checks) {
    const bool is_cited =
        check.is_whole_rule && has(check.rule->page.controls, std::pair(control.framework, control.id));
    if (is_cited || has(control.also, check.id)) add_once(result.checks, &check);
  }
}

bool is_of_absent_scheduler(const Audit& audit, const catalog::Framework& framework) {
  const auto is_of_it = [&](const ClusterResult& each) {
    return name_of(each.cluster->scheduler) == framework.scheduler;
  };
  // What could not be read may be just that scheduler's.
  return !framework.scheduler.empty() && !audit.clusters.empty() && !any_of(audit.clusters, is_of_it) &&
         unread_input(audit.outcome.diagnostics).empty();
}

/// For each need that no check has met: the input that the first of its checks lacks.
Strings unmet_needs(const ControlResult& result) {
  if (result.control->needs.empty()) return {"configuration files cannot show this"};
  Strings unmet;
  for (const Strings& choice : result.control->needs) {
    const auto meets_it = [&](const CheckResult* each) { return has(choice, each->id) && !each->is_idle(); };
    if (any_of(result.checks, meets_it)) continue;
    const auto* first = first_where(result.checks, [&](const CheckResult* each) { return each->id == choice[0]; });
    add_once(unmet, "the files must show " + (first != nullptr ? (*first)->needs : choice[0]));
  }
  return unmet;
}

/// A check with no rule behind it is about Kubernetes namespaces.
bool speaks_of(const CheckResult& check, Scheduler scheduler) {
  if (check.is_idle()) return false;
  return check.rule != nullptr ? check.rule->page.applies_to(scheduler) : scheduler == Scheduler::kubernetes;
}

/// Clusters for whose scheduler some need was met by no check.
Strings uncovered_clusters(const Audit& audit, const ControlResult& result) {
  Strings titles;
  for (const ClusterResult& cluster : audit.clusters) {
    const auto is_met = [&](const Strings& choice) {
      return any_of(result.checks, [&](const CheckResult* each) {
        return has(choice, each->id) && speaks_of(*each, cluster.cluster->scheduler);
      });
    };
    if (!all_of(result.control->needs, is_met)) titles.push_back(cluster_title(*cluster.cluster));
  }
  return titles;
}

struct ObjectCount {
  size_t population = 0;
  size_t examined = 0;
};

using CheckList = std::vector<const CheckResult*>;
/// Many controls have the same checks.
using ObjectCounts = std::map<CheckList, ObjectCount>;

/// Namesakes in two clusters are two objects.
ObjectCount count_objects(const CheckList& checks) {
  std::map<std::string_view, std::unordered_map<std::string_view, bool>> by_cluster;
  for (const CheckResult* check : checks) {
    for (const Observation& each : check->observations) {
      bool& is_examined = by_cluster[each.cluster].try_emplace(each.object, true).first->second;
      if (each.status == Status::not_assessed) is_examined = false;
    }
  }
  ObjectCount count;
  for (const auto& [cluster, objects] : by_cluster) {
    count.population += objects.size();
    for (const auto& [object, is_examined] : objects) count.examined += is_examined ? 1 : 0;
  }
  return count;
}

/// Only its own checks count, so that the numbers are of its subject.
void add_object_count(ObjectCounts& known, ControlResult& result) {
  CheckList own = result.checks;
  own.resize(result.own_checks);
  std::erase_if(own, [](const CheckResult* each) { return each->observations.empty(); });
  const auto [count, is_new] = known.try_emplace(own);
  if (is_new) count->second = count_objects(own);
  result.population = count->second.population;
  result.examined = count->second.examined;
}

/// A remark fails nothing, but one on the control's own subject leaves no ground for a pass.
void weigh_check(const CheckResult& check, bool is_own, std::set<std::string_view>& said, ControlResult& result) {
  if (check.is_idle()) return;
  if (check.status != Status::remark) {
    result.status = std::min(result.status, check.status);
  } else if (is_own) {
    result.status = std::min(result.status, Status::not_assessed);
    result.missing.push_back(format("the remark {} is on its subject", check.observations[0].reference));
  }
  for (const std::string& each : check.missing) {
    if (said.insert(each).second) result.missing.push_back(each);
  }
}

ControlResult judge_control(const Audit& audit, const catalog::Framework& framework, const catalog::Control& control,
                            ObjectCounts& counts) {
  ControlResult result{.control = &control, .status = Status::not_applicable};
  gather_checks(audit, result);
  if (is_of_absent_scheduler(audit, framework)) return result;
  add_object_count(counts, result);
  result.missing = unmet_needs(result);
  result.status = result.missing.empty() ? Status::pass : Status::not_assessed;
  std::set<std::string_view> said;
  for (size_t i = 0; i < result.checks.size(); ++i) weigh_check(*result.checks[i], i < result.own_checks, said, result);
  if (result.status == Status::pass && framework.scheduler.empty()) {
    result.not_covered = uncovered_clusters(audit, result);
  }
  return result;
}

}  // namespace

std::vector<FrameworkResult> judge_controls(const Audit& audit) {
  const Strings& wanted = audit.options.frameworks;
  std::vector<FrameworkResult> frameworks;
  ObjectCounts counts;
  for (const catalog::Framework& framework : catalog::all_frameworks()) {
    if (!wanted.empty() && !has(wanted, framework.id)) continue;
    frameworks.push_back({&framework});
    for (const catalog::Control& control : catalog::all_controls()) {
      if (control.framework == framework.id) {
        frameworks.back().controls.push_back(judge_control(audit, framework, control, counts));
      }
    }
  }
  return frameworks;
}

}  // namespace gpulint::audit
