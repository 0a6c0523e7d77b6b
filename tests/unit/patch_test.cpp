// Kustomize's patches and Flux's variables, over trees and over repositories in memory.
#include "deploy/kustomize/patch.hpp"

#include <doctest/doctest.h>

#include <deque>

#include "deploy/deployer.hpp"
#include "deploy/units.hpp"
#include "source/memory_files.hpp"
#include "texts.hpp"

namespace gpulint::deploy::patch_test {
namespace {

using yaml::Node;

/// Keeps the text that its trees point into.
struct Trees {
  Node parsed(std::string text) {
    return yaml::parse_all(Excerpt(files.emplace_back("/a.yaml", std::move(text)))).at(0);
  }

  /// The `spec` of an object after a strategic merge.
  std::string merged(std::string_view api_version, std::string_view spec, std::string_view patch) {
    const Object object = make_object(parsed(format("apiVersion: {}\nkind: Pod\nspec: {}", api_version, spec)));
    return to_json(strategic_merge(object, parsed(format("spec: {}", patch)))["spec"]);
  }

  std::string patched(std::string root, std::string operations) {
    try {
      return to_json(json_patch(parsed(std::move(root)), parsed(std::move(operations))));
    } catch (const InputError& error) {
      return format("{}: {}", name_of(error.code), error.what());
    }
  }

  std::deque<SourceFile> files;
};

/// What a repository at /repo deploys.
struct Repository {
  explicit Repository(const test::Texts& texts) : disk(test::in_memory(texts)), workspace(disk, "/repo") {
    const ReadOptions options{.screens = false};
    std::vector<Manifest> found;
    for (const auto& [path, text] : disk.files) found.push_back(read_manifest(workspace.open(path), false, options));
    Manifests manifests(workspace, std::move(found), options);
    RenderCache cache;
    Renderer renderer(Rendering::none, cache, 1);
    for (const Unit& unit : gather_units(workspace, manifests, Policy(), renderer, diagnostics).units) {
      for (const Object& object : unit.objects) objects.emplace(object.name, object);
    }
  }

