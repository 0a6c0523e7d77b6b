#include "kubernetes/witness.hpp"

namespace gpulint::kubernetes {

using yaml::Node;

std::string dashed_name(std::string_view text) {
  std::string name = lower(text);
  for (char& c : name) {
    if (!is_letter(c) && !is_digit(c)) c = '-';
  }
  return join(split(name, "-"), "-");
}

std::string node_name_in(const Pool& pool) {
  return pool.nodes.empty() ? dashed_name("a-node-of-" + pool.name) : pool.nodes[0];
}

std::vector<WitnessStep> Witness::from(const std::string& name_space, const Pool& pool) const {
  constexpr std::string_view account = "system:serviceaccount:";
  std::vector<WitnessStep> sent = steps;
  for (WitnessStep& step : sent) {
    const bool is_namespace = step.object["kind"].text() == "Namespace";
    const std::string_view path = is_namespace ? "metadata.name" : "metadata.namespace";
    // An account of another of the tenant's namespaces stays what it is.
    if (step.as.starts_with(format("{}{}:", account, step.object.at(path).text()))) {
      step.as = format("{}{}:{}", account, name_space, after_last(step.as, ':'));
    }
    if (!name_space.empty()) step.object = step.object.with_at(path, Node::scalar(name_space, {}));
    if (names_any_node) step.object = step.object.with_at("spec.nodeName", Node::scalar(node_name_in(pool), {}));
  }
  return sent;
}

}  // namespace gpulint::kubernetes
