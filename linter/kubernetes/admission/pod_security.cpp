// Pod Security Admission enforces the level that a label of the namespace names. `warn` and `audit` refuse nothing.
#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"

namespace gpulint::kubernetes {

void check_pod_security(PodReview& review) {
  Located<dynamic::PodSecurityLevel> level = review.space.pod_security();
  if (level.value == dynamic::PodSecurityLevel::privileged) return;
  const std::string name = name_of(level.value);
  // What the restricted level asks for may be added by a chart, an operator or OpenShift.
  if (!review.is_whole() || review.platform.is_openshift()) level.value = dynamic::PodSecurityLevel::baseline;
  const std::optional<dynamic::Violation> violation =
      find_violation(yaml::Node().with("spec", review.spec()), level.value);
  if (!violation) return;
  const auto reads = [&] {
    return violation->trail |
           cel::presence_of({"namespaceObject", "metadata", "labels", std::string(pod_security_label)});
  };
  const std::string why =
      format("its namespace enforces the {} Pod Security level, and it {}", name, violation->what.text);
  review.refuse({level.span, why}, reads);
}

}  // namespace gpulint::kubernetes
