// Slurm on Kubernetes: text in ConfigMaps and values, and what the Slinky and Soperator operators make of their fields.
#include "slurm/files/sources.hpp"
#include "source/path.hpp"
#include "yaml/reader.hpp"

namespace gpulint::slurm {
namespace {

using yaml::Node;

Pair made_pair(const std::string& key, std::string value, Span span) {
  const bool unknown = yaml::is_placeholder(value);
  return {.key = lower(key),
          .written_key = key,
          .value = std::move(value),
          .span = span,
          .value_span = span,
          .unknown = unknown};
}

/// The pairs of a string, or of a map whose lists join with commas.
std::vector<Pair> pairs_in(const Node& text, const Node& map = {}) {
  std::vector<Pair> pairs;
  for (const Line& line : read_text(yaml::embedded_text(text)).lines) append(pairs, line.pairs);
  for (const Node& entry : pairs.empty() ? map.entries() : std::span<const Node>())
    pairs.push_back(made_pair(entry.key(), join(entry.texts(), ","), entry.span()));
  return pairs;
}

/// The settings that an operator would write, gathered as the sources of one folder.
class Generated {
 public:
  void add_text(Role role, const Node& text) {
    if (text.text().empty()) return;
    Text read = read_text(yaml::embedded_text(text));
    Source& source = of(role, text.span());
    append(source.text.lines, read.lines);
    source.text.is_template = source.text.is_template || read.is_template;
  }
  void add_line(Role role, Pair first, const std::vector<Pair>& more = {}) {
    Line line{first.span, {std::move(first)}};
    append(line.pairs, more);
    of(role, line.span).text.lines.push_back(std::move(line));
  }

  /// A setting of the operator's own, which counts unless the user has written that key.
  void add_default(Role role, std::string_view setting, Span span) {
    Pair pair = made_pair(std::string(before(setting, "=")), std::string(after(setting, "=")), span);
    const auto sets_it = [&](const Line& line) { return !line.pairs.empty() && line.pairs[0].key == pair.key; };
    if (!any_of(of(role, span).text.lines, sets_it)) add_line(role, std::move(pair));
  }
  void add_files(const Node& files) {
    for (const Node& file : files.entries()) {
      if (const Role role = role_by_name(file.key()); role == Role::gres || role == Role::cgroup) add_text(role, file);
    }
  }

  /// Its nodes register by themselves, and are named after the set. Gives their hostlist.
  std::string add_node_set(const std::string& name, const Node& set, std::vector<Pair> pairs) {
    const Node& resources = set.at("slurmd.resources").otherwise(set["resources"]);
    const Node& gpus = resources["limits"]["nvidia.com/gpu"].otherwise(resources["gpu"]);
    if (gpus.integer() > 0 && !any_of(pairs, [](const Pair& each) { return each.key == "gres"; }))
      pairs.push_back(made_pair("Gres", "gpu:" + gpus.text(), gpus.span()));
    const int64_t replicas = std::clamp<int64_t>(set["replicas"].integer().value_or(1), 1, 4096);
    std::string hosts = format("{}-[0-{}]", name, replicas - 1);
    add_line(Role::config, made_pair("NodeName", hosts, set.span()), pairs);
    add_line(Role::config, made_pair("NodeSet", name, set.span()), {made_pair("Nodes", hosts, set.span())});
    return hosts;
  }
  void add_partition(const std::string& name, const Node& place, const Strings& sets, std::vector<Pair> pairs) {
    if (!sets.empty())
      pairs.insert(pairs.begin(), made_pair("Nodes", has(sets, "ALL") ? "ALL" : join(sets, ","), place.span()));
    add_line(Role::config, made_pair("PartitionName", name, place.span()), pairs);
  }

  std::map<Role, Source> sources;

