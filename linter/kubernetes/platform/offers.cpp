#include "kubernetes/platform/offers.hpp"

#include "kubernetes/platform/mig_layouts.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

/// The sharing that the node's own labels report for a resource; an empty resource if they report none.
std::optional<Sharing> labelled_sharing(const NodeClass& nodes, const std::string& resource,
                                        const Sharing* configured) {
  if (const auto gke = nodes.value(gke_strategy_label); !gke.value.empty()) {
    const bool is_mps = gke.value == "mps";
    return Sharing{.resource = resource,
                   .mechanism = is_mps ? Mechanism::mps : Mechanism::time_slicing,
                   .replicas = parse_integer(nodes.value(gke_clients_label).value),
                   .span = gke.span,
                   .refuses_several = !is_mps || nodes.gpus > 1};
  }
  const Located<std::string> strategy = nodes.value(resource + ".sharing-strategy");
  const Located<std::string> replicas = nodes.value(resource + ".replicas");
  if (strategy.value == "none" && nodes.advertised) return Sharing{};
  const bool is_suffixed = resource == nvidia_gpu && nodes.product.value.ends_with("-SHARED");
  const bool names_strategy = !is_one_of(strategy.value, {"", "none"});
  const bool has_replicas = parse_integer(replicas.value) > 1;
  if (!names_strategy && !has_replicas && !is_suffixed) return std::nullopt;
  Mechanism mechanism = strategy.value == "mps" ? Mechanism::mps : Mechanism::time_slicing;
  if (strategy.value.empty() && configured != nullptr) mechanism = configured->mechanism;
  if (configured != nullptr && configured->mechanism == mechanism) return *configured;
  return Sharing{.resource = resource,
                 .mechanism = mechanism,
                 .replicas = parse_integer(replicas.value),
                 .span = strategy.span.otherwise(replicas.span).otherwise(nodes.product.span),
                 .refuses_several = mechanism == Mechanism::mps};
}

/// What the pool object, or else the plugin's profile, says of sharing this resource; null if neither does.
const Sharing* configured_sharing(const NodeClass& nodes, const Stack& stack, const std::string& resource) {
  if (nodes.sharing && nodes.sharing->resource == resource) return &*nodes.sharing;
  const Profile* profile = profile_of(nodes, stack);
  if (profile == nullptr) return nullptr;
  return first_where(profile->sharing, [&](const Sharing& each) { return each.resource == resource; });
}

/// Labels say what a node does, and so win over what it is configured to do. A name that ends in `.shared` is shared
/// somehow, even if nothing says how.
void add_sharing(const NodeClass& nodes, const Stack& stack, Offer& offer) {
  const std::string base = without_shared(offer.resource);
  const bool is_renamed = base != offer.resource;
  const Sharing* configured = configured_sharing(nodes, stack, base);
  std::optional<Sharing> sharing = labelled_sharing(nodes, base, configured);
  if (!sharing && configured != nullptr && (!nodes.advertised || configured->renames == is_renamed)) {
    sharing = *configured;
  }
  if (!sharing && is_renamed) sharing = Sharing{.resource = base, .span = offer.span};
  if (!sharing || sharing->resource.empty()) return;
  offer.layers.push_back(sharing->layer());
  offer.doubts |= sharing->doubts;
  if (nodes.advertised) return;
  offer.count = times(offer.count, sharing->replicas);
  if (sharing->renames) offer.resource = base + ".shared";
}

/// Whether a DeviceClass serves the resource there. It does so only where no device plugin advertises it.
bool is_served_by_dra(const NodeClass& nodes, const Stack& stack, const std::string& resource) {
  if (!stack.dra.extended_resources.contains(resource) || gpu_vendor(resource) != nodes.vendor) return false;
  if (!nodes.advertised) {
    const Plugin* plugin = plugin_on(nodes, stack);
    return (plugin == nullptr || plugin->is_implied()) && !nodes.tainted_by_cloud && !nodes.has_own_plugin;
  }
  const bool is_advertised = any_of(*nodes.advertised, [&](const Offer& each) { return each.resource == resource; });
  return !is_advertised && (stack.dra.nodes.empty() || stack.dra.nodes.contains(nodes.name));
}

/// A plain request names no capacity.
void add_dra_sharing(const NodeClass& nodes, const Stack& stack, Offer& offer) {
  const DraSharing* sharing = first_where(stack.dra.sharing, [&](const DraSharing& each) {
    return each.vendor == nodes.vendor && !each.needs_capacity && (each.nodes.empty() || has(each.nodes, nodes.name));
  });
  if (sharing != nullptr) offer.layers.push_back(sharing->layer);
}

