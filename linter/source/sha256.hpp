#pragma once

#include <string>
#include <string_view>

namespace gpulint {

/// The SHA-256 digest in lower-case hex, as `sha256sum` prints it.
std::string sha256(std::string_view bytes);

}  // namespace gpulint
