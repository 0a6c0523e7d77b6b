#include "rules/queries.hpp"

namespace gpulint {
namespace {

/// An anonymous tenant's meeting is left to a named neighbour. Of two anonymous tenants, the first reports it.
bool is_told_by_neighbor(const Tenant* tenant, const std::optional<Meeting>& meeting) {
  if (tenant == nullptr || !tenant->anonymous) return false;
  if (!meeting) return true;
  const Tenant& neighbor = *meeting->neighbor.tenant;
  return !neighbor.anonymous || neighbor.name < tenant->name;
}

/// Where its config first shares a GPU, or else its name.
Span sharing_line(const kubernetes::Plugin& plugin) {
  for (const kubernetes::Profile& profile : plugin.profiles) {
    if (!profile.sharing.empty()) return profile.sharing[0].span;
  }
  return plugin.span;
}

}  // namespace

void report_sharing(const Scope& scope, Findings& findings, Mechanism mechanism, std::string_view harm) {
  const char* fix = scope.cluster.scheduler == Scheduler::slurm
                        ? "set ExclusiveUser=YES on the partition, give each tenant its own nodes"
                        : "give each tenant a pool or a MIG instance";
  const auto report = [&](const Meeting& meeting) {
    findings.add(meeting)
        .saying("{} can share one GPU with {} through {}", meeting.own.tenant->name, prose_list(meeting.others, 3),
                in_words(mechanism))
        .harm("{}", harm)
        .help("{}, or give them the same `domain` in .gpulint.yaml if they trust each other", fix);
  };
  std::map<TenantId, Meeting> hypothetical;
  for (const Workload& workload : scope.cluster.workloads) {
    const std::optional<Meeting> meeting = scope.analysis.exposures.meeting(workload, mechanism);
    if (is_told_by_neighbor(scope.cluster.tenant_of(workload), meeting)) continue;
    findings.examined_among_tenants(workload);
    if (!meeting) continue;
    if (!workload.is_hypothetical()) {
      report(*meeting);
      continue;
    }
    Meeting& firmest = hypothetical.try_emplace(meeting->own.tenant->index, *meeting).first->second;
    if (meeting->doubts.firmer_than(firmest.doubts)) firmest = *meeting;
  }
  for (const auto& [tenant, meeting] : hypothetical) report(meeting);
}

void name_exposed_tenants(const Scope& scope, const Workload& workload, Fault& fault) {
  const std::optional<Meeting> meeting = scope.analysis.exposures.meeting(workload, Mechanism::unmanaged);
  if (!meeting || !meeting->doubts.is_firm()) return;
  fault.tenants(meeting->tenants())
      .harm("{}, those of {} included", fault.parts.harm, prose_list(meeting->others, 3))
      .see(meeting->neighbor.span(), "{} can land on {} too", meeting->neighbor.workload->title,
           meeting->own.pool->title);
}

void report_mig_misses(const Scope& scope, Findings& findings, kubernetes::MigMiss::Cause cause) {
  const auto is_mig = [](const Request& each) { return each.resource.starts_with("nvidia.com/mig-"); };
  const auto is_described = [&](const Reach& each) { return !scope.cluster.pools[each.pool].is_assumed(); };
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    if (!any_of(workload.requests, is_mig)) continue;
    // A pod that admission refuses is given no GPU, and unschedulable-gpu-workload says so.
    if (is_refused_by_admission(workload) && !member.mig_miss) continue;
    const bool is_seen = member.mig_miss || any_of(workload.reach, is_described);
    findings.examined(workload.id, workload.request_span(), is_seen ? "" : "no pool in the input shows its MIG layout");
    if (!member.mig_miss || member.mig_miss->cause != cause) continue;
    const kubernetes::MigMiss& miss = *member.mig_miss;
    const Request& request = workload.requests[miss.request];
    findings.add(workload, miss.doubts)
        .about(request.resource)
        .at(request.span, "{} requests {}, but {}", workload.title, request.resource, miss.reason.text)
        .because(miss.reason)
        .harm("its pods stay Pending")
        .help("{}", miss.help);
  }
}

void examine_plugin_configs(const Scope& scope, Findings& findings) {
  for (const kubernetes::Plugin& plugin : scope.kubernetes.stack.plugins) {
    const char* gap = plugin.lacks_config ? "its ConfigMap is not in the input" : "";
    findings.examined(plugin.object, sharing_line(plugin), gap);
  }
}

void report_judged(Findings& findings, const kubernetes::Judged& judged) {
  findings.examined(judged.object, judged.span, judged.gap);
  for (const Fault& fault : judged.faults) findings.add(fault);
}

}  // namespace gpulint