/// Adds what the nodes and the stack put on top of a device that the nodes have.
Offer completed(Offer offer, const NodeClass& nodes, const Stack& stack) {
  offer.span = offer.span.otherwise(nodes.source.span);
  if (nodes.vgpu) offer.layers.insert(offer.layers.begin(), {Mechanism::vgpu, nodes.vgpu->source, {.name = "node"}});
  const bool is_from_plugin = is_plugin_resource(offer.resource);
  const bool is_intel = nodes.vendor == Vendor::intel;
  if (is_from_plugin) add_sharing(nodes, stack, offer);
  if (is_served_by_dra(nodes, stack, offer.resource)) add_dra_sharing(nodes, stack, offer);
  if (is_intel && stack.intel_sharing) offer.layers.push_back(*stack.intel_sharing);
  const Plugin* plugin = plugin_on(nodes, stack);
  const bool knows_sharing = nodes.advertised || nodes.tainted_by_cloud ||
                             (plugin != nullptr && plugin->shows_all_profiles() && plugin->unwired.empty());
  offer.is_presumed = !knows_sharing && offer.layers.empty() && (is_from_plugin || is_intel);
  return offer;
}

/// What the device plugin finds on nodes that report nothing themselves.
struct PluginView {
  Evidence mig;
  /// Empty if unknown.
  std::string strategy;
  /// Nothing if the layout is unknown.
  std::optional<std::vector<Offer>> instances;

  bool names_instances() const { return strategy == "mixed" || strategy.empty(); }
};

PluginView plugin_view(const NodeClass& nodes, const Stack& stack) {
  PluginView view{mig_evidence(nodes, stack), nodes.value("nvidia.com/mig.strategy").value};
  const Plugin* plugin = plugin_on(nodes, stack);
  if (view.strategy.empty() && plugin != nullptr) {
    view.strategy = plugin->strategy_under(profile_of(nodes, stack)).value;
  }
  if (nodes.labels.contains(gke_partition_label) && view.mig) view.strategy = "single";
  // Without the operator, something that the input does not show may cut the GPUs.
  const bool may_be_cut_by_hand =
      !stack.has_operator() && view.strategy == "mixed" && !nodes.labels.contains(mig_config_label);
  if (view.mig) {
    view.instances = mig_instances(nodes, stack);
  } else if (!nodes.is_assumed() && !may_be_cut_by_hand) {
    view.instances.emplace();
  }
  return view;
}

Offer instance_offer(Offer offer, const PluginView& view, const NodeClass& nodes) {
  offer.layers = layers_in_name(offer.resource, nodes.source.span);
  if (view.mig) offer.layers = {{Mechanism::mig, view.mig}};
  return offer;
}

std::vector<Offer> plugin_offers(const NodeClass& nodes, const Stack& stack) {
  const PluginView view = plugin_view(nodes, stack);
  const bool is_mixed = view.strategy == "mixed";
  const std::vector<Offer> instances = view.instances.value_or(std::vector<Offer>());
  std::vector<Offer> offers;
  Offer gpu{std::string(nvidia_gpu)};
  if (!view.mig || view.strategy == "none") {
    gpu.count = nodes.gpus;
  } else if (!is_mixed) {
    gpu.layers = {{Mechanism::mig, view.mig}};
    if (instances.size() == 1) gpu.count = instances[0].count;
  }
  if (!view.mig || !is_mixed || keeps_whole_gpus(nodes, stack)) offers.push_back(std::move(gpu));
  if (!view.names_instances()) return offers;
  for (const Offer& instance : instances) offers.push_back(instance_offer(instance, view, nodes));
  return offers;
}

std::vector<Offer> advertised_offers(const NodeClass& nodes, std::vector<Offer> offers, const Stack& stack) {
  const Evidence mig = mig_evidence(nodes, stack);
  const bool names_instances = nodes.value("nvidia.com/mig.strategy").value == "mixed" ||
                               any_of(offers, [](const Offer& each) { return each.resource.starts_with(mig_prefix); });
  for (Offer& offer : offers) {
    offer.layers = layers_in_name(offer.resource, offer.span);
    const bool is_instance = mig && !names_instances && without_shared(offer.resource) == nvidia_gpu;
    if (is_instance) offer.layers.push_back({Mechanism::mig, mig});
  }
  for (const auto& [resource, span] : stack.dra.extended_resources) {
    if (!is_served_by_dra(nodes, stack, resource)) continue;
    const DraDevices* devices = lookup(stack.dra.nodes, nodes.name);
    offers.push_back({.resource = resource, .count = devices != nullptr ? devices->gpus : nodes.gpus, .span = span});
  }
  return offers;
}

