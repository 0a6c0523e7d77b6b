#include "kubernetes/config_faults.hpp"

#include "kubernetes/platform/mig_layouts.hpp"
#include "source/spelling.hpp"

namespace gpulint::kubernetes {
namespace {

const Sharing* mps_in(const Profile& profile) {
  return first_where(profile.sharing, [](const Sharing& each) { return each.mechanism == Mechanism::mps; });
}

/// `chooser` is what gives the name: a node label, or the default.
void check_profile_name(const std::string& object, const Located<std::string>& name, const char* chooser,
                        const Plugin& plugin, Facts& facts) {
  if (name.value.empty() || name.is_unknown || !plugin.shows_all_profiles() || plugin.profiles.empty()) return;
  if (plugin.profile_named(name.value) != nullptr) return;
  Strings names;
  for (const Profile& profile : plugin.profiles) names.push_back(profile.name);
  facts.refused_configs.emplace_back(object)
      .about(chooser)
      .at(name.span, "the {} names the device plugin config `{}`, which does not exist", chooser, name.value)
      .see(plugin.profiles.front().span, "the configs are {}", prose_list(names))
      .harm("the plugin has no fallback for that, so those nodes advertise no GPUs")
      .help("did you mean `{}`?", nearest(name.value, names));
}

void judge_profile(const Plugin& plugin, const Profile& profile, bool is_used, bool nodes_known, Facts& facts) {
  std::vector<Fault> refused = profile.refused;
  const Located<std::string> strategy = plugin.strategy_under(&profile);
  if (const Sharing* mps = mps_in(profile); mps != nullptr && strategy.value == "mixed") {
    const bool is_for_all = strategy.span != profile.mig_strategy.span;
    refused.emplace_back(profile.holder)
        .about(profile.name + "/migStrategy")
        .at(mps->span, "the device plugin config `{}` uses MPS under the MIG strategy `mixed`", profile.name)
        .because(strategy.span, "the strategy is set here{}", is_for_all ? ", for every config" : "")
        .harm("the plugin refuses to start with both, even on a node with MIG off")
        .help("use time-slicing, or leave the strategy out of the stack and set `flags.migStrategy` in each config");
  }
  const bool is_idle = !is_used && !plugin.is_implied();
  for (Fault& fault : refused) {
    facts.refused_configs.push_back(fault.assuming(doubt_if(is_idle, Doubt::unseen_profile_label, profile.span)));
  }
  append(facts.ignored_settings, profile.ignored);
  if (!is_idle || profile.sharing.empty()) return;
  facts.ignored_settings.emplace_back(profile.holder, doubt_if(!nodes_known, Doubt::unseen_nodes))
      .about(profile.name)
      .rated(Severity::note)
      .at(profile.span, "nothing in the input selects the device plugin config `{}`", profile.name)
      .harm("no GPU is shared that way until something does")
      .help("make it the default, or label nodes with {}={}", profile_label, profile.name);
}

/// A default that stands alone names a key of no config: the ConfigMap itself goes under `config.name`.
void check_lone_default(const Plugin& plugin, const Inventory& inventory, Facts& facts) {
  const Located<std::string>& name = plugin.default_name;
  if (name.value.empty() || name.is_unknown) return;
  if (!plugin.config_name.value.empty() || !plugin.profiles.empty()) return;
  const std::vector<const Object*> maps = inventory.of("ConfigMap", "");
  const Object* const* meant = first_where(maps, [&](const Object* each) {
    const yaml::Node& data = each->root["data"];
    return (each->is_called(name.value) || data[name.value]) &&
           any_of(data.entries(), [](const yaml::Node& entry) { return is_sharing_config(entry.text()); });
  });
  if (meant == nullptr) return;
  facts.ignored_settings.emplace_back(plugin.object, doubt_if(plugin.view == StackView::values, Doubt::chart_values))
      .about("config.default")
      .at(name.span, "the default config `{}` has no effect, because the device plugin is given no ConfigMap",
          name.value)
      .because((*meant)->span, "nothing attaches ConfigMap {}", (*meant)->name)
      .harm("the plugin starts with no config, so no GPU is shared")
      .help("set `config.name: {}`; `config.default` chooses one of its keys", (*meant)->name);
}

/// Older cards take fewer MPS clients than the most that the config reader allows.
void check_mps_clients(const NodeClass& nodes, const Profile* profile, Facts& facts) {
  if (profile == nullptr || !profile->refused.empty()) return;
  const Sharing* mps = mps_in(*profile);
  int64_t most = 0;
  for (const catalog::GpuModel* model : nodes.models) most = std::max<int64_t>(most, model->mps_clients);
  if (mps == nullptr || most == 0 || mps->replicas <= most) return;
  facts.refused_configs.emplace_back(nodes.source.object, mps->doubts)
      .about(profile->name + "/replicas")
      .at(mps->span, "the device plugin config `{}` asks for more than the {} MPS replicas that the GPUs of {} allow",
          profile->name, most, nodes.source.title)
      .because(nodes.product.span, "it has {}", nodes.product.value)
      .harm("the MPS daemon refuses it, so those nodes advertise no GPUs")
      .help("set `replicas` to {} or fewer there", most);
}

/// Under the strategy `single` the plugin needs one MIG profile throughout, and no MPS.
void check_single_strategy(const NodeClass& nodes, const Plugin& plugin, const Stack& stack, Facts& facts) {
  const Profile* profile = profile_of(nodes, stack);
  if (nodes.is_assumed() || plugin.strategy_under(profile).value != "single") return;
  const std::vector<MigLayout> layouts = mig_layouts_of(nodes, stack);
  const Span chosen = nodes.value(mig_config_label).span;
  if (const Evidence uneven = uneven_mig_layout(nodes, stack)) {
    facts.refused_configs.emplace_back(nodes.source.object)
        .about(mig_config_label)
        .at(chosen, "{} {} under the strategy `single`", nodes.source.title, uneven.text)
        .see(uneven.span == chosen ? Span() : uneven.span, "its layout")
        .harm("the plugin refuses to start, so the node advertises no GPUs")
        .help("set the MIG strategy to `mixed`, or use one profile throughout");
  }
  if (layouts.empty() || profile == nullptr || mps_in(*profile) == nullptr) return;
  facts.refused_configs.emplace_back(nodes.source.object)
      .about(profile->name)
      .at(chosen.otherwise(nodes.source.span), "{} is cut into MIG instances, and its config `{}` uses MPS",
          nodes.source.title, profile->name)
      .because(profile->sharing[0].span, "MPS is set here")
      .harm("the plugin runs MPS only on whole GPUs, so the node advertises none")
      .help("share the instances with `timeSlicing`, or switch MIG off on this node");
}

}  // namespace

void judge_configs(const Platform& platform, Facts& facts) {
  const Stack& stack = platform.stack();
  std::set<const Profile*> used;
  for (const NodeClass& nodes : platform.node_classes()) {
    const Plugin* plugin = plugin_on(nodes, stack);
    if (plugin == nullptr || !nodes.doubts.is_firm()) continue;
    used.insert(profile_of(nodes, stack));
    check_profile_name(nodes.source.object, nodes.value(profile_label), "node label", *plugin, facts);
    check_single_strategy(nodes, *plugin, stack, facts);
    check_mps_clients(nodes, profile_of(nodes, stack), facts);
  }
  for (const Plugin& plugin : stack.plugins) {
    check_profile_name(plugin.object, plugin.default_name, "default", plugin, facts);
    check_lone_default(plugin, platform.inventory(), facts);
    for (const Profile& profile : plugin.profiles) {
      const bool is_used = used.contains(&profile) || &profile == plugin.default_profile() ||
                           platform.assumptions().selected.selects(profile_label, profile.name);
      judge_profile(plugin, profile, is_used, platform.has_all_nodes(), facts);
    }
    for (const Profile& profile : plugin.unwired) {
      facts.ignored_settings.emplace_back(profile.holder)
          .about(profile.name)
          .rated(Severity::note)
          .at(profile.span, "nothing in the input gives the sharing config `{}` to the device plugin", profile.name)
          .see(plugin.span, "the plugin is set up here")
          .harm("no GPU is shared that way, unless a script attaches it")
          .help("name its ConfigMap in the plugin's settings, or remove it");
    }
  }
}

std::vector<MigLayout> mig_layouts_in(const Platform& platform) {
  std::vector<MigLayout> all;
  std::set<std::pair<std::string, std::string>> chosen;
  std::set<std::tuple<const SourceFile*, uint32_t, catalog::GpuModels>> seen;
  for (const NodeClass& nodes : platform.node_classes()) {
    if (nodes.is_assumed()) continue;
    for (MigLayout& layout : mig_layouts_of(nodes, platform.stack())) {
      chosen.emplace(layout.object, layout.name);
      if (seen.emplace(layout.span.file, layout.span.begin, layout.models).second) all.push_back(std::move(layout));
    }
  }
  for (const MigConfig& config : platform.stack().mig_configs) {
    if (chosen.contains({config.holder, config.name})) continue;
    for (const MigConfig::Entry& entry : config.entries) {
      if (entry.enabled) all.push_back({config.holder, config.name, entry.span, entry.cut, 1, entry.models});
    }
  }
  return all;
}

}  // namespace gpulint::kubernetes
