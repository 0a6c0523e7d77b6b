// The pods of kinds that hold no pod template: KServe predictors, TrainJobs, NIM services and virtual machines.
#include "kubernetes/resources.hpp"
#include "kubernetes/trees.hpp"
#include "kubernetes/workloads/finder.hpp"
#include "objects/merge.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Node template_of(const Node& metadata, const Node& spec, std::vector<Node> containers) {
  return Node()
      .with("metadata", metadata)
      .with("spec", spec.with("containers", Node::list(std::move(containers), spec.span())));
}

Node named_container(const Node& container, const char* name) {
  return container.with("name", Node::scalar(name, container.span()));
}

/// The entry by which the runtime offers to serve this format unasked; null if it does not.
const Node* automatic_format(const Node& runtime, const Node& format, const Node& model) {
  if (runtime["disabled"].boolean() == true || runtime["multiModel"].boolean() == true) return nullptr;
  const Strings protocols = runtime["protocolVersions"].texts();
  if (!protocols.empty() && !has(protocols, model["protocolVersion"].text_or("v1"))) return nullptr;
  const std::span<const Node> formats = runtime["supportedModelFormats"].items();
  return first_where(formats, [&](const Node& each) {
    return each["autoSelect"].boolean() == true && each["name"].text() == format["name"].text() &&
           (!format["version"] || each["version"].text() == format["version"].text());
  });
}

/// For a model that names no runtime: the namespace's own before the cluster's, and then the highest priority.
const Object* runtime_by_format(const Node& model, const Object& object, const Inventory& inventory) {
  const Node format = model["modelFormat"].otherwise(Node().with("name", Node::scalar(model.key(), {})));
  const bool has_workers = !!object.spec().at("predictor.workerSpec");
  const Object* best = nullptr;
  int64_t best_priority = -1;
  for (const char* kind : {"ServingRuntime", "ClusterServingRuntime"}) {
    for (const Object* runtime : inventory.of(kind)) {
      if (!runtime->name_space.empty() && runtime->kind == "ServingRuntime" &&
          runtime->name_space != object.name_space) {
        continue;
      }
      const Node* entry = automatic_format(runtime->spec(), format, model);
      if (entry == nullptr || !!runtime->spec()["workerSpec"] != has_workers) continue;
      const int64_t priority = (*entry)["priority"].integer().value_or(0);
      if (priority <= best_priority) continue;
      best = runtime;
      best_priority = priority;
    }
    if (best != nullptr) break;
  }
  return best;
}

/// The runtime is merged under the predictor, which wins.
Node kserve_template(const Node& component, const Object& object, const Inventory& inventory) {
  const Node* model = nullptr;
  for (const Node& entry : component.entries()) {
    if (is_one_of(entry.key(), {"model", "pytorch", "triton", "huggingface", "tensorflow", "sklearn", "xgboost", "onnx",
                                "lightgbm", "paddle", "pmml"})) {
      model = &entry;
    }
  }
  const std::string& runtime_name = component.at("model.runtime").text();
  const Object* runtime = inventory.find("ServingRuntime", runtime_name, object.name_space);
  if (runtime == nullptr) runtime = inventory.find("ClusterServingRuntime", runtime_name);
  if (runtime_name.empty() && model != nullptr) runtime = runtime_by_format(*model, object, inventory);
  const Node base = runtime != nullptr ? runtime->spec() : Node();
  std::vector<Node> containers = copy_of_items(component["containers"]);
  if (model != nullptr) {
    const Node merged = merge_values(base["containers"].named("kserve-container"), *model);
    containers.push_back(named_container(merged, "kserve-container"));
  }
  return template_of(component, with_pod_settings(with_pod_settings({}, base), component), std::move(containers));
}

