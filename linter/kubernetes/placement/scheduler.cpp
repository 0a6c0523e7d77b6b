#include "kubernetes/placement/scheduler.hpp"

#include <numeric>

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

/// A claim gets a device that no resource name stands for.
const Offer* offer_for(const Request& request, const Pool& pool) {
  static const Offer claimed{"device"};
  if (is_device_class(request.resource)) return gpu_vendor(request.resource) == pool.vendor ? &claimed : nullptr;
  return pool.offer(request.resource);
}

bool fits(const Request& request, const Offer* offer) {
  return offer != nullptr && (!offer->count || request.amount.value_or(0) <= static_cast<double>(*offer->count));
}

/// The kubelet enforces only NoExecute on a pod that names its node.
bool stands_in_way(const Taint& taint, const Constraints& constraints) {
  return taint.excludes() && (!constraints.bound || taint.effect == "NoExecute");
}

std::optional<Doubts> tolerance(const SchedulingAlternative& way, const Taint& taint) {
  std::optional<Doubts> best;
  for (const Toleration& toleration : way.tolerations) {
    if (toleration.tolerates(taint) && (!best || toleration.doubts.firmer_than(*best))) best = toleration.doubts;
  }
  return best;
}

std::optional<Doubts> try_way(const SchedulingAlternative& way, const Constraints& constraints,
                              const NodeClass& machine) {
  Doubts doubts;
  for (const Requirement& requirement : way.needs) {
    const Match match = machine.meets(requirement);
    if (match == Match::no && requirement.doubts.empty()) return std::nullopt;
    if (match == Match::no) doubts |= requirement.doubts;
    if (match == Match::unsure && !machine.is_assumed()) doubts |= Doubt::run_time_labels;
  }
  if (!machine.taints) return doubts | doubt_if(!machine.is_assumed(), Doubt::unknown_taints);
  for (const Taint& taint : *machine.taints) {
    if (!stands_in_way(taint, constraints)) continue;
    const std::optional<Doubts> tolerated = tolerance(way, taint);
    if (!tolerated && !constraints.may_tolerate_more) return std::nullopt;
    doubts |= tolerated.value_or(Doubt::partial_workload);
  }
  return doubts;
}

std::string signature_of(const Constraints& constraints, const Workload& workload, bool wants_gpus) {
  std::string key{constraints.bound ? 'b' : '-', constraints.may_tolerate_more ? 'm' : '-', wants_gpus ? 'g' : '-'};
  const auto mark = [](Doubts doubts) {
    return doubts.has(Doubt::placeholder) ? '$' : static_cast<char>('0' + static_cast<int>(doubts.confidence()));
  };
  for (const SchedulingAlternative& way : constraints.ways) {
    for (const Requirement& each : way.needs)
      key.append(each.key)
          .append({'\0', static_cast<char>(each.relation)})
          .append(join(each.values, "\n"))
          .append({'\0', mark(each.doubts)});
    for (const Toleration& each : way.tolerations)
      key.append(each.key)
          .append("\n" + each.value + "\n" + each.effect)
          .append({each.any_value ? '*' : '=', mark(each.doubts)});
    key += '|';
  }
  for (const Request& request : workload.requests)
    key += format("{}={} ", request.resource, request.amount.value_or(0));
  return key;
}

std::string toleration_help(const Taint& taint) {
  return format("add a toleration for `{}`, or select a pool without that taint", taint.text());
}

