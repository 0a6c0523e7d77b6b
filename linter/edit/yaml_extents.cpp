#include "edit/yaml_extents.hpp"

#include "edit/syntax.hpp"
#include "yaml/parsers.hpp"

namespace gpulint::edit {
namespace {

bool starts_with_dash(std::string_view content) { return content == "-" || content.starts_with("- "); }

/// The end of the last line that belongs, from that of `from` on. A line belongs if it is indented past `column`, or
/// stands there and `goes_on` takes it. Blank lines, and comments further out, belong only if such a line follows.
size_t indented_end(std::string_view text, size_t from, size_t column, bool (*goes_on)(std::string_view content)) {
  size_t end = line_end(text, from);
  for (size_t start = end + 1; start < text.size(); start = line_end(text, start) + 1) {
    const size_t first = after_spaces(text, start);
    const std::string_view content = text.substr(first, line_end(text, first) - first);
    const size_t indent = first - start;
    if (content.empty() || (content[0] == '#' && indent <= column)) continue;
    if (indent < column || (indent == column && (content.starts_with("...") || !goes_on(content)))) break;
    end = first + content.size();
  }
  return end;
}

size_t past_comments(std::string_view text, size_t at) {
  while (at < text.size() && (is_blank(text[at]) || text[at] == '#')) {
    at = text[at] == '#' ? line_end(text, at) : at + 1;
  }
  return at;
}

/// A quote opens a string only where a key or a value starts.
size_t flow_token_end(std::string_view text, size_t at, char previous) {
  const bool opens_string = (text[at] == '"' || text[at] == '\'') && has(std::string_view("{[,:"), previous);
  return opens_string ? yaml::quoted_end(text, at) : at + 1;
}

}  // namespace

size_t content_at(std::string_view text, size_t at) {
  at = past_comments(text, at);
  while (at < text.size() && (text[at] == '&' || text[at] == '!')) {
    at = past_comments(text, std::min(text.find_first_of(" \t\n", at), text.size()));
  }
  return at;
}

size_t collection_end(std::string_view text, size_t from, size_t column, bool is_list) {
  if (is_list) return indented_end(text, from, column, starts_with_dash);
  return indented_end(text, from, column, [](std::string_view /*content*/) { return true; });
}

size_t member_end(std::string_view text, size_t start) {
  const size_t column = column_of(text, start);
  // An entry's list may stand at the column of its key.
  if (!starts_with_dash(before(text.substr(start), "\n"))) return indented_end(text, start, column, starts_with_dash);
  return indented_end(text, start, column, [](std::string_view /*content*/) { return false; });
}

size_t dash_before(std::string_view text, size_t item) {
  size_t end = item;
  while (true) {
    const size_t start = line_start(text, end);
    const size_t dash = before(text.substr(start, end - start), "#").rfind('-');
    if (dash != std::string::npos) return start + dash;
    if (start == 0) throw Refusal(unknown_form);
    end = start - 1;
  }
}

FlowParts flow_parts(std::string_view text, size_t open) {
  FlowParts parts;
  size_t depth = 0;
  char previous = text[open];
  for (size_t at = past_comments(text, open + 1); at < text.size();) {
    const char c = text[at];
    const bool closes = c == '}' || c == ']';
    if (closes && depth == 0) {
      parts.close = at;
      return parts;
    }
    const size_t end = flow_token_end(text, at, previous);
    if (c == ',' && depth == 0) {
      parts.commas.push_back(at);
    } else if (parts.members.size() > parts.commas.size()) {
      parts.members.back().second = end;
    } else {
      parts.members.emplace_back(at, end);
    }
    if (c == '{' || c == '[') ++depth;
    if (closes) --depth;
    previous = c;
    at = end < text.size() && is_blank(text[end]) ? past_comments(text, end) : end;
  }
  throw Refusal(unknown_form);
}

/// The first example of each decides.
Indents indents_of(std::string_view text) {
  std::optional<size_t> map;
  std::optional<size_t> list;
  std::optional<size_t> open_key;
  for (const std::string_view line : lines_of(text)) {
    const std::string_view content = trim(before(line, "#"));
    if (content.empty()) continue;
    const size_t indent = after_spaces(line, 0);
    if (open_key && indent >= *open_key && starts_with_dash(content)) {
      list = list.value_or(indent - *open_key);
    } else if (open_key && indent > *open_key) {
      map = map.value_or(indent - *open_key);
    }
    open_key.reset();
    if (content.ends_with(':')) open_key = line.find_first_not_of(" -");
  }
  const size_t step = map.value_or(Indents().map);
  return {step, list.value_or(step)};
}

}  // namespace gpulint::edit
