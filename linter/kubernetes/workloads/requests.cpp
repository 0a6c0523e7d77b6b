#include "kubernetes/workloads/requests.hpp"

#include <cmath>

#include "catalog/kinds.hpp"
#include "kubernetes/pools/machine.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// Containers and sidecars run together; each init container runs with the sidecars listed before it.
std::optional<double> pod_total(const Pod& pod, const std::string& resource, const Amount* fallback) {
  double running = 0;
  double sidecars = 0;
  double starting = 0;
  for (const Container& container : pod.containers) {
    const Amount* amount = container.amount(resource) != nullptr ? container.amount(resource) : fallback;
    if (amount != nullptr && !amount->value) return std::nullopt;
    const double count = amount != nullptr ? std::max(0.0, std::ceil(amount->value.value_or(0))) : 0;
    if (container.phase == Container::Phase::init) starting = std::max(starting, count + sidecars);
    if (container.phase != Container::Phase::init)
      (container.phase == Container::Phase::main ? running : sidecars) += count;
  }
  return std::max(running + sidecars, starting);
}

/// HAMi, Volcano and Aliyun share a GPU when a pod asks for part of its memory.
std::vector<Layer> software_share(const Pod& pod, const Container& container, const Amount& count) {
  const bool volcano = count.resource.starts_with("volcano.sh/");
  const Amount* size = first_where(container.amounts, [&](const Amount& each) {
    return contains(each.resource, "mem") && each.resource.starts_with(before(count.resource, "/")) &&
           !(each.resource.ends_with("percentage") && each.value >= 100);
  });
  if (size == nullptr) return {};
  if (pod.mark(volcano ? "volcano.sh/vgpu-mode" : "nvidia.com/vgpu-mode").value == "mig")
    return {{Mechanism::mig, {size->span, "each share is a MIG instance"}}};
  const char* system = volcano ? "Volcano" : count.resource.starts_with("aliyun.com/") ? "Aliyun gpushare" : "HAMi";
  return {{Mechanism::fractional, {size->span, format("{} gives it part of a GPU", system)}, system}};
}

void add_resource_requests(const Pod& pod, const Namespace& space, Workload& workload) {
  const auto add = [&](const Container& container, const Amount& amount, Span span) {
    if (gpu_vendor(amount.resource).empty() || amount.value.value_or(1) <= 0) return;
    if (any_of(workload.requests, [&](const Request& each) { return each.resource == amount.resource; })) return;
    const Amount* fallback =
        first_where(space.default_gpus, [&](const Amount& each) { return each.resource == amount.resource; });
    workload.requests.push_back({amount.resource, pod_total(pod, amount.resource, fallback), span, container.name,
                                 software_share(pod, container, amount)});
    if (amount.doubts.has(Doubt::placeholder_default)) workload.doubts |= Doubt::placeholder_default;
  };
  for (const Container& container : pod.containers) {
    for (const Amount& amount : container.amounts) add(container, amount, amount.key_span);
  }
  for (const Container& container : pod.partial ? std::span<const Container>() : pod.containers) {
    for (const Amount& fallback : space.default_gpus) {
      if (container.amount(fallback.resource) == nullptr) add(container, fallback, container.span);
    }
  }
  std::stable_sort(workload.requests.begin(), workload.requests.end(),
                   [](const Request& a, const Request& b) { return a.resource < b.resource; });
}

void add_fraction(const Pod& pod, Workload& workload) {
  const Located<std::string>& share =
      label(pod.annotations, pod.annotations.contains("gpu-fraction") ? "gpu-fraction" : "gpu-memory");
  if (share.value.empty() || parse_quantity(share.value) == 0.0 || workload.uses_gpu()) return;
  const char* system = pod.scheduler.value.starts_with("runai") ? "Run:ai" : "KAI";
  workload.requests.push_back(
      {std::string(nvidia_gpu),
       std::nullopt,
       share.span,
       label(pod.annotations, "gpu-fraction-container-name").value,
       {{Mechanism::fractional, {share.span, format("{} gives it part of a GPU", system)}, "annotation"}}});
}

/// Pods that mount one pipe directory of the host are clients of one MPS server.
void add_hand_run_mps(const Pod& pod, Workload& workload) {
  const auto* pipes = first_where(pod.host_paths, [&](const Located<std::string>& path) {
    if (contains(path.value, "nvidia")) return contains(path.value, "mps") && !contains(path.value, "log");
    return any_of(pod.containers, [&](const Container& each) {
      return label(each.environment, "CUDA_MPS_PIPE_DIRECTORY").value == path.value && !path.value.empty();
    });
  });
  const auto is_server = [](const Container& each) {
    return !catalog::stack_component_of_image(each.image.value).empty();
  };
  if (pipes == nullptr || all_of(pod.containers, is_server)) return;
  if (!workload.uses_gpu())
    workload.requests.push_back({.resource = std::string(nvidia_gpu), .amount = 0, .span = pipes->span});
  const std::string folder = join(split(pipes->value, "/"), "/");
  for (Request& request : workload.requests) {
    if (gpu_vendor(request.resource) == "nvidia")
      request.layers.push_back(
          {Mechanism::mps, {pipes->span, "it joins the MPS server behind this host directory"}, "host:" + folder});
  }
}

