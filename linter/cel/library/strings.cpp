// CEL's own tests of strings, and its strings library. Positions count code points.
#include <array>

#include "cel/library/function.hpp"
#include "source/limits.hpp"

namespace gpulint::cel {
namespace {

/// Where each code point starts, and then the end.
std::vector<size_t> point_offsets(std::string_view text) {
  std::vector<size_t> offsets;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (offset == 0 || (static_cast<unsigned char>(text[offset]) & 0xC0U) != 0x80U) offsets.push_back(offset);
  }
  offsets.push_back(text.size());
  return offsets;
}

Value out_of_range() { return Value::error("an index is out of range"); }
Value text_too_long() { return Value::unknown(limits::expression_too_costly); }

Value substring(const Call& call) {
  const std::vector<size_t> offsets = point_offsets(call.text(0));
  const int64_t size = std::ssize(offsets) - 1;
  const int64_t from = call[1].as_integer();
  const int64_t to = call.size() > 2 ? call[2].as_integer() : size;
  if (from < 0 || from > to || to > size) return out_of_range();
  return Value::string(call.text(0).substr(offsets[from], offsets[to] - offsets[from]));
}

Value character_at(const Call& call) {
  const std::vector<size_t> offsets = point_offsets(call.text(0));
  const uint64_t at = call[1].as_unsigned();
  if (at >= offsets.size()) return out_of_range();
  if (at + 1 == offsets.size()) return Value::string("");
  return Value::string(call.text(0).substr(offsets[at], offsets[at + 1] - offsets[at]));
}

template <End end>
Value position_in_text(const Call& call) {
  const std::string& text = call.text(0);
  const std::vector<size_t> offsets = point_offsets(text);
  size_t start = end == End::last ? text.size() : 0;
  if (call.size() > 2) {
    if (call[2].as_integer() < 0) return out_of_range();
    // The specification makes a start past the end an error, but the API server finds nothing there.
    const int64_t size = std::ssize(offsets) - 1;
    if (call[2].as_integer() >= size) return Value::integer(call.text(1).empty() ? size : -1);
    start = offsets[call[2].as_unsigned()];
  }
  const size_t found = end == End::last ? text.rfind(call.text(1), start) : text.find(call.text(1), start);
  if (found == std::string::npos) return Value::integer(-1);
  return Value::integer(std::lower_bound(offsets.begin(), offsets.end(), found) - offsets.begin());
}

template <char from, char to>
Value recased(const Call& call) {
  constexpr int letters = 26;
  std::string text = call.text(0);
  for (char& each : text) {
    if (each >= from && each < from + letters) each = static_cast<char>(each - from + to);
  }
  return Value::string(text);
}

/// The text cut at no more than `most` separators. An empty one lies between any two code points.
std::vector<std::string_view> cut_at(std::string_view text, std::string_view separator, uint64_t most) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  const std::vector<size_t> offsets = separator.empty() ? point_offsets(text) : std::vector<size_t>();
  while (pieces.size() < most) {
    size_t found = text.find(separator, start);
    if (separator.empty()) found = pieces.size() + 2 < offsets.size() ? offsets[pieces.size() + 1] : std::string::npos;
    if (found == std::string::npos) break;
    pieces.push_back(text.substr(start, found - start));
    start = found + separator.size();
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

Value split_text(const Call& call) {
  // A negative limit is none, as it is when it is taken for unsigned.
  const uint64_t most = call.size() > 2 ? call[2].as_unsigned() : UINT64_MAX;
  if (most == 0 || (call.text(0).empty() && call.text(1).empty())) return Value::list({});
  std::vector<Value> pieces;
  for (const std::string_view piece : cut_at(call.text(0), call.text(1), most - 1)) {
    pieces.push_back(Value::string(std::string(piece)));
  }
  return Value::list(std::move(pieces));
}

Value joined_text(const std::vector<std::string_view>& pieces, std::string_view separator) {
  std::string text;
  for (size_t place = 0; place < pieces.size(); ++place) {
    text.append(place == 0 ? "" : separator).append(pieces[place]);
    if (text.size() > limits::document_bytes) return text_too_long();
  }
  return Value::string(std::move(text));
}

Value replaced(const Call& call) {
  const uint64_t most = call.size() > 3 ? call[3].as_unsigned() : UINT64_MAX;
  if (most == 0) return Value::string(call.text(0));
  if (!call.text(1).empty()) return joined_text(cut_at(call.text(0), call.text(1), most), call.text(2));
  // The empty string is also found at both ends.
  std::vector<std::string_view> pieces = cut_at(call.text(0), "", most - 1);
  pieces.insert(pieces.begin(), "");
  if (!call.text(0).empty() && pieces.size() <= most) pieces.emplace_back();
  return joined_text(pieces, call.text(2));
}

Value join_items(const Call& call) {
  const std::vector<Value> items = call[0].items();
  std::vector<std::string_view> pieces;
  for (const Value& item : items) {
    if (!item.is(Type::string)) return Value::error("only strings can be joined");
    pieces.emplace_back(item.text());
  }
  return joined_text(pieces, call.size() > 1 ? std::string_view(call.text(1)) : "");
}

/// Unicode's White_Space.
bool is_white_space(std::string_view point) {
  if (point.size() == 1) return is_blank(point[0]);
  return (point >= "\u2000" && point <= "\u200A") ||
         is_one_of(point, {"\xC2\x85", "\u00A0", "\u1680", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"});
}

Value trimmed(const Call& call) {
  std::vector<std::string_view> points = cut_at(call.text(0), "", UINT64_MAX);
  while (!points.empty() && is_white_space(points.back())) points.pop_back();
  points.erase(points.begin(), std::find_if_not(points.begin(), points.end(), is_white_space));
  return joined_text(points, "");
}

Value reversed_text(const Call& call) {
  const std::vector<std::string_view> points = cut_at(call.text(0), "", UINT64_MAX);
  return joined_text({points.rbegin(), points.rend()}, "");
}

Value quoted_text(const Call& call) {
  constexpr std::string_view special = "\a\b\f\n\r\t\v\\\"";
  constexpr std::string_view letters = "abfnrtv\\\"";
  std::string text = "\"";
  for (const char each : call.text(0)) {
    const size_t place = special.find(each);
    if (place != std::string::npos) text += '\\';
    text += place == std::string::npos ? each : letters[place];
  }
  return Value::string(text + '"');
}

/// Only `%s` and `%d` of strings, booleans and integers, on which all versions of the library agree.
bool can_format(char verb, const Value& item) {
  const bool is_whole = item.is(Type::integer) || item.is(Type::unsigned_integer);
  if (verb == 'd') return is_whole;
  return verb == 's' && (is_whole || item.is(Type::string) || item.is(Type::boolean));
}

Value formatted(const Call& call) {
  const std::vector<Value> items = call[1].items();
  std::string text;
  size_t used = 0;
  std::string_view rest = call.text(0);
  for (; contains(rest, "%"); rest.remove_prefix(1)) {
    text += before(rest, "%");
    rest = after(rest, "%");
    if (rest.starts_with('%')) {
      text += '%';
      continue;
    }
    if (rest.empty() || used == items.size()) return Value::error("a clause of the format has no argument");
    const Value& item = items[used++];
    if (!can_format(rest[0], item)) {
      return Value::unknown("gpulint formats only %s and %d, of strings, booleans and integers");
    }
    text += item.is(Type::string) ? item.text() : item.json();
  }
  return Value::string(text.append(rest));
}

Value starts_with_text(const Call& call) {
  return test(call.text(0).starts_with(call.text(1)), call[0], "startsWith", call[1], call.site);
}

Value ends_with_text(const Call& call) {
  return test(call.text(0).ends_with(call.text(1)), call[0], "endsWith", call[1], call.site);
}

Value contains_text(const Call& call) {
  return test(call.text(0).find(call.text(1)) != std::string::npos, call[0], "contains", call[1], call.site);
}

Value escaped_key(const Call& call) {
  return Value::string(replace_all(replace_all(call.text(0), "~", "~0"), "/", "~1"));
}

}  // namespace

std::span<const Function> string_functions() {
  using enum Reading;
  using enum Style;
  static constexpr auto table = std::to_array<Function>({
      {"startsWith", member, "ss", own, starts_with_text},
      {"endsWith", member, "ss", own, ends_with_text},
      {"contains", member, "ss", own, contains_text},
      {"charAt", member, "si", partial, character_at},
      {"indexOf", member, "ss", total, position_in_text<End::first>},
      {"indexOf", member, "ssi", partial, position_in_text<End::first>},
      {"lastIndexOf", member, "ss", total, position_in_text<End::last>},
      {"lastIndexOf", member, "ssi", partial, position_in_text<End::last>},
      {"lowerAscii", member, "s", total, recased<'A', 'a'>},
      {"upperAscii", member, "s", total, recased<'a', 'A'>},
      {"replace", member, "sss", total, replaced},
      {"replace", member, "sssi", total, replaced},
      {"split", member, "ss", total, split_text},
      {"split", member, "ssi", total, split_text},
      {"substring", member, "si", partial, substring},
      {"substring", member, "sii", partial, substring},
      {"reverse", member, "s", total, reversed_text},
      {"trim", member, "s", total, trimmed},
      {"join", member, "l", total, join_items},
      {"join", member, "ls", total, join_items},
      {"format", member, "sl", total, formatted},
      {"strings.quote", global, "s", total, quoted_text},
      {"jsonpatch.escapeKey", global, "s", total, escaped_key},
  });
  return table;
}

}  // namespace gpulint::cel
