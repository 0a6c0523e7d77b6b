// PodTolerationRestriction adds a namespace's default tolerations, and checks the final list against its whitelist. It
// does not look at `nodeName`, with which a pod needs no toleration for a NoSchedule taint.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void add_namespace_tolerations(PodReview& review) {
  for (const Toleration& toleration : review.space.default_tolerations) review.tolerate(toleration);
}

void check_toleration_whitelist(PodReview& review) {
  if (!review.space.whitelist) return;
  const TolerationWhitelist& whitelist = *review.space.whitelist;
  const bool is_live = review.pod().origin.source == WorkloadSource::live;
  for (const Toleration& toleration : review.pod().tolerations) {
    // A list that left out what Kubernetes itself adds would admit no pod at all, which nobody means.
    const bool is_added_to_all = (!toleration.span || is_live) && toleration.key.starts_with("node.kubernetes.io/");
    if (is_added_to_all || !toleration.doubts.empty() || whitelist.allows(toleration)) continue;
    if (!whitelist.doubts.empty()) {
      review.doubt(whitelist.doubts);
      return;
    }
    const std::string tolerated = toleration.key.empty() ? "every taint" : toleration.key;
    review.refuse({whitelist.span, format("its namespace does not allow a toleration of {}", tolerated)});
  }
}

}  // namespace gpulint::kubernetes
