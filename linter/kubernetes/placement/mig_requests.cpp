#include "kubernetes/placement/mig_requests.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using Cause = MigMiss::Cause;

/// The strategy, if every config that a node could have hides MIG resource names.
Located<std::string> hiding_strategy(const Stack& stack) {
  Located<std::string> found;
  for (const Plugin& plugin : stack.plugins) {
    std::vector<const Profile*> profiles{plugin.default_profile()};
    for (const Profile& profile : plugin.profiles ? std::span(*plugin.profiles) : std::span<const Profile>())
      profiles.push_back(&profile);
    for (const Profile* profile : profiles) {
      const Located<std::string> strategy = plugin.strategy_under(profile);
      if (!is_one_of(strategy.value, {"none", "single"})) return {};
      if (found.value.empty()) found = strategy;
    }
  }
  return found;
}

std::string profile_names(const catalog::GpuModels& models) {
  Strings names;
  for (const catalog::GpuModel* model : models) {
    for (const catalog::MigProfile& profile : model->profiles) {
      if (!contains_any(profile.name, {"+", "-"})) add_once(names, profile.name);
    }
  }
  return prose_list(names, 8);
}

std::optional<MigMiss> miss_by_model(const Request& request, const std::string& profile,
                                     const catalog::GpuModels& models, const Evidence& source) {
  if (models.empty()) return std::nullopt;
  if (!any_of(models, [](const catalog::GpuModel* each) { return each->has_mig; })) {
    return MigMiss{Cause::unsupported,
                   &request,
                   {source.span, source.text + ", which has no MIG"},
                   "request nvidia.com/gpu, or select a GPU that has MIG"};
  }
  if (any_of(models, [&](const catalog::GpuModel* each) {
        return each->has_mig && (each->profiles.empty() || each->profile(profile) != nullptr);
      }))
    return std::nullopt;
  return MigMiss{Cause::unavailable,
                 &request,
                 {source.span, source.text + ", which has no such profile"},
                 "request one of " + profile_names(models)};
}

std::optional<MigMiss> miss_by_selector(const Request& request, const std::string& profile,
                                        const Constraints& constraints) {
  for (const Requirement& each : constraints.ways.size() == 1 ? constraints.ways[0].needs : Selector()) {
    if (each.relation != Operator::in || each.values.size() != 1) continue;
    if (auto miss = miss_by_model(request, profile, models_in_label(each.key, each.values[0]),
                                  {each.span, "it selects " + each.values[0]}))
      return miss;
  }
  return std::nullopt;
}

std::optional<MigMiss> miss_by_pools(const Request& request, const std::string& profile,
                                     const std::vector<const Pool*>& pools, const Stack& stack) {
  Strings cuts;
  const Pool* cut = nullptr;
  catalog::GpuModels models;
  for (const Pool* pool : pools) {
    if (pool->offer(request.resource) != nullptr) return std::nullopt;
    append(models, pool->models);
    for (const Offer& offer : pool->offers) {
      if (!has(offer.mechanisms(), Mechanism::mig)) continue;
      add_once(cuts, offer.resource);
      cut = cut != nullptr ? cut : pool;
    }
  }
  if (!pools.empty() && all_of(pools, [](const Pool* each) { return !each->models.empty(); })) {
    auto miss =
        miss_by_model(request, profile, models,
                      {pools[0]->product.span,
                       format("it can reach only {}", pools.size() == 1 ? pools[0]->product.value : "a model")});
    if (miss && miss->cause == Cause::unsupported) return miss;
  }
  if (const Located<std::string> strategy = hiding_strategy(stack); !strategy.value.empty()) {
    return MigMiss{
        Cause::not_enabled,
        &request,
        {strategy.span, format("the MIG strategy is `{}`, under which no such resource is advertised", strategy.value)},
        strategy.value == "single"
            ? "set the MIG strategy to `mixed`, or request nvidia.com/gpu, which is one instance under `single`"
            : "set the MIG strategy to `mixed`"};
  }
  if (pools.empty()) return std::nullopt;
  if (cut == nullptr)
    return MigMiss{Cause::not_enabled,
                   &request,
                   {pools[0]->span, "MIG is off on every pool in its reach"},
                   format("label nodes with nvidia.com/mig.config=all-{}, or request nvidia.com/gpu", profile),
                   Doubt::unseen_pools};
  if (cuts == Strings{std::string(nvidia_gpu)})
    return MigMiss{Cause::not_enabled,
                   &request,
                   {cut->span, "the pools in its reach advertise their instances as nvidia.com/gpu"},
                   "request nvidia.com/gpu",
                   Doubt::unseen_pools};
  return MigMiss{Cause::unavailable,
                 &request,
                 {cut->span, format("the pools in its reach are cut into {}", prose_list(cuts))},
                 format("request {}, or cut a node into {}", cuts[0], profile),
                 Doubt::unseen_pools};
}

}  // namespace

std::optional<MigMiss> mig_miss(const Workload& workload, const Constraints& constraints, const Stack& stack,
                                const Cluster& cluster, const PodScheduler& scheduler) {
  for (const Request& request : workload.requests) {
    const auto is_described = [&](const Placement& each) {
      return each.request == &request && !each.pool->is_assumed() && !each.offer->doubts.has(Doubt::unseen_nodes);
    };
    if (!request.resource.starts_with(mig_prefix) || any_of(workload.placements, is_described)) continue;
    const std::string profile = catalog::mig_profile_in(request.resource);
    if (!any_of(catalog::all_gpu_models(),
                [&](const catalog::GpuModel& each) { return each.profile(profile) != nullptr; })) {
      return MigMiss{Cause::unavailable,
                     &request,
                     {{}, format("no known GPU has the profile {}", profile)},
                     "request a profile that `nvidia-smi mig -lgip` lists on your nodes"};
    }
    std::optional<MigMiss> miss = miss_by_selector(request, profile, constraints);
    if (!miss) miss = miss_by_pools(request, profile, scheduler.pools_in_reach(constraints), stack);
    if (miss && cluster.pools_complete) miss->doubts = {};
    if (miss) return miss;
  }
  return std::nullopt;
}

}  // namespace gpulint::kubernetes