  MemoryFiles disk;
  Workspace workspace;
  Diagnostics diagnostics;
  std::map<std::string, Object> objects;
};

std::string config_map(std::string_view name, std::string_view data) {
  return format("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {}\ndata: {}\n---\n", name, data);
}

TEST_CASE_FIXTURE(Trees, "patch: built-in lists merge by key, with the patch's items first") {
  const char* spec = "{containers: [{name: a, image: x}, {name: b, image: x, tty: true}]}";
  CHECK(merged("v1", spec, "{containers: [{name: b, image: z}]}") ==
        R"({"containers":[{"name":"b","image":"z","tty":true},{"name":"a","image":"x"}]})");
  CHECK(merged("v1", spec, "{containers: [{name: b, $patch: delete}]}") ==
        R"({"containers":[{"name":"a","image":"x"}]})");
  CHECK(merged("v1", spec, "{containers: [{$patch: replace}, {name: b}]}") == R"({"containers":[{"name":"b"}]})");
  CHECK(merged("example.com/v1", spec, "{containers: [{name: b}]}") == R"({"containers":[{"name":"b"}]})");
}

TEST_CASE_FIXTURE(Trees, "patch: null removes a key, and a map can be replaced") {
  CHECK(merged("v1", "{a: 1, b: 2}", "{a: null, c: 3}") == R"({"b":2,"c":3})");
  CHECK(merged("v1", "{a: 1, b: 2}", "{$patch: replace, c: 3}") == R"({"c":3})");
}

TEST_CASE_FIXTURE(Trees, "patch: JSON operations") {
  CHECK(patched("a: [1, 2]", "[{op: add, path: /a/1, value: 9}, {op: add, path: /a/-, value: 8}]") ==
        R"({"a":[1,9,2,8]})");
  CHECK(patched("a: [1, 2]", "[{op: replace, path: /a/-1, value: 9}, {op: remove, path: /a/0}]") == R"({"a":[9]})");
  CHECK(patched("a: [1, 2]", "[{op: move, from: /a/1, path: /nvidia.com~1gpu}]") == R"({"a":[1],"nvidia.com/gpu":2})");
  CHECK(patched("a: 1", "[{op: remove, path: /b}]") == "invalid: this patch does not apply: /b is not in its target");
  CHECK(patched("a: 1", "[{op: test, path: /a, value: 2}]") == "invalid: this patch's `test` fails on its target");
}

TEST_CASE("patch: a kustomization deletes only its targets, and a patched value points at the patch") {
  const Repository repository({{"all.yaml", config_map("a", "{}") + config_map("b", "{k: old}") +
                                                config_map("c", "{}") + config_map("d", "{}")},
                               {"kustomization.yaml", R"(resources: [all.yaml]
patches:
  - target: {name: a|c}
    patch: "$patch: delete"
  - target: {name: b}
    patch: |
      data:
        k: new
)"}});
  CHECK(repository.objects.size() == 2);
  CHECK(repository.objects.contains("d"));
  const Node& value = repository.objects.at("b").root.at("data.k");
  CHECK(value.text() == "new");
  CHECK(locate(value.span()).path == "/repo/kustomization.yaml");
  CHECK(locate(value.span()).line == 8);
}

TEST_CASE("patch: what a kustomization leaves unread has the code of its cause") {
  const Repository repository(
      {{"kustomization.yaml", "resources: [https://example.com/a.yaml, gpu.yaml]\n"}, {"other.yaml", ""}});
  CHECK(repository.diagnostics.skipped.at(0).code == Unread::needs_render);
  CHECK(repository.diagnostics.problems.at(0).code == Unread::not_in_input);
}

TEST_CASE("substitution: values, defaults and escapes") {
  const auto filled = [](std::string text, bool use_defaults) {
    return substitute(Node::scalar(std::move(text), {}, yaml::Style::plain), {{"A", "4"}}, use_defaults);
  };
  CHECK(to_json(filled("${A:=2}", true)) == "4");
  CHECK_FALSE(filled("${A}", true).is_placeholder());
  CHECK_FALSE(filled("${A:=2}", true).is_defaulted());
  CHECK(filled("${B:=2}", false).text() == "${B:=2}");
  CHECK(filled("${A}-${B:-2}", true).text() == "4-2");
  CHECK(filled("${B:=2}", true).is_defaulted());
  CHECK(filled("$${A} ${A:0:1} ${B} ${A", true).text() == "$${A} ${A:0:1} ${B} ${A");
}

TEST_CASE("substitution: keys and values are filled in at any depth, and the rest is shared") {
  const SourceFile file("/a.yaml", "plain: {a: [1]}\ndeep:\n- x\n- k${A}: ${A}\n");
  const Node tree = yaml::parse_all(Excerpt(file)).at(0);
  const Node filled = substitute(tree, {{"A", "4"}}, /*use_defaults=*/false);
  CHECK(to_json(filled) == R"({"plain":{"a":[1]},"deep":["x",{"k4":4}]})");
  CHECK(filled["plain"].children().data() == tree["plain"].children().data());
}

TEST_CASE("substitution: an encrypted variable is unknown, and never takes its default") {
  const Repository repository({{"app/a.yaml", config_map("app", "{secret: '${SECRET:=1}', unset: '${UNSET:=2}'}")},
                               {"flux.yaml", config_map("vars", "{SECRET: 'ENC[AES256_GCM,data:x]'}") + R"(
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux}
spec: {path: ./app, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}}
)"}});
  const Node& data = repository.objects.at("app").root["data"];
  CHECK(data["secret"].located().is_unknown);
  CHECK(data["secret"].text() == "${SECRET}");
  CHECK(data["unset"].text() == "2");
  CHECK_FALSE(data["unset"].located().is_unknown);
}

TEST_CASE("substitution: a Helm value from an absent Secret is unknown") {
  const Repository repository({{"other.yaml", ""}, {"release.yaml", R"(
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: plugin}
spec:
  values: {mig: {strategy: single}}
  valuesFrom: [{kind: Secret, name: absent, targetPath: mig.strategy}]
)"}});
  const Node& strategy = repository.objects.at("plugin").release->values.at("mig.strategy");
  CHECK(strategy.type() == yaml::Type::string);
  CHECK(strategy.located().is_unknown);
  CHECK(locate(strategy.span()).line == 7);
}

}  // namespace
}  // namespace gpulint::deploy::patch_test
