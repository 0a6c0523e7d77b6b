#include "deploy/globs.hpp"
#include "deploy/templates/go_template.hpp"
#include "repository.hpp"

namespace gpulint::test::gitops_test {
namespace {

std::string filled(const std::string& text) {
  const SourceFile data("/data.yaml",
                        "{name: GPU_Prod, zero: 0, list: [a, b], map: {z: 1, k: 2}, path: {file: m.yaml}}");
  try {
    return deploy::fill_go_template(text, yaml::parse_all(Excerpt(data))[0], {}).text;
  } catch (const InputError& error) {
    return name_of(error.code);
  }
}

/// `CLUSTER:ID` for each object that reaches a cluster, with a `?` if it is unused; then each code of what went unread.
std::string deployed(const Texts& texts) {
  const Repository repository(texts);
  Strings all;
  for (const Inventory& inventory : repository.session.model.inventories) {
    for (const Object& each : inventory.all()) {
      all.push_back(
          format("{}:{}/{}{}", inventory.identity().name, each.name_space, each.name, each.unused ? "?" : ""));
    }
  }
  append(all, repository.unread());
  return join(all, " ");
}

/// Those of the first object, which is a release.
std::string release_values(const Texts& texts) {
  const Repository repository(texts);
  return to_json(repository.session.model.inventories.at(0).all()[0].release.value_or(Release()).values);
}

std::string bare_pod(const std::string& name) { return gpu_pod("''", name); }

std::string argo(const std::string& kind, const std::string& spec) {
  return "---\napiVersion: argoproj.io/v1alpha1\nkind: " + kind + "\nmetadata: {name: a}\nspec: {" + spec + "}\n";
}

/// A set that sends the pod in `app` to a server and a namespace.
Texts application_set(const std::string& settings, const std::string& server, const std::string& space) {
  const std::string secret =
      "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  labels:\n"
      "    argocd.argoproj.io/secret-type: cluster\n";
  return {{"app/pod.yaml", bare_pod("p")},
          {"clusters.yaml", secret + "    env: prod\nstringData: {name: one, server: u1}\n" + secret +
                                "    env: test\ndata: {name: dHdv, server: dTI=}\n"},
          {"set.yaml",
           argo("ApplicationSet", settings + ", template: {metadata: {name: x}, spec: {source: {path: app}, " +
                                      "destination: {server: '" + server + "', namespace: '" + space + "'}}}")}};
}

Texts with(Texts texts, const Texts& more) {
  texts.insert(more.begin(), more.end());
  return texts;
}

}  // namespace

TEST_CASE("Go templates") {
  CHECK(filled("a {{- .name | normalize -}} b") == "agpu-prodb");
  CHECK(filled(R"({{ trimSuffix ".yaml" .path.file }}/{{ index .list 1 }}/{{ (index . "map").k }})") == "m/b/2");
  CHECK(filled(R"({{ .absent | default "x}}" }}{{ .zero | default 7 }}{{/* " */}})") == "x}}7");
  CHECK(filled("{{ range $k, $v := .map }}{{ $k }}={{ . }}{{ $.zero }} {{ end }}") == "k=20 z=10 ");
  CHECK(filled(R"({{ if .zero }}a{{ else if eq .name "x" "GPU_Prod" }}b{{ else }}c{{ end }}.)") == "b.");
  CHECK(filled("{{ with .path }}{{ .file }}{{ end }}{{ range .absent }}a{{ else }}b{{ end }}") == "m.yamlb");
  CHECK(filled(R"({{ $a := printf "%s-%d" .name 3 }}{{ $a | lower | replace "_" "." }})") == "gpu.prod-3");
  CHECK(filled(R"({{ dig "map" "q" "none" . }} {{ splitList "." .path.file | last | quote }})") == "none \"yaml\"");
  CHECK(filled("{{ toYaml .list }}\n- c") == "- \"a\"\n- \"b\"\n- c");
}

