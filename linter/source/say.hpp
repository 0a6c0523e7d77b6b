// Formats a message. Going through one function keeps {fmt}'s machinery out of every other object file.
#pragma once

#include <fmt/format.h>

#include <string>

namespace gpulint {

std::string say_with(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
using Phrase = fmt::format_string<const Arguments&...>;

template <typename... Arguments>
std::string say(Phrase<Arguments...> pattern, const Arguments&... arguments) {
#if FMT_VERSION >= 100000
  return say_with(pattern.get(), fmt::make_format_args(arguments...));
#else
  return say_with(pattern, fmt::make_format_args(arguments...));
#endif
}

}  // namespace gpulint
