// The device plugin, as a ClusterPolicy, a DaemonSet or a chart's values describe it.
#include "catalog/advisories.hpp"
#include "kubernetes/platform/stack/stack.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The value of a flag on the container's command line, or else of its variable. `flag` is empty if there is none.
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
  const bool mps_may_allow_several = version.empty() || version >= catalog::Version{0, 20};
  for (const Node& entry : data.entries()) {
    plugin.profiles.push_back(read_profile(entry, holder, mps_may_allow_several));
  }
  std::sort(plugin.profiles.begin(), plugin.profiles.end(),
            [](const Profile& a, const Profile& b) { return a.name < b.name; });
}

void doubt_sharing(std::vector<Profile>& profiles, const Doubts& doubts) {
  for (Profile& profile : profiles) {
    for (Sharing& each : profile.sharing) each.doubts |= doubts;
  }
}

/// Gives the configs that the settings themselves hold, by name. So does `read_chart_plugin`.
Node read_operator_plugin(const Object& object, Plugin& plugin) {
  const Node& settings = operator_settings(object);
  const Node& own = settings["devicePlugin"];
  plugin.config_name = own.at("config.name").located();
  plugin.default_name = own.at("config.default").located();
  plugin.mig_strategy = own["env"].named("MIG_STRATEGY")["value"].otherwise(settings.at("mig.strategy")).located();
  if (plugin.mig_strategy.value.empty() && object.release && !object.release->chart.empty()) {
    plugin.mig_strategy = {"single", object.span};
  }
  plugin.device_list = split(own["env"].named("DEVICE_LIST_STRATEGY")["value"].text(), ",");
  plugin.version = own["version"].located();
  if (plugin.version.value.empty() && object.release) {
    plugin.version.value =
        catalog::shipped_with_operator(catalog::parse_version(object.release->version.value), "device-plugin");
  }
  return own.at("config.create").boolean() == true ? own.at("config.data") : Node();
}

Node read_chart_plugin(const Release& release, Plugin& plugin) {
  const Node& values = release.values;
  plugin.config_name = values.at("config.name").located();
  plugin.default_name = values.at("config.default").located();
  const Node& fallbacks = values.at("config.fallbackStrategies");
  plugin.fallbacks = fallbacks ? fallbacks.texts() : Strings{"named", "single"};
  plugin.mig_strategy = values["migStrategy"].located();
  plugin.device_list = split(values["deviceListStrategy"].text(), ",");
  plugin.version = values.at("image.tag").text().empty() ? release.version : values.at("image.tag").located();
  plugin.node_selector = read_label_map(values["nodeSelector"]);
  return values.at("config.map");
}

void read_daemon_set_plugin(const Object& object, Plugin& plugin) {
  const Node& spec = object.spec().at("template.spec");
  const Node& container = plugin_container(object);
  plugin.mig_strategy = setting(container, "MIG_STRATEGY", "--mig-strategy=").located();
  plugin.device_list = split(setting(container, "DEVICE_LIST_STRATEGY", "--device-list-strategy=").text(), ",");
  plugin.version = {std::string(after_last(before(container["image"].text(), "@"), ':')), container["image"].span()};
  plugin.node_selector = read_label_map(spec["nodeSelector"]);
  for (const Node& volume : spec["volumes"].items()) {
    const Node& name = volume.at("configMap.name");
    const bool is_likelier = plugin.config_name.value.empty() || contains(volume["name"].text(), "config");
    if (name && is_likelier) plugin.config_name = name.located();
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
  plugin.file_name = std::exchange(plugin.default_name, {}).value;
}

}  // namespace

bool lists_cdi(const Strings& device_list) {
  return any_of(device_list, [](const std::string& each) { return each.starts_with("cdi-"); });
}

const Profile* Plugin::profile_named(std::string_view name) const {
  return first_where(profiles, [&](const Profile& each) { return each.name == name; });
}

