#include "analysis/exposures.hpp"

#include <bit>
#include <set>

namespace gpulint {
namespace {

constexpr size_t firmness_levels = 4;

/// Proven first. One that may belong to another cluster is a worse witness than any that surely belongs here.
size_t firmness_of(Doubts doubts, bool guessed) {
  if (doubts.confidence() == Confidence::possible) return 3;
  return guessed ? 2 : doubts.empty() ? 0 : 1;
}

bool may_act_on(const Repulsion& repulsion, const Pool& pool) {
  return !has(pool.lacking_keys, repulsion.topology_key);
}

bool surely_acts_on(const Repulsion& repulsion, const Pool& pool) {
  return repulsion.doubts.empty() && may_act_on(repulsion, pool) && !has(pool.unsure_keys, repulsion.topology_key);
}

double amount_taken(const Presence& presence, const Offer* offer) {
  double total = 0;
  for (const Request& request : presence.workload->requests) {
    if (request.resource == offer->resource && request.layers.empty())
      total = std::max(total, request.amount.value_or(0));
  }
  return total;
}

/// The doubts with which two presences can be on one node at once; nothing if they cannot.
std::optional<Doubts> together(const Presence& one, const Presence& other) {
  if (one.placement != nullptr && other.placement != nullptr) {
    const auto overflows = [&](const Offer& offer) {
      return offer.count && amount_taken(one, &offer) + amount_taken(other, &offer) > static_cast<double>(*offer.count);
    };
    if (any_of(one.pool->offers, overflows)) return std::nullopt;
  }
  Doubts doubts = one.doubts | other.doubts;
  for (const auto& [from, to] : {std::pair(one.workload, other.workload), std::pair(other.workload, one.workload)}) {
    for (const Repulsion& repulsion : from->repulsions) {
      if (!repulsion.targets->has(to->index) || !may_act_on(repulsion, *one.pool)) continue;
      if (surely_acts_on(repulsion, *one.pool)) return std::nullopt;
      doubts |= repulsion.doubts.empty() ? Doubt::unseen_settings : repulsion.doubts;
    }
  }
  return doubts;
}

/// The bits of word `word` that stand for indices below `index`.
uint64_t bits_below(size_t index, size_t word) {
  const size_t own = index / WorkloadSet::word_bits;
  return word < own ? ~uint64_t{0} : word > own ? 0 : WorkloadSet::bit(index) - 1;
}

}  // namespace

Strings Meeting::tenants() const {
  Strings names = others;
  names.push_back(own->workload->tenant->name);
  sort_unique(names);
  return names;
}

const Repulsion* repulsion_between(const Workload& one, const Workload& other, const Pool& pool) {
  for (const auto& [from, to] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    for (const Repulsion& repulsion : from->repulsions) {
      if (repulsion.targets->has(to->index) && surely_acts_on(repulsion, pool)) return &repulsion;
    }
  }
  return nullptr;
}

Exposures::Exposures(const Cluster& cluster)
    : attendances_(cluster.workloads.size()),
      tenant_runs_(cluster.workloads.size()),
      domain_runs_(cluster.workloads.size()) {
  std::set<const Pool*> with_unmanaged;
  std::map<const Tenant*, Run> tenants;
  std::map<std::string_view, Run> domains;
  for (const Workload& workload : cluster.workloads) {
    if (workload.tenant == nullptr) continue;
    tenants.try_emplace(workload.tenant, Run{workload.index}).first->second.end = workload.index + 1;
    domains.try_emplace(workload.tenant->domain, Run{workload.index}).first->second.end = workload.index + 1;
    if (!workload.unmanaged) continue;
    for (const Reach& reach : workload.reach) with_unmanaged.insert(reach.pool);
  }

  std::vector<std::map<std::pair<Mechanism, std::string_view>, Venue*>> by_pool(cluster.pools.size());
  const auto venue = [&](const Pool* pool, Mechanism mechanism, std::string_view channel) -> Venue& {
    Venue*& found = by_pool[static_cast<size_t>(pool - cluster.pools.data())][{mechanism, channel}];
    return *(found = found != nullptr ? found : &venues_.emplace_back(Venue{pool, mechanism}));
  };
  for (const Workload& workload : cluster.workloads) {
    if (workload.tenant == nullptr) continue;
    tenant_runs_[workload.index] = tenants[workload.tenant];
    domain_runs_[workload.index] = domains[workload.tenant->domain];
    const bool guessed = cluster.guessed_files.contains(workload.span.file);
    for (const Placement& placement : workload.placements) {
      Presence presence{&workload, placement.pool, &placement, nullptr, placement.doubts};
      attend(venue(placement.pool, Mechanism::whole, ""), presence, guessed);
      if (with_unmanaged.contains(placement.pool))
        attend(venue(placement.pool, Mechanism::unmanaged, ""), presence, guessed);
      for (const Layer* layer : placement.layers()) {
        presence.layer = layer;
        attend(venue(placement.pool, layer->mechanism, layer->channel), presence, guessed);
      }
    }
    if (workload.uses_gpu()) continue;
    for (const Reach& reach : workload.reach) {
      const Presence presence{&workload, reach.pool, nullptr, nullptr, reach.doubts};
      attend(venue(reach.pool, Mechanism::whole, ""), presence, guessed);
      if (workload.unmanaged) attend(venue(reach.pool, Mechanism::unmanaged, ""), presence, guessed);
    }
  }
}

void Exposures::attend(Venue& venue, const Presence& presence, bool guessed) {
  const size_t index = presence.workload->index;
  if (venue.blocks.empty() || venue.blocks.back().word != index / WorkloadSet::word_bits) {
    venue.blocks.push_back({index / WorkloadSet::word_bits, venue.presences.size()});
  }
  Venue::Block& block = venue.blocks.back();
  const uint64_t bit = WorkloadSet::bit(index);
  if ((block.all & bit) == 0) {
    attendances_[index].push_back({&venue, venue.presences.size()});
    venue.presences.push_back(presence);
  } else if (presence.doubts.firmer_than(venue.presences.back().doubts)) {
    venue.presences.back() = presence;
  }
  block.all |= bit;
  for (uint64_t& level : block.by_firmness) level &= ~bit;
  block.by_firmness[firmness_of(venue.presences.back().doubts, guessed)] |= bit;
}

void Exposures::neighbors(const Attendance& own, size_t firmness, Run left_out,
                          const std::function<bool(const Meeting&)>& visit) const {
  const Venue& venue = *own.venue;
  const Presence& presence = venue.presences[own.presence];
  if (venue.mechanism == Mechanism::unmanaged && !presence.workload->unmanaged) return;
  size_t next = 0;
  for (const Venue::Block& block : venue.blocks) {
    uint64_t bits =
        block.by_firmness[firmness] & (bits_below(left_out.begin, block.word) | ~bits_below(left_out.end, block.word));
    for (const Repulsion& repulsion : presence.workload->repulsions) {
      if (bits != 0 && surely_acts_on(repulsion, *venue.pool)) bits &= ~repulsion.targets->word(block.word);
    }
    while ((bits &= ~bits_below(next, block.word)) != 0) {
      const uint64_t lowest = bits & -bits;
      const Presence& other =
          venue.presences[block.first_presence + static_cast<size_t>(std::popcount(block.all & (lowest - 1)))];
      bits &= ~lowest;
      const std::optional<Doubts> doubts = together(presence, other);
      if (!doubts) continue;
      if (!visit({venue.mechanism, &presence, &other, *doubts})) return;
      // One witness is enough for a tenant, unless a repulsion has weakened it.
      if (*doubts == (presence.doubts | other.doubts)) next = tenant_runs_[other.workload->index].end;
    }
  }
}

std::optional<Meeting> Exposures::meeting(const Workload& workload, Mechanism mechanism) const {
  std::optional<Meeting> best;
  Strings others;
  const auto is_full = [&] { return others.size() + 1 >= most_tenants; };
  for (size_t firmness = 0; firmness < firmness_levels; ++firmness) {
    const Confidence at_most = firmness == 3   ? Confidence::possible
                               : firmness == 1 ? Confidence::likely
                                               : Confidence::proven;
    for (const Attendance& own : attendances_[workload.index]) {
      if (own.venue->mechanism != mechanism) continue;
      const Confidence reachable = std::min(at_most, own.venue->presences[own.presence].doubts.confidence());
      if (best && (reachable < best->doubts.confidence() || (reachable == best->doubts.confidence() && is_full())))
        continue;
      neighbors(own, firmness, domain_runs_[workload.index], [&](const Meeting& found) {
        const bool stands_firm = best && firmness == 2 && best->doubts.confidence() != Confidence::possible;
        if (!best || (found.doubts.firmer_than(best->doubts) && !stands_firm)) {
          best = found;
          others.clear();
        }
        if (!best->doubts.firmer_than(found.doubts) && !is_full())
          add_once(others, found.neighbor->workload->tenant->name);
        return !is_full();
      });
    }
  }
  if (best) best->others = std::move(others);
  return best;
}

void Exposures::each_meeting(const Workload& workload, const std::function<void(const Meeting&)>& visit) const {
  for (const Attendance& own : attendances_[workload.index]) {
    for (size_t firmness = 0; firmness < firmness_levels; ++firmness) {
      neighbors(own, firmness, tenant_runs_[workload.index], [&](const Meeting& found) {
        visit(found);
        return true;
      });
    }
  }
}

std::vector<Meeting> Exposures::meetings(const Workload& one, const Workload& other) const {
  std::map<const Venue*, const Presence*> theirs;
  for (const Attendance& each : attendances_[other.index]) theirs[each.venue] = &each.venue->presences[each.presence];
  std::vector<Meeting> found;
  for (const Attendance& own : attendances_[one.index]) {
    const Presence* const* neighbor = lookup(theirs, own.venue);
    if (neighbor == nullptr || (own.venue->mechanism == Mechanism::unmanaged && !one.unmanaged && !other.unmanaged))
      continue;
    const Presence& presence = own.venue->presences[own.presence];
    if (const std::optional<Doubts> doubts = together(presence, **neighbor))
      found.push_back({own.venue->mechanism, &presence, *neighbor, *doubts});
  }
  return found;
}

}  // namespace gpulint