/// `trainer` changes the container called `node` in the runtime's template.
Node trainjob_template(const Object& object, const Inventory& inventory) {
  const Node& reference = object.spec()["runtimeRef"];
  const Object* runtime =
      inventory.find(reference["kind"].text_or("ClusterTrainingRuntime"), reference["name"].text(), object.name_space);
  const auto node_job = [](const Node& holder) {
    return holder.at("template.spec.replicatedJobs").named("node").at("template.spec.template");
  };
  const Node base = runtime != nullptr ? node_job(runtime->spec()) : Node();
  Node spec = base["spec"];
  for (const Node& item : object.spec()["podSpecOverrides"].items()) spec = with_pod_settings(spec, item);
  for (const Node& item : object.spec()["podTemplateOverrides"].items()) spec = with_pod_settings(spec, item["spec"]);
  for (const Node& item : object.spec()["runtimePatches"].items()) {
    spec = with_pod_settings(spec, node_job(item["trainingRuntimeSpec"])["spec"]);
  }
  const Node& trainer = object.spec()["trainer"];
  Node container = merge_values(spec["containers"].named("node"), trainer.otherwise(Node::map({}, object.span)));
  if (trainer["resourcesPerNode"]) container = container.with("resources", trainer["resourcesPerNode"]);
  return template_of(base["metadata"], spec, {named_container(container, "node")});
}

bool names_any_gpu(const Node& amounts) {
  return any_of(amounts.entries(), [](const Node& entry) { return gpu_vendor(entry.key()).has_value(); });
}

/// With no GPU and no claim given, the NIM operator adds one GPU. A request for whole GPUs becomes their limit.
Node nim_template(const Node& spec, const Object& object) {
  Node container = named_container(spec.with("image", spec.at("image.repository")), "nim");
  const Node& limits = spec.at("resources.limits");
  const Node& requests = spec.at("resources.requests");
  const bool requests_others = names_any_gpu(requests) && !requests[nvidia_gpu];
  if (!names_any_gpu(limits) && !spec["draResources"] && !requests_others) {
    const Node one = Node::scalar("1", object.span).keyed(std::string(nvidia_gpu), object.span);
    container = container.with_at("resources.limits", limits.with(requests[nvidia_gpu].otherwise(one)));
  }
  return template_of(spec, with_pod_settings({}, spec).with("resourceClaims", spec["draResources"]), {container});
}

Node virtual_machine_template(const Node& machine) {
  const Node& spec = machine["spec"];
  Node limits = Node().with("memory", Node::scalar("1", spec.span()));
  for (const char* key : {"gpus", "hostDevices"}) {
    for (const Node& device : spec.at("domain.devices")[key].items()) {
      const Node& name = device["deviceName"];
      if (!gpu_vendor(name.text())) continue;
      const int64_t count = limits[name.text()].integer().value_or(0) + 1;
      limits = limits.with(Node::scalar(std::to_string(count), name.span()).keyed(name.text(), name.span()));
    }
  }
  return template_of(machine["metadata"], with_pod_settings({}, spec).without("volumes"),
                     {named_container(Node().with_at("resources.limits", limits), "vm")});
}

}  // namespace

Node with_base_configs(const Object& object, const Inventory& inventory) {
  // Each layer is a strategic merge, as of a built-in kind, so that containers merge by name.
  Object merged{.root = Node::map({}, object.span)};
  for (const Node& reference : object.spec()["baseRefs"].items()) {
    const Object* config = inventory.find("LLMInferenceServiceConfig", reference["name"].text(), object.name_space);
    if (config == nullptr) config = inventory.find("LLMInferenceServiceConfig", reference["name"].text());
    if (config != nullptr) merged.root = strategic_merge(merged, config->root.without("metadata"));
  }
  return strategic_merge(merged, object.root);
}

Node compose_template(catalog::PodShape shape, const Node& node, const Object& object, const Inventory& inventory) {
  switch (shape) {
    case catalog::PodShape::kserve: return kserve_template(node, object, inventory);
    case catalog::PodShape::trainjob: return trainjob_template(object, inventory);
    case catalog::PodShape::nim: return nim_template(node, object);
    case catalog::PodShape::vm: return virtual_machine_template(node);
    default: return node;
  }
}

}  // namespace gpulint::kubernetes
