#include "kubernetes/platform/stack/mig_config.hpp"

#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

MigConfig::Entry read_mig_entry(const Node& item) {
  const Node& devices = item["mig-devices"];
  const Node& cited = devices.entries().size() == 1 ? devices.entries()[0] : devices.otherwise(item);
  MigConfig::Entry entry{.span = cited.span(),
                         .is_filtered = item["device-filter"].exists(),
                         .enabled = item["mig-enabled"].boolean() == true};
  if (item["devices"].is_list()) entry.devices = std::ssize(item["devices"].items());
  const Strings filters = item["device-filter"].texts();
  for (const std::string& filter : filters) append(entry.models, catalog::gpu_models_with_pci_id(filter));
  if (entry.models.size() < filters.size()) entry.models.clear();
  for (const Node& device : devices.entries()) {
    // `1c.3g.20gb` divides one GPU instance further, and takes no more of the card for it.
    if (!contains(device.key(), "c.") && device.integer() > 0) entry.cut.push_back({device.key(), *device.integer()});
  }
  std::sort(entry.cut.begin(), entry.cut.end(), [](const auto& a, const auto& b) { return a.profile > b.profile; });
  return entry;
}

void add_mig_configs(const Node& root, const Object& holder, std::vector<MigConfig>& configs) {
  for (const Node& named : root["mig-configs"].entries()) {
    MigConfig& config = configs.emplace_back(MigConfig{named.key(), holder.id()});
    for (const Node& item : named.items()) config.entries.push_back(read_mig_entry(item));
  }
}

void add_embedded_mig_configs(const Node& files, const Object& holder, std::vector<MigConfig>& configs,
                              Diagnostics& diagnostics) {
  for (const Node& text : files.entries()) {
    if (!contains(text.text(), "mig-configs:") || contains(text.text(), "#!")) continue;
    try {
      add_mig_configs(yaml::parse_embedded(text), holder, configs);
    } catch (const InputError& error) {
      diagnostics.skip(error.code, error.span, format("this mig-parted config cannot be read: {}", error.what()));
    }
  }
}

}  // namespace

bool MigConfig::Entry::applies_to(const catalog::GpuModels& node_models) const {
  return !is_filtered || node_models.empty() ||
         any_of(models, [&](const catalog::GpuModel* each) { return has(node_models, each); });
}

std::vector<MigConfig> read_mig_configs(const Inventory& inventory, Diagnostics& diagnostics) {
  std::vector<MigConfig> configs;
  for (const Object& object : inventory.all()) {
    if (object.release) {
      add_mig_configs(object.release->values, object, configs);
      add_embedded_mig_configs(object.release->values.at("migManager.config.data"), object, configs, diagnostics);
    } else if (object.is("", "ConfigMap")) {
      add_embedded_mig_configs(object.root["data"], object, configs, diagnostics);
    }
  }
  return configs;
}

}  // namespace gpulint::kubernetes
