// Why an admitted pod cannot run on some nodes, as reads of that pod. Whether it can is for `land` to say.
#pragma once

#include "cel/trail.hpp"
#include "kubernetes/placement/submission.hpp"

namespace gpulint::kubernetes {

/// What its node selector or required affinity rests on, if either rules the nodes out.
std::optional<cel::Trail> selector_miss(const Pod& pod, const NodeClass& nodes);

/// That none of the pod's tolerations takes the taint, and that it has no others.
cel::Trail toleration_miss(const Pod& pod, const Taint& taint);

/// A toleration of just this taint.
yaml::Node exact_toleration(const Taint& taint);

/// What a part of a Pod rests on that the API server would refuse as malformed; nothing if there is none.
std::optional<cel::Trail> malformed_part(const yaml::Node& pod);
/// The same, or a list or a map that is empty. The server drops those, and a search fills them only when it must.
std::optional<cel::Trail> malformed_or_empty_part(const yaml::Node& pod);

}  // namespace gpulint::kubernetes