std::string device_class_of(const Node& request, const Objects& objects) {
  const std::string& name = request["deviceClassName"].text();
  const Object* custom = is_device_class(name) ? nullptr : objects.find("DeviceClass", name);
  if (custom == nullptr) return is_device_class(name) ? name : "";
  const std::string selectors = to_json(custom->spec()["selectors"]);
  for (const char* driver : {"gpu.nvidia.com", "gpu.amd.com", "gpu.intel.com"}) {
    if (contains(selectors, driver)) return contains_any(selectors, {"'mig'", ".profile"}) ? "mig.nvidia.com" : driver;
  }
  return "";
}

std::optional<Layer> claim_sharing(const Node& devices, const std::string& request, const std::string& channel) {
  for (const Node& config : devices["config"].items()) {
    const Node& strategy = config.at("opaque.parameters.sharing.strategy");
    if (!strategy || (config["requests"] && !has(config["requests"].texts(), request))) continue;
    const Mechanism mechanism = strategy.text() == "MPS" ? Mechanism::mps : Mechanism::time_slicing;
    return Layer{
        mechanism, {strategy.span(), format("the claim shares its device through {}", in_words(mechanism))}, channel};
  }
  return std::nullopt;
}

void add_claim(const ClaimReference& reference, const Object& claim, const Objects& objects, const Stack& stack,
               PodWorkload& member, Workload& workload) {
  const Node& devices = claim.spec()["spec"].otherwise(claim.spec())["devices"];
  // A pod can name only claims of its own namespace, and a template makes a claim for each pod.
  const std::string channel = "claim:" + (reference.is_template ? workload.id : member.name_space + "/" + claim.name);
  for (const Node& item : devices["requests"].items()) {
    const Node& wanted =
        item["firstAvailable"].items().empty() ? item["exactly"].otherwise(item) : item["firstAvailable"].items()[0];
    const std::string device_class = device_class_of(wanted, objects);
    if (device_class.empty()) continue;
    if (const Node& admin = wanted["adminAccess"]; admin.boolean() == true) {
      member.accesses.push_back(
          {claim.name, {admin.span(), "has a claim with adminAccess, which reaches GPUs that others hold"}});
      continue;
    }
    Request& request =
        workload.requests.emplace_back(Request{device_class, wanted["count"].number().value_or(1), reference.span, "",
                                               layers_in_name(device_class, wanted["deviceClassName"].span())});
    if (const std::optional<Layer> layer = claim_sharing(devices, item["name"].text(), channel))
      request.layers.push_back(*layer);
    if (stack.claim_sharing && gpu_vendor(device_class) == "nvidia") request.layers.push_back(*stack.claim_sharing);
    if (!reference.is_template) request.claim = channel;
  }
}

/// A selector can show that the plain resource name stands for a MIG instance.
void add_selected_mig(const Pod& pod, Workload& workload) {
  const Requirement* cut = first_where(pod.node_selector, [](const Requirement& each) {
    return is_one_of(each.key, {gke_partition_label, mig_config_label, product_label}) &&
           !catalog::mig_profile_in(each.values[0]).empty();
  });
  for (Request& request : workload.requests) {
    if (cut != nullptr && request.resource == nvidia_gpu)
      request.layers.insert(request.layers.begin(),
                            {Mechanism::mig, {cut->span, "it selects nodes whose GPUs are cut into MIG instances"}});
  }
}

std::optional<Tier> tier_of_handler(std::string_view handler) {
  if (contains_any(handler, {"runsc", "gvisor"})) return Tier::sandbox;
  if (contains(handler, "kata"))
    return contains_any(std::string(handler) + "-", {"-snp-", "-tdx-", "-se-", "-cc-"}) ? Tier::confidential_vm
                                                                                        : Tier::vm;
  return handler.empty() || contains_any(handler, {"nvidia", "runc", "crun"}) ? std::optional(Tier::container)
                                                                              : std::nullopt;
}