TEST_CASE("what a Go template cannot know stays unknown") {
  CHECK(filled(R"(a-{{ env "X" | default "y" }}-{{ .absent }})") == "a-$unknown-$unknown");
  for (const char* text :
       {R"({{ if env "X" }}{{ end }})", "{{ if .zero }}", "{{ end }}", "{{ (.zero }}", "{{ \"a }}", "{{ | }}"}) {
    CHECK_MESSAGE(filled(text) == "template", text);
  }
  CHECK(filled(repeated("{{ range $.list }}", 40) + repeated("{{ end }}", 40)) == "limit");
  CHECK(filled("{{ " + std::string(5000, '(') + " }}") == "limit");
}

TEST_CASE("globs of deployers") {
  using Star = deploy::PathGlob::Star;
  CHECK(deploy::PathGlob("a/*/t.yaml", Star::across_folders).matches("a/b/c/t.yaml"));
  CHECK_FALSE(deploy::PathGlob("a/*/t.yaml", Star::across_folders).matches("a/t.yaml"));
  CHECK_FALSE(deploy::PathGlob("a/*.yaml", Star::within_folder).matches("a/b/c.yaml"));
  CHECK(deploy::PathGlob("a/**/[!x].{yml,json}", Star::within_folder).matches("a/b.json"));
  CHECK_FALSE(deploy::PathGlob("{a", Star::within_folder).matches("a"));
}

TEST_CASE("the generators of an ApplicationSet") {
  CHECK(deployed(
            application_set("generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}]",
                            "{{server}}", "{{metadata.labels.env}}")) == "one:prod/p two:test/p");
  CHECK(deployed(application_set("generators: [{clusters: {}}]", "{{server}}", "{{name}}")) ==
        "one:one/p two:two/p default:in-cluster/p");
  CHECK(deployed(application_set(
            "goTemplate: true, generators: [{merge: {mergeKeys: [server], generators: [{clusters: "
            "{selector: {matchExpressions: [{key: env, operator: Exists}]}, values: {ns: 'a-{{.name}}'}}}, "
            "{list: {elements: [{server: u2, values: {ns: b}}, {server: u3}]}}]}}]",
            "{{.server}}", "{{.values.ns}}")) == "one:a-one/p two:b/p");
  CHECK(deployed(application_set("generators: [{list: {elements: [{t: a}, {t: b}]}, selector: {matchLabels: {t: b}}}]",
                                 "", "{{t}}")) == "default:b/p");
  CHECK(deployed(application_set("generators: [{pullRequest: {}}]", "", "a")) == "default:/p skipped:unsupported");
}

TEST_CASE("a matrix hands its first generator's parameters to the files of the second") {
  const Texts files{{"t/prod/a/c.json", R"({"team": {"ns": "red"}})"},
                    {"t/test/b/c.json", R"([{"team": {"ns": "x"}}, {"team": {"ns": "y"}}])"},
                    {"t/test/old/c.json", R"({"team": {"ns": "z"}})"}};
  const std::string matrix =
      "generators: [{matrix: {generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}, "
      "{git: {files: [{path: 't/{{metadata.labels.env}}/*/c.json'}, {path: '*/old/*', exclude: true}]}}]}}]";
  const char* expected = "one:red-a/p two:x-b/p two:y-b/p";
  CHECK(deployed(with(application_set(matrix, "{{server}}", "{{team.ns}}-{{path[2]}}"), files)) == expected);
  const std::string go = "goTemplate: true, " + replace_all(matrix, "{{meta", "{{.meta");
  CHECK(deployed(with(application_set(go, "{{.server}}", "{{.team.ns}}-{{.path.basename}}"), files)) == expected);
}

TEST_CASE("a generator that expands without reason meets the limit") {
  const std::string list = "{list: {elements: [" + join(Strings(101, "{}"), ", ") + "]}}";
  CHECK(deployed(application_set("generators: [{matrix: {generators: [" + list + ", " + list + "]}}]", "", "a")) ==
        "default:/p problem:limit");
}

