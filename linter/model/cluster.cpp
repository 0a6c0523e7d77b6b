#include "model/cluster.hpp"

#include <set>
#include <tuple>

namespace gpulint {

size_t Cluster::count_domains() const {
  std::set<std::string_view> domains;
  for (const auto& [key, tenant] : tenants) {
    if (!tenant.anonymous) domains.insert(tenant.domain);
  }
  return domains.size();
}

size_t Cluster::count_declared_tenants() const {
  return static_cast<size_t>(
      std::count_if(tenants.begin(), tenants.end(), [](const auto& each) { return each.second.declared; }));
}

size_t Cluster::count_declared_domains() const {
  std::set<std::string_view> domains;
  for (const auto& [key, tenant] : tenants) {
    if (tenant.declared) domains.insert(tenant.domain);
  }
  return domains.size();
}

bool Cluster::is_outsider(const Tenant& tenant, const Pool& pool) const {
  return !pool.dedicated_to.value.empty() && !any_of(pool.dedicated_to.value, [&](const std::string& owner) {
    const Tenant* known = lookup(tenants, owner);
    return tenant.domain == (known != nullptr ? known->domain : owner);
  });
}

bool precedes(const Workload& left, const Workload& right) {
  const auto rank = [](const Workload& each) {
    using View = std::string_view;
    const bool owned = each.tenant != nullptr;
    return std::tuple(owned ? View(each.tenant->domain) : View(), owned ? View(each.tenant->name) : View(),
                      View(each.id), each.span ? View(each.span.file->path) : View(), each.span.begin);
  };
  return rank(left) < rank(right);
}

}  // namespace gpulint
