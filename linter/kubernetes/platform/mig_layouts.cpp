#include "kubernetes/platform/mig_layouts.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

const MigConfig* custom_layout(const NodeClass& nodes, const Stack& stack) {
  const std::string name = nodes.value(mig_config_label).value;
  return first_where(stack.mig_configs, [&](const MigConfig& each) { return each.name == name; });
}

/// The name of the built-in layout that a pool object or a label asks for; empty if none does.
Located<std::string> built_in_layout(const NodeClass& nodes) {
  if (nodes.mig) return {"MIG", nodes.mig.span};
  if (Located<std::string> size = nodes.value(gke_partition_label); !size.value.empty()) return size;
  Located<std::string> name = nodes.value(mig_config_label);
  if (name.value == "all-disabled" || !name.value.starts_with("all-")) return {};
  return name;
}

/// On how many GPUs of a node the layout is made; unknown unless it is sure to be the one that applies.
std::optional<int64_t> gpus_with(const MigLayout& layout, const NodeClass& nodes, const MigConfig* custom) {
  const MigConfig::Entry* entry = nullptr;
  if (custom != nullptr) {
    entry = first_where(custom->entries, [&](const auto& each) { return each.span == layout.span; });
  }
  if (nodes.models.size() != 1 && (entry == nullptr || entry->is_filtered)) return std::nullopt;
  return entry != nullptr && entry->devices ? entry->devices : nodes.gpus;
}

}  // namespace

std::optional<int64_t> times(std::optional<int64_t> one, std::optional<int64_t> other) {
  if (!one || !other || *one > largest_count || *other > largest_count) return std::nullopt;
  return *one * *other;
}

std::vector<MigLayout> mig_layouts_of(const NodeClass& nodes, const Stack& stack) {
  const auto model = [&] {
    return Evidence{nodes.product.span, format("{} has {}", nodes.source.title, nodes.product.value)};
  };
  std::vector<MigLayout> layouts;
  if (const MigConfig* custom = custom_layout(nodes, stack)) {
    for (const MigConfig::Entry& entry : custom->entries) {
      if (!entry.enabled || !entry.applies_to(nodes.models)) continue;
      const catalog::GpuModels& models = nodes.models.empty() ? entry.models : nodes.models;
      layouts.push_back({custom->holder, custom->name, entry.span, entry.cut, 1, models, model()});
    }
    return layouts;
  }
  const Located<std::string> name = built_in_layout(nodes);
  if (name.value.empty()) return {};
  const auto add = [&](catalog::MigCut cut) {
    layouts.push_back({nodes.source.object, name.value, name.span, std::move(cut), 1, nodes.models, model()});
  };
  for (const catalog::GpuModel* each : nodes.models) {
    if (catalog::MigCut cut = catalog::built_in_cut(*each, name.value); !cut.empty()) add(std::move(cut));
  }
  if (layouts.empty()) {
    const std::string profile = catalog::mig_profile_in(name.value);
    add(profile.empty() ? catalog::MigCut() : catalog::MigCut{{profile, 1}});
  }
  return layouts;
}

Evidence mig_evidence(const NodeClass& nodes, const Stack& stack) {
  const char* text = "each GPU there is cut into MIG instances";
  if (const auto size = nodes.value(gke_partition_label); !size.value.empty()) return {size.span, text};
  if (contains(nodes.product.value, "-MIG-")) return {nodes.product.span, text};
  const Located<std::string> name = nodes.value(mig_config_label);
  bool is_on = !is_one_of(name.value, {"", "all-disabled"});
  if (custom_layout(nodes, stack) != nullptr) is_on = !mig_layouts_of(nodes, stack).empty();
  const bool is_able =
      nodes.models.empty() || any_of(nodes.models, [](const catalog::GpuModel* each) { return each->has_mig; });
  return is_on && is_able ? Evidence{name.span, text} : nodes.mig;
}

Evidence uneven_mig_layout(const NodeClass& nodes, const Stack& stack) {
  const char* several = "is cut into several MIG profiles";
  for (const MigLayout& layout : mig_layouts_of(nodes, stack)) {
    if (layout.cut.size() > 1) return {layout.span, several};
  }
  const MigConfig* custom = custom_layout(nodes, stack);
  if (custom == nullptr) return {};
  const MigConfig::Entry* first = nullptr;
  int64_t cut_gpus = 0;
  bool names_whole_gpus = false;
  for (const MigConfig::Entry& entry : custom->entries) {
    if (!entry.applies_to(nodes.models)) continue;
    // Entries for different models may be meant for different nodes.
    if (entry.is_filtered && nodes.models.size() != 1) return {};
    names_whole_gpus = names_whole_gpus || (!entry.enabled && entry.devices);
    if (!entry.enabled || entry.cut.empty()) continue;
    if (!entry.devices) return {};
    if (first == nullptr) first = &entry;
    if (first->cut[0].profile != entry.cut[0].profile && cut_gpus < nodes.gpus.value_or(largest_count)) {
      return {entry.span, several};
    }
    cut_gpus += *entry.devices;
  }
  const bool leaves_some_whole = nodes.gpus ? cut_gpus < *nodes.gpus : names_whole_gpus;
  if (first == nullptr || !leaves_some_whole) return {};
  return {first->span, "has MIG on for only some of its GPUs"};
}

bool keeps_whole_gpus(const NodeClass& nodes, const Stack& stack) {
  const MigConfig* custom = custom_layout(nodes, stack);
  if (custom == nullptr) return !nodes.value(mig_config_label).value.starts_with("all-") && !nodes.mig;
  return !any_of(custom->entries, [&](const MigConfig::Entry& each) {
    return each.enabled && !each.devices && each.applies_to(nodes.models);
  });
}

std::optional<std::vector<Offer>> mig_instances(const NodeClass& nodes, const Stack& stack) {
  if (nodes.value(mig_config_label).value == "all-enabled") return std::vector<Offer>();
  const std::vector<MigLayout> layouts = mig_layouts_of(nodes, stack);
  if (all_of(layouts, [](const MigLayout& each) { return each.cut.empty(); })) return std::nullopt;
  std::vector<Offer> offers;
  for (const MigLayout& layout : layouts) {
    const std::optional<int64_t> gpus = gpus_with(layout, nodes, custom_layout(nodes, stack));
    for (const auto& [profile, count] : layout.cut) {
      const std::string resource = std::string(mig_prefix) + replace_all(profile, "+", ".");
      const std::optional<int64_t> more = times(count, gpus);
      Offer* same = first_where(offers, [&](const Offer& each) { return each.resource == resource; });
      if (same == nullptr) {
        offers.push_back({.resource = resource, .count = more});
      } else if (same->count && more) {
        *same->count += *more;
      } else {
        same->count.reset();
      }
    }
  }
  return offers;
}

}  // namespace gpulint::kubernetes
