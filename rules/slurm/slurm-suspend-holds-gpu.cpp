#include "rules/fixes.hpp"

namespace gpulint {
namespace {

/// Whether some QOS, for all that the input shows, has no preemption mode of its own.
bool has_qos_without_mode(const slurm::Facts& facts) {
  if (!facts.accounts || facts.accounts->qos.empty()) return true;
  return any_of(facts.accounts->qos, [](const auto& each) {
    return is_one_of(each.second.preempt_mode.value, {"", "cluster"});
  });
}

/// The line by which the partition's jobs are suspended when preempted; nowhere if they never are.
Span suspension_in(const slurm::Facts& facts, const slurm::Partition& partition) {
  const bool preempts_by_qos = facts.controls.preempts_by_qos.is_on();
  if (partition.preempt_mode.value == "suspend") {
    const bool takes_own_mode =
        facts.preemptor(partition) != nullptr || (preempts_by_qos && has_qos_without_mode(facts));
    if (takes_own_mode) return partition.preempt_mode.span;
  }
  if (!preempts_by_qos || !facts.accounts) return {};
  for (const auto& [name, qos] : facts.accounts->qos) {
    if (qos.preempt_mode.value == "suspend") return qos.preempt_mode.span;
  }
  return {};
}

bool forces_jobs_together(const slurm::Partition& partition) {
  const std::string oversubscribe = partition.settings.value("oversubscribe");
  return oversubscribe.starts_with("force") && oversubscribe != "force:1";
}

}  // namespace

void slurm_suspend_holds_gpu(const Scope& scope, Findings& findings) {
  const slurm::Facts& facts = scope.slurm;
  const slurm::Controls& controls = facts.controls;
  if (!controls.preempts_by_tier.is_on() && !controls.preempts_by_qos.is_on() && !controls.gang.is_on()) {
    return findings.not_applicable("no preemption is set up");
  }
  for (const slurm::Partition& partition : facts.config.partitions) {
    if (!partition.serves_gpus()) continue;
    findings.examined(partition.id(), partition.preempt_mode.span.otherwise(partition.span));
    const auto add = [&]() -> Fault& {
      return findings.add(partition.id(), partition.doubts | controls.gang.doubts)
          .harm("a suspended job keeps its GPUs, so the next one waits while they sit idle");
    };
    if (const Span cause = suspension_in(facts, partition)) {
      add()
          .at(cause, "preemption by SUSPEND in partition {} cannot free a GPU", partition.name)
          .because(partition.span, "its jobs hold GPUs")
          .help("set PreemptMode=REQUEUE or CANCEL on this partition")
          .fixed_by(partition_setting(partition, "PreemptMode", "REQUEUE"));
    } else if (controls.gang.is_on() && forces_jobs_together(partition)) {
      add()
          .at(partition.settings.span("oversubscribe"), "gang scheduling in partition {} cannot free a GPU",
              partition.name)
          .because(controls.gang.span, "gang scheduling is on")
          .help("set OverSubscribe=NO on this partition")
          .fixed_by(partition_setting(partition, "OverSubscribe", "NO"));
    }
  }
}

}  // namespace gpulint
