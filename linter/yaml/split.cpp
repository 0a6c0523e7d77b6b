// Finds where documents and List items begin and end, without parsing them.
#include "source/limits.hpp"
#include "yaml/parsers.hpp"

namespace gpulint::yaml {
namespace {

constexpr size_t nowhere = std::string::npos;
/// Files that were joined with `cat` have one at the start of each document.
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The offset after the bracket that closes the one at `start`; npos if none does.
size_t bracket_end(std::string_view text, size_t start) {
  size_t depth = 0;
  for (size_t at = start; at < text.size(); at = skip_blanks(text, at)) {
    const char c = text[at];
    at = c == '"' ? quoted_end(text, at) : at + 1;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return at;
  }
  return nowhere;
}

bool starts_like_json(std::string_view text) {
  const size_t brace = skip_blanks(text, 0);
  return text.substr(brace).starts_with('{') && text.substr(skip_blanks(text, brace + 1)).starts_with('"');
}

/// The objects of a JSON stream. Whatever follows an object without being one stays in its piece, and fails there.
std::vector<Piece> split_json(std::string_view text) {
  std::vector<Piece> pieces;
  for (text = trim(text); !text.empty();) {
    size_t end = std::min(bracket_end(text, 0), text.size());
    if (!text.substr(skip_blanks(text, end)).starts_with('{')) end = text.size();
    pieces.push_back({.text = text.substr(0, end), .json = true});
    text = trim(text.substr(end));
  }
  return pieces;
}

/// The offset after the string or collection that opens at `start`, or else after that one character.
size_t value_end(std::string_view text, size_t start) {
  if (text[start] == '"') return quoted_end(text, start);
  if (text[start] == '{' || text[start] == '[') return bracket_end(text, start);
  return start + 1;
}

/// The offset after the `[` of the top-level "items" array.
size_t json_items_start(std::string_view text) {
  for (size_t at = text.find('{') + 1; at < text.size();) {
    const size_t start = at;
    at = value_end(text, at);
    if (at == nowhere || text.substr(start, at - start) != "\"items\"") continue;
    const size_t value = text.find_first_not_of(": \t\n", at);
    if (value != nowhere && text[value] == '[') return value + 1;
  }
  return nowhere;
}

std::vector<Piece> json_items(std::string_view text) {
  std::vector<Piece> items;
  for (size_t at = json_items_start(text); at < text.size();) {
    at = skip_blanks(text, at);
    if (text.substr(at).starts_with(']')) break;
    // A piece that is no whole object takes the rest with it, and fails when it is parsed.
    const size_t end = text.substr(at).starts_with('{') ? bracket_end(text, at) : nowhere;
    items.push_back({.text = text.substr(at, end - at), .json = true});
    if (end == nowhere) break;
    at = skip_blanks(text, end);
    if (at == text.size()) items.push_back({.text = text.substr(at - 1), .json = true});
    if (text.substr(at).starts_with(',')) ++at;
  }
  return items;
}

/// Goes through the lines below a top-level `items:`. A dash at the indentation of the first opens an item, any other
/// indented line lengthens the last, and another key of the List ends them. Any other line at the margin is stray, and
/// opens a piece that is no item.
std::vector<Piece> yaml_items(std::string_view text) {
  const size_t key = text.starts_with("items:") ? 0 : search(text, "\nitems:");
  if (key == nowhere) return {};
  std::vector<Piece> items;
  size_t item_indent = nowhere;
  for (std::string_view rest = after(text.substr(key + 1), "\n"); !rest.empty(); rest = after(rest, "\n")) {
    const std::string_view line = before(rest, "\n");
    const size_t indent = line.find_first_not_of(' ');
    if (indent == nowhere || line[indent] == '#') continue;
    const bool dash = line[indent] == '-' && (line.size() == indent + 1 || line[indent + 1] == ' ');
    if (dash && (items.empty() || indent == item_indent)) {
      item_indent = indent;
      items.push_back({.text = line});
    } else if (items.empty() || (indent == 0 && is_list_key(before(line, ":")))) {
      break;
    } else if (indent == 0) {
      items.push_back({.text = line});
    }
    const char* begin = items.back().text.data();
    items.back().text = {begin, static_cast<size_t>(line.data() - begin) + std::min(line.size() + 1, rest.size())};
  }
  return items;
}

/// The start of the first line that begins with `---`, or the size.
size_t next_separator(std::string_view text) {
  if (text.starts_with("---")) return 0;
  const size_t line_end = search(text, "\n---");
  return line_end == nowhere ? text.size() : line_end + 1;
}

}  // namespace

bool is_list_key(std::string_view key) { return is_one_of(key, {"apiVersion", "kind", "metadata", "items"}); }

size_t quoted_end(std::string_view text, size_t start) {
  const char quote = text[start];
  for (size_t at = text.find(quote, start + 1); at != nowhere; at = text.find(quote, at + 1)) {
    size_t backslashes = 0;
    if (quote == '"') {
      while (text[at - 1 - backslashes] == '\\') ++backslashes;
    }
    if (quote == '\'' && text.substr(at).starts_with("''")) {
      ++at;
    } else if (backslashes % 2 == 0) {
      return at + 1;
    }
  }
  return nowhere;
}

std::vector<Piece> split_documents(std::string_view text) {
  std::vector<Piece> pieces;
  while (!text.empty()) {
    const size_t separator = next_separator(text);
    std::string_view body = text.substr(0, separator);
    if (body.starts_with(byte_order_mark)) body.remove_prefix(byte_order_mark.size());
    if (starts_like_json(body)) {
      append(pieces, split_json(body));
    } else if (!trim(body).empty()) {
      pieces.push_back({.text = body});
    }
    text.remove_prefix(separator);
    const std::string_view line = before(text, "\n");
    const std::string_view rest = trim(after(line, "---"));
    if (!rest.empty() && rest[0] != '#') pieces.push_back({.text = line, .bad_separator = true});
    text = after(text, "\n");
  }
  return pieces;
}

std::vector<Piece> split_items(const Piece& piece) {
  constexpr size_t large = size_t{128} << 10U;
  if (piece.text.size() < large) return {};
  if (piece.json) {
    std::vector<Piece> items = json_items(piece.text);
    for (Piece& item : items) item.is_only_json = piece.is_only_json;
    return items;
  }
  std::vector<Piece> items = yaml_items(piece.text);
  // An alias may name an anchor of another item.
  const bool aliased =
      !items.empty() && piece.text.size() <= limits::document_bytes && contains_any(piece.text, {": *", "- *"});
  return aliased ? std::vector<Piece>() : items;
}

}  // namespace gpulint::yaml
