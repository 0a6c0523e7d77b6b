// The blueprints of Google's Cluster Toolkit.
#include "catalog/gpus.hpp"
#include "slurm/tools/sites.hpp"

namespace gpulint::slurm {
namespace {

/// With each `$(vars.name)` that stands alone replaced.
yaml::Node with_blueprint_vars(const yaml::Node& node, const yaml::Node& vars) {
  const std::string& text = node.text();
  if (text.starts_with("$(vars.") && text.ends_with(')')) {
    const yaml::Node& value = vars[before(after(text, "."), ")")];
    return value ? substituted(value, node) : node;
  }
  if (node.children().empty()) return node;
  std::vector<yaml::Node> children;
  for (const yaml::Node& child : node.children()) children.push_back(with_blueprint_vars(child, vars));
  return node.with_children(std::move(children));
}

/// A machine type that the catalog lacks may end in its number of GPUs, as a2-highgpu-4g does.
std::optional<Pair> gres_of_toolkit_nodes(const yaml::Node& settings) {
  const std::span<const yaml::Node> accelerators = settings["guest_accelerator"].items();
  const yaml::Node& attached = accelerators.empty() ? settings["gpu"] : accelerators[0];
  if (attached["count"]) return gpu_gres_pair("", attached["count"].integer(), attached["count"].span());
  const yaml::Node& machine = settings["machine_type"];
  if (catalog::gpu_instance_type(machine.text()) == nullptr) return std::nullopt;
  const std::string_view size = after_last(machine.text(), '-');
  std::optional<int64_t> count = gpus_of_machine(machine.text());
  if (!count && size.ends_with('g')) count = parse_integer(before(size, "g"));
  return gpu_gres_pair("", count, machine.span());
}

void add_toolkit_nodes(const yaml::Node& module, const yaml::Node& settings, GeneratedFiles& files) {
  std::vector<Pair> pairs = pairs_of_entries(settings["node_conf"]);
  if (const std::optional<Pair> gres = gres_of_toolkit_nodes(settings)) add_if_absent(*gres, pairs);
  const int64_t count =
      cloud_node_count(settings["node_count_static"]) + cloud_node_count(settings["node_count_dynamic_max"]);
  files.add_named_nodes(module["id"].text(), module["id"].span(), count, pairs);
}

/// A partition gives each job nodes of its own unless `exclusive` is false.
void add_toolkit_partition(const yaml::Node& module, const yaml::Node& settings, GeneratedFiles& files) {
  const yaml::Node& name = settings["partition_name"].otherwise(module["id"]);
  std::vector<Pair> pairs = pairs_of_entries(settings["partition_conf"]);
  const yaml::Node& exclusive = settings["exclusive"];
  if (exclusive.flag() != false) {
    add_if_absent(exclusive_nodes_pair(exclusive, exclusive.otherwise(name).span()), pairs);
  }
  if (settings["is_default"].flag() == true) add_if_absent(generated_pair("Default", "YES", name.span()), pairs);
  files.add_partition(name.text(), name.span(), module["use"].texts(), pairs);
}

/// A site may replace either template.
void add_toolkit_controller(const yaml::Node& module, const yaml::Node& settings, GeneratedFiles& files) {
  const Span span = module["source"].span();
  if (!settings["slurm_conf_tpl"] && !settings["slurm_conf_template"]) add_cgroup_defaults(span, files);
  if (!settings["cgroup_conf_tpl"]) files.add_default(Role::cgroup, "ConstrainDevices=yes", span);
}

}  // namespace

std::optional<ToolSite> cluster_toolkit_site(const yaml::Node& root) {
  std::optional<ToolSite> site;
  for (const yaml::Node& group : root["deployment_groups"].items()) {
    for (const yaml::Node& module : group["modules"].items()) {
      const std::string_view source = before(module["source"].text(), "?");
      if (!contains(source, "schedmd-slurm-gcp") || module["id"].text().empty()) continue;
      if (!site) {
        site = ToolSite{"Cluster Toolkit", module["source"].span()};
        site->files.add_file(Role::config, site->span);
      }
      const yaml::Node settings = with_blueprint_vars(module["settings"], root["vars"]);
      if (source.ends_with("-nodeset") || source.ends_with("-node-group")) {
        add_toolkit_nodes(module, settings, site->files);
      }
      if (source.ends_with("-partition")) add_toolkit_partition(module, settings, site->files);
      if (source.ends_with("-controller")) add_toolkit_controller(module, settings, site->files);
    }
  }
  return site;
}

}  // namespace gpulint::slurm
