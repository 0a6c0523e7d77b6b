// A RuntimeClass brings its own selector and tolerations.
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void apply_runtime_class(PodReview& review) {
  const Object* runtime = review.platform.inventory().find("RuntimeClass", review.spec()["runtimeClassName"].text());
  if (runtime == nullptr) return;
  const yaml::Node& scheduling = runtime->root["scheduling"];
  for (const Requirement& each : read_label_map(scheduling["nodeSelector"])) review.require(each, "its RuntimeClass");
  for (const Toleration& each : read_tolerations(scheduling["tolerations"])) review.tolerate(each);
}

}  // namespace gpulint::kubernetes
