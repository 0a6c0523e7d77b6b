// Google's provider, and the module terraform-google-modules/kubernetes-engine.
#include "source/glob.hpp"
#include "terraform/readers/pool.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

struct Accelerator {
  Value type;
  Value count;
  Value partition;
  Value strategy;
  Value clients;
};

PoolDraft gke_draft(const Value& name, const std::string& fallback, Span span, const Value& cluster) {
  PoolDraft pool{.noun = "node pool", .name = name_or(name, fallback), .span = span, .cluster = cluster};
  pool.label("cloud.google.com/gke-nodepool", name.otherwise(Value::unknown("GKE names it", span)));
  pool.is_tainted_by_cloud = true;
  return pool;
}

void set_accelerator(const Accelerator& given, PoolDraft& pool) {
  if (number_of(given.count) == 0) return;
  pool.accelerator = Value::list({given.type, given.count, given.partition, given.strategy, given.clients}, pool.span);
  if (given.type.is_unknown() && given.count.is_unknown()) return;
  pool.has_gpus = true;
  pool.gpus = given.count;
  pool.label("cloud.google.com/gke-accelerator", given.type);
  if (given.partition.is_unknown() || !known_text(given.partition).empty()) {
    pool.label("cloud.google.com/gke-gpu-partition-size", given.partition);
  }
  const std::string strategy = replace_all(lower(known_text(given.strategy)), "_", "-");
  if (strategy.empty()) return;
  pool.label("cloud.google.com/gke-gpu-sharing-strategy", strategy, given.strategy.span());
  pool.label("cloud.google.com/gke-max-shared-clients-per-gpu", given.clients);
}

void set_spot_and_sandbox(const Value& config, const Value& sandbox, PoolDraft& pool) {
  if (flag_of(config["spot"]) == true) pool.label("cloud.google.com/gke-spot", "true", config["spot"].span());
  if (flag_of(config["preemptible"]) == true) {
    pool.label("cloud.google.com/gke-preemptible", "true", config["preemptible"].span());
  }
  pool.doubt_taints_if_unknown(sandbox);
  if (!is_one_of(lower(known_text(sandbox)), {"gvisor", "true"})) return;
  pool.label("sandbox.gke.io/runtime", "gvisor", sandbox.span());
  pool.taint("sandbox.gke.io/runtime=gvisor:NoSchedule", sandbox.span());
}

/// Most counts are for each zone. A region whose zones are not listed leaves the total unknown.
Value in_all_zones(const Value& count, const Value& zones, const Value& location) {
  size_t factor = zones.is(hcl::Type::string) ? split(zones.text(), ",").size() : zones.items().size();
  if (factor == 0 && !zones.is_unknown() && glob_match("*-[a-z]", known_text(location))) factor = 1;
  const std::optional<double> each = number_of(count);
  return each && factor > 0 ? Value::number(*each * static_cast<double>(factor), count.span()) : Value();
}

/// `block` is a pool's resource, a cluster's `node_pool`, or the cluster itself for its default pool.
void add_gke_pool(const Resource& resource, const Value& block, PoolDraft pool, Yield& yield) {
  const Value config = first_of(block["node_config"]);
  pool.machine = config["machine_type"];
  pool.labels.push_back(config["labels"]);
  pool.taints.push_back(config["taint"]);
  if (const Value gpu = first_of(config["guest_accelerator"]); !gpu.is_null()) {
    const Value sharing = first_of(gpu["gpu_sharing_config"]);
    set_accelerator({gpu["type"], gpu["count"], gpu["gpu_partition_size"], sharing["gpu_sharing_strategy"],
                     sharing["max_shared_clients_per_gpu"]},
                    pool);
  }
  const Value sandbox = first_of(config["sandbox_config"]);
  set_spot_and_sandbox(config, sandbox["type"].otherwise(sandbox["sandbox_type"]), pool);
  const Value confidential = first_of(config["confidential_nodes"]);
  pool.label("cloud.google.com/gke-confidential-nodes-instance-type", confidential["confidential_instance_type"]);
  const Value scaling = first_of(block["autoscaling"]);
  const Value each_zone =
      scaling["max_node_count"].otherwise(block["node_count"]).otherwise(block["initial_node_count"]);
  pool.count = scaling["total_max_node_count"];
  if (pool.count.is_null() || number_of(pool.count) == 0) {
    pool.count =
        in_all_zones(each_zone, block["node_locations"].otherwise(resource["node_locations"]), resource["location"]);
  }
  add_pool(resource, pool, yield);
}

