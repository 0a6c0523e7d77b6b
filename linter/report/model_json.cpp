// schemas/model.schema.json describes this.
#include "report/json_writer.hpp"
#include "report/views.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

void write_source(JsonWriter& out, Span span, const Context& context) {
  const Location location = locate(span);
  if (span)
    out.object("location")
        .text("file", relative_path(location.path, context.folder))
        .number("line", location.line)
        .end();
}

Strings public_names(const std::vector<Mechanism>& mechanisms) {
  Strings names;
  for (const Mechanism each : mechanisms) add_once(names, std::string(name_of(each)));
  return names;
}

void write_tenant(JsonWriter& out, const Tenant& tenant, const ClusterModel& site) {
  out.object()
      .text("name", tenant.name)
      .text("domain", tenant.domain)
      .text("trust", name_of(tenant.trust.value))
      .boolean("declared", tenant.declared);
  if (tenant.tenant_class.value) out.text("class", name_of(*tenant.tenant_class.value));
  if (const Strings* namespaces = lookup(site.kubernetes.namespaces, tenant.name)) out.texts("namespaces", *namespaces);
  out.end();
}

void write_pool(JsonWriter& out, const Pool& pool, const Context& context) {
  out.object()
      .text("name", pool.name)
      .texts("nodes", pool.nodes)
      .boolean("assumed", pool.is_assumed())
      .text("vendor", pool.vendor);
  if (!pool.product.value.empty()) out.text("model", pool.product.value);
  if (pool.fenced) out.boolean("fenced", *pool.fenced);
  out.texts("dedicated_to", pool.dedicated_to.value).array("offers");
  for (const Offer& offer : pool.offers) {
    out.object().text("resource", offer.resource).texts("mechanisms", public_names(offer.mechanisms()));
    if (offer.count) out.number("count", *offer.count);
    out.end();
  }
  write_source(out.end(), pool.span, context);
  out.end();
}

void write_workload(JsonWriter& out, const Workload& workload, const Context& context) {
  Strings pools;
  for (const Reach& reach : workload.reach) pools.push_back(reach.pool->name);
  std::vector<Mechanism> mechanisms;
  for (const Placement& placement : workload.placements) mechanisms.push_back(placement.mechanism());
  if (workload.unmanaged) mechanisms.push_back(Mechanism::unmanaged);
  sort_unique(mechanisms);
  Strings resources;
  for (const Request& request : workload.requests) add_once(resources, request.resource);
  out.object().text("id", workload.id);
  workload.tenant != nullptr ? out.text("tenant", workload.tenant->name) : out.null("tenant");
  out.text("tier", name_of(workload.tier.value))
      .text("slo", name_of(workload.slo.value))
      .boolean("infrastructure", workload.infrastructure);
  out.texts("resources", resources).texts("mechanisms", public_names(mechanisms)).texts("pools", pools);
  write_source(out, workload.span, context);
  out.end();
}

void write_slurm(JsonWriter& out, const slurm::Config& config) {
  out.boolean("complete", config.is_complete).array("nodes");
  for (const slurm::NodeLine& line : config.node_lines) {
    Strings gres;
    for (const slurm::Gres& each : line.gres) {
      if (config.keeps(each))
        gres.push_back(std::string(after(each.resource(), "/")) + (each.count ? format(":{}", *each.count) : ""));
    }
    const std::span<const std::string> names = std::span(config.nodes).subspan(line.first, line.count);
    out.object()
        .texts("names", {names.begin(), names.end()})
        .texts("gres", gres)
        .texts("features", line.features)
        .end();
  }
  out.end().array("partitions");
  for (const slurm::Partition& partition : config.partitions) {
    Strings nodes;
    for (size_t i = 0; i < config.nodes.size(); ++i) {
      if (partition.nodes[i]) nodes.push_back(config.nodes[i]);
    }
    out.object()
        .text("name", partition.name)
        .texts("nodes", nodes)
        .texts("allow_accounts", partition.allow_accounts.value)
        .texts("deny_accounts", partition.deny_accounts.value);
    out.texts("allow_groups", partition.allow_groups.value)
        .texts("allow_qos", partition.allow_qos.value)
        .texts("deny_qos", partition.deny_qos.value);
    out.text("exclusive", std::array{"none", "user", "node"}[static_cast<size_t>(partition.exclusivity.value)])
        .number("priority_tier", partition.tier.value)
        .boolean("usable", partition.usable)
        .end();
  }
  out.end();
}

void write_pairs(JsonWriter& out, const ClusterModel& site) {
  const std::vector<Workload>& workloads = site.cluster.workloads;
  out.array("pairs");
  for (size_t i = 0; i < workloads.size(); ++i) {
    for (size_t j = i + 1; j < workloads.size(); ++j) {
      Strings pools;
      for (const Meeting& meeting : site.exposures->meetings(workloads[i], workloads[j])) {
        if (meeting.mechanism == Mechanism::whole) pools.push_back(meeting.own->pool->name);
      }
      if (!pools.empty())
        out.object().texts("workloads", {workloads[i].id, workloads[j].id}).texts("pools", pools).end();
    }
  }
  out.end();
}

}  // namespace

std::string model_json(const Model& survey, bool with_pairs, const Context& context) {
  JsonWriter out;
  out.object().number("version", 1).array("clusters");
  for (const std::unique_ptr<ClusterModel>& site : survey.sites) {
    const Cluster& cluster = site->cluster;
    if (cluster.scheduler == Scheduler::none) continue;
    out.object()
        .text("name", cluster.name)
        .text("scheduler", name_of(cluster.scheduler))
        .boolean("pools_complete", cluster.pools_complete)
        .array("tenants");
    for (const auto& [name, tenant] : cluster.tenants) {
      if (!tenant.anonymous) write_tenant(out, tenant, *site);
    }
    out.end().array("pools");
    for (const Pool& pool : cluster.pools) write_pool(out, pool, context);
    out.end().array("workloads");
    for (const Workload& workload : cluster.workloads) {
      if (workload.tenant == nullptr || !workload.tenant->anonymous) write_workload(out, workload, context);
    }
    out.end();
    if (cluster.scheduler == Scheduler::slurm) write_slurm(out, site->slurm.config);
    if (with_pairs) write_pairs(out, *site);
    out.end();
  }
  return out.finish();
}

}  // namespace gpulint::report
