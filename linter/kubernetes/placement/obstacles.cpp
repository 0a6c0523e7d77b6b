#include "kubernetes/placement/obstacles.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

std::string toleration_help(const Taint& taint) {
  return format("add a toleration for `{}`, or select a pool without that taint", taint.text());
}

std::optional<Obstacle> obstacle_to(const Request& request, const Pool& pool) {
  if (is_device_class(request.resource) && gpu_vendor(request.resource) == pool.vendor) return std::nullopt;
  const Offer* offer = pool.offer(request.resource);
  if (offer == nullptr) {
    Strings offered;
    for (const Offer& each : pool.offers) offered.push_back(each.resource);
    const std::string cause =
        format("offers {}, not {}", offered.empty() ? "no GPUs" : prose_list(offered), request.resource);
    return Obstacle{pool.index, {pool.span, cause}, "request a resource that a pool offers"};
  }
  const double needed = request.amount.value_or(0);
  if (!offer->count || needed <= static_cast<double>(*offer->count)) return std::nullopt;
  const std::string cause =
      format("has {} of {} on a node, and the pod needs {}", *offer->count, request.resource, needed);
  return Obstacle{pool.index, {offer->span, cause}, "request fewer, or spread the work over several pods"};
}

/// Everything that keeps one alternative off one pool.
std::vector<Obstacle> obstacles_on(const SchedulingAlternative& alternative, const Submission& submission,
                                   const NodeClass& nodes, const Pool& pool) {
  std::vector<Obstacle> all;
  for (const Request& request : submission.use.requests) {
    if (std::optional<Obstacle> obstacle = obstacle_to(request, pool)) all.push_back(std::move(*obstacle));
  }
  for (const Requirement& requirement : alternative.needs) {
    if (nodes.meets(requirement) != Match::no || !requirement.doubts.empty()) continue;
    const std::string own = nodes.value(requirement.key).value;
    const std::string help = own.empty() || requirement.key == node_name_key
                                 ? "correct the selector, or label the nodes"
                                 : format("correct the selector; that pool has {}={}", requirement.key, own);
    all.push_back({pool.index, {requirement.span, format("does not match its selector {}", requirement.text())}, help});
  }
  for (const Taint& taint : nodes.known_taints()) {
    if (!stands_in_way(taint, submission) || tolerance(alternative, taint)) continue;
    const Evidence cause{taint.span, format("has the taint {}, which it does not tolerate", taint.text())};
    all.push_back({pool.index, cause, toleration_help(taint)});
  }
  return all;
}

/// For a pod that lands only if admission gives it the GPU toleration.
std::optional<Obstacle> unsure_toleration(const Pools& pools, PoolId pool) {
  const std::span<const Taint> taints = pools.sample_of(pool).known_taints();
  const Taint* taint = first_where(taints, [](const Taint& each) { return gpu_vendor(each.key).has_value(); });
  if (taint == nullptr) return std::nullopt;
  const std::string cause = format("has the taint {}, which it tolerates only if admission adds that", taint->text());
  return Obstacle{pool, {taint->span, cause}, toleration_help(*taint), Doubt::unknown_admission};
}

/// Whether the pool has what the pod asks for, but too little, and the pod selects it by name or by a label that is
/// the site's own. Nodes that the input does not show are then unlikely to take it.
bool is_too_large_for_its_pool(const Pools& pools, const Submission& submission, PoolId id) {
  const Pool& pool = pools.table()[id];
  const auto is_too_large = [&](const Request& each) {
    return pool.offer(each.resource) != nullptr && obstacle_to(each, pool);
  };
  const auto names_pool = [&](const Requirement& each) {
    const bool is_own = !contains(each.key, "/") || contains_any(each.key, {"nodepool", "nodegroup", "agentpool"});
    return is_own && each.relation == Operator::in && each.values.size() == 1 &&
           pools.sample_of(id).meets(each) == Match::yes;
  };
  return any_of(submission.use.requests, is_too_large) &&
         all_of(submission.alternatives,
                [&](const SchedulingAlternative& each) { return any_of(each.needs, names_pool); });
}

/// The first obstacle of the described pool that has the fewest.
std::optional<Obstacle> nearest_obstacle(const Platform& platform, const Pools& pools, const Submission& submission) {
  const std::optional<Vendor> vendor = gpu_vendor(submission.use.requests[0].resource);
  std::vector<Obstacle> fewest;
  for (const Pool& pool : pools.table()) {
    if (pool.is_assumed() || (!platform.has_all_nodes() && pool.vendor != vendor)) continue;
    for (const SchedulingAlternative& alternative : submission.alternatives) {
      std::vector<Obstacle> all = obstacles_on(alternative, submission, pools.sample_of(pool.index), pool);
      if (all.size() == 1 && !platform.has_all_nodes() && is_too_large_for_its_pool(pools, submission, pool.index)) {
        all[0].doubts = Doubt::selected_pool;
        return all[0];
      }
      if (!all.empty() && (fewest.empty() || all.size() < fewest.size())) fewest = std::move(all);
    }
    if (fewest.size() == 1 && platform.has_all_nodes()) break;
  }
  if (fewest.empty()) return std::nullopt;
  fewest[0].doubts = doubt_if(!platform.has_all_nodes(), Doubt::unseen_pools);
  return fewest[0];
}

}  // namespace

std::optional<Obstacle> find_obstacle(const Platform& platform, const Pools& pools, const Submission& submission,
                                      const std::vector<Reach>& reach) {
  if (submission.refusal) {
    return Obstacle{.cause = submission.refusal, .help = "make the pod agree with what admission requires of it"};
  }
  const Reach* described =
      first_where(reach, [&](const Reach& each) { return !pools.table()[each.pool].is_assumed(); });
  std::optional<Obstacle> obstacle;
  if (described == nullptr) {
    obstacle = nearest_obstacle(platform, pools, submission);
  } else if (all_of(reach, [](const Reach& each) { return each.doubts.has(Doubt::automatic_toleration); })) {
    obstacle = unsure_toleration(pools, described->pool);
  }
  const PodOrigin& origin = submission.pod.origin;
  if (obstacle) obstacle->doubts |= doubt_if(origin.partial, Doubt::partial_workload, origin.span);
  return obstacle;
}

std::vector<Obstacle> obstacles_between(const Facts& facts, const Workload& workload, const Pool& pool) {
  const PodWorkload* member = facts.pod_of(workload);
  if (member == nullptr) return {};
  const Submission submission{.use = {.requests = workload.requests}, .is_bound = member->is_bound};
  std::optional<std::vector<Obstacle>> fewest;
  for (const SchedulingAlternative& alternative : member->alternatives) {
    std::vector<Obstacle> all = obstacles_on(alternative, submission, facts.samples[pool.index.number], pool);
    if (!fewest || all.size() < fewest->size()) fewest = std::move(all);
  }
  return fewest.value_or(std::vector<Obstacle>());
}

}  // namespace gpulint::kubernetes
