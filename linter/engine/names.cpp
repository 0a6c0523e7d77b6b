#include "engine/names.hpp"

namespace gpulint {
namespace {

enum class Meaning : uint8_t { tenant, name_space, id, bare_name };

bool answers_to(const Workload& workload, const std::string& name, Meaning meaning) {
  const WorkloadName& own = workload.name;
  switch (meaning) {
    case Meaning::tenant: return false;
    case Meaning::name_space: return !name.empty() && own.scope == name;
    // An object's id stands for all its roles.
    case Meaning::id: return workload.id == name || own.object() == name;
    case Meaning::bare_name:
      return own.with_role() == name || format("{}/{}", own.scope.empty() ? "-" : own.scope, own.with_role()) == name;
  }
  return false;
}

Named find_in(const ClusterModel& model, const std::string& name, Meaning meaning) {
  const Cluster& cluster = model.cluster;
  Named named{&model};
  if (meaning == Meaning::tenant) {
    named.tenant = cluster.find_tenant(name);
    if (named.tenant == nullptr) return named;
    for (const Workload& workload : cluster.workloads_of(*named.tenant)) named.workloads.push_back(&workload);
    return named;
  }
  for (const Workload& workload : cluster.workloads) {
    if (answers_to(workload, name, meaning)) named.workloads.push_back(&workload);
  }
  if (meaning == Meaning::name_space) {
    named.tenant = first_where(cluster.tenants, [&](const Tenant& each) { return has(each.namespaces(), name); });
  } else if (!named.workloads.empty()) {
    named.tenant = cluster.tenant_of(*named.workloads.back());
  }
  // A namespace may hold pods of the GPU stack beside its tenant's own.
  if (named.tenant != nullptr) {
    std::erase_if(named.workloads, [&](const Workload* each) {
      return meaning != Meaning::bare_name && each->tenant != named.tenant->index;
    });
  }
  return named;
}

Strings ids_in(const std::vector<Named>& found) {
  Strings ids;
  for (const Named& named : found) {
    for (const Workload* workload : named.workloads) ids.push_back(workload->id);
  }
  sort_unique(ids);
  return ids;
}

}  // namespace

NameLookup look_up(const Model& model, const std::string& name) {
  NameLookup result;
  for (const Meaning meaning : {Meaning::tenant, Meaning::name_space, Meaning::id, Meaning::bare_name}) {
    for (const ClusterModel& cluster : model.clusters) {
      Named named = find_in(cluster, name, meaning);
      if (named.tenant != nullptr || !named.workloads.empty()) result.found.push_back(std::move(named));
    }
    if (result.found.empty()) continue;
    if (meaning == Meaning::bare_name) result.rival_ids = ids_in(result.found);
    if (result.rival_ids.size() == 1) result.rival_ids.clear();
    break;
  }
  return result;
}

Strings known_names(const Model& model, bool by_id) {
  Strings known;
  for (const ClusterModel& each : model.clusters) {
    for (const Tenant& tenant : each.cluster.tenants) {
      known.push_back(tenant.name);
      append(known, tenant.namespaces());
    }
    for (const Workload& workload : each.cluster.workloads) {
      known.push_back(by_id ? workload.id : workload.name.with_role());
    }
  }
  sort_unique(known);
  return known;
}

}  // namespace gpulint
