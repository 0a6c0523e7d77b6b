// Helm values and unknown kinds follow no schema, but they reuse the words of a pod spec.
#include "kubernetes/resources.hpp"
#include "kubernetes/workloads/finder.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The `limits` that a map asks for, in any of the spellings that charts and operators use.
Node limits_in(const Node& node) {
  const Node& resources = node["resources"];
  Node limits = resources["limits"];
  for (const char* key : {"extra_resource_guarantees", "extra_resource_limits"}) {
    if (node[key].is_map()) limits = merge_values(limits, node[key]);
  }
  limits = node.at("extraResource.limits").is_map() ? merge_values(limits, node.at("extraResource.limits")) : limits;
  const Node& gpu = node["gpu"];
  const std::string vendor = lower(gpu["type"].otherwise(gpu["vendor"]).text());
  const std::string resource = node["requestGPUType"]
                                   .otherwise(gpu["name"])
                                   .otherwise(gpu["nvidiaResource"])
                                   .text_or(vendor == "amd" ? "amd.com/gpu" : nvidia_gpu);
  const Node& bare = limits["gpu"]
                         .otherwise(resources["gpu"])
                         .otherwise(resources.at("requests.gpu"))
                         .otherwise(node["requestGPU"])
                         .otherwise(gpu["quantity"]);
  const Node count = bare.is_scalar()                   ? bare
                     : gpu["enabled"].boolean() == true ? gpu["number"].otherwise(gpu["count"])
                                                        : Node();
  if (count.number() && !gpu_vendor(resource).empty()) limits = limits.with(count.keyed(resource, count.key_span()));
  return limits.without("gpu");
}

Node environment_list(const Node& node) {
  std::vector<Node> variables;
  for (const char* key : {"env", "extraEnv", "extraEnvs", "extraEnvVars", "environment"}) {
    for (const Node& entry : node[key].children()) {
      if (node[key].is_list()) {
        variables.push_back(entry);
      } else {
        variables.push_back((entry.is_map() ? entry : Node().with("value", entry))
                                .with("name", Node::scalar(entry.key(), entry.key_span())));
      }
    }
  }
  return Node::list(std::move(variables), node.span());
}

Node as_container(const Node& node, const std::string& name) {
  Node container = node.with("env", environment_list(node));
  if (!node["name"].is_scalar()) container = container.with("name", Node::scalar(name, node.span()));
  if (const Node& image = node["image"]; image.is_map()) {
    const std::string registry = image["registry"] ? image["registry"].text() + "/" : "";
    const std::string tag = image["tag"] ? ":" + image["tag"].text() : "";
    container =
        container.with("image", Node::scalar(registry + image["repository"].otherwise(image["name"]).text() + tag,
                                             image["repository"].otherwise(image).span()));
  }
  if (node["containerSecurityContext"]) container = container.with("securityContext", node["containerSecurityContext"]);
  const Node& resources = node["resources"];
  return container.with("resources",
                        Node().with("limits", limits_in(node)).with("requests", resources["requests"].without("gpu")));
}

/// The cheap test that comes before a map is read as a container.
bool may_be_container(const Node& node) {
  return any_of(node.entries(), [](const Node& entry) {
    return is_one_of(entry.key(), {"resources", "gpu", "requestGPU", "extraResource", "environment"}) ||
           entry.key().starts_with("extra_resource") || entry.key() == "env" || entry.key().starts_with("extraEnv");
  });
}

bool is_pod_spec(const Node& node) {
  return any_of(node["containers"].items(), [](const Node& each) { return each["image"].is_scalar(); });
}

/// Argo Workflows patch the pod with a string. Its container `main` is each template's `container` or `script`.
Node with_pod_patch(const Node& holder) {
  Node patch;
  try {
    patch = yaml::parse_embedded(holder["podSpecPatch"]);
  } catch (const InputError&) {
    return holder.without("podSpecPatch");  // It holds parameters that only the workflow can fill in.
  }
  const auto patched = [&](Node step) {
    for (const char* key : {"container", "script"}) {
      if (step[key] && patch["containers"].named("main"))
        step = step.with(key, merge_values(step[key], patch["containers"].named("main")));
    }
    return step;
  };
  const Node node = with_pod_settings(patched(holder.without("podSpecPatch")), patch.without("containers"));
  std::vector<Node> steps;
  for (const Node& step : node["templates"].items()) steps.push_back(patched(step));
  return steps.empty() ? node : node.with(node["templates"].with_children(std::move(steps)));
}

class ShapeSearch {
 public:
  explicit ShapeSearch(bool is_values) : is_values_(is_values) {}

