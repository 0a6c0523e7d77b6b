#include "slurm/obstacles.hpp"

#include <cmath>

#include "slurm/admission.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

/// More than any request.
constexpr double uncounted_devices = 1e15;

/// How many of a resource one node of the pool has. An untyped request may be met by several types together.
double devices_on_node(const Pool& pool, const std::string& resource) {
  double count = 0;
  for (const Offer& offer : pool.offers) {
    if (offer.serves(resource) || equal_ignoring_case(offer.resource, resource)) {
      count += offer.count ? static_cast<double>(*offer.count) : uncounted_devices;
    }
  }
  return count;
}

std::string gres_name(const std::string& resource) { return std::string(after(resource, "/")); }

Obstacle lack_of_resource(const Partition& partition, const Request& request, const Cluster& cluster) {
  Strings offered;
  Doubts doubts;
  for (const PoolId pool : partition.pools) {
    for (const Offer& offer : cluster.pools[pool].offers) {
      add_once(offered, gres_name(offer.resource));
      // The nodes may report a type that slurm.conf leaves out.
      doubts |= doubt_if(offer.resource == before(request.resource, ":"), Doubt::unseen_settings, offer.span);
    }
  }
  return {partition.pools[0],
          {cluster.pools[partition.pools[0]].offers[0].span,
           format("partition {} has no {}, only {}", partition.name, gres_name(request.resource), prose_list(offered))},
          "ask for what the partition has, or name another partition",
          doubts};
}

/// The least that one node must have for the request.
double needed_on_one_node(const Request& request, const Script& script) {
  const int64_t most_nodes = script.most_nodes.value_or(0);
  if (request.span == script.total_gpus.span && most_nodes > 0) {
    return std::ceil(static_cast<double>(script.total_gpus.value) / static_cast<double>(most_nodes));
  }
  if (request.span == script.gpus_together.span) return static_cast<double>(script.gpus_together.value);
  return request.amount.value_or(1);
}

/// What a partition has of one resource.
struct Supply {
  /// The pool whose nodes have the most; null if none has any.
  const Pool* largest = nullptr;
  double most_on_node = 0;
  double total = 0;
  double nodes_with_enough = 0;
};

Supply supply_of(const std::string& resource, double enough, const Partition& partition, const Cluster& cluster) {
  Supply supply;
  for (const PoolId id : partition.pools) {
    const Pool& pool = cluster.pools[id];
    const double count = devices_on_node(pool, resource);
    const double nodes = pool.node_count ? static_cast<double>(*pool.node_count) : uncounted_devices;
    if (count > supply.most_on_node) {
      supply.largest = &pool;
      supply.most_on_node = count;
    }
    supply.total += count * nodes;
    if (count >= enough) supply.nodes_with_enough += nodes;
  }
  return supply;
}

std::optional<Obstacle> shortage_in(const Partition& partition, const Request& request, const Script& script,
                                    const Cluster& cluster) {
  const bool is_for_whole_job = request.span == script.total_gpus.span;
  const double on_each = needed_on_one_node(request, script);
  // The GPUs of a whole job need not be spread evenly.
  const Supply supply = supply_of(request.resource, is_for_whole_job ? 1 : on_each, partition, cluster);
  if (supply.largest == nullptr) return lack_of_resource(partition, request, cluster);

  const std::string name = gres_name(request.resource);
  const auto shortage = [&](std::string cause, const char* help) {
    return Obstacle{supply.largest->index, {supply.largest->offers[0].span, std::move(cause)}, help};
  };
  if (supply.most_on_node < on_each) {
    return shortage(format("a node of partition {} has at most {} of {}, not {}", partition.name, supply.most_on_node,
                           name, on_each),
                    "ask for fewer on each node, and for more nodes");
  }
  // In partial input one node may stand for many.
  if (!cluster.pools_complete) return std::nullopt;
  if (supply.nodes_with_enough < static_cast<double>(script.nodes.value)) {
    return shortage(format("partition {} has {} with enough of {}, not {}", partition.name,
                           counted(static_cast<size_t>(supply.nodes_with_enough), "node"), name, script.nodes.value),
                    "ask for fewer nodes, or name another partition");
  }
  if (is_for_whole_job && supply.total < static_cast<double>(script.total_gpus.value)) {
    return shortage(
        format("partition {} has {} of {} in all, not {}", partition.name, supply.total, name, script.total_gpus.value),
        "ask for fewer GPUs, or name another partition");
  }
  return std::nullopt;
}