Value module_pool_size(const Resource& module, const Value& given) {
  const bool scales = flag_of(given["autoscaling"]) != false;
  if (scales && !given["total_max_count"].is_null()) return given["total_max_count"];
  constexpr double default_most = 100;
  const Value each_zone = scales ? given["max_count"].otherwise(Value::number(default_most, {}))
                                 : given["node_count"].otherwise(Value::number(1, {}));
  return in_all_zones(each_zone, given["node_locations"].otherwise(module["zones"]), {});
}

void add_module_pool(const Resource& module, const Value& given, Yield& yield) {
  const Value name = given["name"];
  const Span span = given.is_unknown() ? module.span : name.span().otherwise(module.span);
  PoolDraft pool = gke_draft(name, module.name, span, module["name"]);
  const Value defaults = module["node_pools_labels"]["default_values"];
  if (flag_of(defaults["cluster_name"]) != false) pool.label("cluster_name", module["name"]);
  if (flag_of(defaults["node_pool"]) != false) pool.label("node_pool", name);
  const auto of_this_pool = [&](const Value& all) {
    return name.is_unknown() && !all.is_null() ? name : all[pool.name];
  };
  append(pool.labels, {module["node_pools_labels"]["all"], of_this_pool(module["node_pools_labels"])});
  pool.taints = {module["node_pools_taints"]["all"], of_this_pool(module["node_pools_taints"])};
  pool.machine = given["machine_type"];
  // Without a count, the module drops the type and the sharing.
  if (!given["accelerator_count"].is_null()) {
    set_accelerator(
        {given["accelerator_type"], given["accelerator_count"], given["gpu_partition_size"],
         given["gpu_sharing_strategy"], given["max_shared_clients_per_gpu"].otherwise(Value::number(2, pool.span))},
        pool);
  }
  const bool is_beta = contains(known_text(module["source"]), "beta-");
  set_spot_and_sandbox(given, is_beta ? given["sandbox_enabled"].otherwise(module["sandbox_enabled"]) : Value(), pool);
  pool.count = module_pool_size(module, given);
  add_pool(module, pool, yield);
}

}  // namespace

void read_gke_pool(const Resource& resource, Yield& yield) {
  add_gke_pool(resource, resource.values,
               gke_draft(resource["name"], resource.name, resource.span, resource["cluster"]), yield);
}

void read_gke_cluster(const Resource& resource, Yield& yield) {
  const Value name = resource["name"];
  yield.add_cluster(resource, name);
  const Value pools = resource["node_pool"];
  const bool removes_default = flag_of(resource["remove_default_node_pool"]) == true;
  // A plan or a state repeats here the pools that are resources of their own.
  if (resource.block == nullptr && removes_default) return;
  yield.list_unseen_pools(resource, pools, "node pools");
  for (const Value& each : pools.items()) {
    add_gke_pool(resource, each, gke_draft(each["name"], resource.name, each.span(), name), yield);
  }
  if (!removes_default && pools.items().empty() && !resource["node_config"].is_null()) {
    const Value default_name = Value::string("default-pool", resource.span);
    add_gke_pool(resource, resource.values, gke_draft(default_name, "", resource.span, name), yield);
  }
  list_if_it_bears(resource, resource["cluster_autoscaling"], yield);
}

void read_gke_module(const Resource& resource, Yield& yield) {
  yield.add_cluster(resource, resource["name"]);
  const Value pools = resource["node_pools"];
  yield.list_unseen_pools(resource, pools, "node pools");
  for (const Value& each : pools.items()) add_module_pool(resource, each, yield);
  list_if_it_bears(resource, resource["cluster_autoscaling"], yield);
}

}  // namespace gpulint::terraform
