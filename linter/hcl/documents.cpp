#include "hcl/documents.hpp"

#include "hcl/convert.hpp"
#include "hcl/limits.hpp"
#include "source/decimal.hpp"
#include "source/format.hpp"
#include "yaml/reader.hpp"

namespace gpulint::hcl {
namespace {

using yaml::Node;

/// A finding underlines the key, so a scalar that was written elsewhere goes without the key's place.
Span key_place(const Entry& entry) {
  const Span key = entry.span;
  const Span value = entry.value.span();
  if (!key || !value || entry.value.is_collection()) return key;
  constexpr size_t widest_gap = 200;
  if (key.file != value.file || key.end > value.begin || value.begin - key.end > widest_gap) return {};
  return contains(std::string_view(key.file->text).substr(key.end, value.begin - key.end), "\n") ? Span() : key;
}

enum class Dialect : uint8_t { json, yaml };

/// Go's JSON also escapes what HTML would take for markup.
bool needs_numbered_escape(char c, Dialect dialect) {
  if (c >= 0 && c < ' ') return true;
  return dialect == Dialect::json && (c == '<' || c == '>' || c == '&');
}

std::string in_quotes(std::string_view text, Dialect dialect) {
  constexpr std::string_view special = "\n\r\t\"\\";
  constexpr std::string_view letters = "nrt\"\\";
  std::string result = "\"";
  for (const char c : text) {
    if (const size_t known = special.find(c); known != std::string::npos) {
      result += {'\\', letters[known]};
    } else if (needs_numbered_escape(c, dialect)) {
      result += format("\\u{:04x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + "\"";
}

std::string scalar_text(const Value& value, Dialect dialect) {
  if (value.is(Type::string) || value.has_holes()) return in_quotes(value.text(), dialect);
  if (value.is_unknown()) return in_quotes(hole, dialect);
  if (value.is_collection()) return value.is(Type::map) ? "{}" : "[]";
  return value.is_null() ? "null" : to_text(value, {});
}

/// Writes from where `out` ends, which is at a line's start or after a dash, to the end of a line.
void write_yaml(const Value& value, size_t indent, std::string& out) {
  refuse_long_text(out.size(), value.span());
  const auto start_line = [&] {
    if (out.ends_with('\n')) out.append(indent, ' ');
  };
  for (const Value& item : value.items()) {
    start_line();
    out += "- ";
    write_yaml(item, indent + 2, out);
  }
  for (const Entry& entry : value.entries()) {
    start_line();
    const bool is_block = entry.value.count() > 0;
    out += in_quotes(entry.key, Dialect::yaml) + (is_block ? ":\n" : ": ");
    write_yaml(entry.value, entry.value.is_sequence() ? indent : indent + 2, out);
  }
  if (value.count() == 0) out += scalar_text(value, Dialect::yaml) + "\n";
}

}  // namespace

Node to_node(const Value& value) {
  if (value.is(Type::string) || value.has_holes()) {
    return Node::scalar(value.text(), value.span(), value.written().style);
  }
  if (value.is_unknown()) return Node::unknown(value.cause());
  if (!value.is_collection()) return Node::scalar(scalar_text(value, Dialect::json), value.span(), yaml::Style::plain);
  std::vector<Node> children;
  for (const Value& item : value.items()) children.push_back(to_node(item));
  if (value.is_sequence()) return Node::list(std::move(children), value.span());
  for (const Entry& entry : value.entries()) {
    children.push_back(to_node(entry.value).keyed(entry.key, key_place(entry)));
  }
  return Node::map(std::move(children), value.span());
}

Value from_node(const Node& node, const Value& cause) {
  const Span span = node.value_span();
  if (!node) return Value::null(span);
  if (node.is_list()) {
    Values items;
    for (const Node& item : node.items()) items.push_back(from_node(item, cause));
    return Value::list(std::move(items), span);
  }
  if (node.is_map()) {
    std::vector<Entry> entries;
    for (const Node& entry : node.entries()) {
      if (cause.is_unknown() && contains(entry.key(), hole)) return unknown_like(cause);
      entries.push_back({entry.key(), from_node(entry, cause), entry.key_span()});
    }
    return Value::map(std::move(entries), span);
  }
  if (const std::optional<bool> truth = node.boolean()) return Value::boolean(*truth, span);
  // Unlike Kubernetes, Terraform takes 010 for ten.
  if (node.type() == yaml::Type::number) {
    return Value::number(parse_decimal(node.text()).value_or(*node.number()), span);
  }
  Text text{node.text(), node.style() == yaml::Style::plain ? yaml::Style::single_quoted : node.style()};
  if (!cause.is_unknown() || !contains(node.text(), hole)) return Value::string(std::move(text), span);
  return node.text() == hole ? Value::unknown(cause.reason(), span) : Value::with_holes(std::move(text), span, cause);
}

std::vector<Node> documents_in(const Value& text) {
  const Text& written = text.written();
  if (written.source) return {to_node(*written.source)};
  if (!written.anchors.empty()) return yaml::parse_all(Excerpt(written.text, text.span().file, written.anchors));
  const Node scalar = to_node(text);
  return yaml::parse_all(yaml::embedded_text(scalar));
}

std::string json_text(const Value& value) {
  if (!value.is_collection()) return scalar_text(value, Dialect::json);
  Strings parts;
  for (const Value& item : value.items()) parts.push_back(json_text(item));
  for (const Entry& entry : value.entries()) {
    parts.push_back(in_quotes(entry.key, Dialect::json) + ":" + json_text(entry.value));
  }
  return value.is(Type::map) ? "{" + join(parts, ",") + "}" : "[" + join(parts, ",") + "]";
}

std::string yaml_text(const Value& value) {
  std::string out;
  write_yaml(value, 0, out);
  const bool is_plain_scalar = value.is_null() || value.is(Type::number) || value.is(Type::boolean);
  return is_plain_scalar ? out + "...\n" : out;
}

}  // namespace gpulint::hcl
