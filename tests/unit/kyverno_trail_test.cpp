// A rule's trail must hold every read that its answer rests on, or a search would call an open way closed.
#include <doctest/doctest.h>

#include <array>
#include <random>

#include "kyverno_policies.hpp"

namespace gpulint::kyverno_test::trail_test {
namespace {

/// Pods from a small alphabet, so that two of them often agree on what a policy reads.
class RandomPods {
 public:
  using Genes = std::array<size_t, 13>;

  Genes any() {
    Genes genes{};
    for (size_t& gene : genes) gene = random_();
    return genes;
  }
  Genes changed(Genes genes) {
    genes[random_() % genes.size()] = random_();
    return genes;
  }

  static Request request(const Genes& genes) {
    size_t next = 0;
    const auto pick = [&](const Strings& choices) { return choices[genes.at(next++) % choices.size()]; };
    const Strings tolerations = {"", "{key: own},", "{key: gpu, operator: Exists},", "{operator: Exists},"};
    const auto container = [&](const std::string& name) {
      std::string text = format("{{name: {}, image: {}, ", name, pick({"web", "cuda", "cuda:2"}));
      text += pick({"", "resources: {limits: {gpu: '1'}},", "resources: {limits: {gpu: '4'}},", "resources: {},"});
      return text + pick({"", "env: [{name: GPUS, value: all}]", "env: [{name: A, value: '*'}, {name: GPUS}]"}) + "},";
    };
    std::string spec = pick({"", "nodeName: a,", "nodeName: b,"});
    spec += pick({"", "nodeSelector: {pool: own},", "nodeSelector: {pool: other},", "nodeSelector: {zone: a},"});
    spec += pick({"", "runtimeClassName: kata,", "runtimeClassName: runc,"});
    std::string list = pick(tolerations);
    list += pick(tolerations);
    if (!list.empty()) spec += "tolerations: [" + list + "],";
    const std::string first = container("a");
    const std::string second = container("b");
    spec += "containers: [" + first + pick({"", second}) + "]";
    return pod(spec, pick({"", "labels: {debug: x}", "labels: {debug: z, team-a: x}", "annotations: {pool: other}",
                           "annotations: {pool: 'o*'}"}));
  }

