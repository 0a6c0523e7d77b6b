#include "edit/splice.hpp"

#include <tuple>

namespace gpulint::edit {

void put_in_order(Splices& splices) {
  sort_stably(splices, [](const Splice& a, const Splice& b) {
    return std::tie(a.begin, a.end, b.depth) < std::tie(b.begin, b.end, a.depth);
  });
  splices.erase(std::unique(splices.begin(), splices.end()), splices.end());
  for (size_t i = 1; i < splices.size(); ++i) {
    if (splices[i].begin < splices[i - 1].end) throw Refusal("its edits overlap");
  }
}

std::string spliced(std::string_view text, const Splices& splices) {
  std::string result;
  size_t at = 0;
  for (const Splice& splice : splices) {
    result += text.substr(at, splice.begin - at);
    result += splice.text;
    at = splice.end;
  }
  result += text.substr(at);
  return result;
}

size_t line_start(std::string_view text, size_t at) { return at == 0 ? 0 : text.rfind('\n', at - 1) + 1; }

size_t line_end(std::string_view text, size_t at) { return std::min(text.find('\n', at), text.size()); }

size_t after_spaces(std::string_view text, size_t at) {
  return std::min(text.find_first_not_of(" \t", at), text.size());
}

std::string indentation_at(std::string_view text, size_t at) {
  const size_t start = line_start(text, at);
  return std::string(text.substr(start, after_spaces(text, start) - start));
}

bool starts_its_line(std::string_view text, size_t at) { return after_spaces(text, line_start(text, at)) == at; }

/// The line end above is the one that goes, so a file that lacks its last one still does.
Splice removal_of_lines(std::string_view text, size_t first, size_t last) {
  const size_t start = line_start(text, first);
  const size_t end = line_end(text, last);
  if (start == 0) return {0, std::min(end + 1, text.size())};
  return {start - 1, end};
}

}  // namespace gpulint::edit
