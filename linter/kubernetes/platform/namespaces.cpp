#include "kubernetes/platform/namespaces.hpp"

#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

/// The doubts about a restriction that rests on an annotation and on an optional plugin.
Doubts doubts_about(const Namespace& space, const std::string& key, std::optional<bool> plugin) {
  const Span span = label(space.annotations, key).span;
  return doubt_if(!plugin.has_value(), Doubt::unknown_admission, span) |
         doubt_if(has(space.disputed, key), Doubt::disputed_copies, span);
}

Selector doubted(Selector selector, const Doubts& doubts) {
  for (Requirement& each : selector) each.doubts |= doubts;
  return selector;
}

Selector pinned_selector(const Namespace& space, std::optional<bool> plugin, const Object* capsule) {
  // OpenShift's own plugin is always on.
  const std::string openshift_key = "openshift.io/node-selector";
  const Located<std::string>& by_openshift = label(space.annotations, openshift_key);
  if (!by_openshift.value.empty()) {
    return doubted(parse_selector(by_openshift), doubts_about(space, openshift_key, /*plugin=*/true));
  }
  if (plugin == false) return {};

  // Capsule only writes the annotation, so it needs the plugin too.
  if (capsule != nullptr && capsule->spec()["nodeSelector"]) {
    const yaml::Node& written = capsule->spec()["nodeSelector"];
    return doubted(read_label_map(written), doubt_if(!plugin.has_value(), Doubt::unknown_admission, written.span()));
  }
  const std::string key = "scheduler.alpha.kubernetes.io/node-selector";
  Selector selector;
  for (Requirement& each : parse_selector(label(space.annotations, key))) {
    std::erase_if(selector, [&](const Requirement& earlier) { return earlier.key == each.key; });
    selector.push_back(std::move(each));
  }
  return doubted(std::move(selector), doubts_about(space, key, plugin));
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

/// A mark that an edit leaves unchanged keeps its line.
Labels with_known_lines(Labels edited, const Labels& original) {
  for (auto& [name, mark] : edited) {
    if (label(original, name).value == mark.value) mark = label(original, name);
  }
  return edited;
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

Located<dynamic::PodSecurityLevel> Namespace::pod_security() const {
  using dynamic::PodSecurityLevel;
  const Located<std::string>& level = label(labels, pod_security_label);
  return {term_named<PodSecurityLevel>(level.value).value_or(PodSecurityLevel::privileged), level.span,
          level.is_unknown};
}

Evidence Namespace::restriction() const {
  if (no_pods) return {no_pods, format("a quota allows no pods in namespace {}", name)};
  if (!node_selector.empty()) {
    return {node_selector[0].span, format("admission pins namespace {} to {}", name, node_selector[0].text())};
  }
  if (whitelist) return {whitelist->span, format("admission limits the tolerations of namespace {}", name)};
  return {};
}

void edit_marks(const AdmissionPlugins& plugins, const yaml::Node& edited, Namespace& space) {
  space.labels = with_known_lines(read_labels(edited.at("metadata.labels")), space.labels);
  space.annotations = with_known_lines(read_labels(edited.at("metadata.annotations")), space.annotations);
  space.object = edited;
  space.default_tolerations.clear();
  space.whitelist.reset();
  read_restrictions(plugins, space);
}

void read_restrictions(const AdmissionPlugins& plugins, Namespace& space) {
  space.node_selector = pinned_selector(space, plugins.pod_node_selector, space.capsule);
  const std::optional<bool> plugin = plugins.pod_toleration_restriction;
  if (plugin == false) return;

  const std::string defaults_key = "scheduler.alpha.kubernetes.io/defaultTolerations";
  space.default_tolerations = annotated_tolerations(label(space.annotations, defaults_key));
  for (Toleration& each : space.default_tolerations) each.doubts |= doubts_about(space, defaults_key, plugin);

  const std::string whitelist_key = "scheduler.alpha.kubernetes.io/tolerationsWhitelist";
  const Located<std::string>& listed = label(space.annotations, whitelist_key);
  std::vector<Toleration> allowed = annotated_tolerations(listed);
  // An empty list allows everything.
  if (allowed.empty()) return;
  const Doubts doubts =
      doubts_about(space, whitelist_key, plugin) | doubt_if(listed.is_unknown, Doubt::placeholder, listed.span);
  space.whitelist = {std::move(allowed), listed.span, doubts};
}

}  // namespace gpulint::kubernetes
