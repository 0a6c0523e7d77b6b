// Formats a message. Going through one function keeps {fmt}'s machinery out of every other object file.
#pragma once

#include <fmt/format.h>

#include <string>

namespace gpulint {

std::string format_with(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
using FormatString = fmt::format_string<const Arguments&...>;

struct Formatter {
  template <typename... Arguments>
  std::string operator()(FormatString<Arguments...> pattern, const Arguments&... arguments) const {
#if FMT_VERSION >= 100000
    return format_with(pattern.get(), fmt::make_format_args(arguments...));
#else
    return format_with(pattern, fmt::make_format_args(arguments...));
#endif
  }
};

/// An object, so that a call with a std::string does not also find std::format.
inline constexpr Formatter format;

}  // namespace gpulint
