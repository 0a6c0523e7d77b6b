// The device plugin, as a ClusterPolicy, a DaemonSet or a chart's values describe it.
#include "catalog/advisories.hpp"
#include "catalog/kinds.hpp"
#include "kubernetes/stack/stack.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// NVIDIA's image, or a mirror of it.
bool is_plugin_image(std::string_view image) {
  return catalog::stack_component_of_image(image) == "device-plugin" ||
         (contains(image, "nvidia") && contains(after_last(image, '/'), "k8s-device-plugin"));
}

/// The chart's feature discovery and MPS control DaemonSets run the plugin's image too, with other commands.
const Node* plugin_container(const Object& object) {
  if (!object.is("apps", "DaemonSet")) return nullptr;
  for (const Node& container : object.spec().at("template.spec.containers").items()) {
    const std::string command = join(container["command"].texts(), " ");
    if (is_plugin_image(container["image"].text()) && (command.empty() || contains(command, "nvidia-device-plugin")))
      return &container;
  }
  return nullptr;
}

bool has_operator_values(const Node& values) {
  return values.at("devicePlugin.config") || (values.at("mig.strategy") && !values["flags"]) ||
         values["migManager"].is_map() ||
         (values["toolkit"].is_map() &&
          (values["driver"].is_map() || values["devicePlugin"].is_map() || values["cdi"].is_map())) ||
         values["sandboxWorkloads"].is_map();
}

bool has_plugin_values(const Node& values) {
  const auto is_config = [](const Node& entry) {
    return is_sharing_config(entry.text()) || contains(entry.text(), "migStrategy");
  };
  return any_of(values.at("config.map").entries(), is_config) || values["migStrategy"].exists() ||
         values["deviceListStrategy"].exists();
}

bool is_operator(const Object& object) {
  if (!object.release) return object.is("nvidia.com", "ClusterPolicy");
  const Release& release = *object.release;
  return release.chart.empty() ? has_operator_values(release.values)
                               : catalog::stack_component_of_chart(release.chart) == "operator";
}

Node setting(const Node& container, std::string_view variable, std::string_view flag) {
  for (const char* list : {"command", "args"}) {
    for (const Node& word : container[list].items()) {
      if (!flag.empty() && word.text().starts_with(flag)) return word.with_text(std::string(after(word.text(), "=")));
    }
  }
  return container["env"].named(variable)["value"];
}

void read_profiles(const Node& data, const std::string& holder, Plugin& plugin) {
  const catalog::Version version = catalog::parse_version(plugin.version.value);
  plugin.profiles.emplace();
  for (const Node& entry : data.entries())
    plugin.profiles->push_back(read_profile(entry, holder, version.empty() || version >= catalog::Version{0, 20}));
  std::sort(plugin.profiles->begin(), plugin.profiles->end(),
            [](const Profile& a, const Profile& b) { return a.name < b.name; });
}

Node read_operator_plugin(const Object& object, Plugin& plugin) {
  const Node& settings = operator_settings(object);
  const Node& own = settings["devicePlugin"];
  plugin.config_name = own.at("config.name").located();
  plugin.default_name = own.at("config.default").located();
  plugin.mig_strategy = own["env"].named("MIG_STRATEGY")["value"].otherwise(settings.at("mig.strategy")).located();
  if (plugin.mig_strategy.value.empty() && object.release && !object.release->chart.empty())
    plugin.mig_strategy = {"single", object.span};
  plugin.device_list = split(own["env"].named("DEVICE_LIST_STRATEGY")["value"].text(), ",");
  plugin.version = own["version"].located();
  if (plugin.version.value.empty() && object.release)
    plugin.version.value =
        catalog::shipped_with_operator(catalog::parse_version(object.release->version.value), "device-plugin");
  return own.at("config.create").boolean() == true ? own.at("config.data") : Node();
}

Node read_chart_plugin(const Release& release, Plugin& plugin) {
  const Node& values = release.values;
  plugin.config_name = values.at("config.name").located();
  plugin.default_name = values.at("config.default").located();
  plugin.fallbacks = values.at("config.fallbackStrategies") ? values.at("config.fallbackStrategies").texts()
                                                            : Strings{"named", "single"};
  plugin.mig_strategy = values["migStrategy"].located();
  plugin.device_list = split(values["deviceListStrategy"].text(), ",");
  plugin.version = values.at("image.tag").text().empty() ? release.version : values.at("image.tag").located();
  plugin.node_selector = read_label_map(values["nodeSelector"]);
  return values.at("config.map");
}