/// A partition that is down or for reservations may take the job later, so only its nodes and its gate count.
std::optional<Obstacle> obstacle_in(const Partition& partition, const Script& script, const Identity* owner,
                                    const Facts& facts, const Cluster& cluster) {
  if (partition.pools.empty()) {
    if (!cluster.pools_complete) return std::nullopt;
    return Obstacle{.cause = {partition.span, format("partition {} has no GPU nodes", partition.name)},
                    .help = "name a partition with GPUs, with --partition"};
  }
  if (owner != nullptr && !admits(facts, partition, {owner->tenant, {script.account.value}})) {
    const bool may_have_parent = !facts.accounts && facts.config.may_be_at_least(23, 2);
    return Obstacle{
        .cause = {partition.gate()->span,
                  format("partition {} does not admit the account {}", partition.name, script.account.value)},
        .help = "submit under an account that it admits, or name another partition",
        .doubts = doubt_if(may_have_parent && !partition.allow_accounts.value.empty(), Doubt::unknown_membership)};
  }
  for (const Request& request : script.requests) {
    if (std::optional<Obstacle> shortage = shortage_in(partition, request, script, cluster)) return shortage;
  }
  return std::nullopt;
}

/// Repositories hold scripts for other sites too. One is surely this cluster's if it names one of its partitions, lies
/// beside its configuration, or has an account that a gate names.
Obstacle lack_of_partition(const Script& script, const Strings& names, const Config& config) {
  const bool is_beside = parent_path(script.span.file->path) == parent_path(config.span.file->path);
  const bool is_member = any_of(
      config.partitions, [&](const Partition& each) { return has(each.allow_accounts.value, script.account.value); });
  Strings known;
  for (const Partition& partition : config.partitions) {
    if (partition.serves_gpus()) known.push_back(partition.name);
  }
  return {.cause = {script.partitions.span, format("the cluster has no partition {}", prose_list(names))},
          .help = known.empty() ? "name a partition of this cluster" : "name one with GPUs: " + prose_list(known),
          .doubts = doubt_if(!is_beside && !is_member, Doubt::cluster_guess)};
}

}  // namespace

std::optional<Obstacle> obstacle_to(const Script& script, const Strings& partitions, const Identity* owner,
                                    const Facts& facts, const Cluster& cluster) {
  const Config& config = facts.config;
  if (partitions.empty() || script.clusters || !facts.has_gpus) return std::nullopt;
  std::optional<Obstacle> found;
  for (const std::string& name : partitions) {
    const Partition* partition =
        first_where(config.partitions, [&](const Partition& each) { return each.name == name; });
    if (partition == nullptr && !config.is_complete) return std::nullopt;
    if (partition == nullptr) continue;
    std::optional<Obstacle> obstacle = obstacle_in(*partition, script, owner, facts, cluster);
    if (!obstacle) return std::nullopt;
    obstacle->doubts |= partition->doubts;
    if (!found || found->doubts.firmer_than(obstacle->doubts)) found = std::move(obstacle);
  }
  if (!found) found = lack_of_partition(script, partitions, config);

  // The command line often names the partition, and a submit plugin may pick one.
  const Span plugins = config.settings.span("jobsubmitplugins");
  found->doubts |= doubt_if(!script.partitions.span || plugins, Doubt::unseen_settings, plugins) |
                   doubt_if(!cluster.pools_complete, Doubt::unseen_settings);
  return found;
}

}  // namespace gpulint::slurm
