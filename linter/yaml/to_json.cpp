// Writes a tree as JSON. It streams, because nlohmann/json's own tree would sort the keys and print 1 as 1.0.
#include <nlohmann/json.hpp>

#include "source/format.hpp"
#include "yaml/node.hpp"

namespace gpulint::yaml {
namespace {

std::string json_string(const std::string& text) {
  constexpr int on_one_line = -1;
  return nlohmann::json(text).dump(on_one_line, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

void write_json(const Node& node, std::string& output);

void write_children(const Node& node, std::string& output) {
  const char* separator = "";
  for (const Node& child : node.children()) {
    output += separator;
    separator = ",";
    if (node.is_map()) output.append(json_string(child.key())).append(":");
    write_json(child, output);
  }
}

void write_json(const Node& node, std::string& output) {
  switch (node.type()) {
    case Type::map:
      output += '{';
      write_children(node, output);
      output += '}';
      break;
    case Type::list:
      output += '[';
      write_children(node, output);
      output += ']';
      break;
    case Type::string: output += json_string(node.text()); break;
    case Type::number: output += format("{}", node.number().value_or(0)); break;
    case Type::boolean: output += node.boolean() == true ? "true" : "false"; break;
    case Type::null:
    case Type::missing: output += "null"; break;
  }
}

}  // namespace

std::string to_json(const Node& node) {
  std::string output;
  write_json(node, output);
  return output;
}

}  // namespace gpulint::yaml