const Profile* Plugin::default_profile() const {
  if (!default_name.value.empty()) return profile_named(default_name.value);
  for (const std::string& fallback : fallbacks) {
    if (fallback == "named" && profile_named("default") != nullptr) return profile_named("default");
    if (fallback == "single" && profiles.size() == 1) return profiles.data();
  }
  return profile_named(file_name);
}

Located<std::string> Plugin::strategy_under(const Profile* profile) const {
  const bool is_left_to_profile = mig_strategy.value.empty() && profile != nullptr;
  const Located<std::string>& stated = is_left_to_profile ? profile->mig_strategy : mig_strategy;
  if (stated.is_unknown) return {};
  if (!stated.value.empty()) return stated;
  // Loose values and a ClusterPolicy may leave out what their chart fills in.
  const bool is_whole = !lacks_config && (view == StackView::daemon_set || view == StackView::release);
  return is_whole ? Located<std::string>{"none", span} : Located<std::string>();
}

Plugin read_plugin(const Object& object, StackView view, const Inventory& inventory, Diagnostics& diagnostics) {
  Plugin plugin{view == StackView::cluster_policy ? object.cluster_id() : object.id(), object.span, view};
  Node data;
  if (view == StackView::daemon_set) {
    read_daemon_set_plugin(object, plugin);
  } else if (is_gpu_operator(object)) {
    data = read_operator_plugin(object, plugin);
  } else {
    data = read_chart_plugin(*object.release, plugin);
  }
  const Object* config = inventory.find("ConfigMap", plugin.config_name.value, object.name_space);
  if (config == nullptr) config = inventory.find("ConfigMap", plugin.config_name.value);
  if (!data.entries().empty() || plugin.config_name.value.empty()) {
    read_profiles(data, plugin.object, plugin);
  } else if (config != nullptr) {
    read_profiles(config->root["data"], config->id(), plugin);
    if (config->unused) doubt_sharing(plugin.profiles, {Doubt::unused_input, config->span});
  } else {
    plugin.lacks_config = true;
    diagnostics.skip(
        Unread::not_in_input, plugin.config_name.span,
        format("the ConfigMap {} is not in the input, so how GPUs are shared is unknown", plugin.config_name.value));
  }
  return plugin;
}

std::vector<Profile> unwired_profiles(const Inventory& inventory, const std::vector<Plugin>& plugins) {
  std::vector<Profile> profiles;
  for (const Object* config : inventory.of("ConfigMap", "")) {
    const auto may_use_it = [&](const Plugin& each) {
      return each.lacks_config || config->is_called(each.config_name.value);
    };
    if (any_of(plugins, may_use_it)) continue;
    for (const Node& entry : config->root["data"].entries()) {
      if (!is_sharing_config(entry.text())) continue;
      Profile profile = read_profile(entry, config->id(), /*mps_may_allow_several=*/true);
      const auto has_its_name = [&](const Plugin& each) { return each.profile_named(profile.name) != nullptr; };
      if (!profile.sharing.empty() && !any_of(plugins, has_its_name)) profiles.push_back(std::move(profile));
    }
  }
  return profiles;
}

std::vector<Plugin> implied_plugins(const Inventory& inventory) {
  std::vector<Plugin> plugins;
  const auto add = [&](const Object& holder, const Node& configs) {
    read_profiles(configs, holder.id(), plugins.emplace_back(Plugin{holder.id(), holder.span}));
    if (holder.unused) doubt_sharing(plugins.back().profiles, {Doubt::unused_input, holder.span});
  };
  const auto shares = [](const Node& entry) { return is_sharing_config(entry.text()); };
  for (const Object& object : inventory.all()) {
    if (object.is_values() && (object.root.at("sharing.timeSlicing") || object.root.at("sharing.mps"))) {
      add(object, Node().with(object.root.keyed(object.name, object.span)));
    } else if (object.is("", "ConfigMap") && any_of(object.root["data"].entries(), shares)) {
      add(object, object.root["data"]);
    }
  }
  return plugins;
}

}  // namespace gpulint::kubernetes
