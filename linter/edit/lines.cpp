#include "edit/lines.hpp"

#include "edit/syntax.hpp"
#include "slurm/files/syntax.hpp"
#include "source/format.hpp"

namespace gpulint::edit {
namespace {

Splice new_value_of(std::string_view text, const slurm::Pair& pair, const std::string& value) {
  if (pair.unknown) throw Refusal("a placeholder stands for the value");
  const Span old = pair.value_span;
  return {old.begin, old.end, text[old.begin] == '"' ? "\"" + value + "\"" : value};
}

/// Whether a backslash ends it, so that a line put below would become part of it.
bool runs_on(std::string_view text, const slurm::Line& line) {
  const std::string_view rest = text.substr(line.span.end, line_end(text, line.span.end) - line.span.end);
  return trim(before(rest, "#")).ends_with('\\');
}

/// After the last of the settings that come before any node or partition, where people look for one.
Splice new_line_among(std::string_view text, const std::vector<slurm::Line>& lines, const std::string& pair) {
  const slurm::Line* last = nullptr;
  for (const slurm::Line& line : lines) {
    if (is_one_of(line.key(), {"nodename", "nodeset", "partitionname", "downnodes"})) break;
    if (line.pairs.empty() || !line.error.value.empty()) continue;
    if (!line.pairs[0].conditional && !runs_on(text, line)) last = &line;
  }
  if (last != nullptr) {
    const size_t end = line_end(text, last->span.end);
    return {end, end, "\n" + indentation_at(text, last->span.begin) + pair};
  }
  if (!lines.empty()) {
    const size_t start = line_start(text, lines[0].span.begin);
    return {start, start, indentation_at(text, start) + pair + "\n"};
  }
  if (trim(text).empty()) return {0, 0, pair + "\n"};
  const size_t end = line_end(text, text.find_last_not_of(" \t\n"));
  return {end, end, "\n" + indentation_at(text, end) + pair};
}

}  // namespace

Change change_slurm_text(std::string_view text, size_t offset, const Edit& edit) {
  const SourceFile file("", std::string(text));
  const std::vector<slurm::Line> lines = slurm::read_text(Excerpt(file)).lines;
  const std::string key = lower(edit.route.at(0));
  const std::string pair = format("{}={}", edit.route[0], edit.value);
  const slurm::Line* line =
      first_where(lines, [&](const slurm::Line& each) { return each.span.begin <= offset && offset < each.span.end; });
  if (line != nullptr) {
    // Of two on one line, Slurm takes the last.
    const auto written = std::find_if(line->pairs.rbegin(), line->pairs.rend(),
                                      [&](const slurm::Pair& each) { return each.key == key; });
    if (written != line->pairs.rend()) {
      return {.splices = {new_value_of(text, *written, edit.value)}, .new_keys = {{line->span.begin, key}}};
    }
  }
  if (edit.action == Edit::Action::set_setting) {
    return {.splices = {new_line_among(text, lines, pair)}, .new_keys = {{0, key}}};
  }
  if (line == nullptr || line->pairs.empty()) throw Refusal(unknown_form);
  const size_t end = line->pairs.back().span.end;
  return {.splices = {{end, end, " " + pair}}, .new_keys = {{line->span.begin, key}}};
}

Splice replacement_in(std::string_view text, const Edit& edit) {
  const size_t found = text.substr(0, edit.start.end).find(edit.old, edit.start.begin);
  if (edit.old.empty() || found == std::string::npos) throw Refusal("the value is not written out there");
  return {found, found + edit.old.size(), edit.value};
}

Splice removal_of_comment(std::string_view text, size_t offset) {
  size_t start = text.rfind('#', offset);
  if (start == std::string::npos || start < line_start(text, offset)) throw Refusal(unknown_form);
  while (start > 0 && has(std::string_view("# \t"), text[start - 1])) --start;
  if (column_of(text, start) == 0) return removal_of_lines(text, start, start);
  return {start, line_end(text, start)};
}

}  // namespace gpulint::edit
