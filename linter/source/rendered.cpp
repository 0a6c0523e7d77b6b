// Leads a span in what Helm or Kustomize rendered back to the template or the values that gave it.
#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint {
namespace {

/// The only line of `file` that starts with `text`, indentation aside.
Span only_line_with(const SourceFile& file, std::string_view text) {
  Span found;
  for (const std::string_view line : lines_of(file.text)) {
    if (!trim(line).starts_with(text)) continue;
    if (found) return {};
    found = Excerpt(file).span(trim(line));
  }
  return found;
}

const SourceFile& template_of(Span span) {
  const auto* const* origin = lookup(span.file->rendered_from, span.file->template_at(span.begin));
  return origin != nullptr ? **origin : *span.file->rendered_from.begin()->second;
}

/// Rendering keeps no line numbers, so a line is claimed only when its text, or its key, stands once in the template.
Span in_template(Span span) {
  const SourceFile& file = template_of(span);
  const std::string_view line = trim(span.file->line_at(span.begin));
  return only_line_with(file, line)
      .otherwise(only_line_with(file, std::string(before(line, ":")) + ":"))
      .otherwise({&file, 0, static_cast<uint32_t>(file.line_at(0).size())});
}

/// Whether `part` stands in the text, and is not the start or end of a longer name.
bool holds_whole(std::string_view text, std::string_view part) {
  const auto continues = [&](size_t at) { return at < text.size() && (is_word(text[at]) || text[at] == '.'); };
  for (size_t at = part.empty() ? std::string::npos : text.find(part); at != std::string::npos;
       at = text.find(part, at + 1)) {
    if (!continues(at + part.size()) && (part[0] == '.' || !continues(at - 1))) return true;
  }
  return false;
}

/// Whether the template's line could have given the rendered one, by the text before its first action and by its key.
bool may_give(std::string_view written, std::string_view rendered) {
  if (!contains(written, "{{") || !rendered.starts_with(before(written, "{{"))) return false;
  return !written.starts_with("{{") || contains(after(written, "}}"), ":");
}

/// A value and the line of the template that prints it.
struct ValueUse {
  Span value{};
  Span line{};
};

/// helm does not say where a value went. It is taken to have given some rendered text that holds it, if a line of the
/// template that could give that text names it; or else, as through `toYaml`, if it alone has the same key and text.
ValueUse value_behind(Span span) {
  if (!span || span.file->chart_values.empty()) return {};
  const std::string_view marked =
      before(std::string_view(span.file->text).substr(span.begin, span.end - span.begin), "\n");
  const std::string_view rendered = trim(span.file->line_at(span.begin));
  const SourceFile& file = template_of(span);
  std::vector<std::string_view> lines;
  for (const std::string_view line : lines_of(file.text)) {
    if (trim(line) == rendered) return {};
    if (may_give(trim(line), rendered)) lines.push_back(trim(line));
  }
  std::vector<Span> copied;
  const std::string plain = replace_all(replace_all(marked, "\"", ""), "'", "");
  for (const ChartValue& value : span.file->chart_values) {
    if (!holds_whole(marked, value.text)) continue;
    const auto* line = first_where(lines, [&](std::string_view each) { return holds_whole(each, value.path); });
    if (line != nullptr) return {value.span, Excerpt(file).span(*line)};
    const std::string entry = value.key + ": " + value.text;
    if (!value.key.empty() && (plain == entry || plain.ends_with("." + entry))) copied.push_back(value.span);
  }
  return copied.size() == 1 ? ValueUse{copied[0], in_template(span)} : ValueUse();
}

}  // namespace

Span in_repository(Span span) {
  if (!span || span.file->rendered_from.empty()) return span;
  const Span value = value_behind(span).value;
  // The values may themselves have been rendered, as those of an Application that a chart makes.
  return value ? in_repository(value) : in_template(span);
}

Span template_behind(Span span) { return value_behind(span).line; }

}  // namespace gpulint
