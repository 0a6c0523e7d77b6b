"""`--render` with the real helm and kustomize. No chart here has a dependency, so nothing is fetched."""

import json
import shutil

from git_repository import Repository, commit
from support import Case, check, findings, model, needs_programs, with_path

TEMPLATE = """\
{{- range .Values.models }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace }}
spec:
  template:
    spec:
      containers:
        - name: server
          image: example.com/server:1.0
          securityContext:
            privileged: {{ $.Values.debug }}
          resources:
            limits:
              nvidia.com/gpu: {{ $.Values.cards }}
{{- end }}
"""
CHART = {
    "charts/chat/Chart.yaml": "apiVersion: v2\nname: serving\nversion: 1.0.0\n",
    "charts/chat/values.yaml": "models: [small]\ndebug: true\ncards: 1\n",
    "charts/chat/templates/server.yaml": TEMPLATE,
}
TEMPLATE_FILE = "charts/chat/templates/server.yaml"
PRIVILEGED_LINE = TEMPLATE[: TEMPLATE.index("privileged")].count("\n") + 1
RENDERS = {".gpulint.yaml": "render: true\n"}
RULE = "privileged-gpu-workload"

TRANSFORMED = {
    "app/kustomization.yaml": "resources: [pod.yaml]\ntransformers: [move.yaml]\n",
    "app/move.yaml": "apiVersion: builtin\nkind: NamespaceTransformer\nmetadata: {name: move, namespace: acme}\n"
    "fieldSpecs: [{path: metadata/namespace, create: true}]\n",
    "app/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: chat}\nspec:\n"
    "  containers: [{name: main, image: 'chat:1', resources: {limits: {nvidia.com/gpu: 1}}}]\n",
}


def workloads(folder, *arguments):
    clusters = model(folder, *arguments)["clusters"]
    return sorted((cluster["name"], workload["id"]) for cluster in clusters for workload in cluster["workloads"])


def ids(folder, *arguments):
    return [workload for _, workload in workloads(folder, *arguments)]


