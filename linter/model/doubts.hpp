// The links that a proof can lack. A finding's confidence and assumptions both follow from its doubts.
#pragma once

#include "model/terms.hpp"

namespace gpulint {

enum class Doubt : uint8_t {
  // These leave a finding `likely`.
  unseen_nodes,
  unseen_stack,
  run_time_labels,
  unknown_taints,
  automatic_toleration,
  placeholder_default,
  quota_stand_in,
  chart_values,
  image_default,
  recent_slurm,
  named_by_gate,
  partial_config,
  // These leave it `possible`.
  unseen_profile_label,
  unseen_cpu_placement,
  unseen_pools,
  unknown_admission,
  unknown_runtime,
  placeholder,
  partial_workload,
  cluster_guess,
  unknown_tenants,
  unknown_membership,
  optional_request,
  template_branch,
  slurm_release,
  unseen_settings,
};

class Doubts {
 public:
  Doubts() = default;
  Doubts(Doubt doubt) : bits_(1U << static_cast<unsigned>(doubt)) {}  // NOLINT(google-explicit-constructor)

  Doubts& operator|=(Doubts other) {
    bits_ |= other.bits_;
    return *this;
  }
  friend Doubts operator|(Doubts left, Doubts right) { return left |= right; }
  bool operator==(const Doubts&) const = default;

  bool empty() const { return bits_ == 0; }
  bool has(Doubt doubt) const { return (bits_ & Doubts(doubt).bits_) != 0; }
  Confidence confidence() const {
    return bits_ >= Doubts(Doubt::unseen_profile_label).bits_ ? Confidence::possible
           : empty()                                          ? Confidence::proven
                                                              : Confidence::likely;
  }
  bool firmer_than(Doubts other) const { return confidence() > other.confidence(); }
  /// A sentence for each doubt: what is assumed, and what would settle it.
  Strings assumptions() const;

 private:
  uint32_t bits_ = 0;
};

inline Doubts doubt_if(bool condition, Doubt doubt) { return condition ? Doubts(doubt) : Doubts(); }

}  // namespace gpulint
