#include "kubernetes/stack/stack.hpp"

#include "catalog/advisories.hpp"
#include "catalog/kinds.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool lists_cdi(const Strings& device_list) {
  return any_of(device_list, [](const std::string& each) { return each.starts_with("cdi-"); });
}

/// The chart's version, or what a rendered ClusterPolicy says of it.
Located<std::string> operator_version(const Object& object) {
  const Node& own = operator_settings(object).at("operator.version");
  if (object.release) return own.text().empty() ? object.release->version : own.located();
  return object.root.at("metadata.labels")["app.kubernetes.io/version"].located();
}

void add_operator_components(const Object& object, bool cdi, Stack& stack) {
  const Node& settings = operator_settings(object);
  const Located<std::string> release = operator_version(object);
  for (const auto& [name, key] :
       {std::pair("toolkit", "toolkit"), {"device-plugin", "devicePlugin"}, {"mig-manager", "migManager"}}) {
    if (settings[key]["enabled"].boolean() == false) continue;
    const std::string shipped = catalog::shipped_with_operator(catalog::parse_version(release.value), name);
    const Node& list = settings[key]["env"].named("DEVICE_LIST_STRATEGY")["value"];
    const bool uses_cdi = list ? lists_cdi(split(list.text(), ",")) : cdi;
    if (!settings[key]["version"].text().empty()) {
      stack.components.push_back({name, stack.object, settings[key]["version"].located(), uses_cdi});
    } else if (!shipped.empty()) {
      stack.components.push_back({name, stack.object, {shipped, release.span}, uses_cdi, release.value});
    } else if (std::string_view(name) == "toolkit") {
      stack.components.push_back({"operator", stack.object, release, cdi});
    }
  }
  if (settings.at("vgpuManager.enabled").boolean() == true)
    stack.components.push_back({"vgpu-manager", stack.object, settings.at("vgpuManager.version").located()});
}

void read_operator(const Object& object, Stack& stack) {
  const Node& settings = operator_settings(object);
  stack.object = object.release ? object.id() : object.cluster_id();
  stack.span = object.span;
  // From release 25.10, with toolkit 1.18, CDI is on unless it is switched off, and NVIDIA's runtime is not the
  // default.
  const catalog::Version release = catalog::parse_version(operator_version(object).value);
  const catalog::Version toolkit = catalog::parse_version(settings.at("toolkit.version").text());
  const bool recent = release.empty() ? toolkit >= catalog::Version{1, 18} : release >= catalog::Version{25, 10};
  const bool cdi = settings.at("cdi.enabled").boolean().value_or(recent);
  stack.cdi_runtime = cdi && (recent || settings.at("cdi.default").boolean() == true);
  add_operator_components(object, cdi, stack);

  if (settings.at("toolkit.enabled").boolean() != false) {
    const auto variable = [&](std::string_view name) -> const Node& {
      return settings.at("toolkit.env").named(name)["value"];
    };
    const Node& accepts = variable("ACCEPT_NVIDIA_VISIBLE_DEVICES_ENVVAR_WHEN_UNPRIVILEGED");
    const bool injects_by_nri = settings.at("cdi.nriPluginEnabled").boolean() == true;
    if (!accepts.is_placeholder())
      stack.honours_variable = {accepts.flag().value_or(true) && !injects_by_nri,
                                accepts.otherwise(settings["toolkit"]).span().otherwise(object.span)};
    stack.is_default_runtime = variable("NVIDIA_RUNTIME_SET_AS_DEFAULT")
                                   .otherwise(variable("CONTAINERD_SET_AS_DEFAULT"))
                                   .flag()
                                   .value_or(!(cdi && recent));
  }
  stack.has_custom_layouts =
      !is_one_of(settings.at("migManager.config.name").text(), {"", "default-mig-parted-config"});
  const Node& sandbox = settings["sandboxWorkloads"];
  if (sandbox["enabled"].boolean() != true) {
    stack.confidential_mode = {"off", sandbox.span().otherwise(object.span)};
    return;
  }
  stack.default_workload = {sandbox["defaultWorkload"].text_or("container"),
                            sandbox["defaultWorkload"].otherwise(sandbox).span()};
  const Node& manager = settings["ccManager"];
  const std::optional<bool> on_by_default =
      object.release && !release.empty() ? std::optional(release >= catalog::Version{26, 3}) : std::nullopt;
  const Node& mode = manager["defaultMode"];
  if (manager["enabled"].boolean() == false || (!manager["enabled"] && on_by_default == false)) {
    stack.confidential_mode = {"off", manager["enabled"].otherwise(sandbox).span()};
  } else if (mode || on_by_default) {
    stack.confidential_mode = {
        mode.boolean() ? (*mode.boolean() ? "on" : "off") : mode.text_or(on_by_default == true ? "on" : "off"),
        mode.otherwise(sandbox).span()};
  }
}

