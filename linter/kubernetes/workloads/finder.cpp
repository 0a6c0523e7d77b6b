#include "kubernetes/workloads/finder.hpp"

#include "catalog/kinds.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// What a path of the table leads to, and what its last `*` stood for.
struct PathMatch {
  const Node* node;
  const Node* element;
  std::string role;
};

void follow_path(std::string_view path, PathMatch match, std::vector<PathMatch>& found) {
  if (!*match.node) return;
  if (path.empty()) return found.push_back(std::move(match));
  const std::string_view step = before(path, ".");
  if (step != "*") return follow_path(after(path, "."), {&(*match.node)[step], match.element, match.role}, found);
  size_t number = 0;
  for (const Node& child : match.node->children()) {
    const std::string role = match.node->is_map()
                                 ? child.key()
                                 : child["name"].otherwise(child["groupName"]).text_or(std::to_string(number++));
    follow_path(after(path, "."), {&child, &child, role}, found);
  }
}

std::vector<Pod> pods_at(const catalog::PodPlace& place, const Node& node, const Object& object,
                         const Objects& others) {
  if (place.shape == "loose" || node.at("spec.containers").is_map()) return find_pods_by_shape(node, false);
  const Node pod_template = place.shape == "template" ? node : compose_template(place.shape, node, object, others);
  if (!pod_template["spec"].is_map()) return {};
  Pod pod = read_pod(pod_template["metadata"], pod_template["spec"]);
  pod.completed_elsewhere = place.shape != "template";
  if (place.shape == "vm") pod.machine_tier = node.at("spec.domain.launchSecurity") ? Tier::confidential_vm : Tier::vm;
  // A built-in kind with no image is a patch that no kustomization in the input lists.
  const bool imageless = all_of(pod.containers, [](const Container& each) { return each.image.value.empty(); });
  pod.partial = imageless && place.shape == "template";
  return {std::move(pod)};
}

std::vector<Pod> listed_pods(const std::vector<const catalog::PodPlace*>& places, const Object& object,
                             const Objects& others) {
  std::vector<Pod> pods;
  const Node root = object.spec()["baseRefs"] ? with_base_configs(object, others) : object.root;
  for (const catalog::PodPlace* place : places) {
    if (place->shape == "none" || object.kind.ends_with("TrainingRuntime")) continue;
    std::vector<PathMatch> matches;
    follow_path(place->path, {&root, &root, place->role}, matches);
    for (const PathMatch& match : matches) {
      for (Pod& pod : pods_at(*place, *match.node, object, others)) {
        if (!match.role.empty()) pod.role = match.role;
        pod.trait = place->trait;
        if (pod.trait == "indexed")
          pod.trait =
              object.spec()["completionMode"].text() == "Indexed" &&
                      (match.node->at("spec.subdomain") || contains(to_json((*match.node)["metadata"]), "scheduling."))
                  ? "training"
                  : "";
        for (const std::string& path : place->replicas) {
          const Node& count = match.element->at(path);
          pod.replicas = {pod.replicas.value * std::clamp<int64_t>(count.integer().value_or(1), 0, 1'000'000),
                          pod.replicas.span.otherwise(count.span())};
        }
        pods.push_back(std::move(pod));
      }
    }
  }
  return pods;
}

}  // namespace

std::vector<Pod> find_pods(const Object& object, const Objects& others) {
  if (object.release && is_slurm_release(*object.release)) return {};
  const std::vector<const catalog::PodPlace*> places = catalog::pod_places(object.group, object.kind);
  std::vector<Pod> pods = object.release ? find_pods_by_shape(object.release->values, true)
                          : places.empty()
                              ? find_pods_by_shape(object.root.without("status").without("metadata"), false)
                              : listed_pods(places, object, others);
  for (Pod& pod : pods) {
    if (pods.size() == 1) pod.role.clear();
    pod.partial = pod.partial || object.partial;
    if (object.is("", "Pod")) continue;
    pod.owner_marks = read_labels(object.root.at("metadata.annotations"));
    pod.owner_marks.erase("kubectl.kubernetes.io/last-applied-configuration");
    if (object.group == "batch.volcano.sh")
      pod.owner_marks["scheduling.volcano.sh/queue-name"] = {object.spec()["queue"].text_or("default"), object.span};
    pod.owner_marks.merge(read_labels(object.root.at("metadata.labels")));
  }
  return pods;
}

}  // namespace gpulint::kubernetes