TEST_CASE("an Application's sources") {
  const Texts pods{{"app/a.yaml", bare_pod("a")}, {"app/deep/b.yaml", bare_pod("b")}, {"app/c.yml", bare_pod("c")}};
  const auto from = [&](const std::string& source) {
    return deployed(with(pods, {{"a.yaml", argo("Application", "destination: {namespace: red}, " + source)}}));
  };
  CHECK(from("source: {path: app, directory: {recurse: true, include: '*.yaml', exclude: '{a,z}.yaml'}}") ==
        "default:/a? default:/c? default:red/b");
  CHECK(from("sourceHydrator: {drySource: {path: app/deep}, syncSource: {path: app}}") ==
        "default:/a default:/c default:red/b");
}

TEST_CASE("a cluster of the policy is found by its name") {
  const Texts set =
      application_set("generators: [{clusters: {selector: {matchLabels: {env: prod}}}}]", "{{server}}", "a");
  const Texts by_hand = with(set, {{"hand.yaml", gpu_pod("b", "q")}});
  CHECK(deployed(with(by_hand, {{".gpulint.yaml", "clusters: {one: {}}"}})) == "one:a/p one:b/q");
  const Texts both = application_set("generators: [{list: {elements: [{c: u1}, {c: u2}]}}]", "{{c}}", "a");
  CHECK(deployed(with(both, {{".gpulint.yaml", "clusters: {one: {}}"}})) == "one:a/p two:a/p");
  CHECK(deployed(with(set, {{".gpulint.yaml", "clusters: {won: {}}"}})) == "default:a/p problem:invalid");
}

TEST_CASE("a helmfile's environments are clusters") {
  const char* helmfile = R"(environments:
  lab: {values: [{team: red, chat: {enabled: false}}]}
  prod: {values: [prod.yaml]}
---
releases:
- name: chat
  namespace: {{ .Values.team }}
  chart: far/server
  condition: chat.enabled
{{- if eq .Environment.Name "lab" }}
- {name: test, namespace: {{ .Values.team }}, chart: far/server}
{{- end }}
- {name: gone, chart: far/server, installed: false}
)";
  CHECK(deployed({{"helmfile.yaml.gotmpl", helmfile}, {"prod.yaml", "team: blue"}}) == "lab:red/test prod:blue/chat");
  CHECK(deployed({{"helmfile.yaml", "helmfiles: [helmfile.yaml]"}}) == "problem:invalid");
}

TEST_CASE("every Fleet bundle goes to every target") {
  CHECK(deployed({{"a/fleet.yaml",
                   "defaultNamespace: red\ntargetCustomizations: [{name: lab, doNotDeploy: true}, "
                   "{name: prod, defaultNamespace: blue}]"},
                  {"a/pod.yaml", bare_pod("a")},
                  {"a/b/fleet.yaml", "namespace: green"},
                  {"a/b/pod.yaml", bare_pod("b")}}) == "lab:green/b prod:blue/a prod:green/b");
}

TEST_CASE("a cluster management policy deploys only what it enforces") {
  const auto policy = [](const std::string& action, const std::string& type) {
    return deployed(
        {{"p.yaml",
          "apiVersion: policy.open-cluster-management.io/v1\nkind: ConfigurationPolicy\nmetadata: {name: p}\n"
          "spec: {remediationAction: " +
              action +
              ", namespaceSelector: {include: [a, b]}, object-templates: "
              "[{complianceType: " +
              type + ", objectDefinition: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}}}]}"}});
  };
  CHECK(policy("enforce", "musthave") == "default:a/q default:b/q");
  CHECK(policy("enforce", "mustnothave") == "");
  CHECK(policy("inform", "musthave") == "");
}

