#include "source/say.hpp"

namespace gpulint {

std::string say_with(fmt::string_view pattern, fmt::format_args arguments) { return fmt::vformat(pattern, arguments); }

}  // namespace gpulint
