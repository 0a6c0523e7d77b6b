#include "kubernetes/pools/offers.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

std::string without_shared(std::string_view resource) {
  return std::string(resource.substr(0, resource.size() - (resource.ends_with(".shared") ? 7 : 0)));
}

const MigConfig* custom_layout(const NodeClass& machine, const Stack& stack) {
  const std::string name = machine.value(mig_config_label).value;
  return first_where(stack.mig_configs, [&](const MigConfig& each) { return each.name == name; });
}

/// What shows that MIG is on.
Evidence mig_evidence(const NodeClass& machine, const Stack& stack) {
  const char* text = "each GPU there is cut into MIG instances";
  if (const auto size = machine.value(gke_partition_label); !size.value.empty()) return {size.span, text};
  if (contains(machine.product.value, "-MIG-")) return {machine.product.span, text};
  const Located<std::string> name = machine.value(mig_config_label);
  const MigConfig* custom = custom_layout(machine, stack);
  const bool on =
      custom != nullptr ? !mig_layouts_of(machine, stack).empty() : !is_one_of(name.value, {"", "all-disabled"});
  const bool able =
      machine.models.empty() || any_of(machine.models, [](const catalog::GpuModel* each) { return each->has_mig; });
  return on && able ? Evidence{name.span, text} : machine.mig;
}

/// Whether some of its GPUs stay out of MIG mode.
bool keeps_whole_gpus(const NodeClass& machine, const Stack& stack) {
  const MigConfig* custom = custom_layout(machine, stack);
  if (custom == nullptr) return !machine.value(mig_config_label).value.starts_with("all-") && !machine.mig;
  return !any_of(custom->entries, [&](const MigConfig::Entry& each) {
    return each.enabled && !each.devices && each.applies_to(machine.models);
  });
}

std::optional<int64_t> times(std::optional<int64_t> one, std::optional<int64_t> other) {
  constexpr int64_t most = 1'000'000;
  return one && other && *one <= most && *other <= most ? std::optional(*one * *other) : std::nullopt;
}

/// Instances by resource name, per node. Nothing if the layout is unknown.
std::optional<std::vector<Offer>> mig_instances(const NodeClass& machine, const Stack& stack) {
  const std::vector<MigLayout> layouts = mig_layouts_of(machine, stack);
  if (machine.value(mig_config_label).value == "all-enabled") return std::vector<Offer>();
  if (all_of(layouts, [](const MigLayout& each) { return each.cut.empty(); })) return std::nullopt;
  const MigConfig* custom = custom_layout(machine, stack);
  std::vector<Offer> offers;
  for (const MigLayout& layout : layouts) {
    const auto* entry = custom != nullptr
                            ? first_where(custom->entries, [&](const auto& each) { return each.span == layout.span; })
                            : nullptr;
    const bool is_exact = machine.models.size() == 1 || (entry != nullptr && !entry->is_filtered);
    for (const auto& [profile, count] : layout.cut) {
      const std::string resource = std::string(mig_prefix) + replace_all(profile, "+", ".");
      const auto more =
          is_exact ? times(count, entry != nullptr && entry->devices ? entry->devices : machine.gpus) : std::nullopt;
      if (Offer* same = first_where(offers, [&](const Offer& each) { return each.resource == resource; })) {
        same->count = same->count && more ? std::optional(*same->count + *more) : std::nullopt;
      } else {
        offers.push_back({.resource = resource, .count = more});
      }
    }
  }
  return offers;
}

/// The sharing that the node's own labels report for a resource; an empty resource if they report none.
std::optional<Sharing> labelled_sharing(const NodeClass& machine, const std::string& resource,
                                        const Sharing* configured) {
  if (const auto gke = machine.value(gke_strategy_label); !gke.value.empty()) {
    const bool mps = gke.value == "mps";
    return Sharing{resource,
                   mps ? Mechanism::mps : Mechanism::time_slicing,
                   parse_integer(machine.value(gke_clients_label).value),
                   gke.span,
                   false,
                   !mps || machine.gpus > 1};
  }
  const Located<std::string> strategy = machine.value(resource + ".sharing-strategy");
  const Located<std::string> replicas = machine.value(resource + ".replicas");
  if (strategy.value == "none" && machine.advertised) return Sharing{};
  const bool suffixed = resource == nvidia_gpu && machine.product.value.ends_with("-SHARED");
  if (is_one_of(strategy.value, {"", "none"}) && parse_integer(replicas.value) <= 1 && !suffixed) return std::nullopt;
  const Mechanism mechanism = strategy.value == "mps" || (strategy.value.empty() && configured != nullptr &&
                                                          configured->mechanism == Mechanism::mps)
                                  ? Mechanism::mps
                                  : Mechanism::time_slicing;
  if (configured != nullptr && configured->mechanism == mechanism) return *configured;
  return Sharing{resource,
                 mechanism,
                 parse_integer(replicas.value),
                 strategy.span.otherwise(replicas.span).otherwise(machine.product.span),
                 false,
                 mechanism == Mechanism::mps};
}