/// Everything that keeps one way off one pool.
std::vector<Obstacle> obstacles_on(const SchedulingAlternative& way, const Constraints& constraints,
                                   const Workload& workload, const NodeClass& machine, const Pool& pool) {
  std::vector<Obstacle> all;
  for (const Request& request : workload.requests) {
    const Offer* offer = offer_for(request, pool);
    Strings offered;
    for (const Offer& each : pool.offers) offered.push_back(each.resource);
    if (offer == nullptr) {
      all.push_back({&pool,
                     {pool.span,
                      format("offers {}, not {}", offered.empty() ? "no GPUs" : prose_list(offered), request.resource)},
                     "request a resource that a pool offers"});
    } else if (!fits(request, offer)) {
      all.push_back({&pool,
                     {offer->span, format("has {} of {} on a node, and the pod needs {}", offer->count.value_or(0),
                                          request.resource, request.amount.value_or(0))},
                     "request fewer, or spread the work over several pods"});
    }
  }
  for (const Requirement& requirement : way.needs) {
    if (machine.meets(requirement) != Match::no || !requirement.doubts.empty()) continue;
    const std::string own = machine.value(requirement.key).value;
    all.push_back({&pool,
                   {requirement.span, format("does not match its selector {}", requirement.text())},
                   own.empty() ? "correct the selector, or label the nodes"
                               : format("correct the selector; that pool has {}={}", requirement.key, own)});
  }
  for (const Taint& taint : machine.taints.value_or(std::vector<Taint>())) {
    if (stands_in_way(taint, constraints) && !tolerance(way, taint))
      all.push_back({&pool,
                     {taint.span, format("has the taint {}, which it does not tolerate", taint.text())},
                     toleration_help(taint)});
  }
  return all;
}

Evidence bypass_on(const SchedulingAlternative& way, const Constraints& constraints, const Pod& pod,
                   const NodeClass& machine) {
  const Toleration* blanket =
      first_where(pod.tolerations, [](const Toleration& each) { return each.tolerates_any_key(); });
  if (!machine.taints || (blanket == nullptr && pod.node_name.value.empty())) return {};
  for (const Taint& taint : *machine.taints) {
    const auto is_meant = [&](const Toleration& each) {
      return !each.key.empty() && each.tolerates(taint) && each.doubts.empty();
    };
    if (!taint.excludes() || any_of(way.tolerations, is_meant)) continue;
    if (constraints.bound && !pod.node_name.value.empty())
      return {pod.node_name.span, format("names its node, and so gets past the taint {}", taint.text())};
    if (blanket != nullptr && blanket->tolerates(taint))
      return {blanket->span, format("tolerates every taint, and so gets past {}", taint.text())};
  }
  return {};
}

}  // namespace

PodScheduler::PodScheduler(const Cluster& cluster, const std::vector<NodeClass>& machines)
    : cluster_(cluster), machines_(machines) {}

std::vector<size_t> PodScheduler::candidates(const Constraints& constraints) {
  std::vector<size_t> pools;
  for (const SchedulingAlternative& way : constraints.ways) {
    std::optional<std::vector<size_t>> fewest;
    for (const Requirement& requirement : way.needs) {
      if (requirement.relation != Operator::in || !requirement.doubts.empty()) continue;
      const auto [index, is_new] = by_label_.try_emplace(requirement.key);
      for (size_t i = 0; is_new && i < machines_.size(); ++i) {
        const LabelValues* label = lookup(machines_[i].labels, requirement.key);
        const bool is_open = label == nullptr ? machines_[i].may_have(requirement.key)
                                              : label->inverted || any_of(label->values, yaml::is_placeholder);
        for (const std::string& value : is_open ? Strings{""} : label != nullptr ? label->values : Strings())
          index->second[value].push_back(i);
      }
      std::vector<size_t> some = index->second[""];
      for (const std::string& value : requirement.values) append(some, index->second[value]);
      if (!fewest || some.size() < fewest->size()) fewest = std::move(some);
    }
    if (!fewest) {
      fewest.emplace(machines_.size());
      std::iota(fewest->begin(), fewest->end(), 0);
    }
    append(pools, *fewest);
  }
  sort_unique(pools);
  return pools;
}

std::optional<Doubts> PodScheduler::try_pool(const Constraints& constraints, size_t pool) const {
  std::optional<Doubts> best;
  for (const SchedulingAlternative& way : constraints.ways) {
    const std::optional<Doubts> doubts = try_way(way, constraints, machines_[pool]);
    if (doubts && (!best || doubts->firmer_than(*best))) best = doubts;
  }
  return best;
}

