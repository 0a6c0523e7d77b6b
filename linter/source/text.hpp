// Small string helpers that every layer uses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "source/collections.hpp"

namespace gpulint {

using Strings = std::vector<std::string>;

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
/// Like `text.find`, but fast on megabytes.
size_t search(std::string_view text, std::string_view part, size_t from = 0);
inline bool contains(std::string_view text, std::string_view part) { return search(text, part) != std::string::npos; }
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

/// The text before or after the first `separator`. Without one, everything is before it.
std::string_view before(std::string_view text, std::string_view separator);
std::string_view after(std::string_view text, std::string_view separator);
std::string_view after_last(std::string_view text, char separator);

/// The trimmed, non-empty pieces between any of the `separators`.
Strings split(std::string_view text, std::string_view separators);
/// Every line, without its line end.
std::vector<std::string_view> lines_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// "a, b and c"; past `most` names, "a, b and 7 more".
std::string prose_list(const Strings& names, size_t most = 5);
/// "1 file", "2 files".
std::string counted(size_t count, std::string_view noun);

/// A whole string of decimal digits, with an optional sign.
std::optional<int64_t> parse_integer(std::string_view text);

/// Whether it is a control character, breaks a line, or changes the direction of writing.
bool steers_display(char32_t code);
/// Replaces those characters and bad UTF-8, so that scanned text cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace gpulint