@needs_programs("helm")
class Helm(Case):
    def test_a_template_is_skipped_unless_it_is_rendered(self):
        folder = self.folder(CHART)
        plain, rendered = check(folder), check(folder, "--render")
        self.assertEqual([each["file"] for each in plain["skipped"]], [TEMPLATE_FILE])
        self.assertEqual(findings(plain, RULE), [])
        self.assertEqual((rendered["skipped"], rendered["problems"]), ([], []))

    def places(self, files):
        (finding,) = findings(check(self.folder(files), "--render"), RULE)
        return [(each["file"], each["line"]) for each in (finding["location"], *finding["related"])]

    def test_a_finding_is_at_the_values_line_and_cites_the_template(self):
        places = self.places(CHART)
        self.assertEqual((places[0], places[-1]), (("charts/chat/values.yaml", 2), (TEMPLATE_FILE, PRIVILEGED_LINE)))

    def test_a_value_is_traced_through_to_yaml(self):
        copied = TEMPLATE.replace("privileged: {{ $.Values.debug }}", "{{- toYaml $.Values.context | nindent 12 }}")
        values = "models: [small]\ncards: 1\ncontext:\n  privileged: true\n"
        files = CHART | {TEMPLATE_FILE: copied, "charts/chat/values.yaml": values}
        self.assertEqual(self.places(files)[0], ("charts/chat/values.yaml", 4))

    def test_what_the_template_says_itself_is_at_its_line(self):
        files = CHART | {TEMPLATE_FILE: TEMPLATE.replace("{{ $.Values.debug }}", "true")}
        self.assertEqual(self.places(files)[0], (TEMPLATE_FILE, PRIVILEGED_LINE))

    def test_an_ignore_works_at_the_values_line_and_at_the_template(self):
        for name, line in (("charts/chat/values.yaml", "debug: true"), (TEMPLATE_FILE, "debug }}")):
            with self.subTest(name):
                text = CHART[name].replace(line, f"{line}  # gpulint: ignore[{RULE}] a test")
                output = check(self.folder(CHART | {name: text}), "--render")
                self.assertEqual([each["rule"] for each in output["suppressed"]], [RULE])

    def test_a_finding_in_a_subchart_is_in_the_subcharts_template(self):
        files = {f"stack/{name}": text for name, text in CHART.items()}
        files["stack/Chart.yaml"] = "apiVersion: v2\nname: stack\nversion: 1.0.0\n"
        self.assertEqual(self.places(files)[0][0], f"stack/{TEMPLATE_FILE}")

    def test_the_namespace_is_unknown_unless_it_is_given(self):
        folder = self.folder(CHART)
        self.assertEqual(ids(folder, "--render"), ["Deployment/-/small"])
        self.assertEqual(ids(folder, "--render", "--namespace", "acme"), ["Deployment/acme/small"])

    def test_the_policy_renders_a_chart_for_each_cluster_with_its_values(self):
        files = {
            ".gpulint.yaml": "clusters:\n"
            "  lab: {charts: [{path: charts/chat, values: [lab.yaml], namespace: research}]}\n"
            "  prod: {charts: [{path: charts/chat, values: [lab.yaml, prod.yaml], namespace: acme}]}\n",
            "lab.yaml": "models: [tiny, large]\n",
            "prod.yaml": "debug: false\n",
        }
        folder = self.folder(CHART | files)
        self.assertEqual(
            workloads(folder, "--render"),
            [
                ("lab", "Deployment/research/large"),
                ("lab", "Deployment/research/tiny"),
                ("prod", "Deployment/acme/large"),
                ("prod", "Deployment/acme/tiny"),
            ],
        )
        self.assertEqual([each["clusters"] for each in findings(check(folder, "--render"), RULE)], [["lab"], ["lab"]])

    def test_a_flux_release_of_a_local_chart_is_rendered_with_its_values(self):
        release = {
            "apiVersion": "helm.toolkit.fluxcd.io/v2",
            "kind": "HelmRelease",
            "metadata": {"name": "chat", "namespace": "acme"},
            "spec": {
                "chart": {"spec": {"chart": "./charts/chat", "sourceRef": {"kind": "GitRepository", "name": "here"}}},
                "values": {"models": ["large"]},
            },
        }
        folder = self.folder(CHART | {"release.yaml": json.dumps(release)})
        self.assertEqual(ids(folder, "--render"), ["Deployment/acme/large"])

    def test_a_folder_name_reaches_helm_as_one_argument(self):
        files = {name.replace("charts/chat", "-my $HOME; chart"): text for name, text in CHART.items()}
        self.assertEqual(ids(self.folder(files), "--render"), ["Deployment/-/small"])

    def test_helms_error_is_a_problem_and_other_charts_are_still_checked(self):
        broken = {
            "broken/Chart.yaml": "apiVersion: v2\nname: broken\nversion: 1.0.0\n",
            "broken/templates/job.yaml": 'gpus: {{ required "set the queue" .Values.queue }}\n',
        }
        output = check(self.folder(CHART | broken), "--render")
        (problem,) = output["problems"]
        self.assertEqual((output["status"], problem["file"]), (2, "broken/Chart.yaml"))
        self.assertIn("set the queue", problem["message"])
        self.assertEqual(len(findings(output, RULE)), 1)


