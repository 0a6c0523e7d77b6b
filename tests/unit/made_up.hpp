// Trees and objects for the tests of CEL and of admission policies.
#pragma once

#include "objects/inventory.hpp"
#include "yaml/reader.hpp"

namespace gpulint::test {

inline yaml::Node without_spans(const yaml::Node& node) {
  using yaml::Node;
  if (!node.is_list() && !node.is_map()) return Node::scalar(node.text(), {}, node.style()).keyed(node.key(), {});
  std::vector<Node> children;
  for (const Node& child : node.children()) children.push_back(without_spans(child));
  return (node.is_list() ? Node::list(children, {}) : Node::map(children, {})).keyed(node.key(), {});
}

/// As in a pod that a search makes up, no value has a span.
inline yaml::Node made_up(const std::string& text) {
  const SourceFile file("/made-up.yaml", text);
  return without_spans(yaml::parse_all(Excerpt(file)).at(0));
}

inline std::vector<Object> objects_in(const SourceFile& file) {
  std::vector<Object> all;
  for (const yaml::Node& root : yaml::parse_all(Excerpt(file))) all.push_back(make_object(root));
  return all;
}

/// The field that a read's path leads to; missing if there is none.
inline yaml::Node node_at(yaml::Node node, const Strings& path) {
  for (const std::string& step : std::span(path).subspan(1)) {
    const size_t index = step.starts_with('[') ? std::stoul(step.substr(1)) : SIZE_MAX;
    node = yaml::Node(index < node.items().size() ? node.items()[index] : node[step]);
  }
  return node;
}

/// Whether a list or a map has gained an item or a key, which a read of its end can tell.
inline bool has_grown(const yaml::Node& earlier, const yaml::Node& later) {
  return later.children().size() > earlier.children().size() ||
         any_of(later.entries(), [&](const yaml::Node& entry) { return !earlier[entry.key()].exists(); });
}

}  // namespace gpulint::test
