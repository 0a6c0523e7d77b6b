// Where a pod can land: the filters of kube-scheduler and the kubelet, with "unknown" as a third answer.
#pragma once

#include "kubernetes/placement/submission.hpp"

namespace gpulint::kubernetes {

struct Landing {
  NodeClassId nodes;
  Doubts doubts;
};

/// Those of the node classes `among` on which the pod can run, in the same order.
std::vector<Landing> land(const Platform& platform, const Submission& submission, std::span<const NodeClassId> among);

/// The doubts with which its selectors and tolerations allow these nodes, whatever they offer; nothing if they do not.
std::optional<Doubts> passes_filters(const Submission& submission, const NodeClass& nodes);

/// Whether the taint must be tolerated. The kubelet enforces only NoExecute on a pod that names its node.
bool stands_in_way(const Taint& taint, const Submission& submission);
/// The doubts of the firmest toleration for it; nothing if there is none.
std::optional<Doubts> tolerance(const SchedulingAlternative& alternative, const Taint& taint);

/// Equal for submissions that land alike.
std::string landing_key(const Submission& submission);

}  // namespace gpulint::kubernetes
