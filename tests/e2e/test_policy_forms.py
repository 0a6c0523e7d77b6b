"""Whether globex can get onto acme's pool, under policies in the forms that people write."""

from promised_site import GPU_TOLERATION, pod, proof, site
from support import Case, check, findings, gpulint
from written_policies import (
    ANY_POD,
    allowed,
    assigning,
    bound,
    config_map,
    entries,
    exception,
    kyverno,
    kyverno_chart,
    kyverno_in_cel,
    made,
    mutating_webhook,
    patching,
    validating,
)

SELECTS = "object.spec.?nodeSelector[?'pool'].orValue('') == 'common'"
UNBOUND = "(request.operation != 'CREATE' || !has(object.spec.nodeName))"
KEEPS_OFF = f"object.spec.tolerations.all(t, has(t.key) && t.key != 'dedicated') && {UNBOUND}"
SETS_SELECTOR = "mutate: {patchStrategicMerge: {spec: {nodeSelector: {pool: common}}}}"
NEEDS_SELECTOR = "validate: {pattern: {spec: {nodeSelector: {pool: common}}}}"
SHARED_CLASS = made("node.k8s.io/v1", "RuntimeClass", "shared", entries("scheduling: {nodeSelector: {pool: common}}"))
TAKES_PARAMS = "paramKind: {apiVersion: v1, kind: ConfigMap}"
REGISTRATION = "admissionregistration.k8s.io"


def tenants(**globex):
    """`beta` comes before globex, and so stands for it in a search wherever the two are taken to be alike."""
    return {name: {"namespaces": [name]} for name in ("acme", "beta")} | {"globex": {"namespaces": ["globex"]} | globex}


class Forms(Case):
    def entry(self, objects, **globex):
        return proof(self.folder(site(objects=objects, tenants=tenants(**globex))))["reach"]["globex", "own"]

    def assert_verdict(self, verdict, *inputs, **globex):
        for number, objects in enumerate(inputs):
            with self.subTest(number=number, verdict=verdict):
                entry = self.entry(objects, **globex)
                self.assertEqual(entry["verdict"], verdict, entry["evidence"])


class WhatAdmissionAdds(Forms):
    def test_a_toleration_of_everything_takes_the_place_of_the_default_ones(self):
        tests = [
            "size(object.spec.tolerations) <= 2",
            "size(object.spec.tolerations) == 2",
            "object.spec.tolerations.all(t, !has(t.key) || t.key == 'nvidia.com/gpu')",
            "!object.spec.tolerations.exists(t, t.?effect.orValue('') == 'NoExecute')",
        ]
        self.assert_verdict("open", *(validating(f"{test} && {UNBOUND}") for test in tests))

    def test_sound_lists_of_tolerations_hold_in_any_form(self):
        keys = "['nvidia.com/gpu', 'node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']"
        tests = [
            "object.spec.tolerations.filter(t, !has(t.key) || t.key == 'dedicated').size() == 0",
            f"sets.contains({keys}, object.spec.tolerations.map(t, t.?key.orValue('')))",
            "object.spec.tolerations.all(t, has(t.key) && t.key.matches('^(node.kubernetes.io/.*|nvidia.com/gpu)$'))",
        ]
        self.assert_verdict("closed", *(validating(f"{test} && {UNBOUND}") for test in tests))

    def test_a_pin_by_runtime_class_is_as_good_as_the_policy_that_sets_it(self):
        rule = "mutate: {patchStrategicMerge: {spec: {runtimeClassName: shared}}}"
        exempt = "exclude: {any: [{resources: {selector: {matchLabels: {debug: 'true'}}}}]}"
        self.assert_verdict("closed", SHARED_CLASS + kyverno(rule))
        self.assert_verdict("open", SHARED_CLASS + kyverno(f"{exempt}, {rule}"))

    def test_any_tenant_can_take_a_system_priority(self):
        self.assert_verdict("open", validating(f"{SELECTS} || object.spec.priority > 1000000"))

    def test_a_patch_may_take_its_path_from_params(self):
        patch = "[JSONPatch{op: 'add', path: params.data.path, value: {'pool': 'common'}}]"
        condition = "matchConditions: [{name: real, expression: \"!object.metadata.name.startsWith('debug')\"}]"
        reference = "paramRef: {name: pools, namespace: platform, parameterNotFoundAction: Deny}"
        params = config_map("platform", path="/spec/nodeSelector")
        self.assert_verdict("closed", patching(patch, TAKES_PARAMS, reference) + params)
        self.assert_verdict("open", patching(patch, f"{TAKES_PARAMS}, {condition}", reference) + params)

    def test_gatekeeper_runs_its_mutators_until_nothing_changes(self):
        labelled = "labelSelector: {matchExpressions: [{key: tenant, operator: Exists}]}"
        pin = assigning("spec.nodeSelector", {"pool": "common"}, labelled)
        self.assert_verdict("open", pin)
        self.assert_verdict("closed", pin + assigning("metadata.labels.tenant", "globex", kind="AssignMetadata"))

    def test_a_field_is_written_that_a_policy_looks_for_among_the_keys(self):
        lacks_it = "{key: livenessProbe, operator: AllNotIn, value: '{{ element.keys(@)[] }}'}"
        loop = f"{{list: 'request.object.spec.containers[]', deny: {{conditions: {{all: [{lacks_it}]}}}}}}"
        self.assert_verdict("open", kyverno(f"validate: {{foreach: [{loop}]}}"))

    def test_a_witness_selects_no_label_that_nothing_asks_for(self):
        reference = "paramRef: {name: pools, parameterNotFoundAction: Allow}"
        folder = self.folder(site(objects=validating(SELECTS, TAKES_PARAMS, reference)))
        entry = proof(folder)["reach"]["globex", "common"]
        self.assertEqual(entry["witness"][0]["object"]["spec"]["nodeSelector"], {"pool": "common"})

    def refusals(self, objects, **spec):
        written = pod("globex", "job", tolerations=[GPU_TOLERATION], **spec)
        written["spec"]["containers"][0]["ports"] = [{"containerPort": 80}]
        return findings(check(self.folder(site(objects=[*objects, written]))), "unschedulable-gpu-workload")

    def test_a_policy_may_count_on_what_the_server_gives_every_pod(self):
        default = made("scheduling.k8s.io/v1", "PriorityClass", "usual", {"value": 5, "globalDefault": True})
        for test in (
            "object.spec.volumes.all(v, !has(v.hostPath))",
            "object.spec.containers.all(c, c.volumeMounts.all(m, m.mountPath != '/host'))",
            "object.spec.containers.all(c, c.ports.all(p, p.protocol == 'TCP'))",
            "object.spec.tolerations.all(t, t.?effect.orValue('') != 'NoExecute' || t.tolerationSeconds <= 300)",
            "object.spec.priorityClassName == 'usual' && object.spec.priority == 5",
        ):
            with self.subTest(test):
                self.assertEqual(self.refusals(validating(test) + default), [])
        self.assertTrue(self.refusals(validating("has(object.spec.volumes)"), automountServiceAccountToken=False))


