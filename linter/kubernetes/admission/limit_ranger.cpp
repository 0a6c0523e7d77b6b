// LimitRanger gives a container the limits that it does not state. So a LimitRange can give GPUs to a pod that asks
// for none.
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// A default is reported at the container that gets it.
Node with_default_limits(Node container, const Node& defaults) {
  const Span place = container["name"].span().otherwise(container.span());
  for (const Node& limit : defaults.entries()) {
    const Node& resources = container["resources"];
    const bool is_gpu = gpu_vendor(limit.key()) && parse_quantity(limit.text()) > 0.0;
    const bool is_stated = resources["limits"][limit.key()] || (is_gpu && resources["requests"][limit.key()]);
    if (is_stated || (!is_gpu && !is_one_of(limit.key(), {"cpu", "memory"}))) continue;
    const Node entry = Node::scalar(limit.text(), place).keyed(limit.key(), place);
    container = container.with_at("resources.limits", resources["limits"].with(entry));
  }
  return container;
}

}  // namespace

void apply_limit_ranges(PodReview& review) {
  // What a partial pod lacks may be stated elsewhere, and a live one was given its defaults when it was made.
  const PodOrigin& origin = review.pod().origin;
  if (!review.space.default_limits || origin.partial || origin.source == WorkloadSource::live) return;
  for (const char* key : {"containers", "initContainers"}) {
    const Node& list = review.spec()[key];
    if (!list.is_list()) continue;
    std::vector<Node> containers;
    for (const Node& each : list.items()) containers.push_back(with_default_limits(each, review.space.default_limits));
    review.set_spec(review.spec().with(list.with_children(std::move(containers))));
  }
}

}  // namespace gpulint::kubernetes
