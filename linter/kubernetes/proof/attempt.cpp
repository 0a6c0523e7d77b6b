#include "kubernetes/proof/attempt.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

const Node& child_at(const Node& node, const std::string& step) {
  if (!is_item(step)) return node[step];
  return index_in(step) < node.items().size() ? node.items()[index_in(step)] : node[step];
}

Node with_field_below(Node node, const Path& path, size_t depth, const Node& value) {
  static const Node hole = Node::scalar("", {}, yaml::Style::plain);
  if (depth == path.size()) return value;
  const std::string& step = path[depth];
  if (!node && !value) return node;
  if (!node && !is_item(step) && depth > 0) node = field_at({path.begin(), path.begin() + depth}).sample;
  const Node child = with_field_below(child_at(node, step), path, depth + 1, value);
  if (!is_item(step)) {
    if (child) return node.with(step, child);
    return is_slot(step) ? node.with(step, hole) : node.without(step);
  }
  std::vector<Node> items = copy_of_items(node);
  items.resize(std::max(items.size(), index_in(step) + 1), hole);
  items[index_in(step)] = child.otherwise(hole).keyed("", {});
  return Node::list(std::move(items), {});
}

bool is_as_sent(const Node& node) {
  return all_of(node.children(), [](const Node& child) { return child && !is_slot(child.key()) && is_as_sent(child); });
}

}  // namespace

const Node& field_of(const Node& attempt, const Path& path) {
  const Node* node = &attempt;
  for (const std::string& step : path) node = &child_at(*node, step);
  return *node;
}

Node with_field(const Node& attempt, const Path& path, const Node& value) {
  return with_field_below(attempt, path, 0, value);
}

Path in_pod(Path path) {
  path[0] = "pod";
  return path;
}

Node as_sent(const Node& part) {
  if (is_as_sent(part)) return part;
  std::vector<Node> children;
  for (const Node& child : part.children()) {
    if (!child) continue;
    if (!is_slot(child.key())) {
      children.push_back(as_sent(child));
    } else if (!part[child["key"].text()]) {
      children.push_back(child["value"].keyed(child["key"].text(), {}));
    }
  }
  return part.with_children(std::move(children));
}

}  // namespace gpulint::kubernetes
