#include "catalog/mig.hpp"

#include <map>

#include "source/format.hpp"

namespace gpulint::catalog {
namespace {

constexpr int64_t beyond_any_gpu = 100'000;

/// Ids become names, and repeated profiles add up.
MigCut by_name(const GpuModel& model, const MigCut& cut) {
  MigCut named;
  for (const MigInstances& instances : cut) {
    const MigProfile* profile = model.profile(instances.profile);
    const std::string& name = profile != nullptr ? profile->name : instances.profile;
    add_instances(named, name, std::clamp<int64_t>(instances.count, 0, beyond_any_gpu));
  }
  std::erase_if(named, [](const MigInstances& each) { return each.count == 0; });
  return named;
}

size_t unknown_profiles(const GpuModel& model, const MigCut& cut) {
  return static_cast<size_t>(std::count_if(
      cut.begin(), cut.end(), [&](const MigInstances& each) { return model.profile(each.profile) == nullptr; }));
}

/// The compute slices that a cut by ids would take on a four-slice model. Those ids are reported, and unconfirmed.
int64_t reported_slices(const MigCut& cut) {
  const std::map<std::string, int64_t> slices_by_id{{"14", 1}, {"5", 2}, {"0", 4}};
  int64_t slices = 0;
  for (const auto& [id, count] : cut) {
    const int64_t* each = lookup(slices_by_id, id);
    slices += each != nullptr ? *each * count : beyond_any_gpu;
  }
  return slices;
}

}  // namespace

void add_instances(MigCut& cut, const std::string& profile, int64_t count) {
  if (MigInstances* same = first_where(cut, [&](const MigInstances& each) { return each.profile == profile; })) {
    same->count += count;
  } else {
    cut.push_back({profile, count});
  }
}

std::string why_not_fit(const GpuModel& model, const MigCut& cut, int64_t gpus) {
  int64_t compute = 0;
  int64_t memory = 0;
  std::string too_many;
  for (const auto& [name, count] : by_name(model, cut)) {
    const MigProfile* profile = model.profile(name);
    if (profile == nullptr) return format("the {} has no profile {}", model.name, name);
    compute += profile->compute * count;
    memory += profile->memory * count;
    if (count > profile->most * gpus) {
      too_many = format("one {} holds at most {} x {}", model.name, profile->most, name);
    }
  }
  if (compute > model.compute_slices * gpus) {
    return format("it needs {} compute slices of {}", compute, model.compute_slices * gpus);
  }
  if (memory > model.memory_slices * gpus) {
    return format("it needs {} memory slices of {}", memory, model.memory_slices * gpus);
  }
  return too_many;
}

/// Tries each candidate, and stops at one that holds the cut or whose profiles are too little known to say.
/// If none does, the one that knows most of the cut's profiles gives the clearest explanation.
const GpuModel* misfit_model(const GpuModels& models, const MigCut& cut, int64_t gpus) {
  const bool by_id = any_of(cut, [](const MigInstances& each) { return parse_integer(each.profile).has_value(); });
  const int64_t slices = reported_slices(cut);

  const GpuModel* best = nullptr;
  for (const GpuModel& model : all_gpu_models()) {
    const bool is_candidate = models.empty() ? !model.profiles.empty() : has(models, &model);
    if (!model.has_mig || !is_candidate) continue;
    if (model.profiles.empty() || why_not_fit(model, cut, gpus).empty()) return nullptr;
    if (by_id && model.profiles[0].id.empty() && slices <= model.compute_slices * gpus) return nullptr;
    if (best == nullptr || unknown_profiles(model, cut) < unknown_profiles(*best, cut)) best = &model;
  }
  if (best == nullptr || unknown_profiles(*best, cut) == 0) return best;
  // A profile that no known model has may belong to a newer one, and only some ids are confirmed.
  return models.empty() || by_id ? nullptr : best;
}

/// Swaps each profile that the model lacks for one of as many compute slices, then keeps instances from the largest
/// down, as many of each as still fit.
MigCut nearest_fit(const GpuModel& model, const MigCut& cut, int64_t gpus) {
  MigCut wanted = cut;
  for (MigInstances& instances : wanted) {
    if (model.profile(instances.profile) != nullptr) continue;
    const MigProfile* same_size = first_where(model.profiles, [&](const MigProfile& each) {
      return before(each.name, ".") == before(instances.profile, ".");
    });
    instances.profile = (same_size != nullptr ? *same_size : model.profiles[0]).name;
  }
  wanted = by_name(model, wanted);
  sort_stably(wanted, [&](const MigInstances& a, const MigInstances& b) {
    return model.profile(a.profile)->compute > model.profile(b.profile)->compute;
  });
  MigCut kept;
  for (const MigInstances& instances : wanted) {
    kept.push_back({instances.profile, std::min(instances.count, model.profile(instances.profile)->most * gpus)});
    while (!why_not_fit(model, kept, gpus).empty()) --kept.back().count;
  }
  return by_name(model, kept);
}

MigCut built_in_cut(const GpuModel& model, std::string_view name) {
  constexpr int large_gpu_slices = 7;
  constexpr int small_gpu_slices = 4;
  // Profiles run from small to large: 1g, 1g with twice the memory, 2g, 3g on a large GPU, and 1g, 2g on a small one.
  const std::vector<MigProfile>& profiles = model.profiles;
  if (name == "all-balanced" && model.compute_slices == large_gpu_slices) {
    return {{profiles[0].name, 2}, {profiles[2].name, 1}, {profiles[3].name, 1}};
  }
  if (name == "all-balanced" && model.compute_slices == small_gpu_slices) {
    return {{profiles[0].name, 2}, {profiles[1].name, 1}};
  }
  const MigProfile* profile = model.profile(mig_profile_in(name));
  return profile == nullptr ? MigCut() : MigCut{{profile->name, profile->most}};
}

std::string describe(const MigCut& cut) {
  Strings parts;
  for (const auto& [profile, count] : cut) {
    parts.push_back(format("{} x {}{}", count, parse_integer(profile) ? "profile " : "", profile));
  }
  return join(parts, " + ");
}

}  // namespace gpulint::catalog
