// A rolling update that may take no pod away starts a new one first. If the old pods hold every GPU that the nodes or
// the quota have for it, the new one never starts.
#include "kubernetes/readiness/readiness.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// How many pods a Deployment or a StatefulSet keeps running; 0 for anything else, and if that is unknown.
int64_t steady_replicas(const Pod& pod) {
  const Object* holder = pod.origin.holder;
  if (holder == nullptr || holder->group != "apps" || !is_one_of(holder->kind, {"Deployment", "StatefulSet"})) return 0;
  const Node& replicas = holder->spec()["replicas"];
  return replicas ? std::clamp<int64_t>(replicas.integer().value_or(0), 0, largest_count) : 1;
}

/// A percentage of maxUnavailable rounds down. If no surge is allowed either, the controller takes one pod away.
bool starts_new_pod_first(const Object& deployment, int64_t replicas) {
  const Node& strategy = deployment.spec()["strategy"];
  if (strategy.is_placeholder() || strategy["type"].text_or("RollingUpdate") != "RollingUpdate") return false;
  if (is_one_of(strategy.at("rollingUpdate.maxSurge").text(), {"0", "0%"})) return false;
  const std::string unavailable = strategy.at("rollingUpdate.maxUnavailable").text_or("25%");
  const std::optional<int64_t> number = parse_integer(before(unavailable, "%"));
  if (!number || *number < 0 || *number > 100) return false;
  return unavailable.ends_with('%') ? *number * replicas < 100 : *number == 0;
}

/// Workloads with the same key can run on the same nodes, and want the same resource there.
std::string reach_key(const Workload& workload) {
  std::string key = workload.requests[0].resource;
  for (const Reach& each : workload.reach) key += format(" {}", each.pool.number);
  return key;
}

/// Whether these are Nodes of a cloud or an autoscaler, which can add more like them.
bool may_grow(const NodeClass& nodes) {
  const auto is_managed = [](const auto& each) {
    return is_managed_cloud_key(each.first) || each.first.starts_with("karpenter.");
  };
  return nodes.is_node && any_of(nodes.labels, is_managed);
}

/// How many pods of this size the pools that it reaches hold when empty. Unknown where a cloud may add nodes.
std::optional<int64_t> room_for(const Workload& workload, int64_t size, const Cluster& cluster, const Facts& facts) {
  if (!cluster.pools_complete) return std::nullopt;
  int64_t room = 0;
  for (const Reach& reach : workload.reach) {
    const Pool& pool = cluster.pools[reach.pool];
    const Offer* offer = pool.offer(workload.requests[0].resource);
    if (offer == nullptr || !offer->count || !pool.node_count) return std::nullopt;
    if (may_grow(facts.samples[reach.pool.number])) return std::nullopt;
    room += std::min(*offer->count, largest_count) / size * *pool.node_count;
  }
  return room;
}

class RolloutJudge {
 public:
  RolloutJudge(const Cluster& cluster, const Facts& facts) : cluster_(cluster), facts_(facts) {
    for (const PodWorkload& each : facts.pods) {
      const Workload& workload = cluster.workloads[each.workload];
      const double held = static_cast<double>(steady_replicas(each.pod) * size_of(workload));
      if (held == 0) continue;
      held_on_nodes_[reach_key(workload)] += held;
      if (each.quota) held_of_quota_[*each.quota] += held;
    }
  }

