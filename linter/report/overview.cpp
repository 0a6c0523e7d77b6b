#include "report/overview.hpp"

#include <set>

#include "analysis/separation.hpp"

namespace gpulint::report {

std::vector<SharedPlace> shared_places(const ClusterModel& site) {
  if (!site.exposures) return {};
  struct Gathered {
    SharedPlace place;
    std::set<const Tenant*> tenants{};
  };
  std::map<std::tuple<const Pool*, int, std::string_view>, Gathered> gathered;
  // Presence at a venue is not enough: anti-affinity, exclusive nodes or sheer size can keep everyone there apart.
  for (const Workload& workload : site.cluster.workloads) {
    const Presence* own = nullptr;
    Gathered* here = nullptr;
    site.exposures->each_meeting(workload, [&](const Meeting& meeting) {
      if (std::exchange(own, meeting.own) != meeting.own) {
        const std::string_view channel = own->layer != nullptr ? own->layer->channel : std::string_view();
        here = &gathered
                    .try_emplace({own->pool, -static_cast<int>(meeting.mechanism), channel},
                                 Gathered{{own->pool, meeting.mechanism}})
                    .first->second;
        here->tenants.insert(workload.tenant);
      }
      const Tenant* neighbor = meeting.neighbor->workload->tenant;
      // Other meetings are visited from both sides.
      if (meeting.mechanism == Mechanism::unmanaged) here->tenants.insert(neighbor);
      SharedPlace& place = here->place;
      std::tie(place.crosses_domains, place.confidence) =
          std::max(std::pair(place.crosses_domains, place.confidence),
                   std::pair(neighbor->domain != workload.tenant->domain, meeting.doubts.confidence()));
    });
  }
  std::vector<SharedPlace> places;
  for (auto& [key, each] : gathered) {
    each.place.tenants.assign(each.tenants.begin(), each.tenants.end());
    std::ranges::sort(each.place.tenants, {}, &Tenant::name);
    places.push_back(std::move(each.place));
  }
  return places;
}

std::map<const Pool*, PoolUse> pools_used(const Cluster& cluster, const Tenant& tenant) {
  std::map<const Pool*, PoolUse> uses;
  for (const Workload* workload : workloads_of(cluster, tenant)) {
    const auto use = [&](const Pool* pool, Doubts doubts) -> PoolUse& {
      PoolUse& found = uses[pool];
      found.confidence = std::max(found.confidence, doubts.confidence());
      if (workload->unmanaged) add_once(found.mechanisms, Mechanism::unmanaged);
      return found;
    };
    for (const Placement& placement : workload->placements)
      add_once(use(placement.pool, placement.doubts).mechanisms, placement.mechanism());
    if (workload->uses_gpu()) continue;
    for (const Reach& reach : workload->reach) use(reach.pool, reach.doubts);
  }
  for (auto& [pool, use] : uses) sort_unique(use.mechanisms);
  return uses;
}

Strings mechanism_names(const std::vector<Mechanism>& mechanisms) {
  Strings names;
  for (const Mechanism mechanism : mechanisms) names.emplace_back(name_of(mechanism));
  return names;
}

std::string shared_thing(Mechanism mechanism) {
  if (mechanism == Mechanism::unmanaged) return "any GPU of a node, past the scheduler";
  return mechanism == Mechanism::whole ? "a node" : format("a GPU through {}", in_words(mechanism));
}

std::string offer_in_brief(const Offer& offer) {
  return format("{}{} ({})", offer.resource, offer.count ? format(" x{}", *offer.count) : "",
                offer.is_presumed ? "presumed whole" : join(mechanism_names(offer.mechanisms()), " + "));
}

}  // namespace gpulint::report
