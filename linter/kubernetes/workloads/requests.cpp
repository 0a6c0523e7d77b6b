#include <cmath>

#include "kubernetes/resources.hpp"
#include "kubernetes/workloads/gpu_use.hpp"

namespace gpulint::kubernetes {
namespace {

/// HAMi, Volcano and Aliyun share a GPU when a pod asks for part of its memory.
std::vector<Layer> software_share(const Pod& pod, const Container& container, const Amount& count) {
  const Amount* size = first_where(container.amounts, [&](const Amount& each) {
    const bool is_whole = each.resource.ends_with("percentage") && each.value >= 100;
    return contains(each.resource, "mem") && each.resource.starts_with(before(count.resource, "/")) && !is_whole;
  });
  // HAMi gives a card to one container alone if that takes all its cores.
  const Amount* cores = container.amount("nvidia.com/gpucores");
  if (size == nullptr || (cores != nullptr && cores->value >= 100)) return {};
  const bool is_volcano = count.resource.starts_with("volcano.sh/");
  if (pod.mark(is_volcano ? "volcano.sh/vgpu-mode" : "nvidia.com/vgpu-mode").value == "mig") {
    return {{Mechanism::mig, {size->span, "each share is a MIG instance"}}};
  }
  const char* system = "HAMi";
  if (is_volcano) system = "Volcano";
  if (count.resource.starts_with("aliyun.com/")) system = "Aliyun gpushare";
  return {{Mechanism::fractional,
           {size->span, format("{} gives it part of a GPU", system)},
           {Channel::Kind::scheduler, system}}};
}

void add_resource_requests(const Pod& pod, GpuUse& use) {
  for (const Container& container : pod.containers) {
    for (const Amount& amount : container.amounts) {
      if (!gpu_vendor(amount.resource) || amount.value.value_or(1) <= 0) continue;
      Request* same = first_where(use.requests, [&](const Request& each) { return each.resource == amount.resource; });
      if (same != nullptr) {
        // Each container is sized by itself, and the pod shares if any of them does.
        if (same->layers.empty()) same->layers = software_share(pod, container, amount);
        continue;
      }
      use.requests.push_back({.resource = amount.resource,
                              .amount = pod_total(pod, amount.resource),
                              .span = amount.key_span,
                              .container = container.name,
                              .layers = software_share(pod, container, amount)});
      use.doubts |= doubt_if(amount.doubts.has(Doubt::placeholder_default), Doubt::placeholder_default, amount.span);
    }
  }
  sort_stably(use.requests, [](const Request& a, const Request& b) { return a.resource < b.resource; });
}

void add_fraction(const Pod& pod, GpuUse& use) {
  const char* key = pod.annotations.contains("gpu-fraction") ? "gpu-fraction" : "gpu-memory";
  const Located<std::string>& share = label(pod.annotations, key);
  if (share.value.empty() || parse_quantity(share.value) == 0.0 || !use.requests.empty()) return;
  const char* system = pod.scheduler.value.starts_with("runai") ? "Run:ai" : "KAI";
  const Evidence source{share.span, format("{} gives it part of a GPU", system)};
  use.requests.push_back({.resource = std::string(nvidia_gpu),
                          .span = share.span,
                          .container = label(pod.annotations, "gpu-fraction-container-name").value,
                          .layers = {{Mechanism::fractional, source, {Channel::Kind::annotation}}}});
}

/// A selector can show that the plain resource name stands for a MIG instance.
void add_selected_mig(const Pod& pod, GpuUse& use) {
  const Requirement* cut = first_where(pod.node_selector, [](const Requirement& each) {
    return is_one_of(each.key, {gke_partition_label, mig_config_label, product_label}) &&
           !catalog::mig_profile_in(each.values[0]).empty();
  });
  if (cut == nullptr) return;
  const Layer instance{Mechanism::mig, {cut->span, "it selects nodes whose GPUs are cut into MIG instances"}};
  for (Request& request : use.requests) {
    if (request.resource == nvidia_gpu) request.layers.insert(request.layers.begin(), instance);
  }
}

bool is_mps_directory(const Pod& pod, const std::string& path) {
  if (contains(path, "nvidia")) return contains(path, "mps") && !contains(path, "log");
  return !path.empty() && any_of(pod.containers, [&](const Container& each) {
    return label(each.environment, "CUDA_MPS_PIPE_DIRECTORY").value == path;
  });
}

/// Pods that mount one pipe directory of the host are clients of one MPS server.
void add_hand_run_mps(const Pod& pod, GpuUse& use) {
  const auto* pipes = first_where(pod.host_paths, [&](const auto& path) { return is_mps_directory(pod, path.value); });
  const auto is_server = [](const Container& each) {
    return !catalog::stack_component_of_image(each.image.value).empty();
  };
  if (pipes == nullptr || all_of(pod.containers, is_server)) return;
  if (use.requests.empty()) {
    use.requests.push_back({.resource = std::string(nvidia_gpu), .amount = 0, .span = pipes->span});
  }
  const Layer client{Mechanism::mps,
                     {pipes->span, "it joins the MPS server behind this host directory"},
                     {Channel::Kind::host_directory, join(split(pipes->value, "/"), "/")}};
  for (Request& request : use.requests) {
    if (gpu_vendor(request.resource) == Vendor::nvidia) request.layers.push_back(client);
  }
}

}  // namespace

/// Containers and sidecars run together; each init container runs with the sidecars listed before it.
std::optional<double> pod_total(const Pod& pod, const std::string& resource) {
  double running = 0;
  double sidecars = 0;
  double starting = 0;
  for (const Container& container : pod.containers) {
    const Amount* amount = container.amount(resource);
    if (amount != nullptr && !amount->value) return std::nullopt;
    const double count = amount != nullptr ? std::max(0.0, std::ceil(amount->value.value_or(0))) : 0;
    switch (container.phase) {
      case Container::Phase::main: running += count; break;
      case Container::Phase::sidecar: sidecars += count; break;
      case Container::Phase::init: starting = std::max(starting, count + sidecars); break;
    }
  }
  return std::max(running + sidecars, starting);
}

GpuUse read_gpu_use(const Platform& platform, const Pod& pod) {
  GpuUse use;
  add_resource_requests(pod, use);
  add_fraction(pod, use);
  add_selected_mig(pod, use);
  add_claims(platform, pod, use);
  add_hand_run_mps(pod, use);
  add_isolation(platform, pod, use);
  return use;
}

}  // namespace gpulint::kubernetes
