#include "kubernetes/stack/mig_config.hpp"

#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

MigConfig::Entry read_mig_entry(const Node& item) {
  const Node& devices = item["mig-devices"];
  MigConfig::Entry entry{
      .span = (devices.entries().size() == 1 ? devices.entries()[0] : devices.otherwise(item)).span(),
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

}  // namespace

bool MigConfig::Entry::applies_to(const catalog::GpuModels& node_models) const {
  return !is_filtered || node_models.empty() ||
         any_of(models, [&](const catalog::GpuModel* each) { return has(node_models, each); });
}

std::vector<MigConfig> read_mig_configs(const Objects& objects, Diagnostics& diagnostics) {
  std::vector<MigConfig> configs;
  const auto read = [&](const Node& root, const Object& holder) {
    for (const Node& named : root["mig-configs"].entries()) {
      MigConfig& config = configs.emplace_back(MigConfig{named.key(), holder.id()});
      for (const Node& item : named.items()) config.entries.push_back(read_mig_entry(item));
    }
  };
  for (const Object* object : objects.all()) {
    if (!object->release && !object->is("", "ConfigMap")) continue;
    if (object->release) read(object->release->values, *object);
    for (const Node& text :
         (object->release ? object->release->values.at("migManager.config.data") : object->root["data"]).entries()) {
      try {
        if (contains(text.text(), "mig-configs:") && !contains(text.text(), "#!"))
          read(yaml::parse_embedded(text), *object);
      } catch (const InputError& error) {
        diagnostics.skip(error.span, format("this mig-parted config cannot be read: {}", error.what()));
      }
    }
  }
  return configs;
}

}  // namespace gpulint::kubernetes
