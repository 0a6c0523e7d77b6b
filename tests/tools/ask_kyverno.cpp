// Sends pods through Kyverno policies, as if those were enforced, to be compared with Kyverno's own results.
// FILE is a stream of JSON questions: `objects`, `object`, `operation`, `namespace` and `user`. Each gets one line,
// with the result of each rule and the object after all patches.
#include <fstream>
#include <iostream>
#include <sstream>

#include "kyverno/rule_step.hpp"
#include "kyverno/steps.hpp"
#include "yaml/reader.hpp"

namespace gpulint {
namespace {

using yaml::Node;

Node enforced(const Node& tree) {
  if (is_one_of(tree.key(), {"validationFailureAction", "failureAction"})) return tree.with_text("Enforce");
  if (tree.children().empty()) return tree;
  std::vector<Node> children;
  for (const Node& child : tree.children()) children.push_back(enforced(child));
  const Node result = tree.with_children(std::move(children)).without("validationActions");
  // The tests' updates change nothing, and are still meant to fail.
  if (tree.key() == "validate") {
    return result.with("allowExistingViolations", Node::scalar("false", {}, yaml::Style::plain));
  }
  return tree["rules"].is_list() ? result.with("validationFailureAction", Node::scalar("Enforce", {})) : result;
}

Node entry(const std::string& rule, const std::string& status, const std::string& cause) {
  return Node()
      .with("rule", Node::scalar(rule, {}))
      .with("status", Node::scalar(status, {}))
      .with("cause", Node::scalar(cause, {}));
}

void add_results(const dynamic::Step& step, dynamic::Request& request, std::vector<Node>& results) {
  const dynamic::Decision decision = step.decide(request, false);
  if (const auto* own = dynamic_cast<const kyverno::RuleStep*>(&step)) {
    for (const kyverno::Rule& rule : own->rules) {
      Node object = request.object;
      const kyverno::Rule::Result result = rule.run(request, false, false, object);
      const char* status = std::array{"pass", "skip", "fail", "error"}[static_cast<size_t>(result.outcome.status)];
      results.push_back(
          entry(rule.name(), result.doubt ? "unknown" : status, result.doubt.text + result.outcome.problem));
    }
  } else {
    const char* status = std::array{"admitted", "fail", "unknown"}[static_cast<size_t>(decision.answer)];
    results.push_back(entry("", status, decision.cause.text));
  }
  request.object = decision.changed.otherwise(request.object);
}

Node answer(const Node& question) {
  std::vector<Object> objects;
  for (const Node& each : question["objects"].items()) objects.push_back(make_object(enforced(each)));
  const ClusterSettings settings;
  const Inventory inventory({"test", &settings}, std::move(objects));
  dynamic::Request request{.object = question["object"],
                           .name_space = question.at("namespace.metadata.name").text(),
                           .namespace_object = question["namespace"],
                           .user = question["user"],
                           .is_traced = true};
  if (question["operation"].text() == "UPDATE") {
    request.operation = dynamic::Operation::update;
    request.old_object = request.object;
  }
  Diagnostics diagnostics;
  std::vector<Node> results;
  for (const auto& step : kyverno::read_steps(inventory, diagnostics)) add_results(*step, request, results);
  return Node().with("rules", Node::list(std::move(results), {})).with("object", request.object);
}

}  // namespace
}  // namespace gpulint

int main(int argc, char** argv) {
  using namespace gpulint;
  if (argc != 2) {
    std::cerr << "usage: ask_kyverno FILE\n";
    return 2;
  }
  std::stringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  const SourceFile file(argv[1], text.str());
  for (const Node& question : yaml::parse_all(Excerpt(file))) std::cout << yaml::to_json(answer(question)) << '\n';
}
