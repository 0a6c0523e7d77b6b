// The roles galaxyproject.slurm and stackhpc.openhpc, and the slurm role of NVIDIA DeepOps.
#include "slurm/tools/jinja.hpp"
#include "slurm/tools/sites.hpp"

namespace gpulint::slurm {
namespace {

/// The variable's value, with a note that the site was made from it.
yaml::Node role_variable(const char* name, Jinja& jinja, ToolSite& site) {
  yaml::Node value = jinja.evaluate(name);
  if (value && !value.is_placeholder()) site.read.push_back(value.span());
  return value;
}

void add_role_settings(Role role, const yaml::Node& map, ToolSite& site) {
  for (const Pair& pair : pairs_of_entries(map)) site.files.add_line(role, pair);
}

/// Whether it is unknown, and may decide who gets which GPU. A host's address or its memory does not.
bool hides_policy(const Pair& pair) {
  return pair.unknown && contains_any(pair.key, {"name", "nodes", "gres", "allow", "deny", "exclusive", "oversubscribe",
                                                 "shared", "enforce", "tres", "plugin", "type", "flags", "private",
                                                 "preempt", "mcs", "priority", "constraindevices", "include"});
}

/// Each item is a line, which its `name_key` starts. Gives whether the list is there, and names everything outright.
bool add_role_records(Role role, const yaml::Node& list, const char* name_key, const char* line_key, ToolSite& site) {
  bool is_whole = list.is_list();
  for (const yaml::Node& item : list.items()) {
    std::vector<Pair> pairs = pairs_of_entries(item, name_key);
    const yaml::Node& name = item[name_key];
    if (name.is_scalar()) pairs.insert(pairs.begin(), generated_pair(line_key, name));
    if (pairs.empty() || any_of(pairs, hides_policy)) is_whole = false;
    // Only a line of gres.conf can do without a name.
    if (name.is_scalar() || role != Role::config) site.files.add_line_of(role, pairs);
  }
  return is_whole;
}

/// The role writes its variables out as they are, over a few defaults.
void add_galaxy_files(Jinja& jinja, ToolSite& site) {
  const yaml::Node config = role_variable("slurm_config", jinja, site);
  add_role_settings(Role::config, config, site);
  // Without `slurm_config` in sight, it may as well be in an inventory that the input lacks.
  if (config.is_map() && !config["ProctrackType"].exists()) {
    site.files.add_default(Role::config, "ProctrackType=proctrack/pgid", config.span().otherwise(site.span));
  }
  const bool has_nodes =
      add_role_records(Role::config, role_variable("slurm_nodes", jinja, site), "name", "NodeName", site);
  const bool has_partitions =
      add_role_records(Role::config, role_variable("slurm_partitions", jinja, site), "name", "PartitionName", site);
  const yaml::Node gres = role_variable("slurm_gres_config", jinja, site);
  site.is_gres_whole = add_role_records(Role::gres, gres, "NodeName", "NodeName", site);
  const yaml::Node cgroup = role_variable("slurm_cgroup_config", jinja, site);
  add_role_settings(Role::cgroup, cgroup, site);
  site.is_cgroup_whole = cgroup.is_map() && !any_of(pairs_of_entries(cgroup), hides_policy);

  const bool has_settings = config.is_map() && !config["Include"] && !config["include"] &&
                            !any_of(pairs_of_entries(config, "ClusterName"), hides_policy);
  const bool hides_other_files = (gres && !site.is_gres_whole) || (cgroup && !site.is_cgroup_whole);
  site.is_config_whole = has_settings && has_nodes && has_partitions && !hides_other_files;
}

/// The hosts of a node group are in the inventory, so one node of the group's name stands for them.
void add_openhpc_group(const yaml::Node& group, const yaml::Node& autodetect_of_all, ToolSite& site) {
  const yaml::Node& name = group["name"];
  const Pair node = generated_pair("NodeName", name);
  const yaml::Node& autodetect = group["gres_autodetect"].otherwise(autodetect_of_all);
  if (autodetect && autodetect.boolean() != false) {
    site.files.add_line(Role::gres, node, {generated_pair("AutoDetect", autodetect)});
  }
  std::vector<Pair> pairs = pairs_of_entries(group["node_params"]);
  Strings gres;
  for (const yaml::Node& item : group["gres"].items()) {
    gres.push_back(item["conf"].text());
    const Strings fields = split(item["conf"].text(), ":");
    if (fields.size() != 3) continue;
    std::vector<Pair> device{generated_pair("Name", fields[0], item.span()),
                             generated_pair("Type", fields[1], item.span())};
    if (item["file"]) device.push_back(generated_pair("File", item["file"]));
    site.files.add_line(Role::gres, generated_pair("NodeName", name.text(), item["conf"].span()), device);
  }
  if (!gres.empty()) {
    pairs.push_back(generated_pair("Gres", join(gres, ","), group["gres"].items()[0]["conf"].span()));
  } else if (autodetect.text() == "nvml" && !group["gres"]) {
    add_if_absent(gpu_gres_pair("", std::nullopt, autodetect.span()), pairs);
  }
  site.files.add_line(Role::config, node, pairs);
}

/// A partition that names no groups has the group of its own name.
void add_openhpc_partition(const yaml::Node& partition, ToolSite& site) {
  Strings groups = partition["nodegroups"].texts();
  for (const yaml::Node& group : partition["groups"].items()) groups.push_back(group["name"].text());
  if (!partition["nodegroups"] && !partition["groups"]) groups = {partition["name"].text()};
  std::vector<Pair> pairs = pairs_of_entries(partition["partition_params"]);
  const bool is_default = partition["default"].flag() != false && lower(partition["default"].text()) != "no";
  add_if_absent(generated_pair("Default", is_default ? "YES" : "NO", partition["name"].span()), pairs);
  if (partition["partition_params"].is_placeholder()) {
    pairs.push_back(generated_pair("AllowAccounts", "<unknown>", partition["partition_params"].span()));
  }
  site.files.add_partition(partition["name"].text(), partition["name"].span(), groups, pairs);
}

bool has_openhpc_name(const yaml::Node& item) { return !item["name"].text().empty(); }

/// Before release 1.0 of the role, each of `openhpc_slurm_partitions` holds its groups, or is one itself.
void add_older_openhpc_partitions(const yaml::Node& partitions, const yaml::Node& autodetect, ToolSite& site) {
  Strings defined;
  for (const yaml::Node& partition : partitions.items()) {
    for (const yaml::Node& group : partition["groups"].otherwise(partition).items_or_self()) {
      if (!has_openhpc_name(group) || has(defined, group["name"].text())) continue;
      defined.push_back(group["name"].text());
      add_openhpc_group(group, autodetect, site);
    }
    if (has_openhpc_name(partition)) add_openhpc_partition(partition, site);
  }
}

/// The role's task plugin and cgroup.conf differ by release, so they count only if its defaults are in the input.
void add_openhpc_settings(Jinja& jinja, ToolSite& site) {
  const yaml::Node name = role_variable("openhpc_cluster_name", jinja, site);
  if (name.is_scalar()) site.files.add_line(Role::config, generated_pair("ClusterName", name));
  add_role_settings(
      Role::cgroup,
      jinja.evaluate("openhpc_cgroup_default_config | default({}) | combine(openhpc_cgroup_config | default({}))"),
      site);
  const yaml::Node own = role_variable("openhpc_config", jinja, site);
  if (own.is_placeholder()) return;
  add_role_settings(Role::config,
                    jinja.evaluate("openhpc_default_config | default({}) | combine(openhpc_config | default({}))"),
                    site);
  if (!own["SelectType"].exists()) site.files.add_default(Role::config, "SelectType=select/cons_tres", site.span);
}

void add_openhpc_files(Jinja& jinja, ToolSite& site) {
  add_openhpc_settings(jinja, site);
  const yaml::Node autodetect = role_variable("openhpc_gres_autodetect", jinja, site);
  const yaml::Node groups = role_variable("openhpc_nodegroups", jinja, site);
  const yaml::Node partitions = role_variable("openhpc_partitions", jinja, site);
  const yaml::Node older = role_variable("openhpc_slurm_partitions", jinja, site);
  for (const yaml::Node& group : groups.items()) {
    if (has_openhpc_name(group)) add_openhpc_group(group, autodetect, site);
  }
  // Without a list of partitions, each group is one.
  const yaml::Node& listed = partitions.exists() ? partitions : groups;
  for (const yaml::Node& partition : listed.items()) {
    if (has_openhpc_name(partition)) add_openhpc_partition(partition, site);
  }
  add_older_openhpc_partitions(older, autodetect, site);
  site.is_gres_whole = !autodetect.is_placeholder();
}

/// What the templates of DeepOps write, for a site that keeps only its variables.
void add_deepops_files(Jinja& jinja, ToolSite& site) {
  const yaml::Node name = role_variable("slurm_cluster_name", jinja, site);
  site.files.add_line(Role::config,
                      generated_pair("ClusterName", name.text_or("deepops"), name.span().otherwise(site.span)));
  if (jinja.evaluate("slurm_conf_template").exists()) return;
  for (const char* setting :
       {"SelectType=select/cons_tres", "TaskPlugin=affinity,cgroup", "ProctrackType=proctrack/cgroup",
        "AccountingStorageType=accounting_storage/slurmdbd", "PrologFlags=Alloc,Serial,Contain"}) {
    site.files.add_default(Role::config, setting, site.span);
  }
  if (!jinja.evaluate("slurm_cgroup_conf_template").exists()) {
    site.files.add_default(Role::cgroup, "ConstrainDevices=yes", site.span);
  }
  const std::optional<bool> manages_gpus = jinja.test("slurm_manage_gpus | default(true)");
  if (!manages_gpus) return;
  const Span span = role_variable("slurm_manage_gpus", jinja, site).span().otherwise(site.span);
  std::vector<Pair> gres;
  if (*manages_gpus) {
    site.files.add_default(Role::config, "GresTypes=gpu", span);
    site.files.add_default(Role::config, "AccountingStorageTRES=gres/gpu", span);
    gres.push_back(gpu_gres_pair("", std::nullopt, span));
  }
  site.files.add_line(Role::config, generated_pair("NodeName", "slurm-node", span), gres);
  site.files.add_partition("batch", span, {"ALL"},
                           {generated_pair("Default", "YES", span),
                            generated_pair("OverSubscribe", *manages_gpus ? "NO" : "EXCLUSIVE", span)});
}

/// The first definition of one of the names in each group that has any, a role's own defaults aside.
std::vector<const Definition*> defining_groups(const Variables& variables, std::initializer_list<const char*> names) {
  std::vector<const Definition*> found;
  for (const char* name : names) {
    for (const Definition& each : variables.definitions_of(name)) {
      const bool is_known = any_of(found, [&](const Definition* other) { return other->group == each.group; });
      if (each.rank != Definition::Rank::role_default && !is_known) found.push_back(&each);
    }
  }
  return found;
}

/// Other roles have variables of the same names, in other shapes.
bool has_galaxy_shape(const yaml::Node& variable) {
  if (variable.key() == "slurm_config") return variable.is_map();
  if (variable.is_placeholder()) return true;
  return any_of(variable.items(), [](const yaml::Node& item) { return static_cast<bool>(item["name"]); });
}

void add_role_sites(const Variables& variables, const std::vector<const Definition*>& anchors, const char* tool,
                    void (*add_files)(Jinja&, ToolSite&), std::vector<ToolSite>& sites) {
  for (const Definition* anchor : anchors) {
    Jinja jinja({variables, anchor->group});
    for (const Definition* other : anchors) {
      if (other != anchor) jinja.scope.other_groups.push_back(other->group);
    }
    ToolSite& site = sites.emplace_back(ToolSite{tool, anchor->value.span()});
    site.files.add_file(Role::config, site.span);
    add_files(jinja, site);
  }
}

}  // namespace

std::vector<ToolSite> ansible_sites(const Variables& variables, bool has_templates) {
  std::vector<ToolSite> sites;
  std::vector<const Definition*> galaxy = defining_groups(variables, {"slurm_nodes"});
  if (galaxy.empty()) galaxy = defining_groups(variables, {"slurm_partitions"});
  if (galaxy.empty()) galaxy = defining_groups(variables, {"slurm_config"});
  std::erase_if(galaxy, [](const Definition* each) { return !has_galaxy_shape(each->value); });
  add_role_sites(variables, galaxy, "the role", add_galaxy_files, sites);
  for (ToolSite& site : sites) site.is_config_whole = site.is_config_whole && !has_templates;

  add_role_sites(variables, defining_groups(variables, {"openhpc_nodegroups", "openhpc_slurm_partitions"}), "the role",
                 add_openhpc_files, sites);
  if (has_templates) return sites;
  const std::vector<const Definition*> deepops = defining_groups(
      variables, {"slurm_manage_gpus", "slurm_autodetect_nvml", "slurm_contain_ssh", "slurm_enable_prolog_epilog",
                  "slurm_restrict_node_access", "slurm_login_on_compute"});
  add_role_sites(variables, deepops, "DeepOps", add_deepops_files, sites);
  return sites;
}

}  // namespace gpulint::slurm