/// The container's own value wins over those of its ConfigMaps, of which the last wins.
std::optional<Located<std::string>> visible_devices(const Container& container, const PodWorkload& member,
                                                    const Objects& objects) {
  constexpr std::string_view variable = "NVIDIA_VISIBLE_DEVICES";
  if (const auto* own = lookup(container.environment, variable)) return *own;
  std::optional<Located<std::string>> found;
  for (const Located<std::string>& source : container.environment_sources) {
    const Object* config = objects.find("ConfigMap", source.value, member.name_space);
    if (config != nullptr && config->root["data"][variable])
      found = {config->root["data"][variable].text(), source.span};
  }
  return found;
}

void add_runtime_accesses(const Objects& objects, const std::string& handler, const Stack& stack,
                          const Workload& workload, PodWorkload& member) {
  const Pod& pod = *member.pod;
  const bool nvidia_runtime = handler.starts_with("nvidia");
  if (!nvidia_runtime && (stack.is_default_runtime == false || (!handler.empty() && tier_of_handler(handler)))) return;
  const auto honoured_in = [&](const Container& container) {
    return container.privileged || stack.honours_variable.value != false;
  };
  const Doubts unseen = doubt_if(!stack.honours_variable.value && !nvidia_runtime, Doubt::unseen_stack);
  for (const Container& container : pod.containers) {
    const Located<std::string> devices = visible_devices(container, member, objects).value_or(Located<std::string>());
    if (is_one_of(devices.value, {"", "none", "void"}) || yaml::is_placeholder(devices.value) ||
        !honoured_in(container))
      continue;
    member.accesses.push_back(
        {container.name,
         {devices.span, format("sets NVIDIA_VISIBLE_DEVICES={} in container {}", devices.value, container.name)},
         unseen});
  }
  const bool left_to_image = any_of(pod.containers, [&](const Container& each) {
    return each.phase == Container::Phase::main && !visible_devices(each, member, objects) && honoured_in(each);
  });
  if (nvidia_runtime && left_to_image && !workload.uses_gpu() && member.accesses.empty() && pod.claims.empty()) {
    member.accesses.push_back({"runtimeClassName",
                               {pod.runtime_class.span, "uses the NVIDIA runtime and requests no GPU"},
                               Doubt::image_default,
                               true});
  }
}

}  // namespace

bool is_unmetered(const Request& request) {
  return request.amount == 0.0 ||
         any_of(request.layers, [](const Layer& each) { return each.channel == "annotation"; });
}

void read_gpu_use(PodWorkload& member, Workload& workload, const Namespace& space, const Objects& objects,
                  const Stack& stack, Diagnostics& diagnostics) {
  const Pod& pod = *member.pod;
  add_resource_requests(pod, space, workload);
  add_fraction(pod, workload);
  add_selected_mig(pod, workload);
  for (const ClaimReference& reference : pod.claims) {
    if (const Object* claim = objects.find(reference.is_template ? "ResourceClaimTemplate" : "ResourceClaim",
                                           reference.name, member.name_space)) {
      add_claim(reference, *claim, objects, stack, member, workload);
    } else {
      diagnostics.skip(reference.span,
                       format("the claim {} is not in the input, so its devices are unknown", reference.name));
    }
  }
  add_hand_run_mps(pod, workload);

  const Object* runtime = objects.find("RuntimeClass", pod.runtime_class.value);
  const std::string& handler = runtime != nullptr ? runtime->root["handler"].text() : pod.runtime_class.value;
  const std::optional<Tier> tier = pod.machine_tier ? pod.machine_tier : tier_of_handler(handler);
  workload.tier = {tier.value_or(Tier::container), pod.runtime_class.span};
  workload.tier_doubts = doubt_if(!tier && runtime == nullptr, Doubt::unknown_runtime) |
                         doubt_if(pod.partial && handler.empty(), Doubt::chart_values);
  if (tier == Tier::confidential_vm && !pod.machine_tier && !contains(handler, "gpu"))
    workload.cpu_only_confidential = pod.runtime_class.span;
  if (workload.tier.value >= Tier::vm) return;

  add_runtime_accesses(objects, handler, stack, workload, member);
  for (const Located<std::string>& path : pod.host_paths) {
    if (path.value.starts_with("/dev/nvidia"))
      member.accesses.push_back({path.value, {path.span, "mounts the host's " + path.value}});
  }
  const Container* privileged = first_where(pod.containers, [](const Container& each) { return !!each.privileged; });
  if (!member.accesses.empty())
    workload.unmanaged = {member.accesses[0].how.span, workload.title + " " + member.accesses[0].how.text};
  if (privileged != nullptr)
    workload.unmanaged = {privileged->privileged.span, format("container {} of {} {}", privileged->name, workload.title,
                                                              privileged->privileged.text)};
}

}  // namespace gpulint::kubernetes
