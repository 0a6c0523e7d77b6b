// The GPU Operator, as a ClusterPolicy or its chart's values describe it. plugin.cpp reads its device plugin.
#include "catalog/advisories.hpp"
#include "kubernetes/platform/stack/stack.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The chart's version, or what a rendered ClusterPolicy says of it.
Located<std::string> operator_version(const Object& object) {
  const Node& own = operator_settings(object).at("operator.version");
  if (object.release) return own.text().empty() ? object.release->version : own.located();
  return object.root.at("metadata.labels")["app.kubernetes.io/version"].located();
}

/// A range that keeps out the newest release stands for the last one that it takes, since the earlier ones are no
/// safer. One that is open says nothing of what is running.
Located<std::string> advised_version(const Object& object) {
  Located<std::string> version = operator_version(object);
  const bool is_range = object.release && !version.is_unknown && catalog::parse_version(version.value).size() < 3;
  if (!is_range || catalog::fits_range(catalog::operator_release_for(""), version.value)) return version;
  const catalog::Version last = catalog::operator_release_for(version.value);
  if (last.size() == 3) version.value = format("{}.{}.{}", last[0], last[1], last[2]);
  return version;
}

/// The release of the operator, from which follows the version of each component that states none.
struct OperatorRelease {
  Located<std::string> version;
  /// As in a Component.
  bool is_only_reported;
};

/// Nothing if it is not known what that release ships.
std::optional<Component> shipped_component(const char* name, const OperatorRelease& release, const Stack& stack) {
  const std::string shipped = catalog::shipped_with_operator(catalog::parse_version(release.version.value), name);
  if (shipped.empty()) return std::nullopt;
  return Component{.name = name,
                   .object = stack.object,
                   .version = {shipped, release.version.span},
                   .shipped_by = release.version.value,
                   .is_only_reported = release.is_only_reported};
}

void add_operand(const char* name, const Node& settings, const OperatorRelease& release, bool cdi, Stack& stack) {
  if (settings["enabled"].boolean() == false) return;
  const Node& list = settings["env"].named("DEVICE_LIST_STRATEGY")["value"];
  const bool through_cdi = list ? lists_cdi(split(list.text(), ",")) : cdi;
  if (!settings["version"].text().empty()) {
    stack.components.push_back({name, stack.object, settings["version"].located(), through_cdi});
  } else if (std::optional<Component> shipped = shipped_component(name, release, stack)) {
    shipped->cdi = through_cdi;
    stack.components.push_back(std::move(*shipped));
  } else if (std::string_view(name) == "toolkit") {
    stack.components.push_back({"operator", stack.object, release.version, cdi, "", release.is_only_reported});
  }
}

void add_driver(const Node& settings, const OperatorRelease& release, Stack& stack) {
  if (settings["enabled"].boolean() == false) return;
  if (!settings["version"].text().empty()) {
    stack.components.push_back({"driver", stack.object, settings["version"].located()});
    return;
  }
  if (settings.at("nvidiaDriverCRD.enabled").boolean() == true) return;
  if (std::optional<Component> shipped = shipped_component("driver", release, stack)) {
    stack.components.push_back(std::move(*shipped));
  }
}

void add_operator_components(const Object& object, bool cdi, Stack& stack) {
  const Node& settings = operator_settings(object);
  const Located<std::string> version = advised_version(object);
  const OperatorRelease release{version, !object.release || version.span != object.release->version.span};
  add_operand("toolkit", settings["toolkit"], release, cdi, stack);
  add_operand("device-plugin", settings["devicePlugin"], release, cdi, stack);
  add_operand("mig-manager", settings["migManager"], release, cdi, stack);
  add_driver(settings["driver"], release, stack);
  if (settings.at("vgpuManager.enabled").boolean() == true) {
    stack.components.push_back({"vgpu-manager", stack.object, settings.at("vgpuManager.version").located()});
  }
}

