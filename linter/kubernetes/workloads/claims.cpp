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

/// `names` are those by which a config can refer to the request.
std::optional<Layer> claim_sharing(const Node& devices, const Strings& names, const std::string& claim) {
  const auto is_its_name = [&](const std::string& each) { return has(names, each); };
  for (const Node& config : devices["config"].items()) {
    const Node& strategy = config.at("opaque.parameters.sharing.strategy");
    const Strings requests = config["requests"].texts();
    if (!strategy || (!requests.empty() && !any_of(requests, is_its_name))) continue;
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
      if (!amount.resource.starts_with(class_resource_prefix) || amount.value == 0.0 || has(seen, amount.resource)) {
        continue;
      }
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

/// One way to meet a request of a claim with a GPU.
struct DeviceChoice {
  Node wanted;
  std::string device_class;
  std::optional<Layer> sharing;

  Mechanism mechanism() const { return sharing ? sharing->mechanism : Mechanism::whole; }
};

/// In the order in which the scheduler tries them. Only `firstAvailable` gives more than one.
std::vector<DeviceChoice> gpu_choices(const Node& request, const Node& devices, const std::string& claim,
                                      const Inventory& inventory) {
  const std::string& name = request["name"].text();
  const Node& alternatives = request["firstAvailable"];
  const Node& listed = alternatives.items().empty() ? request["exactly"].otherwise(request) : alternatives;
  std::vector<DeviceChoice> choices;
  for (const Node& wanted : listed.items_or_self()) {
    std::string device_class = device_class_of(wanted["deviceClassName"].text(), inventory);
    if (device_class.empty()) continue;
    const Strings names{name, name + "/" + wanted["name"].text()};
    choices.push_back({wanted, std::move(device_class), claim_sharing(devices, names, claim)});
  }
  return choices;
}

/// The first choice stands for all, so one that would put the pod elsewhere, or behind another wall, goes unread.
void list_other_choices(const std::vector<DeviceChoice>& choices, GpuUse& use) {
  const DeviceChoice* other = first_where(choices, [&](const DeviceChoice& each) {
    return each.device_class != choices[0].device_class || each.mechanism() != choices[0].mechanism();
  });
  if (other == nullptr) return;
  use.unread.skip(Unread::unsupported, other->wanted.span(),
                  "only the first GPU choice of `firstAvailable` is judged, and this one has another class or sharing");
}

void add_claim(const Platform& platform, const Pod& pod, const ClaimReference& reference, const Object& claim,
               GpuUse& use) {
  const Node& devices = claim.spec()["spec"].otherwise(claim.spec())["devices"];
  // A pod can name only claims of its own namespace, and a template makes a claim for each pod.
  const std::string name = reference.is_template ? pod.origin.name.id() : pod.name_space() + "/" + claim.name;
  for (const Node& item : devices["requests"].items()) {
    const std::vector<DeviceChoice> choices = gpu_choices(item, devices, name, platform.inventory());
    if (choices.empty()) continue;
    list_other_choices(choices, use);
    const auto& [wanted, device_class, sharing] = choices[0];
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
    if (sharing) request.layers.push_back(*sharing);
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
