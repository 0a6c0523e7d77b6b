// The syntaxes whose text is a tree. Each writes four kinds of change, in the manner of the text around them.
#pragma once

#include "edit/splice.hpp"
#include "yaml/node.hpp"

namespace gpulint::edit {

/// The nodes from the root down to one.
using Lineage = std::vector<const yaml::Node*>;

/// Each function changes the last node of the lineage, and throws Refusal if it cannot.
struct Syntax {
  /// Gives a map more entries, or a list more items.
  Splices (*add)(const SourceFile& file, const Lineage& lineage, std::span<const yaml::Node> children);
  /// Gives an entry that holds a scalar, or nothing, another value.
  Splices (*set)(const SourceFile& file, const Lineage& lineage, const yaml::Node& value);
  Splices (*rename)(const SourceFile& file, const Lineage& lineage, const std::string& key);
  Splices (*remove)(const SourceFile& file, const Lineage& lineage);
};

/// YAML in block or flow style, and JSON.
extern const Syntax yaml_syntax;
extern const Syntax hcl_syntax;

/// HCL as a tree in which a value's span is all of it. A block is a map whose key is its type and number. A heredoc
/// is a scalar in block style. Any other expression that is no literal is a list of its operands, with an empty span.
/// Throws InputError.
yaml::Node hcl_tree(const SourceFile& file);

inline const yaml::Node& parent_in(const Lineage& lineage) { return *lineage[lineage.size() - 2]; }

/// In double quotes, as JSON and YAML both read it.
inline std::string json_quoted(const std::string& text) { return yaml::to_json(yaml::Node::scalar(text, {})); }

constexpr const char* unknown_form = "it is written in a form that gpulint does not edit";

}  // namespace gpulint::edit