class NamespacesToldApart(Forms):
    def test_by_an_anchor_of_a_pattern(self):
        rule = "validate: {pattern: {metadata: {<(namespace): '!globex'}, spec: {nodeSelector: {pool: common}}}}"
        self.assert_verdict("open", kyverno(rule, match=ANY_POD))

    def test_by_the_conditions_of_an_exception(self):
        condition = "{key: '{{ request.namespace }}', operator: Equals, value: globex}"
        names = "exceptions: [{policyName: pin, ruleNames: ['*']}]"
        older = exception(f"{names}, match: {ANY_POD}, conditions: {{all: [{condition}]}}")
        newer = exception(
            "policyRefs: [{name: pin, kind: ValidatingPolicy}],"
            "matchConditions: [{name: own, expression: \"object.metadata.namespace == 'globex'\"}]",
            "policies.kyverno.io",
        )
        self.assert_verdict("open", kyverno(NEEDS_SELECTOR, match=ANY_POD) + older, kyverno_in_cel(SELECTS) + newer)

    def test_by_the_conditions_of_a_webhook(self):
        pin = kyverno(SETS_SELECTOR, match=ANY_POD)
        self.assert_verdict("unknown", pin + mutating_webhook("request.namespace == 'globex'"))
        self.assert_verdict("closed", pin + mutating_webhook("request.namespace == 'beta'"))

    def test_by_each_filter_of_a_rule(self):
        def either(second):
            first = "{resources: {kinds: [Pod], namespaces: [beta]}}"
            return kyverno(NEEDS_SELECTOR, match=f"{{any: [{first}, {{resources: {{kinds: [Pod], {second}}}}}]}}")

        by_label = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: globex}}"
        self.assert_verdict("closed", *map(either, ["namespaces: [globex]", "namespaces: ['glo*']", by_label, ""]))
        self.assert_verdict("open", either("namespaces: [acme]"))


