#include "kubernetes/workloads/finder.hpp"

#include "kubernetes/platform/node_class.hpp"

namespace gpulint::kubernetes {
namespace {

using catalog::PodShape;
using yaml::Node;

/// What a path of the table leads to, and what its last `*` stood for.
struct PathMatch {
  const Node* node;
  const Node* element;
  std::string role;
};

void follow_path(std::string_view path, PathMatch match, std::vector<PathMatch>& found) {
  if (!*match.node) return;
  if (path.empty()) {
    found.push_back(std::move(match));
    return;
  }
  const std::string_view step = before(path, ".");
  const std::string_view rest = after(path, ".");
  if (step != "*") {
    follow_path(rest, {&(*match.node)[step], match.element, match.role}, found);
    return;
  }
  for (const Node& entry : match.node->entries()) follow_path(rest, {&entry, &entry, entry.key()}, found);
  size_t number = 0;
  for (const Node& item : match.node->items()) {
    const std::string role = item["name"].otherwise(item["groupName"]).text_or(std::to_string(number++));
    follow_path(rest, {&item, &item, role}, found);
  }
}

std::vector<Pod> pods_at(PodShape shape, const Node& node, const Object& object, const Inventory& inventory) {
  if (shape == PodShape::loose || node.at("spec.containers").is_map()) {
    return find_pods_by_shape(node, /*is_values=*/false);
  }
  const bool is_template = shape == PodShape::pod_template;
  const Node pod_template = is_template ? node : compose_template(shape, node, object, inventory);
  if (!pod_template["spec"].is_map()) return {};
  std::vector<Pod> pods;
  Pod& pod = pods.emplace_back(read_pod(pod_template["metadata"], pod_template["spec"]));
  pod.origin.completed_elsewhere = !is_template;
  if (shape == PodShape::vm) {
    pod.origin.machine_tier = node.at("spec.domain.launchSecurity") ? Tier::confidential_vm : Tier::vm;
  }
  // A built-in kind with no image is a patch that no kustomization in the input lists.
  const bool has_image = any_of(pod.containers, [](const Container& each) { return !each.image.value.empty(); });
  pod.origin.partial = is_template && !has_image;
  return pods;
}

/// An Indexed Job is coupled training if its pods have a way to find each other, or a gang scheduler's marks.
PodTrait trait_of(PodTrait listed, const Object& object, const Node& pod_template) {
  if (listed != PodTrait::indexed) return listed;
  if (object.spec()["completionMode"].text() != "Indexed") return PodTrait::none;
  const bool is_coupled = pod_template.at("spec.subdomain") || pod_template.at("spec.schedulingGroup") ||
                          contains(to_json(pod_template["metadata"]), "scheduling.");
  return is_coupled ? PodTrait::training : PodTrait::none;
}

Located<int64_t> replicas_of(const Strings& factors, const Node& element) {
  Located<int64_t> replicas{1};
  for (const std::string& path : factors) {
    const Node& count = element.at(path);
    replicas.value *= std::clamp<int64_t>(count.integer().value_or(1), 0, largest_count);
    replicas.span = replicas.span.otherwise(count.span());
  }
  return replicas;
}

std::vector<Pod> listed_pods(std::span<const catalog::PodPlace> places, const Object& object,
                             const Inventory& inventory) {
  if (places[0].shape == PodShape::none) return {};
  std::vector<Pod> pods;
  const Node root = object.spec()["baseRefs"] ? with_base_configs(object, inventory) : object.root;
  for (const catalog::PodPlace& place : places) {
    std::vector<PathMatch> matches;
    follow_path(place.path, {&root, &root, place.role}, matches);
    for (const PathMatch& match : matches) {
      for (Pod& pod : pods_at(place.shape, *match.node, object, inventory)) {
        if (!match.role.empty()) pod.origin.name.role = match.role;
        pod.origin.trait = trait_of(place.trait, object, *match.node);
        pod.origin.replicas = replicas_of(place.replicas, *match.element);
        // KServe always merges a preset underneath, which hardens the pod.
        if (object.kind == "LLMInferenceService") pod.origin.completed_elsewhere = true;
        pods.push_back(std::move(pod));
      }
    }
  }
  return pods;
}

std::vector<Pod> templates_in(const Object& object, const Inventory& inventory) {
  if (object.release) {
    if (is_slurm_release(*object.release)) return {};
    return find_pods_by_shape(object.release->values, /*is_values=*/true);
  }
  const std::span<const catalog::PodPlace> places = catalog::pod_places(object.group, object.kind);
  if (places.empty()) return find_pods_by_shape(object.root.without("status").without("metadata"), /*is_values=*/false);
  return listed_pods(places, object, inventory);
}

/// In a chart's defaults, the request that goes with a runtime class is often built from keys of the chart's own.
bool names_only_a_runtime(const Pod& pod) {
  return !pod.runtime_class.value.empty() && all_of(pod.containers, [](const Container& each) {
    return each.image.value.empty() && each.amounts.empty() && each.environment.empty() && !each.privileged;
  });
}

Labels holder_marks(const Object& object) {
  if (object.is("", "Pod")) return {};
  Labels marks =
      read_labels(object.root.at("metadata.annotations").without("kubectl.kubernetes.io/last-applied-configuration"));
  if (object.group == "batch.volcano.sh") {
    marks["scheduling.volcano.sh/queue-name"] = {object.spec()["queue"].text_or("default"), object.span};
  }
  for (const char* path :
       {"spec.jobTemplate.metadata.annotations", "spec.jobTemplate.metadata.labels", "metadata.labels"}) {
    marks.merge(read_labels(object.root.at(path)));
  }
  return marks;
}

}  // namespace

Kinds workload_kinds() {
  return {"ServingRuntime",
          "ClusterServingRuntime",
          "LLMInferenceServiceConfig",
          "TrainingRuntime",
          "ClusterTrainingRuntime",
          "ResourceClaim",
          "ResourceClaimTemplate",
          "DeviceClass",
          "PriorityClass",
          "WorkloadPriorityClass",
          "PodGroup"};
}

std::vector<Pod> find_pods(const Object& object, const Inventory& inventory) {
  std::vector<Pod> pods = templates_in(object, inventory);
  for (Pod& pod : pods) {
    PodOrigin& origin = pod.origin;
    origin.name = {object.kind, object.name_space, object.name, pods.size() == 1 ? "" : origin.name.role};
    origin.source = object.live ? WorkloadSource::live : WorkloadSource::written;
    origin.holder = &object;
    origin.span = object.span;
    origin.holder_marks = holder_marks(object);
    origin.partial = origin.partial || object.partial;
    if (object.is_values() && names_only_a_runtime(pod)) origin.guessed_key = pod.runtime_class.span;
  }
  return pods;
}

}  // namespace gpulint::kubernetes
