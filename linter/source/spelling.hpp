// Finds what a misspelt word was meant to be.
#pragma once

#include "source/text.hpp"

namespace gpulint {

size_t edit_distance(std::string_view left, std::string_view right);
/// The choice that `word` most resembles; empty if there is no choice.
std::string nearest(std::string_view word, const Strings& choices);

}  // namespace gpulint
