#include "kubernetes/platform/namespaces.hpp"

#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

Selector pinned_selector(const Namespace& space, std::optional<bool> plugin, const Object* capsule) {
  const Located<std::string>& by_openshift = label(space.annotations, "openshift.io/node-selector");
  if (!by_openshift.value.empty()) return parse_selector(by_openshift);
  if (plugin == false) return {};
  if (capsule != nullptr && capsule->spec()["nodeSelector"]) return read_label_map(capsule->spec()["nodeSelector"]);
  Selector selector;
  for (Requirement& each : parse_selector(label(space.annotations, "scheduler.alpha.kubernetes.io/node-selector"))) {
    std::erase_if(selector, [&](const Requirement& earlier) { return earlier.key == each.key; });
    each.doubts |= doubt_if(!plugin, Doubt::unknown_admission, each.span);
    selector.push_back(std::move(each));
  }
  return selector;
}

std::vector<Toleration> annotated_tolerations(const Located<std::string>& annotation) {
  if (annotation.value.empty()) return {};
  std::vector<Toleration> tolerations;
  try {
    tolerations = read_tolerations(yaml::parse_embedded(yaml::Node::scalar(annotation.value, {})));
  } catch (const InputError&) {
    return {};  // An annotation that is no JSON restricts nothing that can be relied on.
  }
  for (Toleration& each : tolerations) each.span = annotation.span;
  return tolerations;
}

}  // namespace

AdmissionPlugins admission_plugins(const ClusterSettings& settings, bool adds_gpu_tolerations) {
  if (!settings.admission) {
    AdmissionPlugins unknown;
    if (adds_gpu_tolerations) unknown.extended_resource_toleration = true;
    return unknown;
  }
  const Strings& listed = *settings.admission;
  return {has(listed, "PodNodeSelector"), has(listed, "PodTolerationRestriction"),
          has(listed, "ExtendedResourceToleration")};
}

bool TolerationWhitelist::allows(const Toleration& toleration) const {
  return any_of(allowed, [&](const Toleration& each) { return each.covers(toleration); });
}

Evidence Namespace::restriction() const {
  if (!node_selector.empty()) {
    return {node_selector[0].span, format("admission pins namespace {} to {}", name, node_selector[0].text())};
  }
  if (whitelist) return {whitelist->span, format("admission limits the tolerations of namespace {}", name)};
  return {};
}

void read_restrictions(const AdmissionPlugins& plugins, const Object* capsule, Namespace& space) {
  space.node_selector = pinned_selector(space, plugins.pod_node_selector, capsule);
  if (plugins.pod_toleration_restriction == false) return;
  const bool may_be_off = !plugins.pod_toleration_restriction;

  const Located<std::string>& defaults = label(space.annotations, "scheduler.alpha.kubernetes.io/defaultTolerations");
  space.default_tolerations = annotated_tolerations(defaults);
  for (Toleration& each : space.default_tolerations) {
    each.doubts |= doubt_if(may_be_off, Doubt::unknown_admission, defaults.span);
  }

  const Located<std::string>& listed = label(space.annotations, "scheduler.alpha.kubernetes.io/tolerationsWhitelist");
  std::vector<Toleration> allowed = annotated_tolerations(listed);
  // An empty list allows everything.
  if (allowed.empty()) return;
  const Doubts doubts = doubt_if(may_be_off, Doubt::unknown_admission, listed.span) |
                        doubt_if(listed.is_unknown, Doubt::placeholder, listed.span);
  space.whitelist = {std::move(allowed), listed.span, doubts};
}

}  // namespace gpulint::kubernetes
