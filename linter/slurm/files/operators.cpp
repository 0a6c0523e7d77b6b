#include "slurm/files/operators.hpp"

#include "yaml/reader.hpp"

namespace gpulint::slurm {
namespace {

using yaml::Node;

constexpr const char* slinky_group = "slinky.slurm.net";
constexpr const char* soperator_group = "slurm.nebius.ai";

std::vector<Pair> pairs_in_text(const Node& text) {
  std::vector<Pair> pairs;
  for (const Line& line : read_text(yaml::embedded_text(text)).lines) append(pairs, line.pairs);
  return pairs;
}

/// A list as a value is joined with commas.
std::vector<Pair> pairs_in_map(const Node& map) {
  std::vector<Pair> pairs;
  for (const Node& entry : map.entries()) {
    pairs.push_back(generated_pair(entry.key(), join(entry.texts(), ","), entry.span()));
  }
  return pairs;
}

/// Slinky takes settings as a string or as a map, and the string wins.
std::vector<Pair> slinky_pairs(const Node& text, const Node& map) {
  std::vector<Pair> pairs = pairs_in_text(text);
  if (pairs.empty()) pairs = pairs_in_map(map);
  return pairs;
}

void add_slinky_node_set(const std::string& name, const Node& set, bool partition_by_default, GeneratedFiles& files) {
  if (set["enabled"].boolean() == false) return;
  files.add_node_set(name, set, slinky_pairs(set["extraConf"], set["extraConfMap"]));
  const Node& partition = set["partition"];
  if (!partition["enabled"].boolean().value_or(partition_by_default)) return;
  files.add_partition(name, partition.otherwise(set).span(), {name},
                      slinky_pairs(partition["config"], partition["configMap"]));
}

void add_slinky_values(const Node& values, GeneratedFiles& files) {
  const Node& controller = values["controller"];
  if (controller["extraConf"].text().empty()) {
    for (const Pair& pair : pairs_in_map(controller["extraConfMap"])) files.add_line(Role::config, pair);
  } else {
    files.add_text(Role::config, controller["extraConf"]);
  }
  for (const Node& set : values["nodesets"].entries()) {
    add_slinky_node_set(set.key(), merge_values(values["nodesetDefaults"], set), /*partition_by_default=*/false, files);
  }
  for (const Node& set : values.at("compute.nodesets").items()) {
    add_slinky_node_set(set["name"].text(), set, /*partition_by_default=*/false, files);
  }
  for (const Node& partition : values["partitions"].entries()) {
    if (partition["enabled"].boolean() == false) continue;
    files.add_partition(partition.key(), partition.span(), partition["nodesets"].texts(),
                        slinky_pairs(partition["config"], partition["configMap"]));
  }
}

void add_soperator_node_set(const std::string& name, const Node& set, GeneratedFiles& files) {
  const std::string hosts = files.add_node_set(name, set, pairs_in_text(set.at("nodeConfig.static")));
  for (const Node& line : set.at("nodeConfig.gresConfig").items()) {
    files.add_line(Role::gres, generated_pair("NodeName", hosts, line.span()), pairs_in_text(line));
  }
}

void add_soperator_partitions(const Node& spec, GeneratedFiles& files) {
  const Node& configuration = spec["partitionConfiguration"];
  const std::string type = configuration["configType"].text_or("default");
  if (type == "custom") {
    for (const Node& line : configuration["rawConfig"].items()) files.add_text(Role::config, line);
  } else if (type == "structured") {
    for (const Node& partition : configuration["partitions"].items()) {
      const bool has_all_nodes = partition["isAll"].boolean() == true;
      const Strings node_sets = has_all_nodes ? Strings{"ALL"} : partition["nodeSetRefs"].texts();
      files.add_partition(partition["name"].text(), partition.span(), node_sets, pairs_in_text(partition["config"]));
    }
  } else if (type == "default") {
    for (const char* name : {"main", "hidden"}) {
      files.add_partition(name, configuration.otherwise(spec).span(), {"ALL"},
                          {generated_pair("OverSubscribe", "YES", configuration.span())});
    }
  }
}

void add_soperator_cluster(const Node& spec, GeneratedFiles& files) {
  for (const Node& field : spec["slurmConfig"].entries()) {
    if (!field.is_scalar() || field.text().empty()) continue;
    files.add_line(Role::config, generated_pair(field.key(), field));
  }
  files.add_text(Role::config, spec["customSlurmConfig"]);
  files.add_text(Role::cgroup, spec["customCgroupConfig"]);
  for (const char* setting : {"SelectType=select/cons_tres", "TaskPlugin=task/cgroup", "ProctrackType=proctrack/cgroup",
                              "PrologFlags=contain", "PreemptType=preempt/partition_prio", "PreemptMode=REQUEUE"}) {
    files.add_default(Role::config, setting, spec.span());
  }
  files.add_default(Role::cgroup, "ConstrainDevices=yes", spec.span());
  add_soperator_partitions(spec, files);
}

/// The shape of the values tells the charts apart: `nodesets` is a map in Slinky's, and a list in Soperator's.
void add_operator_values(const Node& values, GeneratedFiles& files) {
  add_slinky_values(values, files);
  if (values["partitionConfiguration"] || values["customSlurmConfig"]) add_soperator_cluster(values, files);
  for (const Node& set : values["nodesets"].items()) add_soperator_node_set(set["name"].text(), set, files);
  files.add_files(values["configFiles"]);
}

}  // namespace

bool belongs_to_operator(const Object& object) {
  if (object.release) return is_slurm_release(*object.release);
  return contains(object.group, "slurm.");
}

bool is_slinky_controller(const Object& object) { return object.is(slinky_group, "Controller"); }

void add_operator_settings(const Object& object, GeneratedFiles& files) {
  const Node& spec = object.spec();
  if (is_slinky_controller(object)) files.add_text(Role::config, spec["extraConf"]);
  if (object.is(slinky_group, "NodeSet")) add_slinky_node_set(object.name, spec, spec["partition"].exists(), files);
  if (object.is(soperator_group, "SlurmCluster")) add_soperator_cluster(spec, files);
  if (object.is(soperator_group, "NodeSet")) add_soperator_node_set(object.name, spec, files);
  if (object.release) add_operator_values(object.release->values, files);
}

}  // namespace gpulint::slurm
