// Helm values and unknown kinds follow no schema, but they reuse the words of a pod spec.
#include "kubernetes/resources.hpp"
#include "kubernetes/trees.hpp"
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
  if (const Node& extra = node.at("extraResource.limits"); extra.is_map()) limits = merge_values(limits, extra);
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
  Node count = bare;
  if (!bare.is_scalar()) count = gpu["enabled"].boolean() == true ? gpu["number"].otherwise(gpu["count"]) : Node();
  if (count.number() && gpu_vendor(resource)) limits = limits.with(count.keyed(resource, count.key_span()));
  return limits.without("gpu");
}

Node environment_list(const Node& node) {
  std::vector<Node> variables;
  for (const char* key : {"env", "extraEnv", "extraEnvs", "extraEnvVars", "environment"}) {
    for (const Node& item : node[key].items()) variables.push_back(item);
    for (const Node& entry : node[key].entries()) {
      const Node variable = entry.is_map() ? entry : Node().with("value", entry);
      variables.push_back(variable.with("name", Node::scalar(entry.key(), entry.key_span())));
    }
  }
  return Node::list(std::move(variables), node.span());
}

/// Charts write an image as a map of its parts.
Node image_in_one_string(const Node& image) {
  std::string text = image["repository"].otherwise(image["name"]).text();
  if (image["registry"]) text = image["registry"].text() + "/" + text;
  if (image["tag"]) text += ":" + image["tag"].text();
  return Node::scalar(std::move(text), image["repository"].otherwise(image).span());
}

Node as_container(const Node& node, const std::string& name) {
  Node container = node.with("env", environment_list(node));
  if (!node["name"].is_scalar()) container = container.with("name", Node::scalar(name, node.span()));
  if (const Node& image = node["image"]; image.is_map()) {
    container = container.with("image", image_in_one_string(image));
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

/// Whether a pod's spec has a field of this name that a container lacks, and that bears on GPUs.
bool is_pod_setting(std::string_view key) {
  return is_one_of(key, {"tolerations", "affinity", "nodeName", "runtimeClassName", "priorityClassName", "priority",
                         "schedulerName", "hostPID", "hostIPC", "hostNetwork", "volumes", "resourceClaims"});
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
      if (step[key] && patch["containers"].named("main")) {
        step = step.with(key, merge_values(step[key], patch["containers"].named("main")));
      }
    }
    return step;
  };
  const Node node = with_pod_settings(patched(holder.without("podSpecPatch")), patch.without("containers"));
  std::vector<Node> steps;
  for (const Node& step : node["templates"].items()) steps.push_back(patched(step));
  return steps.empty() ? node : node.with(node["templates"].with_children(std::move(steps)));
}

/// The first GPU amount that is written under another key than its resource's name.
Span guessed_key_in(const Pod& pod) {
  for (const Container& container : pod.containers) {
    for (const Amount& amount : container.amounts) {
      const Span key = amount.key_span;
      if (!key) continue;
      const std::string_view written = std::string_view(key.file->text).substr(key.begin, key.end - key.begin);
      if (!contains_any(written, {".", "/"})) return key;
    }
  }
  return {};
}

/// What a map inherits from those around it.
struct Surroundings {
  /// The settings of a pod that are stated further out.
  Node spec{};
  Node metadata{};
  std::string role{};
};

/// Walks a tree for pods. A map with a list of containers that have images is a whole pod spec. A map that asks for
/// GPUs outside any is taken for a container, in a pod made of the settings around it.
class ShapeSearch {
 public:
  explicit ShapeSearch(bool is_values) : is_values_(is_values) {}

  void visit(const Node& node, const Surroundings& outer) {
    if (node.is_list()) visit_children(node, outer);
    if (!node.is_map() || node["enabled"].boolean() == false) return;
    if (node["podSpecPatch"].is_scalar()) {
      visit(with_pod_patch(node), outer);
    } else if (is_pod_spec(node)) {
      const Node spec = with_pod_settings(outer.spec, node);
      add_whole(spec.with("containers", node["containers"]).with("initContainers", node["initContainers"]), outer);
    } else {
      visit_loose(node, surroundings_in(node, outer));
    }
  }

  std::vector<Pod> pods;

 private:
  static Surroundings surroundings_in(const Node& node, Surroundings around) {
    const auto take_marks = [&](const char* part, const Node& marks) {
      if (marks) around.metadata = around.metadata.with(part, marks);
    };
    around.spec = with_pod_settings(around.spec, node);
    for (const char* key : {"defaultPodOptions", "pod", "podSpec", "extraPodSpec", "templateDefaults"}) {
      around.spec = with_pod_settings(around.spec, node[key]);
      take_marks("labels", node[key]["labels"]);
      take_marks("annotations", node[key]["annotations"]);
    }
    take_marks("labels", node["podLabels"]);
    take_marks("annotations", node["podAnnotations"]);
    if (node["metadata"].is_map()) around.metadata = node["metadata"];
    around.spec = with_host_paths(around.spec, node["persistence"]);
    return around;
  }

