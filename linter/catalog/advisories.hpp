// NVIDIA's security bulletins, and which versions each GPU Operator release ships.
#pragma once

#include "catalog/version.hpp"
#include "source/text.hpp"

namespace gpulint::catalog {

struct Advisory {
  std::string component;
  Strings cves;
  std::string bulletin;
  Version introduced;
  std::string fixed;
  /// `cdi`, `no-cdi`, or empty for always.
  std::string condition;
  std::string effect;
};

const std::vector<Advisory>& all_advisories();
/// The date up to which `all_advisories` is complete.
std::string_view advisories_complete_to();

/// The operator releases that are listed, oldest first.
Strings operator_releases();
/// The operator release that Helm installs for a version, a range or none. Empty if that cannot be told.
Version operator_release_for(std::string_view range);
/// The version of `toolkit`, `device-plugin`, `mig-manager` or `driver` in an operator release; empty if the release is
/// not listed.
std::string shipped_with_operator(const Version& release, std::string_view component);

}  // namespace gpulint::catalog