  void visit(const Node& node, const Node& around, const Node& outer_metadata, const std::string& role) {
    if (node.is_list()) return visit_children(node, around, outer_metadata, role);
    if (!node.is_map() || node["enabled"].boolean() == false) return;
    if (node["podSpecPatch"].is_scalar()) return visit(with_pod_patch(node), around, outer_metadata, role);
    if (is_pod_spec(node))
      return add(with_pod_settings(around, node)
                     .with("containers", node["containers"])
                     .with("initContainers", node["initContainers"]),
                 outer_metadata, role, true);

    Node spec = with_pod_settings(around, node);
    Node metadata = outer_metadata;
    for (const char* key : {"defaultPodOptions", "pod", "podSpec", "extraPodSpec", "templateDefaults"}) {
      spec = with_pod_settings(spec, node[key]);
      for (const char* part : {"labels", "annotations"})
        metadata = node[key][part] ? metadata.with(part, node[key][part]) : metadata;
    }
    if (node["podLabels"]) metadata = metadata.with("labels", node["podLabels"]);
    if (node["podAnnotations"]) metadata = metadata.with("annotations", node["podAnnotations"]);
    if (node["metadata"].is_map()) metadata = node["metadata"];
    spec = with_host_paths(spec, node["persistence"]);

    if (node["containers"].is_map() || node["containers"].is_list())
      return add(with_containers(spec, node), metadata, role, false);
    const size_t before = pods.size();
    const Node own = may_be_container(node) || node["runtimeClassName"] || node["podAnnotations"]
                         ? as_container(node, role.empty() ? "main" : role)
                         : Node();
    const auto alone = [&] { return spec.with("containers", Node::list({own}, own.span())); };
    const bool asks = own && asks_for_gpus(read_pod(metadata, alone()));
    if (asks) add(alone(), metadata, role, false);
    visit_children(node, spec, metadata, role);
    if (own && pods.size() == before && node["runtimeClassName"]) add(alone(), metadata, role, false);
  }

  std::vector<Pod> pods;

 private:
  static bool asks_for_gpus(const Pod& pod) {
    const Container& container = pod.containers[0];
    return !container.amounts.empty() || container.environment.contains("NVIDIA_VISIBLE_DEVICES") ||
           pod.annotations.contains("gpu-fraction") || pod.annotations.contains("gpu-memory");
  }

  /// The app-template chart keeps volumes under `persistence`.
  static Node with_host_paths(const Node& spec, const Node& persistence) {
    std::vector<Node> volumes(spec["volumes"].items().begin(), spec["volumes"].items().end());
    for (const Node& entry : persistence.entries()) {
      if (entry["hostPath"].is_scalar() && entry["enabled"].boolean() != false)
        volumes.push_back(Node().with_at("hostPath.path", entry["hostPath"]));
    }
    return volumes.empty() ? spec : spec.with("volumes", Node::list(std::move(volumes), persistence.span()));
  }

  static Node with_containers(Node spec, const Node& node) {
    for (const char* key : {"containers", "initContainers"}) {
      std::vector<Node> containers;
      for (const Node& child : node[key].children()) {
        if (child.is_map() && child["enabled"].boolean() != false)
          containers.push_back(as_container(child, node[key].is_map() ? child.key() : "main"));
      }
      spec = spec.with(key, Node::list(std::move(containers), node[key].span()));
    }
    return spec;
  }

  void visit_children(const Node& node, const Node& spec, const Node& metadata, const std::string& role) {
    for (const Node& child : node.children()) {
      const std::string& key = child.key();
      if (child.is_scalar() || is_one_of(key, {"resources", "env", "affinity", "tolerations", "pod",
                                               "defaultPodOptions", "extraPodSpec", "resourceQuota", "limitRange"}))
        continue;
      const bool generic = is_one_of(
          key, {"spec", "template", "podTemplate", "container", "script", "containerSet", "kubespawner_override"});
      const std::string own = node.is_list()
                                  ? child["name"].otherwise(child["slug"]).otherwise(child["display_name"]).text()
                              : generic ? ""
                                        : key;
      visit(child, spec, metadata, own.empty() ? role : own);
    }
  }

  void add(const Node& spec, const Node& metadata, const std::string& role, bool is_whole_spec) {
    Pod& pod = pods.emplace_back(read_pod(metadata, spec));
    pod.role = role;
    pod.span = pod.containers.empty() ? spec.span() : pod.containers[0].span;
    pod.partial = is_values_;
    pod.completed_elsewhere = is_values_ || !is_whole_spec;
  }

  bool is_values_;
};

}  // namespace

Node with_pod_settings(Node spec, const Node& node) {
  for (const Node& entry : node.entries()) {
    const std::string& key = entry.key();
    if (!entry) continue;
    if (is_one_of(key, {"nodeSelector", "node_selector"})) {
      spec = spec.with("nodeSelector", merge_values(spec["nodeSelector"], entry));
    } else if (is_one_of(key, {"extraTolerations", "podSecurityContext"})) {
      spec = spec.with(key == "extraTolerations" ? "tolerations" : "securityContext", entry);
    } else if (is_one_of(key,
                         {"tolerations", "affinity", "nodeName", "runtimeClassName", "priorityClassName", "priority",
                          "schedulerName", "hostPID", "hostIPC", "hostNetwork", "volumes", "resourceClaims"}) ||
               (key == "securityContext" && node["containers"])) {
      spec = spec.with(entry);
    }
  }
  return spec;
}

std::vector<Pod> find_pods_by_shape(const Node& tree, bool is_values) {
  ShapeSearch search(is_values);
  search.visit(tree, {}, {}, "");
  std::map<std::string, int> seen;
  for (Pod& pod : search.pods) {
    if (const int number = ++seen[pod.role]; number > 1) pod.role += format("-{}", number);
  }
  return std::move(search.pods);
}

}  // namespace gpulint::kubernetes
