// Changes to HCL. Only literals are changed; what an expression works out is left alone.
#include "edit/syntax.hpp"
#include "hcl/syntax.hpp"
#include "source/format.hpp"

namespace gpulint::edit {
namespace {

using yaml::Node;

constexpr std::string_view hcl_step = "  ";

Node expression_tree(const hcl::Expression& expression) {
  const Span span = expression.span;
  std::vector<Node> children;
  switch (expression.form) {
    case hcl::Form::constant: return Node::scalar(expression.text, span, yaml::Style::plain);
    case hcl::Form::heredoc: return Node::scalar("", span, yaml::Style::block);
    case hcl::Form::quoted:
      if (hcl::literal_text(&expression).empty()) return Node::unknown(span);
      return Node::scalar(hcl::literal_text(&expression), span, yaml::Style::double_quoted);
    case hcl::Form::object:
      for (size_t i = 0; i + 1 < expression.operands.size(); i += 2) {
        const hcl::Expression& key = expression.operands[i];
        const std::string name = key.form == hcl::Form::text ? key.text : hcl::literal_text(&key);
        children.push_back(
            expression_tree(expression.operands[i + 1]).keyed(name.empty() ? format("({})", i) : name, key.span));
      }
      return Node::map(std::move(children), span);
    default:
      for (const hcl::Expression& operand : expression.operands) children.push_back(expression_tree(operand));
      const bool is_tuple = expression.form == hcl::Form::tuple;
      return Node::list(std::move(children), {span.file, span.begin, is_tuple ? span.end : span.begin});
  }
}

Node block_tree(const SourceFile& file, const hcl::Block& block) {
  std::vector<Node> children;
  for (const hcl::Attribute& each : block.attributes) {
    children.push_back(expression_tree(each.value).keyed(each.name, each.span));
  }
  for (const hcl::Block& each : block.blocks) {
    children.push_back(block_tree(file, each).keyed(format("{} {}", each.type, children.size()), each.span));
  }
  return Node::map(std::move(children), Excerpt(file).span(block.text));
}

/// Whether it stands for an expression that is no literal, which `hcl_tree` gives an empty span.
bool is_worked_out(const Node& node) {
  const Span span = node.value_span();
  return node.is_list() && span && span.begin == span.end;
}

std::string hcl_string(const std::string& text) {
  return replace_all(replace_all(json_quoted(text), "${", "$${"), "%{", "%%{");
}

std::string hcl_key(const std::string& key) {
  return !key.empty() && is_letter(key[0]) && all_of(key, is_word) ? key : hcl_string(key);
}

/// The blanks before the line on which a value starts. With none, all of the value goes on that line.
using HclMargin = std::optional<std::string>;

std::string hcl_value(const Node& node, const HclMargin& margin);

/// Each of `children` as it would stand in `container`. On lines of their own, signs line up as in `terraform fmt`.
Strings hcl_members(const Node& container, std::span<const Node> children, const HclMargin& margin) {
  size_t width = 1;
  if (margin && all_of(children, [](const Node& each) { return each.children().empty(); })) {
    for (const Node& child : children) width = std::max(width, hcl_key(child.key()).size());
  }
  Strings members;
  for (const Node& child : children) {
    const std::string value = hcl_value(child, margin);
    members.push_back(container.is_map() ? format("{:{}} = {}", hcl_key(child.key()), width, value) : value);
  }
  return members;
}

std::string hcl_value(const Node& node, const HclMargin& margin) {
  if (node.is_placeholder() || node.style() == yaml::Style::block || is_worked_out(node)) throw Refusal(unknown_form);
  if (node.is_list()) return "[" + join(hcl_members(node, node.items(), margin), ", ") + "]";
  if (!node.is_map()) return node.type() == yaml::Type::string ? hcl_string(node.text()) : yaml::to_json(node);
  if (!margin) return "{ " + join(hcl_members(node, node.entries(), {}), ", ") + " }";
  const std::string inner = *margin + std::string(hcl_step);
  return "{\n" + inner + join(hcl_members(node, node.entries(), inner), "\n" + inner) + "\n" + *margin + "}";
}

/// A block has a schema of its own, which is not that of Kubernetes. These are all that fixes know of such schemas.
std::string block_member(const Node& entry, const std::string& margin) {
  if (entry.key() == "taint") return "\n" + margin + "taint " + hcl_value(entry, margin);
  if (!is_one_of(entry.key(), {"labels", "taints", "node_taints"})) {
    throw Refusal("it would take a setting of a Terraform provider that gpulint does not write");
  }
  return margin + entry.key() + " = " + hcl_value(entry, margin);
}

/// The end of what is written before the bracket that closes the container.
size_t end_of_contents(std::string_view text, const Node& container) {
  return text.find_last_not_of(" \t\n", container.value_span().end - 2) + 1;
}

/// For an object or a tuple whose closing bracket shares its line.
Splices add_on_hcl_line(std::string_view text, const Lineage& lineage, std::span<const Node> children) {
  const Node& container = *lineage.back();
  const std::string members = join(hcl_members(container, children, {}), ", ");
  const size_t close = container.value_span().end - 1;
  if (container.children().empty()) return {{close, close, container.is_map() ? " " + members + " " : members}};
  const size_t end = end_of_contents(text, container);
  return {{end, end, (text[end - 1] == ',' ? " " : ", ") + members, lineage.size()}};
}

Splices add_hcl(const SourceFile& file, const Lineage& lineage, std::span<const Node> children) {
  const std::string_view text = file.text;
  const Node& container = *lineage.back();
  if (lineage.size() == 1 || is_worked_out(container)) throw Refusal("an expression works the value out");
  const Span span = container.value_span();
  const bool is_block = container.is_map() && text[span.begin] != '{';
  const size_t close = span.end - 1;
  if (!starts_its_line(text, close)) {
    if (is_block) throw Refusal(unknown_form);
    return add_on_hcl_line(text, lineage, children);
  }

  const std::string margin = indentation_at(text, close) + std::string(hcl_step);
  const size_t end = end_of_contents(text, container);
  Splice lines{end, end, "", lineage.size()};
  if (is_block) {
    for (const Node& child : children) lines.text += "\n" + block_member(child, margin);
    return {lines};
  }
  for (const std::string& member : hcl_members(container, children, margin)) {
    lines.text += "\n" + margin + member + (container.is_list() ? "," : "");
  }
  if (container.items().empty()) return {lines};
  const size_t last_item_end = container.items().back().value_span().end;
  if (text[after_spaces(text, last_item_end)] == ',') return {lines};
  return {{last_item_end, last_item_end, ",", lineage.size()}, lines};
}

Splices set_hcl(const SourceFile& /*file*/, const Lineage& lineage, const Node& value) {
  const Span old = lineage.back()->value_span();
  return {{old.begin, old.end, hcl_value(value, {})}};
}

Splices rename_hcl(const SourceFile& file, const Lineage& lineage, const std::string& key) {
  const Span old = lineage.back()->key_span();
  return {{old.begin, old.end, file.text[old.begin] == '"' ? hcl_string(key) : hcl_key(key)}};
}

Splices remove_hcl(const SourceFile& file, const Lineage& lineage) {
  const std::string_view text = file.text;
  const Span value = lineage.back()->value_span();
  if (is_worked_out(*lineage.back())) throw Refusal("an expression works the value out");
  const size_t start = lineage.back()->key_span().begin;
  size_t next = after_spaces(text, value.end);
  if (text.substr(next, 1) == ",") next = after_spaces(text, next + 1);
  const bool ends_its_line = next == line_end(text, next) || text[next] == '#' || text.substr(next, 2) == "//";
  return {starts_its_line(text, start) && ends_its_line ? removal_of_lines(text, start, next) : Splice{start, next}};
}

}  // namespace

const Syntax hcl_syntax{add_hcl, set_hcl, rename_hcl, remove_hcl};

Node hcl_tree(const SourceFile& file) { return block_tree(file, hcl::parse_file(file)); }

}  // namespace gpulint::edit