@needs_programs("git", "helm")
class ByPolicy(Repository):
    """helm is the real one, behind a script that writes down each call."""

    def calls(self, folder, *arguments):
        log = self.folder({"calls": ""}) / "calls"
        spy = 'echo "{0} $*" >> {1}; exec {2} "$@"'
        tools = self.programs({name: spy.format(name, log, shutil.which(name)) for name in ("helm", "kustomize")})
        output = check(folder, *arguments, env=with_path(tools))
        return output, log.read_text().splitlines()

    def test_it_runs_helm_and_never_kustomize(self):
        output, calls = self.calls(self.folder(CHART | TRANSFORMED | RENDERS))
        self.assertEqual((len(findings(output, RULE)), [each.split()[0] for each in calls]), (1, ["helm"]))

    def test_no_render_overrides_it(self):
        output, calls = self.calls(self.folder(CHART | RENDERS), "--no-render")
        self.assertEqual(([each["file"] for each in output["skipped"]], calls), ([TEMPLATE_FILE], []))

    def test_a_chart_that_cannot_bear_is_not_rendered(self):
        site = {"site/Chart.yaml": "apiVersion: v2\nname: site\nversion: 1.0.0\n"}
        site["site/templates/service.yaml"] = "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\n"
        output, calls = self.calls(self.folder(site | RENDERS))
        self.assertEqual((output["skipped"], calls), ([], []))

    def test_the_same_chart_and_values_are_rendered_once(self):
        entry = "{charts: [{path: charts/chat, release: chat, namespace: acme}]}"
        folder = self.branch(CHART | {".gpulint.yaml": f"render: true\nclusters: {{a: {entry}, b: {entry}}}\n"})
        commit(folder, {"README": "text\n"})
        (call,) = self.calls(folder, "--since", "main")[1]
        self.assertIn("--namespace=acme -- chat ", call)
        commit(folder, {TEMPLATE_FILE: TEMPLATE + "\n"})
        self.assertEqual(len(self.calls(folder, "--since", "main")[1]), 2)

    def test_a_change_cannot_switch_it_on(self):
        folder = self.branch(CHART)
        commit(folder, RENDERS)
        self.assertEqual(self.calls(folder, "--since", "main")[1], [])

    def test_a_change_cannot_hide_by_switching_it_off(self):
        folder = self.branch(CHART | RENDERS | {"charts/chat/values.yaml": "models: [a]\ndebug: false\ncards: 1\n"})
        commit(folder, CHART | {".gpulint.yaml": "render: false\n"})
        output, _ = self.calls(folder, "--since", "main")
        self.assertIn(f"Policy/{RULE}", [each["object"] for each in findings(output, "policy-weakened")])

    def test_a_chart_that_lacks_a_dependency_is_listed_with_the_command(self):
        needy = "apiVersion: v2\nname: needy\nversion: 1.0.0\ndependencies: [{name: gpu-tools, version: 1.0.0}]\n"
        output, calls = self.calls(self.folder(CHART | RENDERS | {"needy/Chart.yaml": needy}))
        self.assertIn("`helm dependency build needy`", output["skipped"][0]["message"])
        self.assertEqual((output["problems"], len(calls), len(findings(output, RULE))), ([], 1, 1))

    def test_a_schema_that_refers_to_another_is_not_followed(self):
        schema = {"charts/chat/values.schema.json": '{"$ref": "absent.json"}'}
        output, (call,) = self.calls(self.folder(CHART | RENDERS | schema))
        self.assertIn("--skip-schema-validation", call)
        self.assertEqual(output["problems"], [])

    def test_no_deployer_can_give_helm_a_flag(self):
        for name, text in {
            "helmfile.yaml": "releases: [{name: --debug, namespace: --debug, chart: charts/chat}]\n",
            "fleet.yaml": "namespace: --debug\nhelm: {chart: charts/chat, releaseName: --debug}\n",
            "app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n"
            "  destination: {namespace: --debug}\n  source: {path: charts/chat, helm: {releaseName: --debug}}\n",
        }.items():
            with self.subTest(name):
                _, (call,) = self.calls(self.folder(CHART | RENDERS | {name: text}))
                self.assertIn("--namespace=--debug -- debug ", call)


@needs_programs("kustomize")
class Kustomize(Case):
    def test_a_transformer_is_applied_only_by_the_real_kustomize(self):
        folder = self.folder(TRANSFORMED)
        self.assertEqual(ids(folder), ["Pod/-/chat"])
        self.assertEqual([each["file"] for each in check(folder)["skipped"]], ["app/kustomization.yaml"])
        self.assertEqual(ids(folder, "--render"), ["Pod/acme/chat"])
        self.assertEqual(check(folder, "--render")["skipped"], [])


@needs_programs("helm", "kustomize")
class ChartInKustomization(Case):
    def test_it_is_inflated(self):
        entry = "name: chat, releaseName: r, namespace: acme"
        generator = f"{{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {{name: g}}, {entry}}}\n"
        for files in (
            {"kustomization.yaml": f"helmCharts: [{{{entry}}}]\n"},
            {"kustomization.yaml": "generators: [chart.yaml]\n", "chart.yaml": generator},
        ):
            with self.subTest(files):
                self.assertIn("Deployment/acme/small", ids(self.folder({**CHART, **files}), "--render"))


