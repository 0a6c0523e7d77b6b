#include "kubernetes/placement/obstacles.hpp"
#include "kubernetes/platform/hardware.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using Cause = MigMiss::Cause;

/// The strategy, if every config that a node could have hides MIG resource names.
Located<std::string> hiding_strategy(const Stack& stack) {
  Located<std::string> found;
  for (const Plugin& plugin : stack.plugins) {
    std::vector<const Profile*> profiles{plugin.default_profile()};
    for (const Profile& profile : plugin.profiles) profiles.push_back(&profile);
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

std::optional<MigMiss> miss_by_model(const std::string& profile, const catalog::GpuModels& models,
                                     const Evidence& source) {
  if (models.empty()) return std::nullopt;
  if (!any_of(models, [](const catalog::GpuModel* each) { return each->has_mig; })) {
    return MigMiss{Cause::unsupported,
                   {source.span, source.text + ", which has no MIG"},
                   "request nvidia.com/gpu, or select a GPU that has MIG"};
  }
  const auto may_have_it = [&](const catalog::GpuModel* each) {
    return each->has_mig && (each->profiles.empty() || each->profile(profile) != nullptr);
  };
  if (any_of(models, may_have_it)) return std::nullopt;
  return MigMiss{Cause::unavailable,
                 {source.span, source.text + ", which has no such profile"},
                 "request one of " + profile_names(models)};
}

std::optional<MigMiss> miss_by_selector(const std::string& profile, const Submission& submission) {
  if (submission.alternatives.size() != 1) return std::nullopt;
  for (const Requirement& each : submission.alternatives[0].needs) {
    if (each.relation != Operator::in || each.values.size() != 1) continue;
    const Evidence source{each.span, "it selects " + each.values[0]};
    if (auto miss = miss_by_model(profile, models_in_label(each.key, each.values[0]), source)) return miss;
  }
  return std::nullopt;
}

std::optional<MigMiss> miss_by_strategy(const Stack& stack) {
  const Located<std::string> strategy = hiding_strategy(stack);
  if (strategy.value.empty()) return std::nullopt;
  std::string help = "set the MIG strategy to `mixed`";
  if (strategy.value == "single") help += ", or request nvidia.com/gpu, which is one instance under `single`";
  const std::string reason =
      format("the MIG strategy is `{}`, under which no such resource is advertised", strategy.value);
  return MigMiss{Cause::not_enabled, {strategy.span, reason}, help};
}

/// The pools are not empty, and none of them offers the profile.
MigMiss miss_by_layouts(const std::string& profile, const std::vector<const Pool*>& pools) {
  Strings cuts;
  const Pool* first_cut = nullptr;
  for (const Pool* pool : pools) {
    for (const Offer& offer : pool->offers) {
      if (!has(offer.mechanisms(), Mechanism::mig)) continue;
      add_once(cuts, offer.resource);
      if (first_cut == nullptr) first_cut = pool;
    }
  }
  if (first_cut == nullptr) {
    return {Cause::not_enabled,
            {pools[0]->span, "MIG is off on every pool in its reach"},
            format("label nodes with nvidia.com/mig.config=all-{}, or request nvidia.com/gpu", profile)};
  }
  if (cuts == Strings{std::string(nvidia_gpu)}) {
    return {Cause::not_enabled,
            {first_cut->span, "the pools in its reach advertise their instances as nvidia.com/gpu"},
            "request nvidia.com/gpu"};
  }
  return {Cause::unavailable,
          {first_cut->span, format("the pools in its reach are cut into {}", prose_list(cuts))},
          format("request {}, or cut a node into {}", cuts[0], profile)};
}

/// `pools` are the described ones that its selectors and tolerations allow.
std::optional<MigMiss> miss_by_pools(const Request& request, const std::vector<const Pool*>& pools,
                                     const Platform& platform, bool selects_nodes) {
  if (any_of(pools, [&](const Pool* each) { return each->offer(request.resource) != nullptr; })) return std::nullopt;
  const std::string profile = catalog::mig_profile_in(request.resource);
  if (!pools.empty() && all_of(pools, [](const Pool* each) { return !each->models.empty(); })) {
    catalog::GpuModels models;
    for (const Pool* pool : pools) append(models, pool->models);
    const Located<std::string>& product = pools[0]->product;
    const Evidence source{product.span, format("it can reach only {}", pools.size() == 1 ? product.value : "hardware")};
    std::optional<MigMiss> miss = miss_by_model(profile, models, source);
    if (miss && miss->cause == Cause::unsupported) {
      miss->doubts = doubt_if(!platform.has_all_nodes() && !selects_nodes, Doubt::unseen_pools);
      return miss;
    }
  }
  if (std::optional<MigMiss> miss = miss_by_strategy(platform.stack())) return miss;
  if (pools.empty()) return std::nullopt;
  MigMiss miss = miss_by_layouts(profile, pools);
  miss.doubts = doubt_if(!platform.has_all_nodes(), Doubt::unseen_pools);
  return miss;
}

std::optional<MigMiss> miss_of(const Request& request, const Platform& platform, const Pools& pools,
                               const Submission& submission) {
  const std::string profile = catalog::mig_profile_in(request.resource);
  if (!any_of(catalog::all_gpu_models(), [&](const auto& each) { return each.profile(profile) != nullptr; })) {
    return MigMiss{Cause::unavailable,
                   {{}, format("no known GPU has the profile {}", profile)},
                   "request a profile that `nvidia-smi mig -lgip` lists on your nodes"};
  }
  if (std::optional<MigMiss> miss = miss_by_selector(profile, submission)) return miss;
  std::vector<const Pool*> allowed;
  for (const Pool& pool : pools.table()) {
    if (pool.is_assumed() || pool.vendor != Vendor::nvidia) continue;
    if (passes_filters(submission, pools.sample_of(pool.index))) allowed.push_back(&pool);
  }
  return miss_by_pools(request, allowed, platform,
                       any_of(submission.alternatives, [](const auto& each) { return !each.needs.empty(); }));
}

}  // namespace

std::optional<MigMiss> find_mig_miss(const Platform& platform, const Pools& pools, const Submission& submission,
                                     const std::vector<Reach>& reach) {
  const std::vector<Request>& requests = submission.use.requests;
  for (size_t number = 0; number < requests.size(); ++number) {
    const Request& request = requests[number];
    const auto surely_offers_it = [&](const Reach& each) {
      const Pool& pool = pools.table()[each.pool];
      const Offer* offer = pool.offer(request.resource);
      return !pool.is_assumed() && offer != nullptr && !offer->doubts.has(Doubt::unseen_nodes);
    };
    if (!request.resource.starts_with(mig_prefix) || any_of(reach, surely_offers_it)) continue;
    std::optional<MigMiss> miss = miss_of(request, platform, pools, submission);
    if (!miss) continue;
    miss->request = number;
    return miss;
  }
  return std::nullopt;
}

}  // namespace gpulint::kubernetes