void add_sharing(const NodeClass& machine, Offer& offer) {
  const std::string base = without_shared(offer.resource);
  const Profile* profile = profile_of(machine);
  const Sharing* configured = machine.sharing && machine.sharing->resource == base ? &*machine.sharing : nullptr;
  if (configured == nullptr && profile != nullptr)
    configured = first_where(profile->sharing, [&](const Sharing& each) { return each.resource == base; });
  std::optional<Sharing> sharing = labelled_sharing(machine, base, configured);
  if (!sharing && configured != nullptr && (!machine.advertised || configured->renames == (base != offer.resource)))
    sharing = *configured;
  if (!sharing && base != offer.resource) sharing = Sharing{.resource = base, .span = offer.span};
  if (!sharing || sharing->resource.empty()) return;
  offer.layers.push_back(sharing->layer());
  offer.doubts |= sharing->doubts;
  if (machine.advertised) return;
  offer.count = times(offer.count, sharing->replicas);
  if (sharing->renames) offer.resource = base + ".shared";
}

/// What the plugin finds on a node that reports nothing itself.
std::vector<Offer> configured_offers(const NodeClass& machine, const Stack& stack, const Strings& wanted) {
  const std::string gpu(nvidia_gpu);
  const Evidence mig = mig_evidence(machine, stack);
  std::string strategy = machine.value("nvidia.com/mig.strategy").value;
  if (strategy.empty() && machine.plugin != nullptr)
    strategy = machine.plugin->strategy_under(profile_of(machine)).value;
  if (machine.labels.contains(gke_partition_label) && mig) strategy = "single";
  const bool is_unknown = machine.is_assumed() || (!mig && stack.object.empty() && strategy == "mixed" &&
                                                   !machine.labels.contains(mig_config_label));
  std::optional<std::vector<Offer>> instances = mig          ? mig_instances(machine, stack)
                                                : is_unknown ? std::nullopt
                                                             : std::optional(std::vector<Offer>());

  std::vector<Offer> offers;
  if (!mig || strategy == "none" || (strategy == "mixed" && keeps_whole_gpus(machine, stack))) {
    offers.push_back({.resource = gpu, .count = mig && strategy == "mixed" ? std::nullopt : machine.gpus});
  } else if (strategy != "mixed") {
    offers.push_back(
        {gpu, {{Mechanism::mig, mig}}, instances && instances->size() == 1 ? instances->front().count : std::nullopt});
  }
  if (!is_one_of(strategy, {"mixed", ""})) return offers;
  if (!instances) {
    instances.emplace();
    for (const std::string& resource : wanted) {
      const bool is_new =
          !any_of(*instances, [&](const Offer& each) { return each.resource == without_shared(resource); });
      if (resource.starts_with(mig_prefix) && is_new)
        instances->push_back({.resource = without_shared(resource), .doubts = Doubt::unseen_nodes});
    }
  }
  for (Offer& offer : *instances) {
    offer.layers =
        mig ? std::vector<Layer>{{Mechanism::mig, mig}} : layers_in_name(offer.resource, machine.source.span);
    offers.push_back(std::move(offer));
  }
  return offers;
}

/// Resources that the plugin does not advertise: passthrough devices, vGPU types, other vendors' and other sharers'.
std::vector<Offer> other_offers(const NodeClass& machine, const Stack& stack, const Strings& wanted,
                                bool for_machines) {
  std::vector<Offer> offers;
  for (const std::string& resource : wanted) {
    if (gpu_vendor(resource) != machine.vendor || is_plugin_resource(resource) || is_device_class(resource)) continue;
    const bool is_device = resource.starts_with("nvidia.com/") && !resource.starts_with("nvidia.com/gpu");
    if (is_device ? for_machines || machine.is_assumed() || stack.object.empty() : !for_machines) {
      offers.push_back({resource, layers_in_name(resource, machine.source.span),
                        is_one_of(resource, {"nvidia.com/pgpu", "amd.com/gpu"}) ? machine.gpus : std::nullopt});
    }
  }
  const char* usual = for_machines                ? "nvidia.com/pgpu"
                      : machine.vendor == "amd"   ? "amd.com/gpu"
                      : machine.vendor == "intel" ? "gpu.intel.com/i915"
                                                  : nullptr;
  if (offers.empty() && usual != nullptr) offers.push_back({.resource = usual, .count = machine.gpus});
  return offers;
}

}  // namespace

