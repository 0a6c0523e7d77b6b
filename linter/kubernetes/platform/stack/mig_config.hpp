// The layouts of a mig-parted config, which nodes choose with the label nvidia.com/mig.config.
#pragma once

#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

struct MigConfig {
  /// What some of a node's GPUs are cut into.
  struct Entry {
    Span span;
    /// Unknown for `all`.
    std::optional<int64_t> devices{};
    bool is_filtered = false;
    catalog::GpuModels models{};
    bool enabled = false;
    catalog::MigCut cut{};

    bool applies_to(const catalog::GpuModels& node_models) const;
  };

  std::string name;
  std::string holder;
  std::vector<Entry> entries{};
};

/// Those in ConfigMaps, in the operator's values and in bare files.
std::vector<MigConfig> read_mig_configs(const Inventory& inventory, Diagnostics& diagnostics);

}  // namespace gpulint::kubernetes
