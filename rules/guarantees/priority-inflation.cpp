#include "engine/rule.hpp"

namespace gpulint {

void priority_inflation(const Scope& scope, Findings& findings) {
  const Cluster& cluster = scope.cluster;
  if (cluster.priorities.size() < 2) return findings.not_applicable("the input has fewer than two priorities");
  Strings urgent;
  Workloads examples;
  for (const auto& [name, tenant] : cluster.tenants) {
    Workloads work = workloads_of(cluster, tenant);
    // Scripts show what a tenant does, where its partitions only show what it may do.
    const bool has_scripts = any_of(work, [](const Workload* each) { return each->kind == "Script"; });
    std::erase_if(work,
                  [&](const Workload* each) { return !each->uses_gpu() || (has_scripts && each->kind != "Script"); });
    if (work.empty() || tenant.anonymous) continue;
    findings.examined("Tenant/" + name, work[0]->priority.span.otherwise(work[0]->span));
    if (!all_of(work, [&](const Workload* each) { return each->priority.value >= cluster.priorities.back(); }))
      continue;
    urgent.push_back(name);
    examples.push_back(work[0]);
  }
  if (urgent.size() < 3) return;
  const auto place = [](const Workload* each) { return each->priority.span.otherwise(each->span); };
  Fault& fault = findings.add("Priority/highest")
                     .at(place(examples[0]), "all the GPU work of {} takes the highest priority, {}",
                         prose_list(urgent), cluster.priorities.back())
                     .harm("a priority that everyone takes orders nothing")
                     .help("keep the top priority for work with a hard SLO, and limit who may use it");
  urgent.resize(std::min(urgent.size(), Exposures::most_tenants));
  for (size_t i = 1; i < std::min<size_t>(urgent.size(), 5); ++i)
    fault.because(place(examples[i]), "{} too", urgent[i]);
  fault.tenants(urgent);
}

}  // namespace gpulint
