// GPU nodes that are alike, and what they offer.
#pragma once

#include "catalog/mig.hpp"
#include "model/fault.hpp"
#include "model/id.hpp"

namespace gpulint {

/// What brings workloads together on a divided GPU. On one pool, they meet only if their channels are equal.
struct Channel {
  enum class Kind : uint8_t {
    /// The pool's own set-up, which takes in all who ask for the named resource.
    pool,
    /// The named scheduler hands out shares that pods ask for as resources.
    scheduler,
    /// A scheduler hands out shares that pods ask for by annotation, and that no quota can count.
    annotation,
    /// An MPS server behind the named directory of the host.
    host_directory,
    /// The named DRA claim.
    claim,
  };

  Kind kind = Kind::pool;
  std::string name{};

  auto operator<=>(const Channel&) const = default;
};

/// One way in which a GPU is divided. Layers stack, and the weakest decides.
struct Layer {
  Mechanism mechanism = Mechanism::whole;
  /// Where it is set up, in words such as "each GPU there is split 4 ways with MPS".
  Evidence source{};
  Channel channel{};
  /// For replicas of one GPU: whether a container that asks for several is refused.
  std::optional<bool> refuses_several{};
};

/// A resource that each node of a pool advertises. With no layers it is whole GPUs.
struct Offer {
  std::string resource;
  std::vector<Layer> layers{};
  /// Per node.
  std::optional<int64_t> count{};
  Span span{};
  Doubts doubts{};
  /// It is taken for whole GPUs only because nothing in the input says how they are shared.
  bool is_presumed = false;

  std::vector<Mechanism> mechanisms() const;
  /// `gres/gpu:a100` also serves a request for `gres/gpu`.
  bool serves(std::string_view wanted) const {
    return resource == wanted || (resource.starts_with(wanted) && resource[wanted.size()] == ':');
  }
};

/// An object or line that describes nodes of a pool.
struct PoolSource {
  std::string object;
  /// "node l40s-01", "node group gpu".
  std::string title;
  Span span;
  /// The taint that keeps ordinary workloads off, if one is written.
  Span fence{};
  /// The object's API group, which tells apart kinds of one name.
  std::string group{};
};

struct Pool {
  PoolId index{};
  std::string name;
  /// How a sentence names these nodes.
  std::string title{};
  Span span{};
  /// Empty for a pool that is only assumed.
  std::vector<PoolSource> sources{};
  Strings nodes{};
  std::optional<int64_t> node_count{};
  Vendor vendor = Vendor::nvidia;
  Located<std::string> product{};
  catalog::GpuModels models{};
  std::vector<Offer> offers{};
  /// Whether a taint or gate keeps ordinary workloads off; unknown if that is not stated.
  std::optional<bool> fenced{};
  Located<std::optional<ConfidentialMode>> confidential_mode{};
  Located<Strings> dedicated_to{};
  /// Admission that gpulint cannot evaluate, vouched for by the policy.
  Evidence enforced_by{};
  /// Set if the provider can take these nodes away.
  Evidence spot{};
  /// Topology keys that its nodes lack, and keys that they may lack.
  Strings lacking_keys{};
  Strings unsure_keys{};

  bool is_assumed() const { return sources.empty(); }
  bool is_dedicated() const { return !dedicated_to.value.empty(); }
  const Offer* offer(std::string_view resource) const;
};

/// MIG instances that something asks to be made.
struct MigLayout {
  std::string object;
  std::string name;
  Span span;
  catalog::MigCut cut{};
  /// Across how many GPUs the instances are spread; unknown if any number may be.
  std::optional<int64_t> gpus = 1;
  catalog::GpuModels models{};
  /// What names the model.
  Evidence model_source{};
  Doubts doubts{};
};

}  // namespace gpulint
