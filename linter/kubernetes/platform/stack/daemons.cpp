// Each chart's defaults are written here as the part of a pod spec that they make. Their source is the chart's
// values.yaml: gpu-operator 26.7.0, nvidia-device-plugin 0.20.0, dra-driver-nvidia-gpu 0.5.0 and hami 2.10.0.
#include "kubernetes/platform/stack/daemons.hpp"

#include "catalog/advisories.hpp"
#include "catalog/kinds.hpp"
#include "kubernetes/platform/stack/stack.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

Node map_of_texts(std::initializer_list<std::pair<const char*, const char*>> entries, Span span) {
  Node map = Node::map({}, span);
  for (const auto& [key, text] : entries) map = map.with(Node::scalar(text, span).keyed(key, span));
  return map;
}

/// A toleration of the taint nvidia.com/gpu, with this value or with any.
Node gpu_tolerations(Span span, const char* value = nullptr) {
  const Node any = map_of_texts({{"key", "nvidia.com/gpu"}, {"operator", "Exists"}, {"effect", "NoSchedule"}}, span);
  return Node::list({value != nullptr ? any.without("operator").with("value", Node::scalar(value, span)) : any}, span);
}

/// The affinity for nodes on which discovery has found an NVIDIA card, or that are labelled so by hand. Each of its
/// terms starts with `further_tests`.
Node discovered_affinity(Span span, const std::vector<Node>& further_tests = {}) {
  std::vector<Node> terms;
  for (const char* key : {"feature.node.kubernetes.io/pci-10de.present", "nvidia.com/gpu.present"}) {
    std::vector<Node> tests = further_tests;
    tests.push_back(map_of_texts({{"key", key}, {"operator", "In"}, {"values", "true"}}, span));
    terms.push_back(Node().with("matchExpressions", Node::list(std::move(tests), span)));
  }
  return Node().with_at("nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
                        Node::list(std::move(terms), span));
}

/// A test that the node does not turn off this operand of the operator, or all its `operands`.
Node lacks_opt_out(const char* name, Span span) {
  const std::string key = format("nvidia.com/gpu.deploy.{}", name);
  const Node values = Node::list({Node::scalar("false", span), Node::scalar("pre-installed", span)}, span);
  return map_of_texts({{"key", key.c_str()}, {"operator", "NotIn"}}, span).with("values", values);
}

/// `prefix` leads to the part of the settings that places the pod. As in Helm, maps merge and lists replace.
Daemon chart_daemon(Daemon::Role role, const Object& object, const std::string& prefix, const Node& defaults) {
  const Node& settings = object.release ? object.release->values : object.spec();
  Node stated = Node::map({}, object.span);
  for (const char* key : {"tolerations", "nodeSelector", "affinity"}) {
    if (const Node& own = settings.at(prefix + key); own.exists()) stated = stated.with(own);
  }
  Daemon daemon{role, &object, merge_values(defaults, stated), prefix + "tolerations"};
  daemon.tolerations_span = stated["tolerations"].span().otherwise(object.span);
  daemon.selector_span = stated["nodeSelector"].otherwise(stated["affinity"]).span();
  // Another file of values may be laid over a loose one.
  if (object.release && object.release->chart.empty()) {
    daemon.doubts = stated["tolerations"] ? Doubts(Doubt::chart_values) : Doubts(Doubt::unseen_settings, object.span);
  }
  return daemon;
}

/// The operator labels each node that discovery finds for its operands, unless the node says otherwise.
Daemon operand(Daemon::Role role, const Object& object, const char* name) {
  const Span span = object.span;
  Daemon daemon = chart_daemon(role, object, "daemonsets.", Node::map({}, span));
  const Node affinity = discovered_affinity(span, {lacks_opt_out("operands", span), lacks_opt_out(name, span)});
  const Node own = daemon.spec["tolerations"];
  const bool is_stated = own.is_placeholder() || !own.items().empty();
  daemon.spec = Node().with("tolerations", is_stated ? own : gpu_tolerations(span)).with("affinity", affinity);
  daemon.selector_span = {};
  return daemon;
}

void add_operator_daemons(const Object& object, std::vector<Daemon>& all) {
  const Node& settings = operator_settings(object);
  const Node& uses_crd =
      settings.at("driver.nvidiaDriverCRD.enabled").otherwise(settings.at("driver.useNvidiaDriverCRD"));
  const bool has_driver_objects = uses_crd.boolean() == true;
  if (runs_device_plugin(object)) all.push_back(operand(Daemon::Role::device_plugin, object, "device-plugin"));
  if (has_cluster_policy(object) && settings.at("driver.enabled").boolean() != false && !has_driver_objects) {
    all.push_back(operand(Daemon::Role::driver, object, "driver"));
  }
  if (object.release && settings.at("nfd.enabled").boolean() != false) {
    all.push_back(chart_daemon(Daemon::Role::discovery, object, "node-feature-discovery.worker.",
                               Node().with("tolerations", gpu_tolerations(object.span))));
  }
}

