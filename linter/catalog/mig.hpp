// Which sets of MIG instances one GPU can hold.
#pragma once

#include "catalog/gpus.hpp"

namespace gpulint::catalog {

struct MigInstances {
  /// A profile's name or id.
  std::string profile;
  int64_t count = 1;
  bool operator==(const MigInstances&) const = default;
};

/// What one GPU is cut into.
using MigCut = std::vector<MigInstances>;

/// Adds to the count of the profile, which joins the cut if it is new.
void add_instances(MigCut& cut, const std::string& profile, int64_t count);

/// Why `gpus` cards of this model cannot hold the instances, however they are spread; empty if they can.
std::string why_not_fit(const GpuModel& model, const MigCut& cut, int64_t gpus = 1);

/// The model on which to explain why the cut fits none of `models` (or, if that is empty, no model at all).
/// Null if it fits one, or may.
const GpuModel* misfit_model(const GpuModels& models, const MigCut& cut, int64_t gpus = 1);

/// The cut that fits and keeps most of the one given.
MigCut nearest_fit(const GpuModel& model, const MigCut& cut, int64_t gpus = 1);

/// What a built-in mig-parted name such as `all-balanced` or `all-3g.40gb` means on this model.
MigCut built_in_cut(const GpuModel& model, std::string_view name);

/// "2 x 3g.40gb + 1 x 1g.10gb".
std::string describe(const MigCut& cut);

}  // namespace gpulint::catalog
