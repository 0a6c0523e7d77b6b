#include "kyverno/action.hpp"

namespace gpulint::kyverno {

Action::Action(const yaml::Node& body)
    : node(body),
      list(Text::expression(body["list"].text())),
      context(read_context(body["context"])),
      preconditions(body["preconditions"]),
      denial(body.at("deny.conditions")),
      pattern(body["pattern"].otherwise(body["anyPattern"])),
      merge_patch(body["patchStrategicMerge"]),
      json_patch(body["patchesJson6902"]) {
  for (const yaml::Node& loop : body["foreach"].items()) loops.emplace_back(loop);
}

Elements::Elements(const Action& loop, Scope& scope) {
  scope.place = loop.node["list"].span().otherwise(loop.node.span());
  list = loop.list.ask(scope.names);
  extent = list.is(Type::list) ? list.extent(&loop) : list.trail();
  if (list.is(Type::list)) {
    items = known_items(list);
  } else if (list.exists() && !list.is_failure()) {
    items = {list};
  }
}

}  // namespace gpulint::kyverno
