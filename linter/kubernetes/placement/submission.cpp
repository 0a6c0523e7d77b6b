#include "kubernetes/placement/submission.hpp"

#include "kubernetes/placement/land.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

/// A toleration that the input does not show, or shows only as a placeholder, can be none but one that the namespace
/// allows.
void narrow_to_whitelist(const TolerationWhitelist& whitelist, std::vector<Toleration>& tolerations) {
  std::vector<Toleration> narrowed;
  for (const Toleration& toleration : tolerations) {
    if (toleration.doubts.empty()) {
      narrowed.push_back(toleration);
      continue;
    }
    const bool has_any_key = toleration.is_key_unknown || toleration.key.empty();
    for (Toleration allowed : whitelist.allowed) {
      if (!has_any_key && !allowed.key.empty() && allowed.key != toleration.key) continue;
      allowed.doubts = toleration.doubts;
      narrowed.push_back(std::move(allowed));
    }
  }
  tolerations = std::move(narrowed);
}

/// What holds under every affinity term and flavor.
SchedulingAlternative common_part(const AdmittedPod& admitted, const Namespace& space) {
  const Pod& pod = admitted.pod;
  SchedulingAlternative common{pod.node_selector, pod.tolerations};
  append(common.needs, admitted.unsure_selector);
  const Located<std::string>& node = pod.origin.is_settled ? pod.origin.running_on[0] : pod.node_name;
  if (!node.value.empty()) common.needs.push_back({std::string(node_name_key), Operator::in, {node.value}, node.span});
  append(common.tolerations, admitted.unsure_tolerations);
  if (pod.origin.partial && pod.origin.spec["tolerations"].items().empty()) {
    common.tolerations.push_back({.any_value = true, .doubts = Doubts(Doubt::partial_workload, pod.origin.span)});
  }
  if (space.whitelist && space.whitelist->doubts.empty()) narrow_to_whitelist(*space.whitelist, common.tolerations);
  return common;
}

/// Kueue writes a flavor's labels and tolerations into the job, whose pods then meet admission like any others.
std::vector<SchedulingAlternative> under_flavors(const std::vector<const Object*>& flavors, const Namespace& space,
                                                 const SchedulingAlternative& common) {
  std::vector<SchedulingAlternative> alternatives;
  for (const Object* flavor : flavors) {
    SchedulingAlternative alternative = common;
    if (flavor != nullptr) {
      const std::vector<Toleration> added = read_tolerations(flavor->spec()["tolerations"]);
      const bool is_restricted = space.whitelist && space.whitelist->doubts.empty();
      const auto is_allowed = [&](const Toleration& each) { return space.whitelist->allows(each); };
      if (is_restricted && !all_of(added, is_allowed)) continue;
      append(alternative.needs, read_label_map(flavor->spec()["nodeLabels"]));
      append(alternative.tolerations, added);
    }
    alternatives.push_back(std::move(alternative));
  }
  return alternatives;
}

std::vector<SchedulingAlternative> under_terms(const std::vector<Selector>& terms,
                                               std::vector<SchedulingAlternative> alternatives) {
  if (terms.empty()) return alternatives;
  std::vector<SchedulingAlternative> all;
  for (const Selector& term : terms) {
    for (const SchedulingAlternative& each : alternatives) append(all.emplace_back(each).needs, term);
  }
  return all;
}

/// Whether a pod that wants no GPU gets onto NVIDIA's nodes all the same: surely, or because it is written for them.
bool comes_to_gpu_nodes(const Platform& platform, const Submission& submission) {
  const auto is_for_gpus = [](const Toleration& each) { return gpu_vendor(each.key) == Vendor::nvidia; };
  const bool is_meant = any_of(submission.pod.tolerations, is_for_gpus);
  return any_of(platform.node_classes(), [&](const NodeClass& nodes) {
    if (nodes.vendor != Vendor::nvidia) return false;
    const std::optional<Doubts> doubts = passes_filters(submission, nodes);
    return doubts && (is_meant || (doubts->is_firm() && !nodes.is_assumed()));
  });
}

}  // namespace

Submission submit(const Platform& platform, const Namespace& space, Pod pod) {
  return submission_of(platform, space, admit(platform, space, std::move(pod)));
}

Submission submission_of(const Platform& platform, const Namespace& space, AdmittedPod admitted) {
  std::vector<SchedulingAlternative> alternatives;
  alternatives.push_back(common_part(admitted, space));
  Submission submission{.pod = std::move(admitted.pod), .refusal = admitted.refusal.cause, .doubts = admitted.doubts};
  submission.use = read_gpu_use(platform, submission.pod);
  if (const Object* holder = submission.pod.origin.holder; holder != nullptr && holder->unused) {
    submission.doubts |= Doubts(Doubt::unused_input, holder->span);
  }
  if (submission.refusal) return submission;

  const PodOrigin& origin = submission.pod.origin;
  // The DaemonSet controller makes no pod for a node whose taints it does not tolerate, whatever its template names.
  const bool names_node = !submission.pod.node_name.value.empty() && origin.trait != PodTrait::daemon;
  submission.is_bound = names_node || origin.is_settled || origin.names_any_node;
  if (!submission.use.requests.empty() && !origin.is_admitted) {
    const auto flavors = platform.queues().flavors(submission.pod, submission.use.requests[0].resource);
    if (!flavors.empty()) alternatives = under_flavors(flavors, space, alternatives[0]);
  }
  if (alternatives.empty() && space.whitelist) {
    submission.refusal = {space.whitelist->span, "its namespace does not allow the tolerations that its queue adds"};
  }
  submission.alternatives = under_terms(submission.pod.affinity_terms, std::move(alternatives));
  std::optional<DirectAccess> access = access_by_image(platform, submission.pod, submission.use);
  if (access && comes_to_gpu_nodes(platform, submission)) {
    add_access(submission.pod, std::move(*access), submission.use);
  }
  return submission;
}

}  // namespace gpulint::kubernetes