std::vector<PodScheduler::Landing> PodScheduler::landings(const Constraints& constraints, const Workload& workload,
                                                          bool wants_gpus) {
  std::vector<Landing> found;
  for (const size_t index : candidates(constraints)) {
    const Pool& pool = cluster_.pools[index];
    const NodeClass& machine = machines_[index];
    if (!all_of(workload.requests, [&](const Request& each) { return fits(each, offer_for(each, pool)); })) continue;
    if (wants_gpus && !workload.uses_gpu() && pool.vendor != "nvidia") continue;
    const bool taints_unseen = !machine.taints || machine.tainted_by_cloud;
    if (const std::optional<Doubts> doubts = try_pool(constraints, index)) {
      found.push_back(
          {index, *doubts | machine.doubts | doubt_if(!wants_gpus && taints_unseen, Doubt::unseen_cpu_placement)});
    }
  }
  return found;
}

std::vector<const Pool*> PodScheduler::pools_in_reach(const Constraints& constraints) const {
  std::vector<const Pool*> pools;
  for (size_t i = 0; i < machines_.size(); ++i) {
    if (!machines_[i].is_assumed() && machines_[i].vendor == "nvidia" && try_pool(constraints, i))
      pools.push_back(&cluster_.pools[i]);
  }
  return pools;
}

std::optional<Obstacle> PodScheduler::obstacle(const Constraints& constraints, const Workload& workload) const {
  const auto is_automatic = [](const Reach& each) { return each.doubts.has(Doubt::automatic_toleration); };
  const Reach* described = first_where(workload.reach, [](const Reach& each) { return !each.pool->is_assumed(); });
  if (described != nullptr) {
    if (!all_of(workload.reach, is_automatic)) return std::nullopt;
    const std::vector<Taint> taints =
        machines_[static_cast<size_t>(described->pool - cluster_.pools.data())].taints.value_or(std::vector<Taint>());
    const Taint* taint = first_where(taints, [](const Taint& each) { return !gpu_vendor(each.key).empty(); });
    if (taint == nullptr) return std::nullopt;
    return Obstacle{
        described->pool,
        {taint->span, format("has the taint {}, which it tolerates only if admission adds that", taint->text())},
        toleration_help(*taint),
        Doubt::unknown_admission};
  }
  std::vector<Obstacle> fewest;
  for (size_t i = 0; i < machines_.size() && fewest.size() != 1; ++i) {
    if (machines_[i].is_assumed() ||
        (!cluster_.pools_complete && machines_[i].vendor != gpu_vendor(workload.requests[0].resource)))
      continue;
    for (const SchedulingAlternative& way : constraints.ways) {
      std::vector<Obstacle> all = obstacles_on(way, constraints, workload, machines_[i], cluster_.pools[i]);
      if (!all.empty() && (fewest.empty() || all.size() < fewest.size())) fewest = std::move(all);
    }
  }
  if (fewest.empty()) return std::nullopt;
  fewest[0].doubts = doubt_if(!cluster_.pools_complete, Doubt::unseen_pools);
  return fewest[0];
}

void PodScheduler::place(const Constraints& constraints, PodWorkload& member, Workload& workload) {
  if (constraints.refusal) {
    if (workload.uses_gpu())
      workload.obstacle = {.cause = constraints.refusal,
                           .help = "make the pod agree with what admission requires of it"};
    return;
  }
  const bool wants_gpus = workload.uses_gpu() || !member.accesses.empty();
  const auto [known, is_new] = remembered_.try_emplace(signature_of(constraints, workload, wants_gpus));
  if (is_new) known->second = landings(constraints, workload, wants_gpus);
  workload.reach.reserve(known->second.size());
  for (const auto& [index, doubts] : known->second) {
    const Pool& pool = cluster_.pools[index];
    workload.reach.push_back({&pool, doubts | workload.doubts});
    for (const Request& request : workload.requests) {
      const Offer* offer = offer_for(request, pool);
      workload.placements.push_back({&pool, &request, offer, doubts | workload.doubts | offer->doubts});
    }
    if (member.taint_bypass || doubts.confidence() == Confidence::possible) continue;
    member.taint_bypass = bypass_on(constraints.ways[0], constraints, *member.pod, machines_[index]);
    member.bypassed = &pool;
  }
  if (workload.uses_gpu() && !member.is_stand_in) workload.obstacle = obstacle(constraints, workload);
  if (workload.obstacle && member.pod->partial) workload.obstacle->doubts |= Doubt::partial_workload;
}

}  // namespace gpulint::kubernetes
