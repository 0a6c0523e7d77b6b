// What tells one side of a relation from another, as far as meetings go.
#include "analysis/exposures.hpp"

namespace gpulint {
namespace {

/// All that `best_meeting` and `together` read of a presence, apart from repulsions.
std::string traits_of(const Presence& presence) {
  std::string traits = format("{} {}", name_of(presence.doubts.confidence()), presence.is_unmanaged());
  if (presence.request == nullptr) return traits;
  for (const Offer& offer : presence.pool->offers) traits += format(" {}", amount_taken(presence, offer));
  return traits;
}

}  // namespace

/// Whether one of these workloads is at the same venue in just the same way.
bool Exposures::is_matched_by_crowd(Attendance own, std::span<const Workload* const> in_crowds) const {
  const std::vector<CrowdSeat>& crowds = venues_[own.venue].crowds;
  for (size_t seat = 0; seat < crowds.size(); ++seat) {
    for (const Workload* member : in_crowds) {
      if (cohort_numbers_[member->index.number] != crowds[seat].cohort) continue;
      if (traits_of(presence_of({own.venue, member->index, seat})) == traits_of(presence_of(own))) return true;
    }
  }
  return false;
}

/// A member of a crowd is known by the crowd and its requests, whatever the number of its venues. Any other workload
/// counts only at the venues where it adds something to those.
std::string Exposures::likeness(std::span<const Workload* const> workloads) const {
  Strings keys;
  std::vector<const Workload*> in_crowds;
  for (const Workload* workload : workloads) {
    if (!cohort_of(workload->index).members) continue;
    std::string key = format("crowd {}", cohort_numbers_[workload->index.number]);
    for (const Request& request : workload->requests) {
      key += format(" {} {}", request.resource, request.amount.value_or(0));
    }
    if (has(keys, key)) continue;
    keys.push_back(std::move(key));
    in_crowds.push_back(workload);
  }
  for (const Workload* workload : workloads) {
    const Cohort& cohort = cohort_of(workload->index);
    if (cohort.members) continue;
    for (const Attendance each : cohort.attendances) {
      if (!is_matched_by_crowd(each, in_crowds)) {
        keys.push_back(format("{} {}", each.venue, traits_of(presence_of(each))));
      }
    }
  }
  sort_unique(keys);
  return join(keys, "\n");
}

}  // namespace gpulint
