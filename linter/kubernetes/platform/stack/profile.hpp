// One config of NVIDIA's device plugin: a key of its ConfigMap.
#pragma once

#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

/// Each device of a resource, advertised several times over.
struct Sharing {
  std::string resource;
  Mechanism mechanism = Mechanism::time_slicing;
  std::optional<int64_t> replicas{};
  Span span{};
  /// Advertised as `<resource>.shared`.
  bool renames = false;
  bool refuses_several = false;
  Doubts doubts{};

  Layer layer() const;
};

struct Profile {
  std::string name;
  /// The id of the object that holds it.
  std::string holder;
  Span span;
  std::vector<Sharing> sharing{};
  Located<std::string> mig_strategy{};
  Strings device_list{};
  /// What makes the plugin refuse it, and what the plugin drops without a word.
  std::vector<Fault> refused{};
  std::vector<Fault> ignored{};
};

/// `entry` holds the config as text, or as a tree. Before v0.20.0 MPS refuses several replicas, whatever it is told.
Profile read_profile(const yaml::Node& entry, const std::string& holder, bool mps_may_allow_several);

}  // namespace gpulint::kubernetes
