// Changes to YAML and JSON. Text inside a block scalar is changed the same way, since its columns are the file's own.
#include "edit/syntax.hpp"
#include "edit/yaml_extents.hpp"

namespace gpulint::edit {
namespace {

using yaml::Node;

size_t opening_of(std::string_view text, const Node& node) { return content_at(text, node.value_span().begin); }

bool is_flow(std::string_view text, const Node& node) {
  const std::string_view rest = text.substr(opening_of(text, node));
  return (node.is_map() && rest.starts_with('{')) || (node.is_list() && rest.starts_with('['));
}

/// Within a flow map whose keys are in double quotes, new text is JSON.
bool is_json(std::string_view text, const Lineage& lineage) {
  return any_of(lineage, [&](const Node* each) {
    return each->is_map() && is_flow(text, *each) &&
           text.substr(content_at(text, opening_of(text, *each) + 1), 1) == "\"";
  });
}

/// `text` in the quotes of the scalar that is written at `at`, if it has any.
std::string quoted_like(std::string_view written, size_t at, const std::string& text) {
  if (written[at] == '"') return json_quoted(text);
  return written[at] == '\'' ? "'" + replace_all(text, "'", "''") + "'" : text;
}

/// How new text is laid out between brackets.
struct FlowStyle {
  bool as_json = false;
  /// Set if each member takes a line: the blanks before this one, and those that each level adds.
  std::optional<std::string> indentation{};
  std::string step{};
};

std::string scalar_text(const Node& scalar, const FlowStyle& style) {
  const bool stays_plain = !style.as_json && scalar.is_scalar() && scalar.style() == yaml::Style::plain;
  return stays_plain ? scalar.text() : yaml::to_json(scalar);
}

std::string flow_value(const Node& node, const FlowStyle& style);

/// Each of `children` as it would stand between the brackets of `container`.
Strings flow_members(const Node& container, std::span<const Node> children, const FlowStyle& style) {
  Strings members;
  for (const Node& child : children) {
    const std::string key = style.as_json ? json_quoted(child.key()) : child.key();
    members.push_back((container.is_map() ? key + ": " : "") + flow_value(child, style));
  }
  return members;
}

std::string flow_value(const Node& node, const FlowStyle& style) {
  if (!node.is_map() && !node.is_list()) return scalar_text(node, style);
  std::string inside;
  if (style.indentation && !node.children().empty()) {
    const std::string margin = *style.indentation + style.step;
    const Strings members = flow_members(node, node.children(), {style.as_json, margin, style.step});
    inside = "\n" + margin + join(members, ",\n" + margin) + "\n" + *style.indentation;
  } else {
    inside = join(flow_members(node, node.children(), style), ", ");
  }
  return node.is_map() ? "{" + inside + "}" : "[" + inside + "]";
}

/// Writes entries and items in block style. Each line comes after a line end, so that it can join the end of another.
class BlockWriter {
 public:
  explicit BlockWriter(const SourceFile& file) : file_(file), text_(file.text), indents_(indents_of(text_)) {}

  /// `children` as they would stand in `container`.
  std::string members(const Node& container, std::span<const Node> children, size_t column) const {
    std::string lines;
    for (const Node& child : children) {
      lines += "\n" + std::string(column, ' ') + (container.is_map() ? entry(child, column) : item(child, column));
    }
    return lines;
  }

  /// What follows the colon of a key at `column`.
  std::string value(const Node& node, size_t column) const {
    if (node.children().empty()) return " " + flow_value(node, {});
    return members(node, node.children(), column + (node.is_map() ? indents_.map : indents_.list));
  }

 private:
  std::string entry(const Node& node, size_t column) const {
    return is_written_block_entry(node) ? shifted(node.key_span().begin, column)
                                        : node.key() + ":" + value(node, column);
  }

  std::string item(const Node& node, size_t column) const {
    if (node.entries().empty()) return "- " + flow_value(node, {});
    return "- " + std::string(trim(members(node, node.entries(), column + 2)));
  }

  bool is_written_block_entry(const Node& node) const {
    const size_t key = node.key_span().begin;
    if (node.key_span().file != &file_ || text_.find_first_not_of(" -", line_start(text_, key)) != key) return false;
    const std::string_view above = trim(text_.substr(0, key));
    return !above.ends_with('{') && !above.ends_with(',');
  }