 private:
  std::mt19937 random_{1};
};

/// By the meaning that trail.hpp gives each read. Any test but a glob is taken to tell every change of its field.
bool can_tell(const cel::Read& read, const Node& one, const Node& other) {
  if (read.path[0] != "object" || read.is_of_key) return false;
  const Node left = test::node_at(one, read.path);
  const Node right = test::node_at(other, read.path);
  if (read.kind == cel::Read::Kind::presence) return left.type() != right.type();
  if (read.kind == cel::Read::Kind::end) return test::has_grown(left, right);
  if (read.kind == cel::Read::Kind::equality) {
    return (to_json(left) == read.operand) != (to_json(right) == read.operand);
  }
  if (read.operation != "glob") return to_json(left) != to_json(right);
  const std::string glob = parse_document(read.operand).text();
  return kyverno::wildcard_match(glob, left.text()) != kyverno::wildcard_match(glob, right.text());
}

/// Adds `PATH=VALUE` for each value that admission wrote. Only those have a span.
void add_written(const Node& node, const std::string& path, Strings& written) {
  if (node.is_scalar() && node.value_span()) written.push_back(path + "=" + node.text());
  for (size_t index = 0; index < node.children().size(); ++index) {
    const Node& child = node.children()[index];
    add_written(child, path + "/" + (node.is_list() ? std::to_string(index) : child.key()), written);
  }
}

/// The answer, and the places at which admission wrote.
std::string effect_of(const Decision& decision) {
  Strings written;
  add_written(decision.changed, "", written);
  sort_unique(written);
  return format("{} {}", static_cast<int>(decision.answer), join(written, " "));
}

Strings sampled_rules() {
  const auto in_pattern = [](const std::string& spec) { return "validate: {pattern: {spec: {" + spec + "}}}"; };
  const auto denying = [](const std::string& key, const std::string& rest) {
    return "validate: {" + denial("key: \"{{ " + key + " }}\", operator: " + rest) + "}";
  };
  const std::string spec = "request.object.spec.";
  return {
      in_pattern("X(nodeName): 'null', =(tolerations): [{key: 'own | spot'}], nodeSelector: {pool: '?*'}"),
      in_pattern("containers: [{(image): 'cuda*', =(resources): {=(limits): {gpu: '<=2'}}}], runtimeClassName: kata"),
      in_pattern("containers: [{<(image): '*:2'}], ^(tolerations): [{key: own}], nodeSelector: {pool: own}"),
      in_pattern(
          "=(nodeSelector): {(pool): own}, =(nodeName): a, containers: [{=(env): [{(name): GPUS, value: none}]}]"),
      "validate: {anyPattern: [{spec: {(nodeName): a, runtimeClassName: kata}}, {metadata: {labels: {'team-*': x}}}]}",
      "exclude: {resources: {selector: {matchExpressions: [{key: debug, operator: In, values: [x]}]}}}, " + pin,
      "preconditions: {any: [{key: '{{ " + spec + "nodeName }}', operator: Equals, value: a}, {key: '{{ length(" +
          spec + "containers) }}', operator: GreaterThan, value: 1}]}, " + pin,
      denying(spec + "tolerations[].key || `[]`", "AnyNotIn, value: [own]"),
      denying(spec + "tolerations[?operator == 'Exists'].key | [0] || ''", "NotEquals, value: gpu"),
      denying(spec + "containers[?starts_with(env[0].value, 'a')].image", "AnyIn, value: ['cuda*']"),
      denying(spec + "containers[].resources.limits.gpu", "AllNotIn, value: 2-8"),
      denying("request.object.metadata.annotations.pool || 'x'", "AnyNotIn, value: [own]"),
      denying("keys(" + spec + "nodeSelector)", "AllIn, value: [zone]"),
      "validate: {foreach: [{list: '" + spec +
          "[containers, initContainers][]', preconditions: [{key: '{{ element.resources.limits.gpu }}', "
          "operator: LessThan, value: 2}], foreach: [{list: element.env, pattern: {name: '!GPUS', value: '*'}}]}]}",
      "validate: {foreach: [{list: " + spec + "tolerations, " +
          denial("key: '{{ element.key }}', operator: NotEquals, value: own") + "}]}",
      env_for_each,
      added_toleration,
      default_class};
}

/// Returns how many changes no read could tell.
int check_unseen_changes(const Policies& policies, RandomPods& pods) {
  const bool mutates = policies.steps[0]->description.phase == dynamic::Step::Phase::mutating_webhook;
  int unseen = 0;
  for (int round = 0; round < 40; ++round) {
    const RandomPods::Genes genes = pods.any();
    const Request request = RandomPods::request(genes);
    const Decision decision = policies.decide(request);
    REQUIRE_MESSAGE(decision.answer != Answer::unknown, decision.cause.text);
    // Only a refusal or a patch must have a whole trail.
    if (!mutates && decision.answer != Answer::refused) continue;
    const std::vector<const cel::Read*> reads = decision.trail.reads();
    for (int change = 0; change < 6; ++change) {
      const Request other = RandomPods::request(pods.changed(genes));
      if (any_of(reads, [&](const cel::Read* read) { return can_tell(*read, request.object, other.object); })) continue;
      ++unseen;
      const std::string shown = to_json(request.object) + " became " + to_json(other.object);
      REQUIRE_MESSAGE(effect_of(policies.decide(other)) == effect_of(decision), shown);
    }
  }
  return unseen;
}

TEST_CASE("a change that no read of the trail can tell leaves the answer as it was") {
  RandomPods pods;
  for (const std::string& rule : sampled_rules()) {
    CAPTURE(rule);
    int unseen = check_unseen_changes(Policies(policy(on_pods + rule)), pods);
    unseen += check_unseen_changes(Policies(policy(on_pods + rule, enforce + ", failurePolicy: Ignore")), pods);
    CHECK(unseen > 5);
  }
}

}  // namespace
}  // namespace gpulint::kyverno_test::trail_test