void read_daemon_set_plugin(const Object& object, Plugin& plugin) {
  const Node& spec = object.spec().at("template.spec");
  const Node& container = *plugin_container(object);
  plugin.mig_strategy = setting(container, "MIG_STRATEGY", "--mig-strategy=").located();
  plugin.device_list = split(setting(container, "DEVICE_LIST_STRATEGY", "--device-list-strategy=").text(), ",");
  plugin.version = {std::string(after_last(before(container["image"].text(), "@"), ':')), container["image"].span()};
  plugin.node_selector = read_label_map(spec["nodeSelector"]);
  for (const Node& volume : spec["volumes"].items()) {
    if (volume.at("configMap.name") && (plugin.config_name.value.empty() || contains(volume["name"].text(), "config")))
      plugin.config_name = volume.at("configMap.name").located();
  }
  const Node file = setting(container, "CONFIG_FILE", "--config-file=");
  plugin.default_name = {std::string(after_last(file.text(), '/')), file.span()};
  plugin.fallbacks = {"single"};
  for (const char* list : {"initContainers", "containers"}) {
    for (const Node& manager : spec[list].items()) {
      if (!has(manager["command"].texts(), "config-manager")) continue;
      plugin.default_name = setting(manager, "DEFAULT_CONFIG", "").located();
      plugin.fallbacks = split(setting(manager, "FALLBACK_STRATEGIES", "").text(), ",");
      return;
    }
  }
  // Without the config manager the file's name is a path in the container, which a mount may have changed.
  plugin.fallbacks.push_back("file:" + std::exchange(plugin.default_name, {}).value);
}

}  // namespace

const Node& operator_settings(const Object& object) {
  static const Node none;
  return !is_operator(object) ? none : object.release ? object.release->values : object.spec();
}

std::optional<StackView> stack_view(const Object& object) {
  if (!object.release) {
    if (plugin_container(object) != nullptr) return StackView::daemon_set;
    return is_operator(object) ? std::optional(StackView::cluster_policy) : std::nullopt;
  }
  const Release& release = *object.release;
  if (release.chart.empty())
    return has_operator_values(release.values) || has_plugin_values(release.values) ? std::optional(StackView::values)
                                                                                    : std::nullopt;
  return is_one_of(catalog::stack_component_of_chart(release.chart), {"operator", "device-plugin"})
             ? std::optional(StackView::release)
             : std::nullopt;
}

bool runs_device_plugin(const Object& object) {
  return (object.release ? object.release->values : object.spec()).at("devicePlugin.enabled").boolean() != false;
}

const Profile* Plugin::profile_named(std::string_view name) const {
  return profiles ? first_where(*profiles, [&](const Profile& each) { return each.name == name; }) : nullptr;
}

const Profile* Plugin::default_profile() const {
  if (!default_name.value.empty()) return profile_named(default_name.value);
  for (const std::string& fallback : fallbacks) {
    if (const Profile* named = profile_named(fallback == "named" ? "default" : after(fallback, "file:"))) return named;
    if (fallback == "single" && profiles && profiles->size() == 1) return profiles->data();
  }
  return nullptr;
}

Located<std::string> Plugin::strategy_under(const Profile* profile) const {
  const Located<std::string>& stated =
      mig_strategy.value.empty() && profile != nullptr ? profile->mig_strategy : mig_strategy;
  if (!stated.value.empty()) return yaml::is_placeholder(stated.value) ? Located<std::string>() : stated;
  const bool is_whole =
      profiles && !is_implied && !object.starts_with("Values/") && !object.starts_with("ClusterPolicy/");
  return is_whole ? Located<std::string>{"none", span} : Located<std::string>();
}

Plugin read_plugin(const Object& object, StackView view, const Objects& objects, Diagnostics& diagnostics) {
  Plugin plugin{view == StackView::cluster_policy ? object.cluster_id() : object.id(), object.span};
  Node data;
  if (view == StackView::daemon_set) {
    read_daemon_set_plugin(object, plugin);
  } else {
    data = is_operator(object) ? read_operator_plugin(object, plugin) : read_chart_plugin(*object.release, plugin);
  }
  const Object* config = objects.find("ConfigMap", plugin.config_name.value, object.name_space);
  if (config == nullptr) config = objects.find("ConfigMap", plugin.config_name.value);
  if (!data.entries().empty() || plugin.config_name.value.empty()) {
    read_profiles(data, plugin.object, plugin);
  } else if (config != nullptr) {
    read_profiles(config->root["data"], config->id(), plugin);
  } else {
    diagnostics.skip(
        plugin.config_name.span,
        format("the ConfigMap {} is not in the input, so how GPUs are shared is unknown", plugin.config_name.value));
  }
  return plugin;
}

std::vector<Plugin> implied_plugins(const Objects& objects) {
  std::vector<Plugin> plugins;
  for (const Object* object : objects.all()) {
    const bool is_bare_file =
        object->is_values() && (object->root.at("sharing.timeSlicing") || object->root.at("sharing.mps"));
    const auto shares = [](const Node& entry) { return is_sharing_config(entry.text()); };
    if (!is_bare_file && !(object->is("", "ConfigMap") && any_of(object->root["data"].entries(), shares))) continue;
    Plugin& plugin = plugins.emplace_back(Plugin{.object = object->id(), .span = object->span, .is_implied = true});
    read_profiles(is_bare_file ? Node().with(object->root.keyed(object->name, object->span)) : object->root["data"],
                  object->id(), plugin);
  }
  return plugins;
}

}  // namespace gpulint::kubernetes