void read_other_sharing(const Object& object, Stack& stack) {
  const std::string_view chart = object.release ? catalog::stack_component_of_chart(object.release->chart) : "";
  Node clients = chart == "intel-plugin"            ? object.release->values["sharedDevNum"]
                 : object.kind == "GpuDevicePlugin" ? object.spec()["sharedDevNum"]
                                                    : Node();
  for (const Node& container : object.is("apps", "DaemonSet") ? object.spec().at("template.spec.containers").items()
                                                              : std::span<const Node>()) {
    const std::span<const Node> words = container["args"].items();
    for (size_t i = 0; i < words.size(); ++i) {
      if (!contains(words[i].text(), "-shared-dev-num")) continue;
      clients = contains(words[i].text(), "=") || i + 1 == words.size()
                    ? words[i].with_text(std::string(after(words[i].text(), "=")))
                    : words[i + 1];
    }
  }
  if (clients.integer() > 1)
    stack.intel_sharing = {Mechanism::fractional,
                           {clients.span(), format("{} containers can share each Intel GPU", clients.text())},
                           "intel"};
  if (chart != "dra-driver") return;
  const Node& shares = object.release->values["consumableShares"];
  if (shares && shares.boolean() != false && !is_one_of(shares.text(), {"", "0", "1", "disabled", "none"})) {
    stack.claim_sharing = {
        Mechanism::fractional, {shares.span(), "the DRA driver lets separate claims use one device"}, "dra"};
  }
}

}  // namespace

Stack read_stack(const Objects& objects, Diagnostics& diagnostics) {
  Stack stack{.mig_configs = read_mig_configs(objects, diagnostics)};
  std::vector<std::pair<StackView, const Object*>> views;
  for (const Object* object : objects.all()) {
    if (const std::optional<StackView> view = stack_view(*object)) views.emplace_back(*view, object);
    read_other_sharing(*object, stack);
  }
  std::stable_sort(views.begin(), views.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [view, object] : views) {
    const bool is_operator = object->release
                                 ? operator_settings(*object).exists() ||
                                       catalog::stack_component_of_chart(object->release->chart) == "operator"
                                 : view == StackView::cluster_policy;
    // The same stack in a form that is further from what runs adds nothing.
    if (is_operator ? !stack.object.empty()
                    : view != views[0].first && !stack.plugins.empty() &&
                          (view == StackView::values || views[0].first == StackView::daemon_set))
      continue;
    if (is_operator) read_operator(*object, stack);
    if (!runs_device_plugin(*object) ||
        (view == StackView::daemon_set && object->owner.starts_with("ClusterPolicy/") && !stack.object.empty()))
      continue;
    const Plugin& plugin = stack.plugins.emplace_back(read_plugin(*object, view, objects, diagnostics));
    if (is_operator) continue;
    const bool cdi = lists_cdi(plugin.device_list) ||
                     (plugin.device_list.empty() && plugin.profiles &&
                      any_of(*plugin.profiles, [](const Profile& each) { return lists_cdi(each.device_list); }));
    stack.components.push_back({"device-plugin", plugin.object, plugin.version, cdi});
  }
  if (stack.plugins.empty()) stack.plugins = implied_plugins(objects);
  return stack;
}

}  // namespace gpulint::kubernetes