void read_toolkit(const Object& object, bool cdi_by_default, Stack& stack) {
  const Node& settings = operator_settings(object);
  const auto variable = [&](std::string_view name) -> const Node& {
    return settings.at("toolkit.env").named(name)["value"];
  };
  const Node& accepts = variable("ACCEPT_NVIDIA_VISIBLE_DEVICES_ENVVAR_WHEN_UNPRIVILEGED");
  if (!accepts.is_placeholder()) {
    stack.honours_variable = {accepts.flag().value_or(true) && stack.injects_by_nri != true,
                              accepts.otherwise(settings["toolkit"]).span().otherwise(object.span)};
  }
  if (const Node& mounts = variable("ACCEPT_NVIDIA_VISIBLE_DEVICES_AS_VOLUME_MOUNTS"); !mounts.is_placeholder()) {
    stack.honours_mounts = mounts.flag() == true && stack.injects_by_nri != true;
  }
  // The toolkit takes the first of the two that is set, and with CDI by default the operator sets the first to false.
  const Node& stated = variable("NVIDIA_RUNTIME_SET_AS_DEFAULT");
  const Node& as_default = cdi_by_default ? stated : stated.otherwise(variable("CONTAINERD_SET_AS_DEFAULT"));
  stack.is_default_runtime = as_default.flag().value_or(!cdi_by_default);
  if (stated) stack.default_runtime_doubts = {};
}

/// The release that is installed, which for a chart is the newest that fits its version. Empty if unknown.
catalog::Version installed_release(const Object& object) {
  const Located<std::string> version = operator_version(object);
  catalog::Version exact = catalog::parse_version(version.value);
  if (exact.size() >= 3 || !object.release || object.release->chart.empty() || version.is_unknown) return exact;
  return catalog::operator_release_for(version.value);
}

/// The mode of nodes that state none. From release 26.3 the chart runs its manager, and sets the mode on, by default.
Located<std::optional<ConfidentialMode>> default_confidential_mode(const Object& object,
                                                                   const catalog::Version& release) {
  const Node& sandbox = operator_settings(object)["sandboxWorkloads"];
  if (sandbox["enabled"].boolean() != true) return {ConfidentialMode::off, sandbox.span().otherwise(object.span)};
  const Node& manager = operator_settings(object)["ccManager"];
  std::optional<bool> on_by_default;
  if (object.release && !release.empty()) on_by_default = release >= catalog::Version{26, 3};
  if (manager["enabled"].boolean() == false || (!manager["enabled"] && on_by_default == false)) {
    return {ConfidentialMode::off, manager["enabled"].otherwise(sandbox).span()};
  }
  const Node& mode = manager["defaultMode"];
  const Span span = mode.otherwise(sandbox).span();
  // YAML reads a bare `on` or `off` as a boolean.
  const std::optional<bool> is_on = mode ? mode.boolean() : on_by_default;
  if (is_on) return {*is_on ? ConfidentialMode::on : ConfidentialMode::off, span};
  return {term_named<ConfidentialMode>(mode.text()), span};
}

}  // namespace

const Node& operator_settings(const Object& object) {
  static const Node none;
  if (!is_gpu_operator(object)) return none;
  return object.release ? object.release->values : object.spec();
}

void read_operator(const Object& object, Stack& stack) {
  const Node& settings = operator_settings(object);
  stack.object = object.release ? object.id() : object.cluster_id();
  stack.span = object.span;
  if (!has_cluster_policy(object)) return;
  stack.runtime_class = settings.at("operator.runtimeClass").text_or(stack.runtime_class);
  stack.injects_by_nri = settings.at("cdi.nriPluginEnabled").boolean() == true;
  // From release 25.10, with toolkit 1.18, CDI is on unless it is switched off, and NVIDIA's runtime is not the
  // default.
  const catalog::Version release = installed_release(object);
  const catalog::Version toolkit = catalog::parse_version(settings.at("toolkit.version").text());
  const bool recent = release.empty() ? toolkit >= catalog::Version{1, 18} : release >= catalog::Version{25, 10};
  const bool cdi = settings.at("cdi.enabled").boolean().value_or(recent);
  stack.cdi_runtime = cdi && (recent || settings.at("cdi.default").boolean() == true);
  const bool is_open = release.empty() && toolkit.empty() && settings.at("cdi.enabled").boolean() != false;
  stack.default_runtime_doubts = doubt_if(is_open, Doubt::operator_release, object.span);
  add_operator_components(object, cdi, stack);
  if (settings.at("toolkit.enabled").boolean() != false) read_toolkit(object, cdi && recent, stack);
  stack.confidential_mode = default_confidential_mode(object, release);
  if (const Node& sandbox = settings["sandboxWorkloads"]; sandbox["enabled"].boolean() == true) {
    const Node& workload = sandbox["defaultWorkload"];
    stack.default_workload = {workload.text_or("container"), workload.otherwise(sandbox).span()};
  }
}

}  // namespace gpulint::kubernetes