/// Whether the operator hands the nodes' GPUs to virtual machines rather than to containers.
bool is_for_machines(const NodeClass& nodes, const Stack& stack) {
  if (nodes.vendor != Vendor::nvidia || stack.default_workload.value.empty()) return false;
  const std::string own = nodes.value("nvidia.com/gpu.workload.config").value;
  return (own.empty() ? stack.default_workload.value : own).starts_with("vm-");
}

bool runs_plugin(const NodeClass& nodes, const Stack& stack) {
  return nodes.vendor == Vendor::nvidia && (!is_for_machines(nodes, stack) || nodes.is_assumed());
}

std::vector<Offer> known_offers(const NodeClass& nodes, const Stack& stack) {
  if (nodes.advertised) return advertised_offers(nodes, *nodes.advertised, stack);
  std::vector<Offer> offers;
  if (runs_plugin(nodes, stack)) offers = plugin_offers(nodes, stack);
  if (is_for_machines(nodes, stack)) offers.push_back({.resource = "nvidia.com/pgpu", .count = nodes.gpus});
  if (nodes.vendor == Vendor::amd) offers.push_back({.resource = "amd.com/gpu", .count = nodes.gpus});
  if (nodes.vendor == Vendor::intel) offers.push_back({.resource = "gpu.intel.com/i915", .count = nodes.gpus});
  return offers;
}

/// A MIG instance of an unknown layout, or a resource that the plugin does not advertise: a passthrough device, a vGPU
/// type, or that of another vendor or another sharer.
std::optional<Offer> presumed_offer(const NodeClass& nodes, const Stack& stack, const std::string& resource) {
  if (gpu_vendor(resource) != nodes.vendor || is_device_class(resource)) return std::nullopt;
  if (is_plugin_resource(resource)) {
    if (!resource.starts_with(mig_prefix) || !runs_plugin(nodes, stack)) return std::nullopt;
    const PluginView view = plugin_view(nodes, stack);
    if (view.instances || !view.names_instances()) return std::nullopt;
    return instance_offer({.resource = without_shared(resource), .doubts = Doubt::unseen_nodes}, view, nodes);
  }
  const bool is_device = resource.starts_with("nvidia.com/") && !resource.starts_with(nvidia_gpu);
  const bool for_machines = is_for_machines(nodes, stack);
  const bool may_pass_devices = for_machines || nodes.is_assumed() || !stack.has_operator();
  if (is_device && !may_pass_devices) return std::nullopt;
  if (!is_device && for_machines) return std::nullopt;
  Offer offer{resource, layers_in_name(resource, nodes.source.span)};
  if (resource == "nvidia.com/pgpu") offer.count = nodes.gpus;
  return offer;
}

void add_discovered_labels(NodeClass& nodes) {
  const Offer* gpu = first_where(nodes.offers, [](const Offer& each) { return each.resource.starts_with(nvidia_gpu); });
  if (nodes.absent == NodeClass::Absent::all || gpu == nullptr) return;
  if (gpu->is_presumed && nodes.has_shared_product != false) return;
  const Layer* sharing = first_where(gpu->layers, [](const Layer& each) { return each.refuses_several.has_value(); });
  if (!nodes.labels.contains(strategy_label)) {
    nodes.set(strategy_label, {sharing != nullptr ? name_of(sharing->mechanism) : "none", nodes.source.span});
  }
  LabelValues* product = lookup(nodes.labels, product_label);
  if (sharing == nullptr || gpu->resource != nvidia_gpu || product == nullptr || product->values.size() != 1) return;
  if (!product->values[0].ends_with("-SHARED")) product->values.push_back(product->values[0] + "-SHARED");
}

}  // namespace

void add_offers(NodeClass& nodes, const Stack& stack) {
  if (nodes.declared != nullptr && nodes.declared->offers) {
    nodes.offers = *nodes.declared->offers;
  } else {
    for (Offer& offer : known_offers(nodes, stack)) nodes.offers.push_back(completed(std::move(offer), nodes, stack));
  }
  add_discovered_labels(nodes);
}

std::optional<Offer> offer_of(const NodeClass& nodes, const Stack& stack, const std::string& resource) {
  if (const Offer* known = first_where(nodes.offers, [&](const Offer& each) { return each.resource == resource; })) {
    return *known;
  }
  if (nodes.advertised || (nodes.declared != nullptr && nodes.declared->offers)) return std::nullopt;
  std::optional<Offer> offer = presumed_offer(nodes, stack, resource);
  if (!offer) return std::nullopt;
  offer = completed(std::move(*offer), nodes, stack);
  return offer->resource == resource ? offer : std::nullopt;
}

}  // namespace gpulint::kubernetes
