// The GPUs that a pod is given through Dynamic Resource Allocation.
#include "kubernetes/resources.hpp"
#include "kubernetes/workloads/gpu_use.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The driver's own class that a request comes down to; empty if it is for no GPU.
std::string device_class_of(const std::string& name, const Inventory& inventory) {
  if (is_device_class(name)) return name;
  const Object* custom = inventory.find("DeviceClass", name);
  if (custom == nullptr) return "";
  const std::string selectors = to_json(custom->spec()["selectors"]);
  for (const char* driver : {"gpu.nvidia.com", "gpu.amd.com", "gpu.intel.com"}) {
    if (contains(selectors, driver)) return contains_any(selectors, {"'mig'", ".profile"}) ? "mig.nvidia.com" : driver;
  }
  return "";
}

std::optional<Layer> claim_sharing(const Node& devices, const std::string& request, const std::string& claim) {
  for (const Node& config : devices["config"].items()) {
    const Node& strategy = config.at("opaque.parameters.sharing.strategy");
    if (!strategy || (config["requests"] && !has(config["requests"].texts(), request))) continue;
    const Mechanism mechanism = strategy.text() == "MPS" ? Mechanism::mps : Mechanism::time_slicing;
    return Layer{mechanism,
                 {strategy.span(), format("the claim shares its device through {}", in_words(mechanism))},
                 {Channel::Kind::claim, claim}};
  }
  return std::nullopt;
}

/// Whether the pod's own selector leaves one of these nodes.
bool may_select_any(const Strings& names, const Platform& platform, const Pod& pod) {
  if (!pod.node_name.value.empty()) return has(names, pod.node_name.value);
  return any_of(names, [&](const std::string& name) {
    const Object* node = platform.inventory().find("Node", name);
    return node == nullptr || !node->live || selects(pod.node_selector, read_labels(node->root.at("metadata.labels")));
  });
}

void add_driver_sharing(const Platform& platform, const Pod& pod, bool names_capacity, Request& request) {
  const DraSharing* sharing = first_where(platform.stack().dra.sharing, [&](const DraSharing& each) {
    return each.vendor == gpu_vendor(request.resource) && (names_capacity || !each.needs_capacity) &&
           (each.nodes.empty() || may_select_any(each.nodes, platform, pod));
  });
  if (sharing != nullptr) request.layers.push_back(sharing->layer);
}

/// Every class can be asked for under `limits`, with no claim.
void add_class_resources(const Platform& platform, const Pod& pod, GpuUse& use) {
  Strings seen;
  for (const Container& container : pod.containers) {
    for (const Amount& amount : container.amounts) {
      if (!amount.resource.starts_with(class_resource_prefix) || amount.value == 0.0 || has(seen, amount.resource))
        continue;
      seen.push_back(amount.resource);
      const std::string device_class = device_class_of(std::string(after(amount.resource, "/")), platform.inventory());
      if (device_class.empty()) continue;
      use.requests.push_back({.resource = device_class,
                              .amount = pod_total(pod, amount.resource),
                              .span = amount.key_span,
                              .container = container.name,
                              .layers = layers_in_name(device_class, amount.key_span)});
      add_driver_sharing(platform, pod, /*names_capacity=*/false, use.requests.back());
    }
  }
}

void add_claim(const Platform& platform, const Pod& pod, const ClaimReference& reference, const Object& claim,
               GpuUse& use) {
  const Node& devices = claim.spec()["spec"].otherwise(claim.spec())["devices"];
  // A pod can name only claims of its own namespace, and a template makes a claim for each pod.
  const std::string name = reference.is_template ? pod.origin.name.id() : pod.name_space() + "/" + claim.name;
  for (const Node& item : devices["requests"].items()) {
    const std::span<const Node> choices = item["firstAvailable"].items();
    const Node& wanted = choices.empty() ? item["exactly"].otherwise(item) : choices[0];
    const std::string device_class = device_class_of(wanted["deviceClassName"].text(), platform.inventory());
    if (device_class.empty()) continue;
    if (const Node& admin = wanted["adminAccess"]; admin.boolean() == true) {
      use.accesses.push_back(
          {.detail = claim.name,
           .how = {admin.span(), "has a claim with adminAccess, which reaches GPUs that others hold"},
           .vendor = gpu_vendor(device_class).value_or(Vendor::nvidia),
           .device_class = device_class});
      continue;
    }
    Request request{.resource = device_class,
                    .amount = wanted["count"].number().value_or(1),
                    .span = reference.span,
                    .layers = layers_in_name(device_class, wanted["deviceClassName"].span()),
                    .claim = reference.is_template ? "" : name};
    if (const std::optional<Layer> own = claim_sharing(devices, item["name"].text(), name))
      request.layers.push_back(*own);
    const bool names_capacity = !wanted.at("capacity.requests").entries().empty();
    add_driver_sharing(platform, pod, names_capacity, request);
    use.requests.push_back(std::move(request));
  }
}

}  // namespace

void add_claims(const Platform& platform, const Pod& pod, GpuUse& use) {
  add_class_resources(platform, pod, use);
  for (const ClaimReference& reference : pod.claims) {
    const char* kind = reference.is_template ? "ResourceClaimTemplate" : "ResourceClaim";
    if (const Object* claim = platform.inventory().find(kind, reference.name, pod.name_space())) {
      add_claim(platform, pod, reference, *claim, use);
    } else {
      use.unread.skip(Unread::not_in_input, reference.span,
                      format("the claim {} is not in the input, so its devices are unknown", reference.name));
    }
  }
}

}  // namespace gpulint::kubernetes
