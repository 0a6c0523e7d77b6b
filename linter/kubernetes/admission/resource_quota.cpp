// ResourceQuota, as far as it does not depend on what else is running: a quota of no pods refuses every pod.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void check_pod_quota(PodReview& review) {
  if (review.space.no_pods) review.refuse({review.space.no_pods, "the quota of its namespace allows no pods"});
}

}  // namespace gpulint::kubernetes
