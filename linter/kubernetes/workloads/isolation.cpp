// A pod's tier, and the ways in which it reaches GPUs past the scheduler.
#include "catalog/kinds.hpp"
#include "kubernetes/workloads/gpu_use.hpp"

namespace gpulint::kubernetes {
namespace {

/// Nothing for a handler that is not known.
std::optional<Tier> tier_of_handler(std::string_view handler) {
  if (contains_any(handler, {"runsc", "gvisor"})) return Tier::sandbox;
  if (contains(handler, "kata")) {
    const bool is_confidential = contains_any(std::string(handler) + "-", {"-snp-", "-tdx-", "-se-", "-cc-"});
    return is_confidential ? Tier::confidential_vm : Tier::vm;
  }
  if (handler.empty() || contains_any(handler, {"nvidia", "runc", "crun"})) return Tier::container;
  return std::nullopt;
}

/// The container's own value wins over those of its ConfigMaps, of which the last wins.
std::optional<Located<std::string>> visible_devices(const Inventory& inventory, const Pod& pod,
                                                    const Container& container) {
  constexpr std::string_view variable = "NVIDIA_VISIBLE_DEVICES";
  if (const auto* own = lookup(container.environment, variable)) return *own;
  std::optional<Located<std::string>> found;
  for (const Located<std::string>& source : container.environment_sources) {
    const Object* config = inventory.find("ConfigMap", source.value, pod.name_space());
    if (config == nullptr) continue;
    const yaml::Node& value = config->root["data"][variable];
    if (value) found = {value.text(), source.span, value.is_placeholder()};
  }
  return found;
}

/// The toolkit takes each mount of the host's /dev/null under one folder as a request for the device of that name.
void add_mount_access(const Pod& pod, const yaml::Node& mount, const Doubts& doubts, GpuUse& use) {
  const std::string& host = pod.spec["volumes"].named(mount["name"].text()).at("hostPath.path").text();
  const std::string path = join(split(mount["mountPath"].text(), "/"), "/");
  if (!path.starts_with("var/")) return;
  const std::string_view device = after(path, "run/nvidia-container-devices/");
  if (device.empty() || device.starts_with("imex/")) return;
  if (split(host + "/" + mount["subPath"].text(), "/") != Strings{"dev", "null"}) return;
  const std::string how = format("asks the toolkit for the device `{}` by mounting /dev/null", device);
  use.accesses.push_back({"/" + path, {mount["mountPath"].span(), how}, doubts});
}

void add_mount_accesses(const Pod& pod, const Doubts& doubts, GpuUse& use) {
  if (pod.host_paths.empty()) return;
  for (const char* list : {"containers", "initContainers"}) {
    for (const yaml::Node& container : pod.spec[list].items()) {
      for (const yaml::Node& mount : container["volumeMounts"].items()) add_mount_access(pod, mount, doubts, use);
    }
  }
}

/// The NRI plugin injects any CDI device that an annotation names. It keeps only management devices to the operator.
void add_annotation_accesses(const Stack& stack, const Pod& pod, GpuUse& use) {
  if (stack.injects_by_nri == false) return;
  for (const auto& [key, devices] : pod.annotations) {
    if (before(key, "/") != "nvidia.cdi.k8s.io") continue;
    const std::string_view scope = after(key, "/");
    const auto is_named = [&](const Container& each) { return scope == "container." + each.name; };
    if (!is_one_of(scope, {"", "pod"}) && !any_of(pod.containers, is_named)) continue;
    if (!contains(devices.value, "/gpu=") || contains(devices.value, "management.nvidia.com/gpu")) continue;
    use.accesses.push_back(
        {key,
         {devices.span, "names its own GPUs in an annotation, which the toolkit's NRI plugin injects"},
         doubt_if(!stack.injects_by_nri, Doubt::unseen_stack)});
  }
}

bool is_nvidia_handler(const Stack& stack, const std::string& handler) {
  return handler.starts_with("nvidia") || handler == stack.runtime_class;
}

/// Under NVIDIA's runtime, NVIDIA_VISIBLE_DEVICES decides which GPUs a container gets, whoever sets it.
void add_runtime_accesses(const Platform& platform, const Pod& pod, const std::string& handler, GpuUse& use) {
  const Stack& stack = platform.stack();
  const bool names_nvidia = is_nvidia_handler(stack, handler);
  const bool names_other = !handler.empty() && tier_of_handler(handler);
  if (!names_nvidia && (stack.is_default_runtime == false || names_other)) return;
  const Doubts by_default = names_nvidia ? Doubts() : stack.default_runtime_doubts;
  const Doubts unseen = by_default | doubt_if(!stack.honours_variable.value && !names_nvidia, Doubt::unseen_stack);
  if (stack.honours_mounts != false) {
    add_mount_accesses(pod, by_default | doubt_if(!stack.honours_mounts, Doubt::unseen_stack), use);
  }
  bool is_left_to_image = false;
  for (const Container& container : pod.containers) {
    if (!container.privileged && stack.honours_variable.value == false) continue;
    const std::optional<Located<std::string>> devices = visible_devices(platform.inventory(), pod, container);
    if (!devices && container.phase == Container::Phase::main) is_left_to_image = true;
    if (!devices || devices->is_unknown || is_one_of(devices->value, {"", "none", "void"})) continue;
    const std::string how = format("sets NVIDIA_VISIBLE_DEVICES={} in container {}", devices->value, container.name);
    use.accesses.push_back({container.name, {devices->span, how}, unseen});
  }
  if (!names_nvidia || !is_left_to_image || use.wants_gpus() || !pod.claims.empty()) return;
  use.accesses.push_back({.detail = "runtimeClassName",
                          .how = {pod.runtime_class.span, "uses the NVIDIA runtime and requests no GPU"},
                          .doubts = Doubt::image_default,
                          .by_runtime_class = true});
}

Evidence unmanaged_access(const Pod& pod, const GpuUse& use) {
  if (const Container* container = pod.privileged_container()) {
    const Evidence& privilege = container->privileged;
    return {privilege.span, format("container {} of {} {}", container->name, pod.title(), privilege.text)};
  }
  if (use.accesses.empty()) return {};
  return {use.accesses[0].how.span, pod.title() + " " + use.accesses[0].how.text};
}

}  // namespace

std::optional<DirectAccess> access_by_image(const Platform& platform, const Pod& pod, const GpuUse& use) {
  const Stack& stack = platform.stack();
  if (stack.is_default_runtime != true || stack.honours_variable.value != true) return std::nullopt;
  if (use.wants_gpus() || use.isolation.unmanaged || !pod.claims.empty() || !pod.runtime_class.value.empty()) {
    return std::nullopt;
  }
  if (pod.origin.partial || pod.origin.completed_elsewhere || pod.origin.source == WorkloadSource::possible) {
    return std::nullopt;
  }
  for (const Container& container : pod.containers) {
    if (container.phase != Container::Phase::main || !catalog::is_cuda_image(container.image.value)) continue;
    if (visible_devices(platform.inventory(), pod, container)) continue;
    const std::string how = format(
        "runs a CUDA image in container {} and requests no GPU, where NVIDIA's runtime is the default", container.name);
    return DirectAccess{.detail = container.name,
                        .how = {container.image.span, how},
                        .doubts = stack.default_runtime_doubts | Doubt::image_default,
                        .by_runtime_class = true};
  }
  return std::nullopt;
}

void add_access(const Pod& pod, DirectAccess access, GpuUse& use) {
  add_once(use.isolation.unmanaged_vendors, access.vendor);
  use.accesses.push_back(std::move(access));
  use.isolation.unmanaged = unmanaged_access(pod, use);
}

void add_isolation(const Platform& platform, const Pod& pod, GpuUse& use) {
  const Object* runtime = platform.inventory().find("RuntimeClass", pod.runtime_class.value);
  const std::string& handler = runtime != nullptr ? runtime->root["handler"].text() : pod.runtime_class.value;
  std::optional<Tier> tier = pod.origin.machine_tier ? pod.origin.machine_tier : tier_of_handler(handler);
  if (!tier && is_nvidia_handler(platform.stack(), handler)) tier = Tier::container;
  Isolation& isolation = use.isolation;
  isolation.tier = {tier.value_or(Tier::container), pod.runtime_class.span};
  isolation.doubts = doubt_if(!tier && runtime == nullptr, Doubt::unknown_runtime, pod.runtime_class.span) |
                     doubt_if(pod.origin.partial && handler.empty(), Doubt::chart_values);
  if (tier == Tier::confidential_vm && !pod.origin.machine_tier && !contains(handler, "gpu")) {
    isolation.cpu_only = pod.runtime_class.span;
  }
  if (isolation.tier.value >= Tier::vm) return;

  add_annotation_accesses(platform.stack(), pod, use);
  add_runtime_accesses(platform, pod, handler, use);
  for (const Located<std::string>& path : pod.host_paths) {
    if (path.value.starts_with("/dev/nvidia")) {
      use.accesses.push_back({path.value, {path.span, "mounts the host's " + path.value}});
    }
  }
  isolation.unmanaged = unmanaged_access(pod, use);
  if (pod.privileged_container() != nullptr) return;
  for (const DirectAccess& access : use.accesses) add_once(isolation.unmanaged_vendors, access.vendor);
}

}  // namespace gpulint::kubernetes
