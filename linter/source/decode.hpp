// Bytes, however an editor saved them, to UTF-8 with LF line ends.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace gpulint {

constexpr char32_t replacement_character = 0xFFFD;

enum class Encoding { utf8, utf8_with_bom, utf16, utf32 };

/// Rewrites `bytes` as UTF-8 with LF line ends, and says how they were saved. Bad sequences become U+FFFD.
Encoding decode(std::string& bytes);

/// The first code point of non-empty `text` and its length in bytes; U+FFFD and 1 for a bad sequence.
std::pair<char32_t, size_t> first_code_point(std::string_view text);
void append_utf8(std::string& text, char32_t code);
size_t count_code_points(std::string_view text);

}  // namespace gpulint
