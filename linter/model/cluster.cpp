#include "model/cluster.hpp"

#include <set>
#include <tuple>

namespace gpulint {
namespace {

/// Workloads with no tenant come first.
std::pair<std::string_view, std::string_view> rank_of(const Tenant* tenant) {
  if (tenant == nullptr) return {};
  return {tenant->domain, tenant->name};
}

}  // namespace

std::vector<const Layer*> Placement::layers() const {
  std::vector<const Layer*> all;
  for (const Layer& layer : offer->layers) all.push_back(&layer);
  for (const Layer& layer : request->layers) all.push_back(&layer);
  return all;
}

const Layer* Placement::weakest_layer() const {
  const Layer* weakest = nullptr;
  for (const std::vector<Layer>* some : {&offer->layers, &request->layers}) {
    for (const Layer& layer : *some) {
      if (weakest == nullptr || layer.mechanism > weakest->mechanism) weakest = &layer;
    }
  }
  return weakest;
}

Mechanism Placement::mechanism() const {
  const Layer* weakest = weakest_layer();
  return weakest == nullptr ? Mechanism::whole : weakest->mechanism;
}

const Tenant* Cluster::find_tenant(std::string_view wanted) const {
  const auto found =
      std::partition_point(tenants.begin(), tenants.end(), [&](const Tenant& each) { return each.name < wanted; });
  return found != tenants.end() && found->name == wanted ? &*found : nullptr;
}

const Tenant* Cluster::tenant_of(const Workload& workload) const {
  return workload.tenant ? &tenants[*workload.tenant] : nullptr;
}

std::span<const Workload> Cluster::workloads_of(const Tenant& tenant) const {
  const auto first = std::partition_point(workloads.begin(), workloads.end(), [&](const Workload& each) {
    return rank_of(tenant_of(each)) < rank_of(&tenant);
  });
  const auto last =
      std::partition_point(first, workloads.end(), [&](const Workload& each) { return each.tenant == tenant.index; });
  return {first, last};
}

bool Cluster::is_outsider(const Tenant& tenant, const Pool& pool) const {
  // An owner is a tenant's name, or else a domain's.
  const auto is_of_its_domain = [&](const std::string& owner) {
    const Tenant* known = find_tenant(owner);
    return tenant.domain == (known != nullptr ? known->domain : owner);
  };
  return pool.is_dedicated() && !any_of(pool.dedicated_to.value, is_of_its_domain);
}

bool Cluster::precedes(const Workload& left, const Workload& right) const {
  const auto rank = [&](const Workload& each) {
    const std::string_view path = each.span ? std::string_view(each.span.file->path) : std::string_view();
    return std::tuple(rank_of(tenant_of(each)), std::string_view(each.id), path, each.span.begin);
  };
  return rank(left) < rank(right);
}

size_t Cluster::count_domains() const {
  std::set<std::string_view> domains;
  for (const Tenant& tenant : tenants) {
    if (!tenant.anonymous) domains.insert(tenant.domain);
  }
  return domains.size();
}

size_t Cluster::count_declared_tenants() const {
  return static_cast<size_t>(
      std::count_if(tenants.begin(), tenants.end(), [](const Tenant& each) { return each.declared; }));
}

size_t Cluster::count_declared_domains() const {
  std::set<std::string_view> domains;
  for (const Tenant& tenant : tenants) {
    if (tenant.declared) domains.insert(tenant.domain);
  }
  return domains.size();
}

Placement Cluster::placement(const Workload& workload, const Assignment& assignment) const {
  static const Offer claimed_device{"device"};
  const Pool& pool = pools[assignment.pool];
  const Offer& offer = assignment.offer ? pool.offers[*assignment.offer] : claimed_device;
  return {&pool, &workload.requests[assignment.request], &offer, assignment.doubts};
}

std::vector<Placement> Cluster::placements(const Workload& workload) const {
  std::vector<Placement> all;
  all.reserve(workload.assignments.size());
  for (const Assignment& assignment : workload.assignments) all.push_back(placement(workload, assignment));
  return all;
}

}  // namespace gpulint