  void visit_loose(const Node& node, const Surroundings& around) {
    if (node["containers"].is_map() || node["containers"].is_list()) {
      add_pieced(with_containers(around.spec, node), around);
      return;
    }
    if (!may_be_container(node) && !node["runtimeClassName"] && !node["podAnnotations"]) {
      visit_children(node, around);
      return;
    }
    const Node own = as_container(node, around.role.empty() ? "main" : around.role);
    const Node alone = around.spec.with("containers", Node::list({own}, own.span()));
    const size_t found_before = pods.size();
    if (asks_for_gpus(read_pod(around.metadata, alone))) add_pieced(alone, around);
    visit_children(node, around);
    // A runtime class can give GPUs by itself, but belongs to any pod that was found below it.
    if (pods.size() == found_before && node["runtimeClassName"]) add_pieced(alone, around);
  }

  static bool asks_for_gpus(const Pod& pod) {
    const Container& container = pod.containers[0];
    return !container.amounts.empty() || container.environment.contains("NVIDIA_VISIBLE_DEVICES") ||
           pod.asks_for_fraction();
  }

  /// The app-template chart keeps volumes under `persistence`.
  static Node with_host_paths(const Node& spec, const Node& persistence) {
    std::vector<Node> volumes = copy_of_items(spec["volumes"]);
    for (const Node& entry : persistence.entries()) {
      if (entry["hostPath"].is_scalar() && entry["enabled"].boolean() != false) {
        volumes.push_back(Node().with_at("hostPath.path", entry["hostPath"]));
      }
    }
    return volumes.empty() ? spec : spec.with("volumes", Node::list(std::move(volumes), persistence.span()));
  }

  static Node with_containers(Node spec, const Node& node) {
    for (const char* key : {"containers", "initContainers"}) {
      std::vector<Node> containers;
      for (const Node& child : node[key].children()) {
        if (child.is_map() && child["enabled"].boolean() != false) {
          containers.push_back(as_container(child, node[key].is_map() ? child.key() : "main"));
        }
      }
      spec = spec.with(key, Node::list(std::move(containers), node[key].span()));
    }
    return spec;
  }

  /// The name that a child gives to the pods below it; empty if it gives none.
  static std::string role_of(const Node& child, const Node& parent) {
    if (parent.is_list()) return child["name"].otherwise(child["slug"]).otherwise(child["display_name"]).text();
    const bool is_generic = is_one_of(child.key(), {"spec", "template", "podTemplate", "container", "script",
                                                    "containerSet", "kubespawner_override"});
    return is_generic ? "" : child.key();
  }

  void visit_children(const Node& node, const Surroundings& around) {
    for (const Node& child : node.children()) {
      const bool holds_no_pod =
          is_one_of(child.key(), {"resources", "env", "affinity", "tolerations", "pod", "defaultPodOptions",
                                  "extraPodSpec", "resourceQuota", "limitRange"});
      if (child.children().empty() || holds_no_pod) continue;
      const std::string own = role_of(child, node);
      visit(child, {around.spec, around.metadata, own.empty() ? around.role : own});
    }
  }

  void add_whole(const Node& spec, const Surroundings& around) {
    Pod& pod = pods.emplace_back(read_pod(around.metadata, spec));
    PodOrigin& origin = pod.origin;
    if (is_values_) origin.guessed_key = guessed_key_in(pod);
    origin.name.role = around.role;
    origin.partial = is_values_;
    origin.completed_elsewhere = is_values_;
  }

  /// For a spec that was put together here, and that a chart or an operator will make in its own way.
  void add_pieced(const Node& spec, const Surroundings& around) {
    add_whole(spec, around);
    pods.back().origin.completed_elsewhere = true;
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
    } else if (key == "extraTolerations") {
      spec = spec.with("tolerations", entry);
    } else if (key == "podSecurityContext") {
      spec = spec.with("securityContext", entry);
    } else if (is_pod_setting(key) || (key == "securityContext" && node["containers"])) {
      spec = spec.with(entry);
    }
  }
  return spec;
}

std::vector<Pod> find_pods_by_shape(const Node& tree, bool is_values) {
  ShapeSearch search(is_values);
  search.visit(tree, {});
  std::map<std::string, int> seen;
  for (Pod& pod : search.pods) {
    std::string& role = pod.origin.name.role;
    if (const int number = ++seen[role]; number > 1) role += format("-{}", number);
  }
  return std::move(search.pods);
}

}  // namespace gpulint::kubernetes