TEST_CASE("what GitOps leaves out protects nothing") {
  const Texts overlays{{"a.yaml", argo("Application", "source: {path: overlays/prod}")},
                       {"base/kustomization.yaml", "resources: [pod.yaml]"},
                       {"base/pod.yaml", bare_pod("p")},
                       {"overlays/prod/kustomization.yaml", "{namespace: prod, resources: [../../base]}"}};
  CHECK(deployed(with(overlays, {{"overlays/old/kustomization.yaml", "{namespace: old, resources: [../../base]}"}})) ==
        "default:old/p? default:prod/p");
  CHECK(deployed(with(overlays, {{"overlays/prod/pin.yaml", name_space("prod", pin_to("own"))}})) ==
        "default:prod/p skipped:unattached");
  CHECK(deployed(with(overlays, {{"by-hand/pin.yaml", name_space("prod", pin_to("own"))}})) ==
        "default:/prod default:prod/p");
}

TEST_CASE("a kustomization's additional values files come last") {
  CHECK(release_values({{"kustomization.yaml",
                         "helmCharts: [{name: c, valuesInline: {a: 1, b: 1}, additionalValuesFiles: [x.yaml]}]"},
                        {"x.yaml", "b: 2"}}) == R"({"a":1,"b":2})");
}

TEST_CASE("an Application's globs merge in lexical order, and its file parameters come last") {
  const std::string helm =
      "valueFiles: ['$own/v/*.yaml', $own/gone.yaml], ignoreMissingValueFiles: true, "
      "parameters: [{name: c, value: '1', forceString: true}], fileParameters: [{name: d, path: $own/text}]";
  CHECK(release_values({{"a.yaml", argo("Application", "sources: [{chart: c, helm: {" + helm + "}}, {ref: own}]")},
                        {"v/20.yaml", "a: 2"},
                        {"v/10.yaml", "{a: 1, b: 1}"},
                        {"text", "words"}}) == R"({"a":2,"b":1,"c":"1","d":"words"})");
}

TEST_CASE("an Application's plugin is listed") {
  CHECK(deployed({{"a.yaml", argo("Application", "source: {path: app, plugin: {}}")}, {"app/p.yaml", bare_pod("p")}}) ==
        "default:/p skipped:unsupported");
}

TEST_CASE("Flux tells clusters apart by their Secrets, or else by the namespaces of those") {
  const auto sent = [](const std::string& space, const std::string& secret) {
    return "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: " +
           space + "}\nspec: {path: app, kubeConfig: {secretRef: {name: " + secret + "}}}\n";
  };
  const Texts app{{"app/p.yaml", bare_pod("p")}};
  CHECK(deployed(with(app, {{"f.yaml", sent("a", "lab-kubeconfig") + sent("a", "prod-kubeconfig")}})) ==
        "lab:/p prod:/p");
  CHECK(deployed(with(app, {{"f.yaml", sent("lab", "kubeconfig") + sent("prod", "kubeconfig")}})) == "lab:/p prod:/p");
}

TEST_CASE("a HelmRelease's own values win over its chart's files") {
  const auto release = [](const std::string& source) {
    return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: r}\nspec: {values: {b: 2}, "
           "chart: {spec: {chart: gpu-server, valuesFiles: [v/prod.yaml], sourceRef: {kind: " +
           source + "}}}}";
  };
  CHECK(release_values({{"r.yaml", release("GitRepository")}, {"v/prod.yaml", "{a: 1, b: 1}"}}) == R"({"a":1,"b":2})");
  CHECK(deployed({{"r.yaml", release("HelmRepository")}}) == "default:/r skipped:not-in-input");
}

TEST_CASE("a helmfile's own namespace wins, and a later part replaces the releases") {
  CHECK(deployed({{"helmfile.yaml",
                   "releases: [{name: old, chart: far/a}]\n---\n"
                   "namespace: red\nreleases: [{name: a, namespace: blue, chart: far/a}]"}}) == "default:red/a");
}