  std::optional<Judged> judge(const PodWorkload& member) const {
    const Workload& workload = cluster_.workloads[member.workload];
    const int64_t replicas = steady_replicas(member.pod);
    const int64_t size = size_of(workload);
    if (replicas == 0 || size == 0 || member.pod.origin.holder->kind != "Deployment") return std::nullopt;
    Judged judged{workload.id, workload.request_span()};
    if (!starts_new_pod_first(*member.pod.origin.holder, replicas)) return judged;
    const auto own = static_cast<double>(replicas * size);
    const std::optional<int64_t> room = room_for(workload, size, cluster_, facts_);
    const Quota* quota = member.quota ? &cluster_.quotas[*member.quota] : nullptr;
    if (!room && quota == nullptr) judged.gap = "how many GPUs it can get is unknown";

    // HAMi and its like fit more shares on a node than the node counts.
    if (room && workload.requests[0].layers.empty()) {
      const Pool& pool = cluster_.pools[workload.reach[0].pool];
      const auto all = static_cast<double>(room_for(workload, 1, cluster_, facts_).value_or(0));
      const double held = held_on_nodes_.at(reach_key(workload));
      const Evidence limit{pool.span,
                           format("the nodes that it can land on hold {} of {}", all, workload.requests[0].resource)};
      if (*room <= replicas) {
        add_fault(member, limit, own, judged);
      } else if (is_just_full(all, held, size)) {
        add_fault(member, limit, held, judged);
      }
    }
    if (quota != nullptr && judged.faults.empty()) {
      const double all = quota->amount.value_or(0);
      const Evidence limit{quota->span, format("the quota of its namespace allows {} of {}", all, quota->resource)};
      const double held = is_just_full(all, own, size) ? own : held_of_quota_.at(quota->index);
      if (is_just_full(all, held, size)) add_fault(member, limit, held, judged);
    }
    return judged;
  }

 private:
  /// 0 unless it asks for a known number of one resource, and can land somewhere.
  static int64_t size_of(const Workload& workload) {
    if (workload.requests.size() != 1 || workload.reach.empty() || !workload.requests[0].claim.empty()) return 0;
    return static_cast<int64_t>(std::min<double>(workload.requests[0].amount.value_or(0), largest_count));
  }

  /// What is running fits, and one more pod does not.
  static bool is_just_full(double all, double held, int64_t size) {
    return held <= all && held + static_cast<double>(size) > all;
  }

  void add_fault(const PodWorkload& member, const Evidence& limit, double held, Judged& judged) const {
    const Workload& workload = cluster_.workloads[member.workload];
    const Node& spec = member.pod.origin.holder->spec();
    const bool counts_others = held > static_cast<double>(steady_replicas(member.pod) * size_of(workload));
    judged.faults.emplace_back(workload.id, workload.doubts)
        .rated(Severity::note, counts_others)
        .assuming(doubt_if(counts_others, Doubt::steady_neighbors) |
                  doubt_if(member.pod.origin.partial, Doubt::partial_workload, workload.span))
        .at(spec["strategy"].otherwise(spec["replicas"]).span().otherwise(workload.span),
            "a rolling update of {} needs a spare GPU, and there is none", workload.title)
        .because(limit)
        .because(workload.request_span(), "{} ask for {}, and a new pod for {} more",
                 counts_others ? "its pods and the others there" : "its pods", held, size_of(workload))
        .harm("the new pod waits for the old one's GPU, and the old one stays until the new one is ready")
        .help("set `strategy.rollingUpdate.maxUnavailable: 1` or `strategy.type: Recreate`, or keep a GPU spare");
  }

  const Cluster& cluster_;
  const Facts& facts_;
  std::map<std::string, double> held_on_nodes_;
  std::map<QuotaId, double> held_of_quota_;
};

}  // namespace

void judge_rollouts(const Platform& platform, const Cluster& cluster, Facts& facts) {
  for (PodWorkload& each : facts.pods) {
    const Workload& workload = cluster.workloads[each.workload];
    if (!workload.uses_gpu()) continue;
    const Quota* quota = platform.quotas().tightest(each.pod.name_space(), workload.requests[0].resource);
    if (quota != nullptr) each.quota = quota->index;
  }
  const RolloutJudge judge(cluster, facts);
  for (const PodWorkload& each : facts.pods) {
    if (std::optional<Judged> judged = judge.judge(each)) facts.rollouts.push_back(std::move(*judged));
  }
}

}  // namespace gpulint::kubernetes
