#include "kubernetes/placement/approaches.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

/// `blanket` is the pod's own toleration of every key, if it has one.
Evidence bypass_on(const NodeClass& nodes, const Submission& submission, const Toleration* blanket) {
  const Located<std::string>& node_name = submission.pod.node_name;
  for (const Taint& taint : nodes.known_taints()) {
    const auto is_meant = [&](const Toleration& each) {
      return !each.key.empty() && each.tolerates(taint) && each.doubts.empty();
    };
    if (!taint.excludes() || any_of(submission.alternatives[0].tolerations, is_meant)) continue;
    if (submission.is_bound && !node_name.value.empty()) {
      return {node_name.span, format("names its node, and so gets past the taint {}", taint.text())};
    }
    if (blanket != nullptr && blanket->tolerates(taint)) {
      return {blanket->span, format("tolerates every taint, and so gets past {}", taint.text())};
    }
  }
  return {};
}

/// Whether the requirement picks these nodes out, where one on the operating system takes in nearly all.
bool singles_out(const Requirement& requirement, const NodeClass& nodes) {
  if (requirement.accepts(nullptr) || !requirement.doubts.empty()) return false;
  if (requirement.key.ends_with("kubernetes.io/os") || requirement.key.ends_with("kubernetes.io/arch")) return false;
  return nodes.meets(requirement) == Match::yes || mentions_gpus(requirement.text());
}

Evidence approach_to(const Pool& pool, const NodeClass& nodes, const Submission& submission) {
  for (const SchedulingAlternative& alternative : submission.alternatives) {
    const auto* chosen =
        first_where(alternative.needs, [&](const Requirement& each) { return singles_out(each, nodes); });
    if (chosen != nullptr) return {chosen->span, format("it selects {}", pool.title)};
  }
  for (const Toleration& toleration : submission.pod.tolerations) {
    const auto is_passed = [&](const Taint& each) { return each.excludes() && toleration.tolerates(each); };
    const bool passes_fence = pool.fenced == true && any_of(nodes.known_taints(), is_passed);
    const bool may_pass_fence = (!nodes.taints || nodes.tainted_by_cloud) && gpu_vendor(toleration.key);
    const bool passes_any = !pool.is_assumed() && pool.fenced != false && toleration.tolerates_everything();
    if (passes_fence || may_pass_fence || passes_any) {
      return {toleration.span, format("it tolerates the taints of {}", pool.title)};
    }
  }
  return {};
}

}  // namespace

std::optional<TaintBypass> find_taint_bypass(const Pools& pools, const Submission& submission,
                                             const std::vector<Reach>& reach) {
  const auto is_blanket = [](const Toleration& each) { return each.tolerates_any_key(); };
  const Pod& pod = submission.pod;
  if (submission.alternatives.empty() || (pod.node_name.value.empty() && !any_of(pod.tolerations, is_blanket))) {
    return std::nullopt;
  }
  // What the platform adds to a pod is not the tenant's doing.
  const std::vector<Toleration> own = read_tolerations(pod.origin.spec["tolerations"]);
  for (const Reach& each : reach) {
    if (!each.doubts.is_firm()) continue;
    if (Evidence how = bypass_on(pools.sample_of(each.pool), submission, first_where(own, is_blanket))) {
      return TaintBypass{std::move(how), each.pool, each.doubts};
    }
  }
  return std::nullopt;
}

std::optional<Approach> find_approach(const Pools& pools, const Submission& submission,
                                      const std::vector<Reach>& reach) {
  std::optional<Approach> best;
  for (const Reach& each : reach) {
    if (best && !each.doubts.firmer_than(best->doubts)) continue;
    const Pool& pool = pools.table()[each.pool];
    Evidence how = approach_to(pool, pools.sample_of(each.pool), submission);
    if (each.running && pool.fenced == true) how = {each.running, format("it is running on {}", pool.title)};
    if (how) best = {std::move(how), each.doubts};
  }
  return best;
}

}  // namespace gpulint::kubernetes
