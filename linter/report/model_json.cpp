// schemas/model.schema.json describes this.
#include "report/json_stream.hpp"
#include "report/views.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

void add_source(Json& entry, Span span, const Context& context) {
  if (!span) return;
  const Location location = locate(span);
  entry["location"]["file"] = relative_path(location.path, context.folder);
  entry["location"]["line"] = location.line;
}

Strings public_names(const std::vector<Mechanism>& mechanisms) {
  Strings names;
  for (const Mechanism each : mechanisms) add_once(names, std::string(name_of(each)));
  return names;
}

Json tenant_json(const Tenant& tenant, const ClusterModel& site) {
  Json entry = json_object();
  entry["name"] = tenant.name;
  entry["domain"] = tenant.domain;
  entry["trust"] = name_of(tenant.trust.value);
  entry["declared"] = tenant.declared;
  if (tenant.tenant_class.value) entry["class"] = name_of(*tenant.tenant_class.value);
  if (const Strings* namespaces = lookup(site.kubernetes.namespaces, tenant.name)) entry["namespaces"] = *namespaces;
  return entry;
}

Json offer_json(const Offer& offer) {
  Json entry = json_object();
  entry["resource"] = offer.resource;
  entry["mechanisms"] = public_names(offer.mechanisms());
  if (offer.count) entry["count"] = *offer.count;
  return entry;
}

Json pool_json(const Pool& pool, const Context& context) {
  Json entry = json_object();
  entry["name"] = pool.name;
  entry["nodes"] = pool.nodes;
  entry["assumed"] = pool.is_assumed();
  entry["vendor"] = pool.vendor;
  if (!pool.product.value.empty()) entry["model"] = pool.product.value;
  if (pool.fenced) entry["fenced"] = *pool.fenced;
  entry["dedicated_to"] = pool.dedicated_to.value;
  entry["offers"] = Json::array();
  for (const Offer& offer : pool.offers) entry["offers"].push_back(offer_json(offer));
  add_source(entry, pool.span, context);
  return entry;
}

Json workload_json(const Workload& workload, const Context& context) {
  Strings pools;
  for (const Reach& reach : workload.reach) pools.push_back(reach.pool->name);
  std::vector<Mechanism> mechanisms;
  for (const Placement& placement : workload.placements) mechanisms.push_back(placement.mechanism());
  if (workload.unmanaged) mechanisms.push_back(Mechanism::unmanaged);
  sort_unique(mechanisms);
  Strings resources;
  for (const Request& request : workload.requests) add_once(resources, request.resource);

  Json entry = json_object();
  entry["id"] = workload.id;
  entry["tenant"] = workload.tenant != nullptr ? Json(workload.tenant->name) : Json(nullptr);
  entry["tier"] = name_of(workload.tier.value);
  entry["slo"] = name_of(workload.slo.value);
  entry["infrastructure"] = workload.infrastructure;
  entry["resources"] = resources;
  entry["mechanisms"] = public_names(mechanisms);
  entry["pools"] = pools;
  add_source(entry, workload.span, context);
  return entry;
}

Json node_line_json(const slurm::NodeLine& line, const slurm::Config& config) {
  Strings gres;
  for (const slurm::Gres& each : line.gres) {
    if (!config.keeps(each)) continue;
    std::string text(after(each.resource(), "/"));
    if (each.count) text += format(":{}", *each.count);
    gres.push_back(std::move(text));
  }
  const std::span<const std::string> names = std::span(config.nodes).subspan(line.first, line.count);
  Json entry = json_object();
  entry["names"] = Strings(names.begin(), names.end());
  entry["gres"] = gres;
  entry["features"] = line.features;
  return entry;
}

const char* exclusivity_name(slurm::Partition::Exclusivity exclusivity) {
  switch (exclusivity) {
    case slurm::Partition::Exclusivity::none: return "none";
    case slurm::Partition::Exclusivity::user: return "user";
    case slurm::Partition::Exclusivity::node: return "node";
  }
  return "";
}

Json partition_json(const slurm::Partition& partition, const slurm::Config& config) {
  Strings nodes;
  for (size_t i = 0; i < config.nodes.size(); ++i) {
    if (partition.nodes[i]) nodes.push_back(config.nodes[i]);
  }
  Json entry = json_object();
  entry["name"] = partition.name;
  entry["nodes"] = nodes;
  entry["allow_accounts"] = partition.allow_accounts.value;
  entry["deny_accounts"] = partition.deny_accounts.value;
  entry["allow_groups"] = partition.allow_groups.value;
  entry["allow_qos"] = partition.allow_qos.value;
  entry["deny_qos"] = partition.deny_qos.value;
  entry["exclusive"] = exclusivity_name(partition.exclusivity.value);
  entry["priority_tier"] = partition.tier.value;
  entry["usable"] = partition.usable;
  return entry;
}

void write_slurm(JsonStream& out, const slurm::Config& config) {
  out.field("complete", config.is_complete);
  out.list("nodes", config.node_lines, [&](const slurm::NodeLine& each) { return node_line_json(each, config); });
  out.list("partitions", config.partitions, [&](const slurm::Partition& each) { return partition_json(each, config); });
}

/// Each two workloads that can share a node, with the pools where they can.
void write_pairs(JsonStream& out, const ClusterModel& site) {
  const std::vector<Workload>& workloads = site.cluster.workloads;
  out.open_list("pairs");
  for (size_t i = 0; i < workloads.size(); ++i) {
    for (size_t j = i + 1; j < workloads.size(); ++j) {
      Strings pools;
      for (const Meeting& meeting : site.exposures->meetings(workloads[i], workloads[j])) {
        if (meeting.mechanism == Mechanism::whole) pools.push_back(meeting.own->pool->name);
      }
      if (pools.empty()) continue;
      Json pair = json_object();
      pair["workloads"] = Strings{workloads[i].id, workloads[j].id};
      pair["pools"] = pools;
      out.item(pair);
    }
  }
  out.close();
}

void write_cluster(JsonStream& out, const ClusterModel& site, bool with_pairs, const Context& context) {
  const Cluster& cluster = site.cluster;
  out.open_object();
  out.field("name", cluster.name);
  out.field("scheduler", name_of(cluster.scheduler));
  out.field("pools_complete", cluster.pools_complete);

  out.open_list("tenants");
  for (const auto& [name, tenant] : cluster.tenants) {
    if (!tenant.anonymous) out.item(tenant_json(tenant, site));
  }
  out.close();

  out.list("pools", cluster.pools, [&](const Pool& pool) { return pool_json(pool, context); });

  out.open_list("workloads");
  for (const Workload& workload : cluster.workloads) {
    if (workload.tenant == nullptr || !workload.tenant->anonymous) out.item(workload_json(workload, context));
  }
  out.close();

  if (cluster.scheduler == Scheduler::slurm) write_slurm(out, site.slurm.config);
  if (with_pairs) write_pairs(out, site);
  out.close();
}

}  // namespace

std::string model_json(const Model& survey, bool with_pairs, const Context& context) {
  JsonStream out;
  out.open_object();
  out.field("version", 1);
  out.open_list("clusters");
  for (const std::unique_ptr<ClusterModel>& site : survey.sites) {
    if (site->cluster.scheduler != Scheduler::none) write_cluster(out, *site, with_pairs, context);
  }
  out.close();  // clusters
  out.close();
  return out.finish();
}

}  // namespace gpulint::report