const Profile* profile_of(const NodeClass& machine) {
  if (machine.plugin == nullptr) return nullptr;
  const std::string name = machine.value(profile_label).value;
  return name.empty() ? machine.plugin->default_profile() : machine.plugin->profile_named(name);
}

std::vector<MigLayout> mig_layouts_of(const NodeClass& machine, const Stack& stack) {
  const Evidence model{machine.product.span, format("{} has {}", machine.source.title, machine.product.value)};
  std::vector<MigLayout> layouts;
  if (const MigConfig* custom = custom_layout(machine, stack)) {
    for (const MigConfig::Entry& entry : custom->entries) {
      if (!entry.enabled || !entry.applies_to(machine.models)) continue;
      layouts.push_back({custom->holder, custom->name, entry.span, entry.cut, 1,
                         machine.models.empty() ? entry.models : machine.models, model});
    }
    return layouts;
  }
  const auto partition = machine.value(gke_partition_label);
  const Located<std::string> name = machine.mig               ? Located<std::string>{"MIG", machine.mig.span}
                                    : partition.value.empty() ? machine.value(mig_config_label)
                                                              : partition;
  if (name.value == "all-disabled" || (!name.value.starts_with("all-") && partition.value.empty() && !machine.mig))
    return {};
  const std::string profile = catalog::mig_profile_in(name.value);
  for (const catalog::GpuModel* each : machine.models) {
    if (catalog::MigCut cut = catalog::built_in_cut(*each, name.value); !cut.empty())
      layouts.push_back({machine.source.object, name.value, name.span, std::move(cut), 1, machine.models, model});
  }
  if (layouts.empty())
    layouts.push_back({machine.source.object, name.value, name.span,
                       profile.empty() ? catalog::MigCut() : catalog::MigCut{{profile, 1}}, 1, machine.models, model});
  return layouts;
}

std::vector<Offer> offers_of(const NodeClass& machine, const Stack& stack, const Strings& wanted) {
  if (machine.declared != nullptr && machine.declared->offers) return *machine.declared->offers;
  const std::string workload = machine.value("nvidia.com/gpu.workload.config").value;
  const bool for_machines = machine.vendor == "nvidia" && !stack.default_workload.value.empty() &&
                            (workload.empty() ? stack.default_workload.value : workload).starts_with("vm-");
  const bool knows_sharing = machine.advertised ||
                             (machine.plugin != nullptr && machine.plugin->profiles && !machine.plugin->is_implied) ||
                             machine.tainted_by_cloud;
  std::vector<Offer> offers;
  if (machine.advertised) {
    offers = *machine.advertised;
    const Evidence mig = mig_evidence(machine, stack);
    const bool names_instances =
        machine.value("nvidia.com/mig.strategy").value == "mixed" ||
        any_of(offers, [](const Offer& each) { return each.resource.starts_with(mig_prefix); });
    for (Offer& offer : offers) {
      offer.layers = layers_in_name(offer.resource, offer.span);
      if (mig && !names_instances && without_shared(offer.resource) == nvidia_gpu)
        offer.layers.push_back({Mechanism::mig, mig});
    }
  } else {
    if (machine.vendor == "nvidia" && (!for_machines || machine.is_assumed()))
      offers = configured_offers(machine, stack, wanted);
    append(offers, other_offers(machine, stack, wanted, for_machines));
  }
  for (Offer& offer : offers) {
    offer.span = offer.span.otherwise(machine.source.span);
    if (machine.vgpu) offer.layers.insert(offer.layers.begin(), {Mechanism::vgpu, machine.vgpu->source, "node"});
    if (is_plugin_resource(offer.resource)) add_sharing(machine, offer);
    if (machine.vendor == "intel" && stack.intel_sharing) offer.layers.push_back(*stack.intel_sharing);
    offer.is_presumed =
        !knows_sharing && offer.layers.empty() && (is_plugin_resource(offer.resource) || machine.vendor == "intel");
  }
  return offers;
}

}  // namespace gpulint::kubernetes
