#include "engine/rule.hpp"

namespace gpulint {

void slurm_suspend_holds_gpu(const Scope& scope, Findings& findings) {
  const slurm::Facts& facts = scope.slurm;
  if (!facts.controls.preempts_by_tier.is_on() && !facts.controls.preempts_by_qos.is_on() &&
      !facts.controls.gang.is_on())
    return findings.not_applicable("no preemption is set up");
  const auto suspends = [](const auto& each) { return each.second.preempt_mode.value == "suspend"; };
  const auto follows_cluster = [](const auto& each) {
    return is_one_of(each.second.preempt_mode.value, {"", "cluster"});
  };
  const auto* suspended_qos = facts.accounts ? first_where(facts.accounts->qos, suspends) : nullptr;
  const bool cluster_mode_counts =
      !facts.accounts || facts.accounts->qos.empty() || any_of(facts.accounts->qos, follows_cluster);
  for (const slurm::Partition& partition : facts.config.partitions) {
    if (!partition.serves_gpus()) continue;
    findings.examined(partition.id(), partition.preempt_mode.span.otherwise(partition.span));
    Span cause;
    if (partition.preempt_mode.value == "suspend" &&
        (facts.preemptor(partition) != nullptr || (facts.controls.preempts_by_qos.is_on() && cluster_mode_counts)))
      cause = partition.preempt_mode.span;
    if (suspended_qos != nullptr && facts.controls.preempts_by_qos.is_on())
      cause = cause.otherwise(suspended_qos->second.preempt_mode.span);
    const bool rotates = !cause && facts.controls.gang.is_on() &&
                         partition.settings.value("oversubscribe").starts_with("force") &&
                         partition.settings.value("oversubscribe") != "force:1";
    if (!cause && !rotates) continue;
    findings.add(partition.id(), partition.doubts | facts.controls.gang.doubts)
        .at(cause.otherwise(partition.settings.span("oversubscribe")), "{} in partition {} cannot free a GPU",
            rotates ? "gang scheduling" : "preemption by SUSPEND", partition.name)
        .because(rotates ? facts.controls.gang.span : partition.span, "{}",
                 rotates ? "gang scheduling is on" : "its jobs hold GPUs")
        .harm("a suspended job keeps its GPUs, so the next one waits while they sit idle")
        .help("{}", rotates ? "set OverSubscribe=NO on this partition"
                            : "set PreemptMode=REQUEUE or CANCEL on this partition");
  }
}

}  // namespace gpulint
