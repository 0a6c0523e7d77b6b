// Versions of images, charts and drivers, and the ranges by which Helm chooses one.
#pragma once

#include "source/text.hpp"

namespace gpulint::catalog {

/// Numbers that compare as numbers. Empty means unknown.
using Version = std::vector<int64_t>;

/// `v1.17.7-ubuntu20.04` is 1.17.7. A range, a digest or `latest` is unknown.
Version parse_version(std::string_view text);

/// Whether the version meets a constraint as Helm reads one: `1.2.x`, `~1.2`, `^1.2`, `>=1.2 <2`, `1 - 2`, `a || b`.
bool fits_range(const Version& version, std::string_view range);
/// The numbers of the first bound that a constraint names: 24 for `>=24.x <25`. Empty if it names none.
Version first_bound_of(std::string_view range);

}  // namespace gpulint::catalog
