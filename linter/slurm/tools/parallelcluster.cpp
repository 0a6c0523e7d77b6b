// The cluster files of AWS ParallelCluster 3.
#include "catalog/gpus.hpp"
#include "slurm/tools/sites.hpp"

namespace gpulint::slurm {
namespace {

/// ParallelCluster types a GPU by its model in lower case. Nothing if a machine of the list has no GPU. Where its
/// machines differ, the type or the count is unknown.
std::optional<Pair> gres_of_compute_resource(const yaml::Node& resource) {
  Strings types;
  std::vector<std::optional<int64_t>> counts;
  Span span;
  for (const yaml::Node& instance : resource["Instances"].otherwise(resource).items_or_self()) {
    const yaml::Node& name = instance["InstanceType"];
    const catalog::InstanceType* machine = catalog::gpu_instance_type(name.text());
    if (machine == nullptr || machine->vendor != "nvidia") return std::nullopt;
    add_once(types, machine->model.starts_with("RTX") ? std::string() : lower(before(machine->model, " ")));
    add_once(counts, gpus_of_machine(name.text()));
    span = name.span();
  }
  if (types.empty()) return std::nullopt;
  return gpu_gres_pair(types.size() == 1 ? types[0] : "", counts.size() == 1 ? counts[0] : std::nullopt, span);
}

/// Adds the static and the dynamic nodes of a compute resource, and gives the hostlist of each kind that it has.
Strings add_compute_resource(const yaml::Node& resource, const std::string& queue, GeneratedFiles& files) {
  constexpr int64_t default_max_count = 10;
  std::vector<Pair> pairs = pairs_of_entries(resource["CustomSlurmSettings"]);
  if (const std::optional<Pair> gres = gres_of_compute_resource(resource)) add_if_absent(*gres, pairs);
  const int64_t fixed = cloud_node_count(resource["MinCount"]);
  const int64_t most = cloud_node_count(resource["MaxCount"], default_max_count);
  Strings nodes;
  for (const auto& [kind, count] : {std::pair("st", fixed), std::pair("dy", most - fixed)}) {
    const std::string hosts = numbered_hosts(format("{}-{}-{}", queue, kind, resource["Name"].text()), 1, count);
    if (hosts.empty()) continue;
    files.add_line(Role::config, generated_pair("NodeName", hosts, resource["Name"].span()), pairs);
    nodes.push_back(hosts);
  }
  return nodes;
}

void add_parallelcluster_queue(const yaml::Node& queue, bool is_first, GeneratedFiles& files) {
  const yaml::Node& name = queue["Name"];
  Strings nodes;
  for (const yaml::Node& resource : queue["ComputeResources"].items()) {
    append(nodes, add_compute_resource(resource, name.text(), files));
  }
  std::vector<Pair> pairs = pairs_of_entries(queue["CustomSlurmSettings"]);
  const yaml::Node& exclusive = queue["JobExclusiveAllocation"];
  if (exclusive.flag() == true || exclusive.is_placeholder()) {
    add_if_absent(exclusive_nodes_pair(exclusive, exclusive.span()), pairs);
  }
  if (is_first) add_if_absent(generated_pair("Default", "YES", name.span()), pairs);
  files.add_partition(name.text(), name.span(), nodes, pairs);
}

}  // namespace

std::optional<ToolSite> parallelcluster_site(const yaml::Node& root) {
  const yaml::Node& queues = root.at("Scheduling.SlurmQueues");
  if (!queues.is_list()) return std::nullopt;
  ToolSite site{"ParallelCluster", queues.span()};
  GeneratedFiles& files = site.files;
  files.add_file(Role::config, site.span);
  const yaml::Node& settings = root.at("Scheduling.SlurmSettings");
  for (const yaml::Node& line : settings["CustomSlurmSettings"].items()) {
    std::vector<Pair> pairs = pairs_of_entries(line);
    put_first(pairs, [](const Pair& each) { return is_one_of(each.key, {"nodename", "partitionname", "nodeset"}); });
    files.add_line_of(Role::config, pairs);
  }
  // An included file could set any of these again.
  if (!settings["CustomSlurmSettingsIncludeFile"]) {
    add_cgroup_defaults(site.span, files);
    if (const yaml::Node& database = settings["Database"].otherwise(settings["ExternalSlurmdbd"])) {
      files.add_default(Role::config, "AccountingStorageType=accounting_storage/slurmdbd", database.span());
    }
  }
  for (const yaml::Node& queue : queues.items()) {
    const bool is_first = &queue == &queues.items().front();
    if (!queue["Name"].text().empty()) add_parallelcluster_queue(queue, is_first, files);
  }
  return site;
}

}  // namespace gpulint::slurm
