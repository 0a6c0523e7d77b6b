#include "model/doubts.hpp"

namespace gpulint {
namespace {

const char* assumption(Doubt doubt) {
  switch (doubt) {
    case Doubt::unseen_nodes:
      return "the input does not describe these GPU nodes; add Nodes, or `pools` in .gpulint.yaml, to be sure";
    case Doubt::unseen_stack: return "the input does not show how the GPU stack is set up, so its defaults are assumed";
    case Doubt::run_time_labels: return "the nodes get the labels that the workload selects when they start";
    case Doubt::unknown_taints: return "the pool's taints are not stated, and none is taken to keep the workload out";
    case Doubt::automatic_toleration:
      return "the cluster adds GPU tolerations by itself, as GKE, EKS and AKS do; `admission` in .gpulint.yaml settles "
             "it";
    case Doubt::placeholder_default: return "a placeholder keeps its default value";
    case Doubt::quota_stand_in: return "a namespace with a GPU quota makes GPU pods at run time";
    case Doubt::chart_values: return "the chart passes these values to its pods as their names suggest";
    case Doubt::image_default: return "the image sets NVIDIA_VISIBLE_DEVICES=all, as CUDA base images do";
    case Doubt::recent_slurm: return "this is Slurm 23.02 or later; `slurm-version` in .gpulint.yaml settles it";
    case Doubt::named_by_gate: return "a tenant that one gate of a partition names also passes its other gates";
    case Doubt::partial_config:
      return "the rest of this Slurm configuration, which is not in the input, does not change these lines";
    case Doubt::unseen_profile_label:
      return "only nodes with a label that selects this config are affected, and the input shows none; add Nodes, or "
             "`pools` in .gpulint.yaml";
    case Doubt::unseen_cpu_placement:
      return "a pod without GPUs reaches GPU nodes only if they are untainted or it tolerates them; add Nodes, or "
             "`pools` in .gpulint.yaml";
    case Doubt::unseen_pools:
      return "there may be GPU nodes besides the described ones; `pools-complete: true` in .gpulint.yaml settles it";
    case Doubt::unknown_admission:
      return "it depends on which admission plugins are on; `admission` in .gpulint.yaml settles it";
    case Doubt::unknown_runtime:
      return "the RuntimeClass is not in the input, and its name does not tell its handler; add it";
    case Doubt::placeholder: return "it depends on a placeholder that nothing in the input fills in";
    case Doubt::partial_workload:
      return "the input holds only part of this workload; check the rendered manifests, or use --render";
    case Doubt::cluster_guess:
      return "it holds in only some of the clusters that these files may belong to; `clusters` in .gpulint.yaml "
             "settles it";
    case Doubt::unknown_tenants:
      return "fewer than two tenants are known; declare `tenants` in .gpulint.yaml, or add a `sacctmgr dump` file";
    case Doubt::unknown_membership:
      return "no file shows who holds this group, account or QOS; give tenants their `accounts` and `groups`, or add a "
             "`sacctmgr dump` file";
    case Doubt::optional_request:
      return "only jobs that ask for it are affected; add the batch scripts to see whether any does";
    case Doubt::template_branch: return "the line is in a branch of a template; check the rendered file";
    case Doubt::slurm_release:
      return "it depends on a default that changed in Slurm 23.11; `slurm-version` in .gpulint.yaml settles it";
    case Doubt::unseen_settings:
      return "it depends on settings that are not in the input; add the file that holds them";
  }
  return "";
}

}  // namespace

Strings Doubts::assumptions() const {
  Strings texts;
  for (unsigned bit = 0; (bits_ >> bit) != 0; ++bit) {
    if (has(static_cast<Doubt>(bit))) texts.emplace_back(assumption(static_cast<Doubt>(bit)));
  }
  return texts;
}

}  // namespace gpulint