class Clearance(Case):
    """helm and kustomize are stand-ins here, which only write down how they were called."""

    def render(self, files, prepare=lambda folder: None):
        log = self.folder({"calls": ""}) / "calls"
        spy = f'echo "${{0##*/}} $* $GIT_ALLOW_PROTOCOL" >> {log}'
        tools = self.programs({"helm": spy, "kustomize": spy})
        folder = self.folder(files)
        prepare(folder)
        output = check(folder, "--render", env=with_path(tools))
        return output, log.read_text()

    def test_no_field_reaches_a_program_as_a_flag_or_an_outside_path(self):
        flags = ("releaseName", "name", "namespace", "version", "repo", "nameTemplate", "kubeVersion", "valuesFile")
        generator = "apiVersion: builtin\nkind: HelmChartInflationGenerator\nname: c\nreleaseName: --debug\n"
        inline = "".join(f"  {line}\n" for line in generator.splitlines())
        for text in (
            *(f"helmCharts: [{{name: c, {field}: --debug}}]" for field in flags),
            "helmCharts: [{name: c, apiVersions: [v1, --debug]}]",
            "helmCharts: [{name: c, RELEASENAME: --debug}]",
            "helmCharts: [{name: ../../c}]",
            "helmCharts: [{name: c, version: 1/../../.., repo: 'https://charts.example.com'}]",
            "helmCharts: [{name: c, repo: 'plugin://c'}]",
            "helmCharts: [{name: c, additionalValuesFiles: ['a,/etc/b']}]",
            "helmCharts: [{name: c}]\nhelmGlobals: {configHome: home}",
            "helmCharts: [{name: c}]\nhelmGlobals: {chartHome: /charts}",
            "helmCharts: [{name: c, repo: 'https://charts.example.com'}]\nhelmGlobals: {chartHome: .git}",
            "helmCharts: [{name: c}]\nHelmGlobals: {configHome: home}",
            "helmChartInflationGenerator: [{chartName: c, releaseName: --debug}]",
            "helmChartInflationGenerator: [{chartName: c, helmHome: home}]",
            "generators: [generator.yaml]",
            f"generators:\n- |\n{inline}",
            "transformers: [../.built]",
            "resources: ['https://git.example.com/a/b?ref=--upload-pack=x']",
            "resources: ['https://git.example.com/a/b?version=%2D-upload-pack=x']",
        ):
            with self.subTest(text):
                output, calls = self.render(
                    {
                        "kustomization.yaml": "resources: [base]\n",
                        "base/kustomization.yaml": text + "\n",
                        "base/generator.yaml": generator,
                        ".built/kustomization.yaml": "helmCharts: [{name: c, releaseName: --debug}]\n",
                    }
                )
                self.assertEqual(calls, "")
                self.assertIn("is not rendered", " ".join(each["message"] for each in output["problems"]))

    def test_what_cannot_be_looked_through_gets_no_helm(self):
        remote = "resources: ['https://git.example.com/a/b?ref=v1']\n"
        _, calls = self.render({"kustomization.yaml": remote})
        self.assertRegex(calls, r"^kustomize build \S+ https:http\n$")
        for text in (remote, "generators: [built]\n"):
            with self.subTest(text):
                files = {"kustomization.yaml": text + "helmCharts: [{name: c}]\n", "built/kustomization.yaml": ""}
                output, calls = self.render(files)
                self.assertEqual((calls, output["problems"]), ("", []))
                self.assertIn("could pass helm anything", " ".join(each["message"] for each in output["skipped"]))

    def test_a_link_out_of_a_chart_is_not_followed(self):
        outside = self.folder({"private.txt": "text\n"})
        output, calls = self.render(CHART, lambda folder: (folder / "charts/chat/files").symlink_to(outside))
        self.assertEqual(calls, "")
        self.assertIn("leads out of the repository", output["problems"][0]["message"])


class MissingProgram(Case):
    def test_the_problem_names_the_program_and_the_way_out(self):
        for program, files in (("helm", CHART), ("kustomize", TRANSFORMED)):
            with self.subTest(program):
                folder = self.folder(files)
                output = check(folder, "--render", env={"PATH": str(folder)})
                (problem,) = output["problems"]
                self.assertEqual(output["status"], 2)
                self.assertRegex(problem["message"], f"{program} is not installed.*without --render")
