#include "kubernetes/placement/admission.hpp"

#include "kubernetes/resources.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

/// Admission refuses a pod whose own selector gives the key another value.
void merge_selector(const Selector& added, const char* by, SchedulingAlternative& way, Evidence& refusal) {
  for (const Requirement& requirement : added) {
    const bool clashes = any_of(way.needs, [&](const Requirement& own) {
      return own.key == requirement.key && own.values != requirement.values && own.doubts.empty();
    });
    if (clashes && requirement.doubts.empty())
      refusal = {requirement.span,
                 format("{} requires {}, which its own selector contradicts", by, requirement.text())};
    way.needs.push_back(requirement);
  }
}

void add_daemon_tolerations(const Pod& pod, std::vector<Toleration>& tolerations) {
  for (const char* name :
       {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable", "network-unavailable"}) {
    if (name[0] == 'n' && !any_of(pod.host_namespaces, [](const auto& each) { return each.value == "hostNetwork"; }))
      continue;
    tolerations.push_back({std::string("node.kubernetes.io/") + name, "", "NoSchedule", true});
  }
}

bool whitelist_allows(const std::vector<Toleration>& whitelist, const Toleration& toleration) {
  return any_of(whitelist, [&](const Toleration& allowed) {
    if (!allowed.effect.empty() && allowed.effect != toleration.effect) return false;
    if (allowed.key.empty() && allowed.any_value) return true;
    return allowed.key == toleration.key &&
           (allowed.any_value || (!toleration.any_value && allowed.value == toleration.value));
  });
}

}  // namespace

bool is_managed_cloud_key(std::string_view key) {
  return contains_any(key, {"cloud.google.com/", "eks.amazonaws.com/", "eksctl.io/", "karpenter.k8s.aws/",
                            "kubernetes.azure.com/", "karpenter.azure.com/"});
}

std::optional<bool> Admission::is_on(const char* plugin) const {
  return settings_.admission ? std::optional(has(*settings_.admission, plugin)) : std::nullopt;
}

Selector Admission::pinned_selector(const Namespace& space) const {
  if (const auto& pinned = label(space.annotations, "openshift.io/node-selector"); !pinned.value.empty())
    return parse_selector(pinned);
  const std::optional<bool> plugin = is_on("PodNodeSelector");
  if (plugin == false) return {};
  if (space.capsule != nullptr && space.capsule->spec()["nodeSelector"])
    return read_label_map(space.capsule->spec()["nodeSelector"]);
  Selector selector;
  for (Requirement& each : parse_selector(label(space.annotations, "scheduler.alpha.kubernetes.io/node-selector"))) {
    std::erase_if(selector, [&](const Requirement& earlier) { return earlier.key == each.key; });
    each.doubts |= doubt_if(!plugin, Doubt::unknown_admission);
    selector.push_back(std::move(each));
  }
  return selector;
}

std::vector<Toleration> Admission::annotated_tolerations(const Namespace& space, std::string_view name) const {
  const Located<std::string>& text = label(space.annotations, format("scheduler.alpha.kubernetes.io/{}", name));
  const std::optional<bool> plugin = is_on("PodTolerationRestriction");
  if (plugin == false || text.value.empty()) return {};
  std::vector<Toleration> tolerations;
  try {
    tolerations = read_tolerations(yaml::parse_embedded(yaml::Node::scalar(text.value, {})));
  } catch (const InputError&) {
    return {};  // An annotation that is no JSON restricts nothing that can be relied on.
  }
  for (Toleration& each : tolerations) {
    each.span = text.span;
    each.doubts |= doubt_if(!plugin, Doubt::unknown_admission);
  }
  return tolerations;
}