void add_plugin_chart_daemons(const Object& object, std::vector<Daemon>& all) {
  const Node& values = object.release->values;
  const catalog::Version release = catalog::parse_version(object.release->version.value);
  Node defaults = Node().with("tolerations", gpu_tolerations(object.span));
  if (release.empty() || release >= catalog::Version{0, 15}) {
    defaults = defaults.with("affinity", discovered_affinity(object.span));
  }
  if (runs_device_plugin(object)) all.push_back(chart_daemon(Daemon::Role::device_plugin, object, "", defaults));
  if (values.at("nfd.enabled").otherwise(values.at("gfd.enabled")).boolean() == true) {
    all.push_back(chart_daemon(Daemon::Role::discovery, object, "nfd.worker.",
                               Node().with("tolerations", gpu_tolerations(object.span, "present"))));
  }
}

Daemon hami_daemon(const Object& object) {
  const Node& own = object.release->values["devicePlugin"];
  const Node& stated = own["nvidiaNodeSelector"].otherwise(own["nvidianodeSelector"]);
  const Node usual = map_of_texts({{"gpu", "on"}}, object.span);
  Daemon daemon = chart_daemon(Daemon::Role::hami, object, "devicePlugin.", Node::map({}, object.span));
  daemon.spec = daemon.spec.with("nodeSelector", stated ? merge_values(usual, stated) : usual);
  daemon.selector_span = stated.span();
  return daemon;
}

void add_other_chart_daemons(const Object& object, std::vector<Daemon>& all) {
  const Node& values = object.release->values;
  const std::string_view chart = catalog::stack_component_of_chart(object.release->chart);
  if (chart == "hami" && values.at("devicePlugin.enabled").boolean() != false) all.push_back(hami_daemon(object));
  if (chart == "discovery" && values.at("worker.enable").boolean() != false) {
    all.push_back(chart_daemon(Daemon::Role::discovery, object, "worker.", Node::map({}, object.span)));
  }
  // Without the override the chart refuses to install its GPU part.
  if (is_dra_release(object) && values["gpuResourcesEnabledOverride"].flag() == true) {
    const Node defaults =
        Node().with("tolerations", gpu_tolerations(object.span)).with("affinity", discovered_affinity(object.span));
    all.push_back(chart_daemon(Daemon::Role::dra_driver, object, "kubeletPlugin.", defaults));
  }
}

std::optional<Daemon::Role> role_of_daemon_set(const Object& object) {
  if (plugin_container(object)) return Daemon::Role::device_plugin;
  if (dra_container(object)) return Daemon::Role::dra_driver;
  for (const Node& container : object.spec().at("template.spec.containers").items()) {
    const std::string& image = container["image"].text();
    const Strings command = container["command"].texts();
    if (contains(image, "projecthami/hami") && has(command, "nvidia-device-plugin")) return Daemon::Role::hami;
    if (contains(image, "node-feature-discovery") && has(command, "nfd-worker")) return Daemon::Role::discovery;
  }
  return std::nullopt;
}

void add_written_daemon(const Object& object, std::vector<Daemon>& all) {
  const std::optional<Daemon::Role> role = role_of_daemon_set(object);
  if (!role) return;
  const Node& spec = object.spec().at("template.spec");
  all.push_back({.role = *role,
                 .holder = &object,
                 .spec = spec,
                 .tolerations_span = spec["tolerations"].span().otherwise(object.span),
                 .selector_span = spec["nodeSelector"].otherwise(spec["affinity"]).span()});
}

/// How near to what runs a form is; lower is nearer.
int distance_of(const Daemon& daemon) {
  const Object& holder = *daemon.holder;
  if (holder.release) return holder.release->chart.empty() ? 3 : 2;
  return holder.kind == "DaemonSet" ? 0 : 1;
}

/// Whether the two may be forms of one daemon, of which the first is nearer to what runs.
bool is_nearer_form(const Daemon& one, const Daemon& other) {
  const std::string& own_space = one.holder->name_space;
  const std::string& other_space = other.holder->name_space;
  const bool may_share_space = own_space == other_space || own_space.empty() || other_space.empty();
  return one.role == other.role && may_share_space && distance_of(one) < distance_of(other);
}

}  // namespace

const char* Daemon::title() const {
  constexpr std::array titles{"the device plugin", "the DRA driver", "HAMi's device plugin", "the driver",
                              "the node-feature-discovery worker"};
  return titles[static_cast<size_t>(role)];
}

std::vector<Daemon> read_daemons(const Inventory& inventory) {
  std::vector<Daemon> all;
  for (const Object& object : inventory.all()) {
    const std::optional<StackView> view = stack_view(object);
    if (object.is("apps", "DaemonSet")) {
      add_written_daemon(object, all);
    } else if (view && is_gpu_operator(object)) {
      add_operator_daemons(object, all);
    } else if (view) {
      add_plugin_chart_daemons(object, all);
    } else if (object.release) {
      add_other_chart_daemons(object, all);
    }
    if (operator_dra_settings(object)) all.push_back(operand(Daemon::Role::dra_driver, object, "dra-driver"));
  }
  // Values beside what they render are one daemon, of which the nearer form counts.
  std::vector<Daemon> nearest_forms;
  for (Daemon daemon : all) {
    const auto outranks_it = [&](const Daemon& other) { return is_nearer_form(other, daemon); };
    daemon.doubts |= doubt_if(daemon.holder->partial, Doubt::partial_workload, daemon.holder->span);
    if (!any_of(all, outranks_it)) nearest_forms.push_back(std::move(daemon));
  }
  return nearest_forms;
}

}  // namespace gpulint::kubernetes
