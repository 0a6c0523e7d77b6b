#pragma once

#include <string_view>

namespace gpulint {

/// `*` and `?` match within a path segment, `**` across segments, `[a-z]` one character.
bool glob_match(std::string_view pattern, std::string_view text);

}  // namespace gpulint