  /// An entry that moves keeps its own text, comments and all.
  std::string shifted(size_t key, size_t column) const {
    const std::string old_margin(column_of(text_, key), ' ');
    return replace_all(text_.substr(key, member_end(text_, key) - key), "\n" + old_margin,
                       "\n" + std::string(column, ' '));
  }

  const SourceFile& file_;
  std::string_view text_;
  Indents indents_;
};

Splices add_to_flow(std::string_view text, const Lineage& lineage, std::span<const Node> children) {
  const size_t open = opening_of(text, *lineage.back());
  const FlowParts parts = flow_parts(text, open);
  FlowStyle style{is_json(text, lineage)};
  const bool is_spread = !parts.members.empty() && starts_its_line(text, parts.members.back().first);
  const std::string margin = is_spread ? indentation_at(text, parts.members.back().first) : "";
  if (is_spread && style.as_json) {
    style.indentation = margin;
    style.step = margin.substr(std::min(indentation_at(text, parts.close).size(), margin.size()));
  }
  const Strings members = flow_members(*lineage.back(), children, style);
  if (parts.members.empty()) return {{open + 1, open + 1, join(members, ", "), lineage.size()}};

  const size_t end = parts.members.back().second;
  const std::string separator = is_spread ? ",\n" + margin : ", ";
  const size_t next_line = line_end(text, end);
  if (!is_spread || parts.close < next_line) return {{end, end, separator + join(members, separator), lineage.size()}};
  // A comment after the last member stays on its line.
  const std::string lines = "\n" + margin + join(members, separator);
  if (parts.commas.size() == parts.members.size()) return {{next_line, next_line, lines + ",", lineage.size()}};
  return {{end, end, ",", lineage.size()}, {next_line, next_line, lines, lineage.size()}};
}

size_t after_colon(std::string_view text, const Node& entry) {
  const size_t colon = after_spaces(text, entry.key_span().end);
  if (text.substr(colon, 1) != ":") throw Refusal(unknown_form);
  return colon + 1;
}

/// For an entry whose value is null, `{}` or `[]`, in a block map.
Splices fill_block_entry(const SourceFile& file, const Lineage& lineage, const Node& value) {
  const std::string_view text = file.text;
  const size_t start = after_colon(text, *lineage.back());
  const size_t line = line_end(text, start);
  const std::string_view written = trim(before(text.substr(start, line - start), "#"));
  const size_t end = written.empty() ? start : after_spaces(text, start) + written.size();
  const std::string added = BlockWriter(file).value(value, column_of(text, lineage.back()->key_span().begin));
  if (!added.starts_with('\n') || end == line) return {{start, end, added, lineage.size()}};
  return {{start, end}, {line, line, added, lineage.size()}};
}

/// Whether a line after `end` would change a block scalar: one that keeps its blank lines, or has no last line end.
bool ends_in_open_string(std::string_view text, const Node& node, size_t end) {
  if (!node.children().empty()) return ends_in_open_string(text, node.children().back(), end);
  return node.style() == yaml::Style::block && (end == text.size() || text.substr(node.value_span().end, 1) == "+");
}

Splices add_to_block(const SourceFile& file, const Lineage& lineage, std::span<const Node> children) {
  const std::string_view text = file.text;
  const Node& container = *lineage.back();
  const size_t start = opening_of(text, container);
  const size_t column = column_of(text, start);
  size_t end = collection_end(text, start, column, container.is_list());
  if (container.entries().size() > 1 && ends_in_open_string(text, container, end)) {
    // The new entries go above the last one.
    end = std::max<size_t>(line_start(text, container.entries().back().key_span().begin), 1) - 1;
  }
  return {{end, end, BlockWriter(file).members(container, children, column), lineage.size()}};
}

/// For an entry whose value is `{}` or `[]`, in JSON that gives each entry a line.
Splices fill_json_entry(std::string_view text, const Lineage& lineage, const Node& value) {
  const size_t start = opening_of(text, *lineage.back());
  const std::string margin = indentation_at(text, lineage.back()->key_span().begin);
  const size_t outer = indentation_at(text, parent_in(lineage).value_span().begin).size();
  const FlowStyle style{true, margin, margin.substr(std::min(outer, margin.size()))};
  return {{start, flow_parts(text, start).close + 1, flow_value(value, style), lineage.size()}};
}

Splices add_yaml(const SourceFile& file, const Lineage& lineage, std::span<const Node> children) {
  const std::string_view text = file.text;
  const Node& container = *lineage.back();
  if (!is_flow(text, container)) return add_to_block(file, lineage, children);
  const bool is_empty_entry = container.children().empty() && lineage.size() > 1 && parent_in(lineage).is_map();
  if (!is_empty_entry) return add_to_flow(text, lineage, children);

  // Empty brackets have no layout of their own, so they take that of the map around them.
  const Node filled = container.with_children({children.begin(), children.end()});
  if (is_json(text, lineage) && starts_its_line(text, container.key_span().begin)) {
    return fill_json_entry(text, lineage, filled);
  }
  if (is_flow(text, parent_in(lineage))) return add_to_flow(text, lineage, children);
  const bool follows_its_key = after_spaces(text, after_colon(text, container)) == opening_of(text, container);
  return follows_its_key ? fill_block_entry(file, lineage, filled) : add_to_flow(text, lineage, children);
}

Splices set_yaml(const SourceFile& file, const Lineage& lineage, const Node& value) {
  const std::string_view text = file.text;
  const Node& entry = *lineage.back();
  const size_t start = after_colon(text, entry);
  if (text.substr(after_spaces(text, start), 1) == "*") {
    throw Refusal("the value is an anchor's, and serves others too");
  }
  const FlowStyle style{is_json(text, lineage)};
  if (entry.is_scalar()) {
    const Span old = entry.value_span();
    const bool keeps_quotes = value.type() == yaml::Type::string && !style.as_json;
    const std::string written = keeps_quotes ? quoted_like(text, old.begin, value.text()) : flow_value(value, style);
    return {{old.begin, old.end, written}};
  }
  if (!is_flow(text, parent_in(lineage))) return fill_block_entry(file, lineage, value);
  // What is there is `null`, `~` or nothing.
  size_t end = after_spaces(text, start);
  while (end < text.size() && (is_letter(text[end]) || text[end] == '~')) ++end;
  return {{start, end, " " + flow_value(value, style)}};
}

Splices rename_yaml(const SourceFile& file, const Lineage& lineage, const std::string& key) {
  const Span old = lineage.back()->key_span();
  return {{old.begin, old.end, quoted_like(file.text, old.begin, key)}};
}

Splices remove_from_flow(std::string_view text, const Node& container, size_t inside) {
  const FlowParts parts = flow_parts(text, opening_of(text, container));
  const auto* member = first_where(parts.members, [&](const auto& each) { return inside < each.second; });
  if (member == nullptr) throw Refusal(unknown_form);
  const auto index = static_cast<size_t>(member - parts.members.data());
  const bool has_comma = index < parts.commas.size();
  const size_t end = has_comma ? parts.commas[index] + 1 : member->second;
  const size_t next = after_spaces(text, end);
  const bool has_own_lines = starts_its_line(text, member->first) && (next == line_end(text, end) || text[next] == '#');
  if (has_comma || index == 0) {
    return {has_own_lines ? removal_of_lines(text, member->first, end) : Splice{member->first, next}};
  }
  const size_t comma = parts.commas[index - 1];
  if (!has_own_lines) return {{comma, end}};
  return {{comma, comma + 1}, removal_of_lines(text, member->first, end)};
}

Splices remove_yaml(const SourceFile& file, const Lineage& lineage) {
  const std::string_view text = file.text;
  const Node& container = parent_in(lineage);
  size_t start = lineage.back()->key_span().begin;
  if (container.is_list()) start = lineage.back()->value_span().begin;
  if (is_flow(text, container)) return remove_from_flow(text, container, start);
  if (container.is_list()) start = dash_before(text, start);

  const size_t end = member_end(text, start);
  const std::string nothing = container.is_map() ? "{}" : "[]";
  const bool is_alone = container.children().size() == 1;
  if (!starts_its_line(text, start)) {
    // It shares its line with a dash, which stays for the next.
    if (is_alone) return {{start, end, nothing}};
    return {{start, std::min(text.find_first_not_of(" \n", end), text.size())}};
  }
  if (!is_alone) return {removal_of_lines(text, start, end)};
  if (container.key_span() == container.value_span()) return {{start, end, nothing}};
  const size_t colon = after_colon(text, container);
  return {{colon, colon, " " + nothing}, removal_of_lines(text, start, end)};
}

}  // namespace

const Syntax yaml_syntax{add_yaml, set_yaml, rename_yaml, remove_yaml};

}  // namespace gpulint::edit