 private:
  Source& of(Role role, Span span) {
    return sources.try_emplace(role, Source{.role = role, .span = span, .is_snippet = true}).first->second;
  }
};

void add_slinky_node_set(const std::string& name, const Node& set, bool has_partition, Generated& generated) {
  if (set["enabled"].boolean() == false) return;
  generated.add_node_set(name, set, pairs_in(set["extraConf"], set["extraConfMap"]));
  const Node& partition = set["partition"];
  if (partition["enabled"].boolean().value_or(has_partition))
    generated.add_partition(name, partition.otherwise(set), {name},
                            pairs_in(partition["config"], partition["configMap"]));
}

void add_slinky_values(const Node& values, Generated& generated) {
  const Node& controller = values["controller"];
  generated.add_text(Role::config, controller["extraConf"]);
  for (const Pair& pair :
       controller["extraConf"].text().empty() ? pairs_in({}, controller["extraConfMap"]) : std::vector<Pair>())
    generated.add_line(Role::config, pair);
  for (const Node& set : values["nodesets"].entries())
    add_slinky_node_set(set.key(), merge_values(values["nodesetDefaults"], set), false, generated);
  for (const Node& set : values.at("compute.nodesets").items())
    add_slinky_node_set(set["name"].text(), set, false, generated);
  for (const Node& partition : values["partitions"].entries()) {
    if (partition["enabled"].boolean() != false)
      generated.add_partition(partition.key(), partition, partition["nodesets"].texts(),
                              pairs_in(partition["config"], partition["configMap"]));
  }
}

void add_soperator_node_set(const std::string& name, const Node& set, Generated& generated) {
  const std::string hosts = generated.add_node_set(name, set, pairs_in(set.at("nodeConfig.static")));
  for (const Node& line : set.at("nodeConfig.gresConfig").items())
    generated.add_line(Role::gres, made_pair("NodeName", hosts, line.span()), pairs_in(line));
}

void add_soperator_cluster(const Node& spec, Generated& generated) {
  const Node& partitions = spec["partitionConfiguration"];
  for (const Node& field : spec["slurmConfig"].entries()) {
    if (field.is_scalar() && !field.text().empty())
      generated.add_line(Role::config, made_pair(field.key(), field.text(), field.span()));
  }
  generated.add_text(Role::config, spec["customSlurmConfig"]);
  generated.add_text(Role::cgroup, spec["customCgroupConfig"]);
  for (const char* base : {"SelectType=select/cons_tres", "TaskPlugin=task/cgroup", "ProctrackType=proctrack/cgroup",
                           "PrologFlags=contain", "PreemptType=preempt/partition_prio", "PreemptMode=REQUEUE"}) {
    generated.add_default(Role::config, base, spec.span());
  }
  generated.add_default(Role::cgroup, "ConstrainDevices=yes", spec.span());
  const std::string type = partitions["configType"].text_or("default");
  for (const Node& line : type == "custom" ? partitions["rawConfig"].items() : std::span<const Node>())
    generated.add_text(Role::config, line);
  for (const Node& each : type == "structured" ? partitions["partitions"].items() : std::span<const Node>()) {
    generated.add_partition(each["name"].text(), each,
                            each["isAll"].boolean() == true ? Strings{"ALL"} : each["nodeSetRefs"].texts(),
                            pairs_in(each["config"]));
  }
  for (const std::string& name : type == "default" ? Strings{"main", "hidden"} : Strings()) {
    generated.add_partition(name, partitions.otherwise(spec), {"ALL"},
                            {made_pair("OverSubscribe", "YES", partitions.span())});
  }
}

/// False if the object belongs to neither operator.
bool add_operator_settings(const Object& object, Generated& generated) {
  if (object.is("slinky.slurm.net", "Controller")) generated.add_text(Role::config, object.spec()["extraConf"]);
  if (object.is("slinky.slurm.net", "NodeSet"))
    add_slinky_node_set(object.name, object.spec(), object.spec()["partition"].exists(), generated);
  if (object.is("slurm.nebius.ai", "SlurmCluster")) add_soperator_cluster(object.spec(), generated);
  if (object.is("slurm.nebius.ai", "NodeSet")) add_soperator_node_set(object.name, object.spec(), generated);
  if (!object.release) return contains(object.group, "slurm.");
  if (!is_slurm_release(*object.release)) return false;
  const Node& values = object.release->values;
  add_slinky_values(values, generated);
  if (values["partitionConfiguration"] || values["customSlurmConfig"]) add_soperator_cluster(values, generated);
  for (const Node& set : values["nodesets"].items()) add_soperator_node_set(set["name"].text(), set, generated);
  generated.add_files(values["configFiles"]);
  return true;
}

std::string folder_of(const Object& object) {
  return format("{}/{}/{}", object.path(), object.name_space.empty() ? "-" : object.name_space, object.name);
}

void add_strings(const Node& node, const std::string& folder, bool is_values, std::vector<Source>& sources) {
  for (const Node& child : node.children()) add_strings(child, folder, is_values, sources);
  if (!node.is_scalar() ||
      (role_by_name(node.key()) == Role::none && (node.text().size() < 12 || !has_slurm_word(node.text()))))
    return;
  std::optional<Source> source = read_source(folder + "/" + node.key(), yaml::embedded_text(node));
  if (!source) return;
  source->is_snippet = is_values;
  // A chart pastes the strings of its values together.
  Source* same = first_where(sources, [&](const Source& each) {
    return is_values && parent_path(each.path) == folder && each.role == source->role;
  });
  if (same == nullptr) return sources.push_back(std::move(*source));
  append(same->text.lines, source->text.lines);
  same->text.is_template = same->text.is_template || source->text.is_template;
}

}  // namespace

std::vector<Source> embedded_sources(const std::vector<const Object*>& objects) {
  std::vector<Source> sources;
  // An operator's resources and releases in one namespace make one cluster. Loose values files are each their own.
  std::map<std::string, std::pair<std::string, Generated>> operators;
  for (const Object* object : objects) {
    const bool stands_alone = object->is_values() && object->name_space.empty();
    Generated own;
    if (add_operator_settings(*object, own)) {
      const std::string group =
          stands_alone ? (object->release->values["nodesets"].is_map() ? object->path()
                                                                       : parent_path(parent_path(object->path())))
                       : object->name_space;
      add_operator_settings(
          *object, operators.try_emplace(group, object->path() + "/" + object->name, Generated()).first->second.second);
    } else if (object->release || object->is("", "ConfigMap")) {
      add_strings(object->release ? object->release->values : object->root["data"], folder_of(*object),
                  object->release.has_value(), sources);
    }
  }
  for (const Object* controller : objects) {
    for (const Node& reference : controller->is("slinky.slurm.net", "Controller")
                                     ? controller->spec()["configFileRefs"].items()
                                     : std::span<const Node>()) {
      const Object* const* files = first_where(objects, [&](const Object* each) {
        return each->is("", "ConfigMap") && each->name_space == controller->name_space &&
               each->is_called(reference["name"].text());
      });
      if (files == nullptr) continue;
      operators[controller->name_space].second.add_files((*files)->root["data"]);
      std::erase_if(sources, [&](const Source& each) {
        return each.role != Role::config && parent_path(each.path) == folder_of(**files);
      });
    }
  }
  for (auto& [group, made] : operators) {
    for (auto& [role, source] : made.second.sources) {
      source.path = made.first + (role == Role::config ? "/slurm.conf"
                                  : role == Role::gres ? "/gres.conf"
                                                       : "/cgroup.conf");
      // The operator adds nothing to the lines of a gres.conf.
      source.is_snippet = role != Role::gres;
      sources.push_back(std::move(source));
    }
  }
  return sources;
}

}  // namespace gpulint::slurm