Constraints Admission::admit(const PodWorkload& member, const Workload& workload, const Namespace& space,
                             const std::vector<const Object*>& flavors) const {
  const Pod& pod = *member.pod;
  Constraints constraints{.may_tolerate_more = pod.partial && pod.tolerations.empty()};
  SchedulingAlternative common{pod.node_selector, pod.tolerations};
  if (const Object* runtime = objects_.find("RuntimeClass", pod.runtime_class.value)) {
    merge_selector(read_label_map(runtime->root.at("scheduling.nodeSelector")), "its RuntimeClass", common,
                   constraints.refusal);
    append(common.tolerations, read_tolerations(runtime->root.at("scheduling.tolerations")));
  }
  merge_selector(pinned_selector(space), "its namespace", common, constraints.refusal);
  for (const Located<std::string>* node : {&pod.node_name, &pod.running_on}) {
    if (node->value.empty()) continue;
    common.needs.push_back({std::string(node_name_key), Operator::in, {node->value}, node->span});
    if (pod.trait != "daemon") constraints.bound = node->span;
  }
  append(common.tolerations, annotated_tolerations(space, "defaultTolerations"));
  for (const char* condition : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"})
    common.tolerations.push_back({condition, "", "NoExecute", true});
  if (pod.trait == "daemon") add_daemon_tolerations(pod, common.tolerations);

  // The plugin tolerates exactly the resource's name, and does so for a quantity of 0 too.
  const std::optional<bool> automatic = settings_.admission ? is_on("ExtendedResourceToleration")
                                        : is_managed_       ? std::optional(true)
                                                            : std::nullopt;
  Strings named;
  for (const Container& container : pod.containers) {
    for (const Amount& amount : container.amounts) add_once(named, amount.resource);
  }
  for (const Amount& amount : workload.uses_gpu() ? std::span(space.default_gpus) : std::span<const Amount>())
    add_once(named, amount.resource);
  for (const std::string& resource : automatic == false ? Strings() : named) {
    common.tolerations.push_back(
        {resource, "", "NoSchedule", true, {}, doubt_if(!automatic, Doubt::automatic_toleration)});
  }

  const std::vector<Toleration> whitelist =
      member.is_stand_in ? std::vector<Toleration>() : annotated_tolerations(space, "tolerationsWhitelist");
  for (const Toleration& toleration : common.tolerations) {
    // A list that left out what Kubernetes itself adds would admit no pod at all, which nobody means.
    const bool is_added_to_all = !toleration.span && toleration.key.starts_with("node.kubernetes.io/");
    if (whitelist.empty() || !whitelist[0].doubts.empty() || !toleration.doubts.empty() || is_added_to_all ||
        whitelist_allows(whitelist, toleration))
      continue;
    constraints.refusal = {whitelist[0].span, format("its namespace does not allow a toleration of {}",
                                                     toleration.key.empty() ? "every taint" : toleration.key)};
  }

  for (const Selector& term : pod.affinity_terms.empty() ? std::vector<Selector>(1) : pod.affinity_terms) {
    for (const Object* flavor : flavors.empty() ? std::vector<const Object*>(1) : flavors) {
      SchedulingAlternative& way = constraints.ways.emplace_back(common);
      append(way.needs, term);
      if (flavor == nullptr) continue;
      append(way.needs, read_label_map(flavor->spec()["nodeLabels"]));
      append(way.tolerations, read_tolerations(flavor->spec()["tolerations"]));
    }
  }
  return constraints;
}

Strings Admission::pinned_keys(Tenancy& tenancy) const {
  Strings keys;
  for (const auto& [tenant, names] : tenancy.namespaces_by_tenant()) {
    for (const std::string& name : names) {
      for (const Requirement& each : pinned_selector(tenancy.name_space(name))) add_once(keys, each.key);
    }
  }
  return keys;
}

std::optional<Gate> Admission::gate(const std::vector<const Namespace*>& spaces, const std::vector<Pool>& pools,
                                    const std::vector<NodeClass>& machines) const {
  Gate gate;
  for (const Namespace* space : spaces) {
    const Selector pinned = pinned_selector(*space);
    const std::vector<Toleration> whitelist = annotated_tolerations(*space, "tolerationsWhitelist");
    if (pinned.empty() && whitelist.empty()) return std::nullopt;
    if (any_of(pinned, [](const Requirement& each) { return !each.doubts.empty(); }) ||
        (!whitelist.empty() && !whitelist[0].doubts.empty()))
      gate.strength = Separation::unknown;
    gate.source =
        pinned.empty()
            ? Evidence{whitelist[0].span, format("admission limits the tolerations of namespace {}", space->name)}
            : Evidence{pinned[0].span, format("admission pins namespace {} to {}", space->name, pinned[0].text())};
    for (size_t i = 0; i < pools.size(); ++i) {
      const auto can_tolerate = [&](const Taint& taint) {
        return !taint.excludes() || whitelist.empty() ||
               any_of(whitelist, [&](const Toleration& each) { return each.tolerates(taint); });
      };
      const bool selected =
          all_of(pinned, [&](const Requirement& each) { return machines[i].meets(each) != Match::no; });
      if (selected && (!machines[i].taints || all_of(*machines[i].taints, can_tolerate)))
        add_once(gate.open_pools, &pools[i]);
    }
  }
  return spaces.empty() ? std::nullopt : std::optional(gate);
}

}  // namespace gpulint::kubernetes
