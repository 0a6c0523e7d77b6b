#include "source/text.hpp"

#include <charconv>

#include "source/decode.hpp"
#include "source/format.hpp"

namespace gpulint {
namespace {

/// The compiler turns a loop over this many bytes into a few vector instructions.
constexpr size_t block_bytes = 64;

constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// A bad sequence, or one of the two non-characters that XML refuses.
constexpr bool is_no_character(char32_t code) { return code >= replacement_character && code <= 0xFFFF; }

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower_case(c);
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](char a, char b) { return lower_case(a) == lower_case(b); });
}

/// Many places at a time are tested for the first and the last byte. On short words that beats memmem severalfold.
size_t search(std::string_view text, std::string_view part, size_t from) {
  if (part.size() < 2 || text.size() < part.size()) return text.find(part, from);
  const char first = part.front();
  const char last = part.back();
  for (const size_t places = text.size() - part.size() + 1; from < places && places - from >= block_bytes;
       from += block_bytes) {
    const char* firsts = text.data() + from;
    const char* lasts = firsts + part.size() - 1;
    uint8_t hits = 0;
    for (size_t i = 0; i < block_bytes; ++i) hits |= static_cast<uint8_t>((firsts[i] == first) & (lasts[i] == last));
    if (hits == 0) continue;
    const size_t found = text.substr(from, block_bytes + part.size() - 1).find(part);
    if (found != std::string::npos) return from + found;
  }
  return text.find(part, from);
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) { return has(choices, text); }

std::string_view before(std::string_view text, std::string_view separator) {
  return text.substr(0, text.find(separator));
}

std::string_view after(std::string_view text, std::string_view separator) {
  const size_t at = text.find(separator);
  return text.substr(at == std::string::npos ? text.size() : at + separator.size());
}

std::string_view after_last(std::string_view text, char separator) { return text.substr(text.rfind(separator) + 1); }

Strings split(std::string_view text, std::string_view separators) {
  Strings parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (const std::string_view part = trim(text.substr(start, end - start)); !part.empty()) parts.emplace_back(part);
    start = end + 1;
  }
  return parts;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text = after(text, "\n")) lines.push_back(before(text, "\n"));
  return lines;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i == 0 ? "" : separator).append(parts[i]);
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string prose_list(const Strings& names, size_t most) {
  if (names.size() < 2) return names.empty() ? "" : names[0];
  const size_t shown = std::min(most, names.size() - 1);
  const size_t rest = names.size() - shown;
  const Strings head(names.begin(), names.begin() + static_cast<ptrdiff_t>(shown));
  return join(head, ", ") + " and " + (rest == 1 ? names.back() : format("{} more", rest));
}

std::string counted(size_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool steers_display(char32_t code) {
  const bool is_control = code < U' ' || (code >= 0x7F && code <= 0x9F);
  const bool is_line_separator = code == 0x2028 || code == 0x2029;
  const bool is_direction_mark = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return is_control || is_line_separator || is_direction_mark;
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length] = first_code_point(text);
    if (code == '\t' || code == '\n') {
      result += ' ';
    } else if (steers_display(code) || is_no_character(code)) {
      append_utf8(result, replacement_character);
    } else {
      result.append(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace gpulint
