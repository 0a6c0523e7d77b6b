#include "source/decode.hpp"

#include <algorithm>
#include <cstdint>

namespace gpulint {
namespace {

using namespace std::string_view_literals;

constexpr bool is_continuation(char c) { return (static_cast<uint8_t>(c) & 0xC0U) == 0x80; }
constexpr bool is_scalar_value(char32_t code) { return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF); }

std::string from_wide(std::string_view bytes, size_t width, bool big_endian) {
  const auto unit = [&](size_t at) {
    char32_t value = 0;
    for (size_t i = 0; i < width; ++i) {
      value = value << 8U | static_cast<uint8_t>(bytes[at + (big_endian ? i : width - 1 - i)]);
    }
    return value;
  };
  std::string text;
  for (size_t at = 0; at + width <= bytes.size(); at += width) {
    char32_t code = unit(at);
    if (width == 2 && code >> 10U == 0x36 && at + 4 <= bytes.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    }
    if (at > 0 || code != 0xFEFF) append_utf8(text, is_scalar_value(code) ? code : replacement_character);
  }
  return text;
}

Encoding to_utf8(std::string& bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.erase(0, 3);
    return Encoding::utf8_with_bom;
  }
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
    bytes = from_wide(bytes, 4, bytes[0] == '\0');
    return Encoding::utf32;
  }
  // Without a byte order mark, ASCII in UTF-16 shows as a NUL in every other byte.
  const auto alternates = [&](size_t zero) {
    return bytes.size() >= 4 && bytes[zero] == 0 && bytes[zero + 2] == 0 && bytes[1 - zero] != 0 &&
           bytes[3 - zero] != 0;
  };
  const bool big_endian = bytes.starts_with("\xFE\xFF") || alternates(0);
  if (!big_endian && !bytes.starts_with("\xFF\xFE") && !alternates(1)) return Encoding::utf8;
  bytes = from_wide(bytes, 2, big_endian);
  return Encoding::utf16;
}

/// The offset of the first byte from `at` on that is not valid UTF-8, or the size.
size_t first_invalid(std::string_view text, size_t at) {
  constexpr size_t block = 64;
  while (at < text.size()) {
    const size_t end = std::min(at + block, text.size());
    if (end - at == block) {
      uint8_t bits = 0;
      for (size_t i = 0; i < block; ++i) bits |= static_cast<uint8_t>(text[at + i]);
      if (bits < 0x80) at = end;
    }
    while (at < end) {
      const auto [code, length] = first_code_point(text.substr(at));
      if (code == replacement_character && length == 1) return at;
      at += length;
    }
  }
  return text.size();
}

void repair_utf8(std::string& text) {
  size_t bad = first_invalid(text, 0);
  if (bad == text.size()) return;
  std::string repaired;
  size_t start = 0;
  for (; bad < text.size(); bad = first_invalid(text, start)) {
    repaired.append(text, start, bad - start);
    append_utf8(repaired, replacement_character);
    start = bad + 1;
  }
  text = std::move(repaired.append(text, start));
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
  const Encoding encoding = to_utf8(bytes);
  repair_utf8(bytes);
  unify_line_ends(bytes);
  return encoding;
}

std::pair<char32_t, size_t> first_code_point(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return {replacement_character, 1};
  char32_t code = lead & (0x7FU >> length);
  for (size_t i = 1; i < length; ++i) {
    if (!is_continuation(text[i])) return {replacement_character, 1};
    code = code << 6U | (static_cast<uint8_t>(text[i]) & 0x3FU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  if (overlong || !is_scalar_value(code)) return {replacement_character, 1};
  return {code, length};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> more) | (code >> (6 * more)));
  for (unsigned i = more; i > 0; --i) text += static_cast<char>(0x80U | ((code >> (6 * (i - 1))) & 0x3FU));
}

size_t count_code_points(std::string_view text) {
  return text.size() - static_cast<size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

}  // namespace gpulint