TEST_CASE("a release of a helmfile inherits at any depth, with lists joined") {
  const char* helmfile = R"(defaultInherit: first
templates:
  first: {values: [{a: 1, b: 1}], set: [{name: c, value: "true"}]}
  second: {inherit: [{template: third}], set: [{name: d, file: text}]}
  third: {values: [{b: 2}], inherit: [{template: loop}]}
  loop: {inherit: [{template: loop}]}
releases: [{name: a, chart: far/a, inherit: [{template: second}], setString: [{name: e, value: 1}]}]
)";
  CHECK(release_values({{"helmfile.yaml", helmfile}, {"text", "words"}}) ==
        R"({"a":1,"b":2,"c":true,"d":"words","e":"1"})");
}

TEST_CASE("an included helmfile brings its environments, and a condition must be true") {
  CHECK(deployed({{"helmfile.yaml", "helmfiles: [more/a.yaml]"},
                  {"more/a.yaml",
                   "environments: {lab: {values: [{chat: {size: 1}}]}, prod: {values: [{chat: {enabled: true}}]}}\n"
                   "releases: [{name: all, chart: far/a}, {name: chat, chart: far/a, condition: chat.enabled}]"}}) ==
        "lab:/all prod:/all prod:/chat");
}

TEST_CASE("Fleet's customisations apply by their criteria") {
  const std::string prod = "clusterSelector: {matchLabels: {env: prod}}";
  CHECK(
      deployed({{"a/fleet.yaml", "targetCustomizations: [{name: prod, " + prod +
                                     ", namespace: red}, {name: lab, clusterGroup: lab, namespace: blue}]"},
                {"a/pod.yaml", gpu_pod("own", "a")},
                {"b/fleet.yml", "targetCustomizations: [{name: production, " + prod +
                                    ", defaultNamespace: x}, {name: rest, clusterSelector: {}, defaultNamespace: z}]"},
                {"b/pod.yaml", bare_pod("b")}}) == "lab:blue/a lab:z/b prod:red/a prod:x/b rest:own/a rest:z/b");
  CHECK(deployed({{"a/fleet.yaml", "targetCustomizations: [{clusterName: lab, doNotDeploy: true}]"},
                  {"a/pod.yaml", gpu_pod("own", "a")}}) == "default:own/a");
}

TEST_CASE("a cluster management policy selects among the namespaces in the input") {
  const auto selected = [](const std::string& selector, const std::string& kind) {
    return deployed({{"n.yaml", name_space("t-a") + name_space("t-b")},
                     {"p.yaml",
                      "apiVersion: policy.open-cluster-management.io/v1\nkind: ConfigurationPolicy\n"
                      "metadata: {name: p}\nspec: {remediationAction: enforce, namespaceSelector: {" +
                          selector + "}, object-templates: [{objectDefinition: {apiVersion: v1, kind: " + kind +
                          ", metadata: {name: q}}}]}"}});
  };
  CHECK(selected("include: ['t-*'], exclude: [t-b]", "ResourceQuota") == "default:/t-a default:/t-b default:t-a/q");
  CHECK(selected("include: [t-a], matchLabels: {a: b}", "ResourceQuota") == "default:/t-a default:/t-b default:/q");
  CHECK(selected("include: [t-a, t-b]", "Namespace") == "default:/q default:/t-a default:/t-b");
}

TEST_CASE("unused overlays are listed only for what they alone hold, and many as one") {
  Texts texts{{"a.yaml", argo("Application", "source: {path: overlays/prod}")},
              {"base/kustomization.yaml", "resources: [space.yaml]"},
              {"base/space.yaml", name_space("red")},
              {"overlays/prod/kustomization.yaml", "resources: [../../base]"},
              {"overlays/same/kustomization.yaml", "resources: [../../base]"}};
  CHECK(deployed(texts) == "default:/red");
  for (const char* name : {"a", "b", "c", "d"}) {
    texts[format("overlays/{}/kustomization.yaml", name)] = "{resources: [../../base], commonLabels: {a: b}}";
  }
  CHECK(deployed(texts) == "default:/red skipped:unattached");
}

}  // namespace gpulint::test::gitops_test
