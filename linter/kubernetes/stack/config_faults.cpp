#include "kubernetes/stack/config_faults.hpp"

#include "kubernetes/pools/offers.hpp"

namespace gpulint::kubernetes {
namespace {

Fault missing_profile(const std::string& object, const Located<std::string>& name, const char* chooser,
                      const Plugin& plugin) {
  Strings names;
  for (const Profile& profile : plugin.profiles ? std::span(*plugin.profiles) : std::span<const Profile>())
    names.push_back(profile.name);
  return Fault(object)
      .about(chooser)
      .at(name.span, "the {} names the device plugin config `{}`, which does not exist", chooser, name.value)
      .see(plugin.profiles->front().span, "the configs are {}", prose_list(names))
      .harm("the plugin has no fallback for that, so those nodes advertise no GPUs")
      .help("did you mean `{}`?", nearest(name.value, names));
}

bool names_no_profile(const Located<std::string>& name, const Plugin& plugin) {
  return !name.value.empty() && !yaml::is_placeholder(name.value) && plugin.profiles && !plugin.profiles->empty() &&
         !plugin.is_implied && plugin.profile_named(name.value) == nullptr;
}

void judge_profile(const Plugin& plugin, const Profile& profile, bool is_used, bool nodes_known, Facts& facts) {
  std::vector<Fault> refused = profile.refused;
  const Located<std::string> strategy = plugin.strategy_under(&profile);
  const Sharing* mps =
      first_where(profile.sharing, [](const Sharing& each) { return each.mechanism == Mechanism::mps; });
  if (mps != nullptr && strategy.value == "mixed") {
    refused.emplace_back(profile.holder)
        .about(profile.name + "/migStrategy")
        .at(mps->span, "the device plugin config `{}` uses MPS under the MIG strategy `mixed`", profile.name)
        .because(strategy.span, "the strategy is set here{}",
                 strategy.span == profile.mig_strategy.span ? "" : ", for every config")
        .harm("the plugin refuses to start with both, even on a node with MIG off")
        .help("use time-slicing, or leave the strategy out of the stack and set `flags.migStrategy` in each config");
  }
  for (Fault& fault : refused)
    facts.refused_configs.push_back(
        fault.assuming(doubt_if(!is_used && !plugin.is_implied, Doubt::unseen_profile_label)));
  append(facts.ignored_settings, profile.ignored);
  if (is_used || profile.sharing.empty() || plugin.is_implied) return;
  facts.ignored_settings.emplace_back(profile.holder, doubt_if(!nodes_known, Doubt::unseen_nodes))
      .about(profile.name)
      .rated(Severity::note)
      .at(profile.span, "nothing in the input selects the device plugin config `{}`", profile.name)
      .harm("no GPU is shared that way until something does")
      .help("make it the default, or label nodes with {}={}", profile_label, profile.name);
}

void add_mig_layouts(const std::vector<NodeClass>& machines, Cluster& cluster, Facts& facts) {
  std::set<std::pair<std::string, std::string>> chosen;
  std::set<std::tuple<const SourceFile*, uint32_t, catalog::GpuModels>> seen;
  for (const NodeClass& machine : machines) {
    std::vector<MigLayout> layouts =
        machine.is_assumed() ? std::vector<MigLayout>() : mig_layouts_of(machine, facts.stack);
    const bool is_single =
        machine.plugin != nullptr && machine.plugin->strategy_under(profile_of(machine)).value == "single";
    if (is_single && any_of(layouts, [](const MigLayout& each) { return each.cut.size() > 1; })) {
      facts.refused_configs.emplace_back(machine.source.object)
          .about(mig_config_label)
          .at(machine.value(mig_config_label).span, "{} is cut into several MIG profiles under the strategy `single`",
              machine.source.title)
          .harm("the plugin refuses to start, so the node advertises no GPUs")
          .help("set the MIG strategy to `mixed`, or use one profile throughout");
    }
    const Profile* profile = is_single && !layouts.empty() ? profile_of(machine) : nullptr;
    if (profile != nullptr &&
        any_of(profile->sharing, [](const Sharing& each) { return each.mechanism == Mechanism::mps; })) {
      facts.refused_configs.emplace_back(machine.source.object)
          .about(profile->name)
          .at(machine.value(mig_config_label).span.otherwise(machine.source.span),
              "{} is cut into MIG instances, and its config `{}` uses MPS", machine.source.title, profile->name)
          .because(profile->sharing[0].span, "MPS is set here")
          .harm("the plugin runs MPS only on whole GPUs, so the node advertises none")
          .help("share the instances with `timeSlicing`, or switch MIG off on this node");
    }
    for (MigLayout& layout : layouts) {
      chosen.emplace(layout.object, layout.name);
      if (seen.emplace(layout.span.file, layout.span.begin, layout.models).second)
        cluster.mig_layouts.push_back(std::move(layout));
    }
  }
  for (const MigConfig& config : facts.stack.mig_configs) {
    for (const MigConfig::Entry& entry :
         chosen.contains({config.holder, config.name}) ? std::span<const MigConfig::Entry>() : config.entries) {
      if (entry.enabled)
        cluster.mig_layouts.push_back({config.holder, config.name, entry.span, entry.cut, 1, entry.models});
    }
  }
}

}  // namespace

void judge_configs(const std::vector<NodeClass>& machines, const Demand& demand, Cluster& cluster, Facts& facts) {
  std::set<const Profile*> used;
  for (const NodeClass& machine : machines) {
    if (machine.plugin == nullptr || machine.doubts.confidence() == Confidence::possible) continue;
    used.insert(profile_of(machine));
    if (const auto name = machine.value(profile_label); names_no_profile(name, *machine.plugin)) {
      facts.refused_configs.push_back(missing_profile(machine.source.object, name, "node label", *machine.plugin));
    }
  }
  for (const Plugin& plugin : facts.stack.plugins) {
    if (names_no_profile(plugin.default_name, plugin))
      facts.refused_configs.push_back(missing_profile(plugin.object, plugin.default_name, "default", plugin));
    for (const Profile& profile : plugin.profiles ? std::span(*plugin.profiles) : std::span<const Profile>()) {
      const bool is_used = used.contains(&profile) || &profile == plugin.default_profile() ||
                           demand.selects(profile_label, profile.name);
      judge_profile(plugin, profile, is_used, cluster.pools_complete, facts);
    }
  }
  add_mig_layouts(machines, cluster, facts);
}

}  // namespace gpulint::kubernetes
