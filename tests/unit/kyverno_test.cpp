// What Kyverno's rules make of single requests.
#include <doctest/doctest.h>

#include "kyverno_policies.hpp"

namespace gpulint::kyverno_test {
namespace {

Request update(const std::string& old_spec, const std::string& spec) {
  Request request = pod(spec);
  request.operation = dynamic::Operation::update;
  request.old_object = pod(old_spec).object;
  return request;
}

std::string pattern(const std::string& spec) { return policy(on_pods + "validate: {pattern: {spec: {" + spec + "}}}"); }

std::string cel_policy(const std::string& kind, const std::string& settings) {
  return format(
      "---\n{{apiVersion: policies.kyverno.io/v1, kind: {}, metadata: {{name: pools, namespace: acme}}, spec: "
      "{{matchConstraints: "
      "{{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}, {}}}}}\n",
      kind, settings);
}

/// The reads other than of presence, sorted.
std::string tests_in(const Decision& decision) {
  Strings lines;
  for (const cel::Read* read : decision.trail.reads()) {
    if (read->kind == cel::Read::Kind::presence || read->kind == cel::Read::Kind::position) continue;
    const std::string verb = read->kind == cel::Read::Kind::end ? "end" : read->operation;
    lines.push_back(format("{} {}{}", join(read->path, "."), verb.empty() ? "=" : verb, read->operand));
  }
  sort_unique(lines);
  return join(lines, "; ");
}

TEST_CASE("a pattern's values take wildcards, comparisons, ranges and alternatives") {
  const std::tuple<const char*, const char*, bool> cases[] = {
      {"'gpu-*'", "gpu-a/b", true}, {"'gpu-?'", "gpu-ab", false}, {"'?*'", "''", false},
      {"'*'", "null", false},       {"'!a & !b'", "b", false},    {"'!a'", "null", false},
      {"'a | b'", "b", true},       {"'<=2'", "null", true},      {"'<=2'", "'3'", false},
      {"'>1Gi'", "2000Mi", true},   {"1-4", "4", true},           {"1!-4", "4", false},
      {"'<2h'", "90m", true},       {"2", "'2'", true},           {"'false'", "false", true},
      {"false", "'false'", false}};
  for (const auto& [wanted, value, fits] : cases) {
    const std::string shown = format("{} against {}", value, wanted);
    CHECK_MESSAGE(Policies(pattern(format("field: {}", wanted))).admits(format("field: {}", value)) == fits, shown);
  }
}

TEST_CASE("anchors make a key optional, forbidden, a condition or a search") {
  const Policies optional(pattern("=(tolerations): [{key: '!gpu'}], X(nodeName): 'null'"));
  CHECK(optional.admits("tolerations: [{key: spot}]"));
  CHECK(optional.admits(""));
  CHECK_FALSE(optional.admits("tolerations: [{key: spot}, {key: gpu}]"));
  CHECK_FALSE(optional.admits("nodeName: a"));
  const Policies conditional(pattern("containers: [{(image): 'cuda*', name: trainer}]"));
  CHECK(conditional.admits("containers: [{image: web, name: web}]"));
  CHECK_FALSE(conditional.admits("containers: [{image: web, name: web}, {image: cuda, name: web}]"));
  const Policies global(pattern("containers: [{<(image): 'cuda*'}], runtimeClassName: kata"));
  CHECK(global.admits("containers: [{image: web}]"));
  CHECK_FALSE(global.admits("containers: [{image: cuda}]"));
  const Policies search(pattern("^(containers): [{name: proxy}]"));
  CHECK(search.admits("containers: [{name: web}, {name: proxy}]"));
  CHECK_FALSE(search.admits("containers: [{name: web}]"));
}

TEST_CASE("a failed pattern rests on the field that fails, and names its line") {
  const Policies policies(
      pattern("=(tolerations): [{key: 'team-*'}], runtimeClassName: '?*', nodeSelector: {pool: own}"));
  const Decision wrong_pool = policies.decide(pod("tolerations: [{key: team-a}], nodeSelector: {pool: other}"));
  CHECK(tests_in(wrong_pool) == R"(object.spec.nodeSelector.pool ="own")");
  CHECK(policies.written(wrong_pool.cause) == "pool: own");
  CHECK(tests_in(policies.decide(pod("tolerations: [{key: team-a}, {key: gpu}]"))) ==
        R"(object.spec.tolerations.[1].key glob"team-*")");
  CHECK(tests_in(policies.decide(pod("nodeSelector: {pool: own}, runtimeClassName: ''"))) ==
        R"(object.spec.runtimeClassName ="")");
  const Policies search(pattern("^(tolerations): [{key: own}]"));
  CHECK(tests_in(search.decide(pod("tolerations: []"))) == "object.spec.tolerations end");
}

TEST_CASE("a key of free text can be a wildcard that passes an allow-list, and the trail offers that") {
  const auto allow_list = [](const std::string& key) {
    return policy(on_pods + "validate: {" +
                  denial("key: '{{ request.object." + key + " }}', operator: AnyNotIn, value: [own]") + "}");
  };
  const Policies annotation(allow_list("metadata.annotations.pool"));
  CHECK(contains(tests_in(annotation.decide(pod("", "annotations: {pool: other}"))), R"(pool ="*")"));
  CHECK(annotation.admits(pod("", "annotations: {pool: '*'}")));
  const Policies keys(allow_list("spec.tolerations[].key"));
  CHECK(tests_in(keys.decide(pod("tolerations: [{key: own}, {key: gpu}]"))) ==
        R"(object.spec.tolerations.[1].key ="own")");
  CHECK(keys.admits("tolerations: [{operator: Exists}]"));
}

TEST_CASE("Audit, overrides, the chart's filters and exceptions admit, with their line") {
  const Policies audit(policy(on_pods + pin, "validationFailureAction: Audit"));
  CHECK(audit.admits(""));
  CHECK(audit.written(audit.decide(pod("")).cause) == "validationFailureAction: Audit");
  CHECK(Policies(policy(on_pods + pin, "")).admits(""));

  const Policies overridden(
      policy(on_pods + pin, enforce + ", validationFailureActionOverrides: [{action: Audit, namespaces: ['dev-*']}]"));
  CHECK(overridden.admits(pod("", "", "dev-a")));
  CHECK_FALSE(overridden.admits(""));
  CHECK(overridden.admits(pod("", "", "kube-system")));
  const auto scope = [&](const std::string& space) {
    return overridden.steps[0]->scope_in(pod("", "", space).namespace_object);
  };
  CHECK(scope("kube-system") == "");
  CHECK(scope("acme") == scope("globex"));
  CHECK(scope("acme") != scope("dev-a"));

  Request binding = pod("");
  binding.kind = "Binding";
  binding.subresource = "binding";
  CHECK(Policies(policy("match: {resources: {kinds: [Pod/binding]}}, validate: {deny: {}}")).admits(binding));

  const Policies excepted(policy(on_pods + pin) + R"(---
{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: debug}, spec: {
  exceptions: [{policyName: pools, ruleNames: ['p*']}], match: {any: [{resources: {selector: {matchLabels: {debug: x}}}}]}}})");
  CHECK(contains(excepted.decide(pod("", "labels: {debug: x}")).cause.text, "PolicyException debug"));
  CHECK(excepted.admits(pod("", "labels: {debug: x}")));
  CHECK(tests_in(excepted.decide(pod("", "labels: {debug: z}"))) == R"(object.metadata.labels.debug ="x")");
}

TEST_CASE("Kyverno's own ConfigMap replaces the chart's filters") {
  const Policies policies(
      policy(on_pods + pin) +
      "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: kyverno}, data: {resourceFilters: '[Pod,acme,*]'}}");
  CHECK(policies.admits(""));
  CHECK_FALSE(policies.admits(pod("", "", "kube-public")));
}

TEST_CASE("namespace selectors leave reads only when asked, and unknown users matter only to a refusal") {
  const Policies selected(
      policy("match: {resources: {kinds: [v1/Pod], namespaceSelector: {matchLabels: {team: acme}}}}, " + pin));
  CHECK(selected.admits(pod("", "", "globex")));
  CHECK(tests_in(selected.decide(pod(""))) == "");
  CHECK(
      contains(tests_in(selected.steps[0]->decide(pod(""), true)), R"(namespaceObject.metadata.labels.team ="acme")"));

  const Policies by_user(policy(on_pods + "exclude: {any: [{subjects: [{kind: Group, name: ops}]}]}, " + pin));
  CHECK(by_user.answer(pod("")) == Answer::unknown);
  CHECK(by_user.admits("nodeSelector: {pool: own}"));
  Request request = pod("");
  request.user = parse_document("{username: ann, groups: [ops]}");
  CHECK(by_user.admits(request));
}

TEST_CASE("an update passes if the old pod failed too, and an error follows failurePolicy") {
  CHECK(Policies(policy(on_pods + pin)).admits(update("", "")));
  CHECK_FALSE(Policies(policy(on_pods + pin)).admits(update("nodeSelector: {pool: own}", "")));
  CHECK_FALSE(
      Policies(policy(on_pods + "validate: {allowExistingViolations: false, deny: {}}")).admits(update("", "")));
  const std::string rule =
      on_pods + "validate: {" + denial("key: '{{ request.object.spec.nodeName }}', operator: Equals, value: a") + "}";
  CHECK_FALSE(Policies(policy(rule)).admits(""));
  CHECK(Policies(policy(rule, enforce + ", failurePolicy: Ignore")).admits(""));
}

TEST_CASE("under applyRules One, the first rule that applies decides") {
  const std::string rules =
      on_pods + "validate: {pattern: {spec: {(nodeName): a}}}}, {name: rest, " + on_pods + "validate: {deny: {}}";
  const Policies policies(policy(rules, enforce + ", applyRules: One"));
  CHECK(policies.admits("nodeName: a"));
  CHECK(tests_in(policies.decide(pod("nodeName: b"))) == R"(object.spec.nodeName ="a")");
}

TEST_CASE("context gives variables and ConfigMaps, and a live look-up is unknown only when it is used") {
  const auto with_context = [](const std::string& wanted) {
    return policy(
        on_pods +
        R"(context: [{name: live, apiCall: {urlPath: /api}}, {name: pools, configMap: {name: pools, namespace: ops}},
      {name: pool, variable: {jmesPath: 'pools.data."{{ request.namespace }}"', default: none}}],
      validate: {pattern: {spec: {nodeSelector: {pool: ')" +
        wanted + "'}}}}");
  };
  const std::string map =
      "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: pools, namespace: ops}, data: {acme: own}}";
  const Policies policies(with_context("{{ pool }}") + map);
  CHECK(policies.admits("nodeSelector: {pool: own}"));
  CHECK(policies.admits(pod("nodeSelector: {pool: none}", "", "globex")));
  CHECK_FALSE(policies.admits("nodeSelector: {pool: none}"));
  CHECK(policies.steps[0]->description.params.size() == 1);
  for (const std::string& text :
       {with_context("{{ pool }}"), with_context("{{ live }}") + map, with_context("${POOL}") + map}) {
    const Decision decision = Policies(text).decide(pod(""));
    CHECK(decision.answer == Answer::unknown);
    CHECK(decision.cause.span);
  }
}

TEST_CASE("only rules that admission runs on the kinds in question are steps") {
  CHECK(Policies(policy("match: {resources: {kinds: [apps/v1/Deployment]}}, " + pin)).steps.empty());
  CHECK(Policies(policy(on_pods + "generate: {kind: ConfigMap}")).steps.empty());
  CHECK(Policies(policy(on_pods + "mutate: {targets: [{kind: Node}]}")).steps.empty());
  CHECK(Policies(replace_all(policy(on_pods + pin), "kyverno.io", "nvidia.com")).steps.empty());
  for (const char* body : {"verifyImages: [{imageReferences: ['*']}]", "validate: {manifests: {}}"}) {
    CHECK(Policies(policy(on_pods + body)).answer(pod("")) == Answer::unknown);
  }
}

TEST_CASE("a placeholder in any part of a rule makes a refusal unknown") {
  for (const char* part : {"preconditions: '${X}'", "exclude: '${X}'", "exclude: {any: '${X}'}",
                           "exclude: {resources: {namespaces: '${X}'}}", "exclude: {resources: {operations: ['${X}']}}",
                           "exclude: {resources: {selector: {matchLabels: '${X}'}}}"}) {
    CHECK_MESSAGE(Policies(policy(on_pods + part + ", " + pin)).answer(pod("")) == Answer::unknown, part);
  }
  CHECK(Policies(policy(on_pods + pin, "validationFailureAction: '${X}'")).answer(pod("")) == Answer::unknown);
}

TEST_CASE("a merge patch overwrites, adds what is absent, and picks items by conditions") {
  const Policies forced(
      policy(on_pods + "mutate: {patchStrategicMerge: {spec: {nodeSelector: {pool: '{{ request.namespace }}'}}}}"));
  const Node selector = forced.decide(pod("nodeSelector: {pool: other, zone: a}")).changed.at("spec.nodeSelector");
  CHECK(yaml::to_json(selector) == R"({"pool":"acme","zone":"a"})");
  CHECK(selector["pool"].value_span());
  CHECK_FALSE(selector["zone"].value_span());

  const Policies defaults(policy(on_pods + default_class));
  CHECK(
      defaults.patched("containers: [{name: a, image: cuda}, {name: b, image: web}]") ==
      R"({"containers":[{"name":"a","image":"cuda","tty":true},{"name":"b","image":"web"}],"runtimeClassName":"kata"})");
  CHECK_FALSE(defaults.decide(pod("runtimeClassName: runc")).changed);
}

TEST_CASE("foreach patches each container whatever its name, and a JSON patch makes its own way") {
  const Policies each(policy(on_pods + env_for_each));
  const std::string spec = "containers: [{name: a}, {name: b}]";
  const std::string env = R"("env":[{"name":"GPUS","value":"none"}])";
  CHECK(each.patched(spec) == format(R"({{"containers":[{{"name":"a",{0}}},{{"name":"b",{0}}}]}})", env));
  CHECK(tests_in(each.decide(pod(spec))) == "object.spec.containers end");
  const Policies added(policy(on_pods + added_toleration));
  CHECK(added.patched("") == R"({"tolerations":[{"key":"own"}]})");
  CHECK(added.patched("tolerations: [{key: a}]") == R"({"tolerations":[{"key":"a"},{"key":"own"}]})");
}

TEST_CASE("the items that a merge moves count as read") {
  const Policies each(policy(on_pods + env_for_each));
  CHECK(contains(tests_in(each.decide(pod("containers: [{name: a, env: [{name: A, value: b}]}]"))),
                 "env.[0].value other"));
}

TEST_CASE("a rule can validate in CEL, and a policy can narrow its webhook in CEL") {
  const std::string rule = on_pods + "validate: {cel: {expressions: [{expression: \"object.spec.nodeName == 'a'\"}]}}";
  const Policies policies(policy(
      rule, enforce + ", webhookConfiguration: {matchConditions: [{name: x, expression: '!has(object.spec.x)'}]}"));
  CHECK(policies.admits("nodeName: a"));
  CHECK(tests_in(policies.decide(pod("nodeName: b"))) == R"(object.spec.nodeName ="a")");
  CHECK(policies.admits("nodeName: b, x: 1"));
  const Policies broken(policy(on_pods + "validate: {cel: {expressions: [{expression: '1 +'}]}}"));
  CHECK(broken.answer(pod("")) == Answer::unknown);
  CHECK(broken.diagnostics.skipped.size() == 1);
}

TEST_CASE("a ValidatingPolicy denies by default, even on an error that it would ignore in a condition") {
  const std::string validation = "validations: [{expression: \"object.spec.nodeName == 'a'\"}]";
  const Policies policies(cel_policy("ValidatingPolicy", validation + ", failurePolicy: Ignore"));
  CHECK(policies.admits("nodeName: a"));
  CHECK_FALSE(policies.admits(""));
  CHECK(policies.admits(pod("", "", "kube-system")));
  CHECK(Policies(cel_policy("ValidatingPolicy", validation + ", validationActions: [Audit]")).admits(""));

  const Policies local(cel_policy("NamespacedValidatingPolicy", validation) + R"(---
{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: debug}, spec: {
  policyRefs: [{name: pools, kind: NamespacedValidatingPolicy}], matchConditions: [{name: b, expression: has(object.spec.b)}]}})");
  CHECK_FALSE(local.admits(""));
  CHECK(local.admits("b: 1"));
  CHECK(local.admits(pod("", "", "globex")));
  CHECK(local.steps[0]->scope_in(pod("", "", "globex").namespace_object) == "");
}

TEST_CASE("a MutatingPolicy patches") {
  const Policies policies(cel_policy("MutatingPolicy", R"(mutations: [{patchType: JSONPatch, jsonPatch:
    {expression: "[JSONPatch{op: 'add', path: '/spec/runtimeClassName', value: 'kata'}]"}}])"));
  CHECK(policies.patched("") == R"({"runtimeClassName":"kata"})");
}

}  // namespace
}  // namespace gpulint::kyverno_test
