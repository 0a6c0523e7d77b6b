#include "engine/ignores.hpp"

namespace gpulint {
namespace {

constexpr std::string_view directive_marker = "gpulint:";
constexpr size_t longest_directive = 2000;

/// Several comments may stand above one line, so each passes those directly above it on to the next line.
void extend_ignores_above(int line, std::vector<InlineIgnore>& ignores) {
  for (auto above = ignores.rbegin(); above != ignores.rend(); ++above) {
    if (above->last_line != line || above->first_line == line) return;
    above->last_line = line + 1;
  }
}

}  // namespace

std::vector<InlineIgnore> read_ignores(const SourceFile& file) {
  std::vector<InlineIgnore> ignores;
  if (!file.has_directive) return ignores;
  const Excerpt whole(file);
  const std::string_view text = file.text;
  for (size_t at = search(text, directive_marker); at != std::string::npos;
       at = search(text, directive_marker, at + 1)) {
    const size_t line_start = whole.offset(file.line_at(at));
    const std::string_view lead = trim(text.substr(line_start, at - line_start));
    const std::string_view rest = trim(before(text.substr(at + directive_marker.size(), longest_directive), "\n"));
    if (!lead.ends_with('#') || !rest.starts_with("ignore[") || !contains(rest, "]")) continue;

    const int line = file.position(at).line;
    if (lead == "#") extend_ignores_above(line, ignores);
    const Span span = whole.span(at, whole.offset(rest) + rest.find(']') + 1);
    const int last_line = lead.starts_with('#') ? line + 1 : line;
    for (const std::string& rule : split(before(after(rest, "["), "]"), ", ")) {
      ignores.push_back({rule, std::string(trim(after(rest, "]"))), span, line, last_line});
    }
  }
  return ignores;
}

}  // namespace gpulint
