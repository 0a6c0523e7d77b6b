#include "source/format.hpp"

namespace gpulint {

std::string format_with(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace gpulint