class Rights(Forms):
    def test_a_service_account_binds_pods_however_it_is_named(self):
        subjects = {
            "kind: ServiceAccount, name: ci": "globex:ci",
            "kind: User, name: 'system:serviceaccount:globex:ci'": "globex:ci",
            "kind: Group, name: 'system:serviceaccounts:globex'": "globex:default",
            "kind: Group, name: 'system:serviceaccounts'": "globex:default",
            "kind: ServiceAccount, name: ci, namespace: globex-ci": "globex-ci:ci",
        }
        for subject, account in subjects.items():
            with self.subTest(subject):
                objects = validating(KEEPS_OFF, binding="") + allowed("create", "pods/binding", subject=subject)
                entry = self.entry(objects, namespaces=["globex", "globex-ci"])
                self.assertEqual(entry["witness"][-1]["as"], f"system:serviceaccount:{account}")

    def test_an_account_of_another_tenant_is_not_its_own(self):
        subject = "kind: ServiceAccount, name: ci, namespace: beta"
        self.assert_verdict("closed", validating(KEEPS_OFF) + allowed("create", "pods/binding", subject=subject))

    def test_a_scheduler_of_its_own_binds_pods(self):
        account = "kind: ServiceAccount, name: scheduler, namespace: globex"
        self.assert_verdict("open", validating(KEEPS_OFF) + bound("system:kube-scheduler", account, space=None))

    def test_its_groups_in_the_policy_need_no_binding(self):
        policy = validating(f"{SELECTS} || 'ml-leads' in request.userInfo.groups")
        self.assert_verdict("closed", policy)
        self.assert_verdict("open", policy, groups=["ml-leads"])

    def test_rights_over_what_a_wall_is_made_of_leave_it_unknown(self):
        wall = validating(KEEPS_OFF)
        self.assert_verdict(
            "unknown",
            wall + allowed("update", "validatingadmissionpolicybindings", REGISTRATION, ["wall"], space=None),
            wall + allowed("deletecollection", "validatingadmissionpolicies", REGISTRATION, space=None),
            wall + allowed("patch", "nodes", names=["gpu-1"], space=None),
            wall + allowed("patch", "runtimeclasses", "node.k8s.io", space=None),
            wall + allowed("escalate", "roles", "rbac.authorization.k8s.io"),
            assigning("spec.nodeSelector", {"pool": "common"})
            + allowed("delete", "assign", "mutations.gatekeeper.sh", space=None),
        )
        self.assert_verdict(
            "closed",
            wall + allowed("bind", "clusterroles", "rbac.authorization.k8s.io", ["view"]),
            wall + allowed("delete", "validatingadmissionpolicies", REGISTRATION),
            validating(SELECTS) + bound("cluster-admin"),
        )

    def test_kyverno_lets_an_admin_write_policies_in_its_namespace(self):
        own, mutation = kyverno(NEEDS_SELECTOR, space="globex"), kyverno(SETS_SELECTOR)
        self.assert_verdict("unknown", own + bound("admin"), mutation + bound("admin"), own + bound("cluster-admin"))
        self.assert_verdict(
            "closed",
            own + bound("edit"),
            kyverno(SETS_SELECTOR, NEEDS_SELECTOR) + bound("admin"),
            own + bound("admin") + kyverno_chart("{rbac: {roles: {aggregate: {admin: false}}}}"),
        )
        self.assertIn("with which it can change Policy pin", str(self.entry(own + bound("admin"))["evidence"]))

    def test_an_exception_counts_only_where_kyverno_takes_them(self):
        def taken_from(space):
            chart = kyverno_chart(f"{{features: {{policyExceptions: {{enabled: true, namespace: '{space}'}}}}}}")
            return kyverno(NEEDS_SELECTOR) + allowed("create", "policyexceptions", "kyverno.io") + chart

        self.assert_verdict("unknown", taken_from("*"), taken_from("globex"))
        self.assert_verdict("closed", taken_from("kyverno"))

    def test_params_hold_only_beyond_its_reach(self):
        def reading(space, absence="Deny", test="object.spec.nodeSelector.pool == params.data.pool"):
            reference = f"paramRef: {{name: pools, namespace: {space}, parameterNotFoundAction: {absence}}}"
            return validating(test, TAKES_PARAMS, reference) + config_map(space, pool="common")

        self.assert_verdict("closed", reading("platform"), reading("globex", test=SELECTS))
        self.assert_verdict("open", reading("globex"))
        self.assert_verdict(
            "unknown",
            reading("globex", "Allow", SELECTS),
            reading("platform") + allowed("update", "configmaps", space="platform"),
        )

    def test_guard_mends_a_wall_that_the_tenant_can_undo(self):
        folder = self.folder(site(objects=kyverno(SETS_SELECTOR) + bound("admin")))
        self.assertEqual(gpulint("guard", "--output", "guard.yaml", cwd=folder).returncode, 0)
        self.assertIn("separation: enforced", gpulint("why", "acme", "globex", cwd=folder).stdout)
