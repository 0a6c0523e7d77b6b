#include "source/decode.hpp"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdint>
#include <iterator>

namespace gpulint {
namespace {

using namespace std::string_view_literals;

/// How a file in some encoding starts. A `?` is any byte but NUL.
struct Signature {
  std::string_view start;
  Encoding encoding;
  std::endian order = std::endian::native;

  bool is_byte_order_mark() const { return start.find('?') == std::string::npos; }
  bool matches(std::string_view bytes) const {
    bytes = bytes.substr(0, start.size());
    return std::equal(start.begin(), start.end(), bytes.begin(), bytes.end(),
                      [](char wanted, char byte) { return wanted == '?' ? byte != '\0' : byte == wanted; });
  }
};

/// The first that matches counts, and the last always does.
constexpr std::array<Signature, 8> signatures{{
    {"\xEF\xBB\xBF"sv, Encoding::utf8_with_bom},
    {"\xFF\xFE\0\0"sv, Encoding::utf32, std::endian::little},
    {"\0\0\xFE\xFF"sv, Encoding::utf32, std::endian::big},
    {"\xFF\xFE"sv, Encoding::utf16, std::endian::little},
    {"\xFE\xFF"sv, Encoding::utf16, std::endian::big},
    {"?\0?\0"sv, Encoding::utf16, std::endian::little},
    {"\0?\0?"sv, Encoding::utf16, std::endian::big},
    {""sv, Encoding::utf8},
}};

constexpr bool is_ascii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }
constexpr bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }
constexpr bool is_lead_surrogate(char32_t unit) { return unit >= 0xD800 && unit <= 0xDBFF; }
constexpr bool is_trail_surrogate(char32_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }

/// The whole code units in `bytes`. utfcpp throws at one that is no character, so each of those becomes U+FFFD.
template <typename Unit>
std::basic_string<Unit> code_units(std::string_view bytes, std::endian order) {
  constexpr char32_t last_code_point = 0x10FFFF;
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (size_t at = 0; at < units.size(); ++at) {
    for (size_t i = 0; i < sizeof(Unit); ++i) {
      const char byte = bytes[at * sizeof(Unit) + (order == std::endian::big ? i : sizeof(Unit) - 1 - i)];
      units[at] = static_cast<Unit>(units[at] << CHAR_BIT | static_cast<uint8_t>(byte));
    }
  }
  for (size_t at = 0; at < units.size(); ++at) {
    const char32_t unit = units[at];
    if (sizeof(Unit) == sizeof(char16_t) && is_lead_surrogate(unit) && is_trail_surrogate(units[at + 1])) {
      ++at;
    } else if (is_lead_surrogate(unit) || is_trail_surrogate(unit) || unit > last_code_point) {
      units[at] = static_cast<Unit>(replacement_character);
    }
  }
  return units;
}

/// utfcpp takes a byte at a time. ASCII is nearly all input, so it is passed over in blocks, which the compiler
/// vectorises, and utfcpp sees only the runs of other bytes. No sequence crosses the end of such a run.
bool is_valid_utf8(std::string_view text) {
  constexpr size_t block = 64;
  while (text.size() >= block) {
    char all_bits = 0;
    for (size_t i = 0; i < block; ++i) all_bits = static_cast<char>(all_bits | text[i]);
    if (is_ascii(all_bits)) {
      text.remove_prefix(block);
      continue;
    }
    const auto run = std::find_if_not(text.begin(), text.end(), is_ascii);
    const auto run_end = std::find_if(run, text.end(), is_ascii);
    if (!utf8::is_valid(run, run_end)) return false;
    text = {run_end, text.end()};
  }
  return utf8::is_valid(text.begin(), text.end());
}

/// One U+FFFD for each bad byte, so that columns stay right in Latin-1. `utf8::replace_invalid` merges neighbours.
std::string with_bad_bytes_replaced(std::string_view text) {
  std::string repaired;
  while (true) {
    const auto bad = utf8::find_invalid(text.begin(), text.end());
    repaired.append(text.begin(), bad);
    if (bad == text.end()) return repaired;
    append_utf8(repaired, replacement_character);
    text = {std::next(bad), text.end()};
  }
}

/// A lone CR is a line end to Kubernetes, and hides the next key from yaml-cpp.
void unify_line_ends(std::string& text) {
  size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r') {
      text[kept++] = text[at];
    } else if (text[at + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
}

}  // namespace

Encoding decode(std::string& bytes) {
  const Signature& signature =
      *std::find_if(signatures.begin(), signatures.end(), [&](const Signature& each) { return each.matches(bytes); });
  if (signature.is_byte_order_mark()) bytes.erase(0, signature.start.size());
  if (signature.encoding == Encoding::utf16) {
    bytes = utf8::utf16to8(code_units<char16_t>(bytes, signature.order));
  } else if (signature.encoding == Encoding::utf32) {
    bytes = utf8::utf32to8(code_units<char32_t>(bytes, signature.order));
  } else if (!is_valid_utf8(bytes)) {
    bytes = with_bad_bytes_replaced(bytes);
  }
  unify_line_ends(bytes);
  return signature.encoding;
}

std::pair<char32_t, size_t> first_code_point(std::string_view text) {
  constexpr size_t longest_sequence = 4;
  if (is_ascii(text[0])) return {static_cast<char32_t>(text[0]), 1};
  text = text.substr(0, longest_sequence);
  if (utf8::find_invalid(text.begin(), text.end()) == text.begin()) return {replacement_character, 1};
  auto next = text.begin();
  const char32_t code = utf8::unchecked::next(next);
  return {code, static_cast<size_t>(next - text.begin())};
}

void append_utf8(std::string& text, char32_t code) { utf8::unchecked::append(code, std::back_inserter(text)); }

/// Callers cut text at any byte, where `utf8::distance` would throw or overrun. Counts of the pieces add up.
size_t count_code_points(std::string_view text) {
  return text.size() - static_cast<size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

}  // namespace gpulint
