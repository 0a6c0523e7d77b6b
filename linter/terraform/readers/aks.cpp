// Azure's provider.
#include "terraform/readers/pool.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

void add_aks_pool(const Resource& resource, const Value& block, Span span, const Value& cluster, Yield& yield) {
  const bool scales = flag_of(block["auto_scaling_enabled"].otherwise(block["enable_auto_scaling"])) == true;
  PoolDraft pool{.noun = "agent pool",
                 .name = name_or(block["name"], resource.name),
                 .span = span,
                 .cluster = cluster,
                 .machine = block["vm_size"],
                 .labels = {block["node_labels"]},
                 .taints = {block["node_taints"]},
                 .count = block[scales ? "max_count" : "node_count"],
                 .mig_profile = block["gpu_instance"].is_unknown() ? Value() : block["gpu_instance"],
                 .accelerator = block["gpu_instance"]};
  for (const char* key : {"kubernetes.azure.com/agentpool", "agentpool"}) pool.label(key, block["name"]);
  const Value priority = block["priority"];
  pool.doubt_taints_if_unknown(priority);
  if (priority.text() == "Spot") {
    pool.label("kubernetes.azure.com/scalesetpriority", "spot", priority.span());
    pool.taint("kubernetes.azure.com/scalesetpriority=spot:NoSchedule", priority.span());
  }
  const Value critical = block["only_critical_addons_enabled"];
  pool.doubt_taints_if_unknown(critical);
  if (flag_of(critical) == true) pool.taint("CriticalAddonsOnly=true:NoSchedule", critical.span());
  add_pool(resource, pool, yield);
}

}  // namespace

void read_aks_pool(const Resource& resource, Yield& yield) {
  add_aks_pool(resource, resource.values, resource.span, resource["kubernetes_cluster_id"], yield);
}

void read_aks_cluster(const Resource& resource, Yield& yield) {
  yield.add_cluster(resource, resource["name"]);
  const Value pool = first_of(resource["default_node_pool"]);
  if (!pool.is_null()) add_aks_pool(resource, pool, pool.span().otherwise(resource.span), resource["name"], yield);
}

}  // namespace gpulint::terraform
