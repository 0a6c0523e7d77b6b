#include "rules/fixes.hpp"

namespace gpulint {
namespace {

/// The best-proven meeting of any two domains on a node.
std::optional<Meeting> any_node_meeting(const Scope& scope) {
  std::optional<Meeting> best;
  for (const Workload& workload : scope.cluster.workloads) {
    if (best && best->doubts.empty()) break;
    std::optional<Meeting> meeting = scope.analysis.exposures.meeting(workload, Mechanism::whole);
    if (meeting && (!best || meeting->doubts.firmer_than(best->doubts))) best = std::move(meeting);
  }
  return best;
}

/// One setting that keeps the jobs on a node from each other.
struct JobFence {
  const slurm::Switch& control;
  const char* key;
  Severity severity;
  /// What follows if it is off.
  const char* exposure;
  const char* help;
  std::optional<Fix> fix{};
};

std::vector<JobFence> job_fences(const slurm::Config& config, const slurm::Controls& controls) {
  const char* tmp_help = config.shared_tmp
                             ? "give the GPU nodes a base path, and keep /tmp among the private folders"
                             : "set JobContainerType=job_container/tmpfs (from 25.11, NamespaceType=namespace/tmpfs)";
  return {
      {controls.tracks_by_cgroup, "ProctrackType", Severity::warning,
       "a process can escape this tracking, and keep a GPU after its job has ended",
       "set ProctrackType=proctrack/cgroup", slurm_setting(config, "ProctrackType", "proctrack/cgroup")},
      {controls.contains_logins, "PrologFlags", Severity::note,
       "without PrologFlags=Contain, an SSH login cannot be fenced, and sees every GPU of the node",
       "add Contain to PrologFlags, and set up pam_slurm_adopt", slurm_list_item(config, "PrologFlags", "Contain")},
      {controls.private_tmp, "JobContainerType", Severity::note, "jobs of different tenants share /tmp and /dev/shm",
       tmp_help},
      {controls.private_jobs, "PrivateData", Severity::note, "every user can see the other tenants' jobs",
       "add `jobs` to PrivateData", slurm_list_item(config, "PrivateData", "jobs")},
  };
}

}  // namespace

void slurm_job_exposure(const Scope& scope, Findings& findings) {
  const std::optional<Meeting> meeting = any_node_meeting(scope);
  if (!meeting) return findings.not_applicable("no two trust domains share a GPU node");
  const slurm::Config& config = scope.slurm.config;
  for (const JobFence& fence : job_fences(config, scope.slurm.controls)) {
    const slurm::Switch& control = fence.control;
    findings.examined(config.id(), control.span, control.on ? "" : format("{} is not in the input", fence.key));
    if (!control.is_off()) continue;
    // With no two tenants known, only what is written is worth a word.
    if (meeting->doubts.has(Doubt::unknown_tenants) && fence.severity == Severity::note) continue;
    Fault& fault = findings.add(config.id(), meeting->doubts | control.doubts)
                       .about(fence.key)
                       .rated(fence.severity)
                       .tenants(meeting->tenants())
                       .at(control.span, "{}", fence.exposure)
                       .because(meeting->own.span(), "{} and {} can run on {} at once", meeting->own.tenant->name,
                                meeting->neighbor.tenant->name, meeting->own.pool->title)
                       .help("{}", fence.help);
    if (fence.fix) fault.fixed_by(*fence.fix);
  }
}

}  // namespace gpulint
