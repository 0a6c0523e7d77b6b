#include "source/glob.hpp"

#include <string>
#include <utility>
#include <vector>

namespace gpulint {
namespace {

constexpr bool is_special(char c) { return c == '*' || c == '?' || c == '[' || c == '\\'; }

/// Matches `c` against the one-character pattern at the start of `pattern`, and gives that pattern's length.
std::pair<bool, size_t> match_character(std::string_view pattern, char c) {
  if (pattern[0] == '?') return {c != '/', 1};
  if (pattern[0] == '\\' && pattern.size() > 1) return {pattern[1] == c, 2};
  const size_t close = pattern[0] == '[' ? pattern.find(']', 2) : std::string::npos;
  if (close == std::string::npos) return {pattern[0] == c, 1};
  const bool negated = pattern[1] == '!' || pattern[1] == '^';
  bool found = false;
  for (size_t i = negated ? 2 : 1; i < close; ++i) {
    const bool range = i + 2 < close && pattern[i + 1] == '-';
    found = found || (c >= pattern[i] && c <= pattern[range ? i + 2 : i]);
    if (range) i += 2;
  }
  return {found != negated, close + 1};
}

/// Element `i` is 1 if the pattern so far matches the first `i` characters of the text.
using Reached = std::vector<char>;

/// `**/` takes any number of whole folders.
void pass_folders(std::string_view text, Reached& reached) {
  bool started = false;
  for (size_t i = 1; i <= text.size(); ++i) {
    started = started || reached[i - 1] != 0;
    if (started && text[i - 1] == '/') reached[i] = 1;
  }
}

void pass_star(std::string_view text, bool crosses_slashes, Reached& reached) {
  for (size_t i = 1; i <= text.size(); ++i) {
    if (reached[i - 1] != 0 && (crosses_slashes || text[i - 1] != '/')) reached[i] = 1;
  }
}

void pass_character(std::string_view text, std::string_view pattern, Reached& reached) {
  for (size_t i = text.size(); i > 0; --i) {
    reached[i] = reached[i - 1] != 0 && match_character(pattern, text[i - 1]).first ? 1 : 0;
  }
  reached[0] = 0;
}

/// Moves `reached` past the first element of `pattern`, and gives that element's length.
size_t pass_element(std::string_view text, std::string_view pattern, Reached& reached) {
  constexpr std::string_view any_folders = "**/";
  if (pattern.starts_with(any_folders)) {
    pass_folders(text, reached);
    return any_folders.size();
  }
  if (pattern.starts_with('*')) {
    const bool doubled = pattern.starts_with("**");
    pass_star(text, doubled, reached);
    return doubled ? 2 : 1;
  }
  pass_character(text, pattern, reached);
  return match_character(pattern, ' ').second;
}

}  // namespace

/// Takes the pattern an element at a time, and keeps every length of text that could have matched so far.
/// No pattern can make that backtrack: the cost is at most the product of the two lengths.
bool glob_match(std::string_view pattern, std::string_view text) {
  size_t literal = 0;
  for (; literal < pattern.size() && !is_special(pattern[literal]); ++literal) {
    if (literal == text.size() || text[literal] != pattern[literal]) return false;
  }
  if (literal == pattern.size()) return literal == text.size();
  // What follows the last wildcard stands for itself, but for a slash, which `**/` may take along.
  const std::string_view ending = pattern.substr(pattern.find_last_of("*?[]\\/") + 1);
  if (!text.ends_with(ending)) return false;
  Reached reached(text.size() + 1, 0);
  reached[literal] = 1;
  pattern.remove_prefix(literal);
  while (!pattern.empty()) pattern.remove_prefix(pass_element(text, pattern, reached));
  return reached[text.size()] != 0;
}

}  // namespace gpulint
