#pragma once

#include "model/pool.hpp"

namespace gpulint {

/// Admission that holds a tenant to some pools, whatever its workloads say.
struct Gate {
  /// `unknown` if the admission may be switched off.
  Separation strength = Separation::enforced;
  std::vector<const Pool*> open_pools{};
  Evidence source{};
};

struct Tenant {
  std::string name;
  std::string domain{};
  Span span{};
  /// Named in the policy's `tenants`.
  bool declared = false;
  /// It stands for whoever else an open Slurm partition admits.
  bool anonymous = false;
  Located<Trust> trust{};
  Located<std::optional<TenantClass>> tenant_class{};
  Located<std::optional<Slo>> slo{};
  /// Empty allows any.
  Located<std::vector<Mechanism>> mechanisms{};
  Located<std::optional<Tier>> min_tier{};
  std::optional<Gate> gate{};

  /// The tier that it needs beside another domain, and the line that calls for it.
  Located<Tier> required_tier() const;
  /// The SLO that it is promised, directly or by its class.
  Located<Slo> promised_slo() const;
  /// What its class and its own list allow.
  Located<std::vector<Mechanism>> allowed_mechanisms() const;
};

}  // namespace gpulint
