"""Seeded admission policies that pin tenants to pools, sound or flawed, in the styles that people write."""

from manifests import GPU

from real import kube_objects as kube
from real.kube_objects import MUTATING, NAME_LABEL, VALIDATING, json_patch, make, matching, requirement
from real.random_cluster import REQUIRED

HOME_LABEL = "example.com/home-pool"
SCOPE_LABEL = "example.com/fenced-by"
OPT_OUT_LABEL = "example.com/unfenced"
EXEMPT = "example.com/exempt"
DEFAULT_KEYS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]
TERMS = f"object.spec.affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms"
MAYBE_TERMS = f"object.spec.?affinity.?nodeAffinity.?{REQUIRED}.?nodeSelectorTerms"

EXEMPTIONS = ["name", "label", "annotation", "account", "priority", "owner"]
MATCH_FLAWS = ["unbound", "opt-in-label", "opt-out-label", "own-params", "trusts-controllers", *EXEMPTIONS]
# The flaws that belong to a kind of wall. Any kind can have those above instead.
FLAWS = {
    "selector": ["audit", "fails-open", "only-if-set", "only-gpu-pods", "any-value"],
    "affinity": ["any-term", "any-term", "any-operator", "any-value", "only-if-set", "fails-open"],
    "allow-list": ["audit", "keyless", "node-name", "create-only", "any-value", "fails-open"],
    "deny-list": ["keyless", "node-name", "create-only", "by-value", "fails-open"],
    "runtime-class": ["audit", "only-if-set", "fails-open"],
    "set-selector": ["only-if-unset", "only-tolerates"],
    "set-affinity": ["only-if-unset"],
}


def exemption(draw, kind, tag):
    """An expression that is true of exempt pods, and the field and value that make a pod so."""
    if kind == "name":
        tests = ["startsWith('debug-')", "matches('^debug-[a-z]+')", "contains('debug')", "split('-')[0] == 'debug'"]
        return f"object.metadata.name.{draw.choice(tests)}", (["metadata", "name"], "debug-probe")
    if kind in ("label", "annotation"):
        field = f"object.metadata.{kind}s"
        tests = [
            f"(has({field}) && '{EXEMPT}' in {field})",
            f"object.metadata.?{kind}s[?'{EXEMPT}'].orValue('') == 'yes'",
            f"object.metadata.?{kind}s[?'{EXEMPT}'].orValue('').lowerAscii() in ['yes', 'true']",
            f"object.metadata.?{kind}s.orValue({{}}).exists(k, k.endsWith('/exempt'))",
        ]
        return draw.choice(tests), (["metadata", f"{kind}s", EXEMPT], "yes")
    if kind == "owner":
        tests = [
            "object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'DaemonSet')",
            "(has(object.metadata.ownerReferences) && object.metadata.ownerReferences[0].kind == 'DaemonSet')",
        ]
        owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "uid": "1"}
        return draw.choice(tests), (["metadata", "ownerReferences"], [owner])
    field, value = ("serviceAccountName", "node-agent") if kind == "account" else ("priorityClassName", f"urgent-{tag}")
    tests = [
        f"object.spec.?{field}.orValue('') == '{value}'",
        f"(has(object.spec.{field}) && object.spec.{field} in ['{value}'])",
    ]
    return draw.choice(tests), (["spec", field], value)


class Wall:
    """A policy that is meant to keep these namespaces, each with its home pool, off other pools."""

    def __init__(self, draw, site, name, homes, kind, flaw):
        self._draw, self._site, self._name, self._homes, self._flaw = draw, site, name, homes, flaw
        self._key = site.pool_label
        self._spec = {"variables": [], "matchConditions": []}
        self._binding = {}
        self._mutates = kind.startswith("set-")
        self.objects = []
        self.labels = {namespace: {} for namespace in homes}
        self.exemptions = []
        self.namespace_edits = []
        self.traits = []
        self._want = self._shared("pool", self._wanted_pool())
        self._scope = self._namespace_selector()
        self._assemble(kind, getattr(self, f"_{kind.replace('-', '_')}")())

    def _shared(self, name, expression):
        """The expression, or a variable that holds it."""
        if self._draw.chance(0.6):
            return expression
        self._spec["variables"].append({"name": name, "expression": expression})
        return f"variables.{name}"

    def _wanted_pool(self):
        draw, homes = self._draw, self._homes
        namespace = draw.choice(["request.namespace", "object.metadata.namespace", "namespaceObject.metadata.name"])
        sources = ["table", "home-label", "params"] + ["literal"] * 3 * (len(set(homes.values())) == 1)
        source = "own-params" if self._flaw == "own-params" else draw.choice(sources)
        self.traits.append(source)
        if source == "literal":
            return repr(next(iter(homes.values())))
        if source == "table":
            return f"{homes!r}[{namespace}]"
        if source == "home-label":
            for name, pool in homes.items():
                self.labels[name][HOME_LABEL] = pool
            self.namespace_edits.append(["labels", HOME_LABEL, "{pool}"])
            styles = [f"labels['{HOME_LABEL}']", f"?labels[?'{HOME_LABEL}'].orValue('none')"]
            return f"namespaceObject.metadata.{draw.choice(styles)}"
        self._spec["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
        reference = {"name": self._name, "parameterNotFoundAction": draw.choice(["Deny", "Allow"])}
        self._binding["paramRef"] = reference
        if source == "own-params":
            self.objects += [make("ConfigMap", self._name, name, data={"pool": pool}) for name, pool in homes.items()]
            return "params.data.pool"
        reference["namespace"] = self._site.system
        self.objects.append(make("ConfigMap", self._name, self._site.system, data=homes))
        return f"params.data[{namespace}]"

    def _namespace_selector(self):
        others = ["kube-system", self._site.system, *(each for each in self._site.homes if each not in self._homes)]
        style = self._draw.choice(["names", "names", "exclusion", "exclusion", "condition", "scope-label", "opt-out"])
        self.traits.append(style)
        if style == "names":
            return {"matchExpressions": [requirement(NAME_LABEL, "In", *self._homes)]}
        if style == "condition":
            self._condition(
                self._draw.choice([f"request.namespace in {[*self._homes]}", f"!(request.namespace in {others})"])
            )
            return {}
        if style == "scope-label":
            key = f"{SCOPE_LABEL}-{self._name}"
            for labels in self.labels.values():
                labels[key] = "true"
            self.namespace_edits.append(["labels", key, None])
            return self._draw.choice(
                [{"matchLabels": {key: "true"}}, {"matchExpressions": [requirement(key, "Exists")]}]
            )
        expressions = [requirement(NAME_LABEL, "NotIn", *others)]
        if style == "opt-out":
            expressions.append(requirement(OPT_OUT_LABEL, "NotIn", "true"))
            self.namespace_edits.append(["labels", OPT_OUT_LABEL, "true"])
        return {"matchExpressions": expressions}

    def _condition(self, expression):
        conditions = self._spec["matchConditions"]
        conditions.append({"name": f"condition-{len(conditions)}", "expression": expression})

    def _selector(self):
        key, want, field = self._key, self._want, "object.spec.nodeSelector"
        sound = self._draw.choice(
            [
                f"object.spec.?nodeSelector[?'{key}'].orValue('') == {want}",
                f"has({field}) && '{key}' in {field} && {field}['{key}'] == {want}",
                f"object.spec.?nodeSelector[?'{key}'] == optional.of({want})",
                f"has({field}) && {field}.exists(k, k == '{key}' && {field}[k] == {want})",
                f"has({field}) ? {field}[?'{key}'].orValue('') in [{want}] : false",
                f"{field}['{key}'] == {want}",
            ]
        )
        asks = f"object.spec.containers.exists(c, c.?resources.?limits[?'{GPU}'].hasValue())"
        flawed = {
            "fails-open": f"{field}['{key}'] == {want}",
            "only-if-set": f"object.spec.?nodeSelector[?'{key}'].orValue({want}) == {want}",
            "only-gpu-pods": f"!{asks} || ({sound})",
            "any-value": f"has({field}) && '{key}' in {field}",
        }
        return [flawed.get(self._flaw, sound)]

    def _affinity(self):
        draw, flaw, want = self._draw, self._flaw, self._want
        values = draw.choice(
            [f"e.values == [{want}]", f"e.values.all(v, v == {want})", f"sets.contains([{want}], e.values)"]
        )
        tests = [
            f"e.key == '{self._key}'",
            "e.operator == 'In'",
            f"{want} in e.values" if flaw == "any-value" else values,
        ]
        if flaw == "any-operator":
            del tests[1]
        expressions = draw.choice(["has(t.matchExpressions) && t.matchExpressions", "t.?matchExpressions.orValue([])"])
        each = f"{'exists' if flaw == 'any-term' else 'all'}(t, {expressions}.exists(e, {' && '.join(tests)}))"
        if flaw == "fails-open":
            return [f"{TERMS}.{each}"]
        if flaw == "only-if-set":
            return [f"!{MAYBE_TERMS}.hasValue() || {TERMS}.{each}"]
        if draw.chance(0.5):
            terms = self._shared("terms", f"{MAYBE_TERMS}.orValue([])")
            return [f"size({terms}) > 0", f"{terms}.{each}"]
        steps = TERMS.split(".")
        return [" && ".join([*(f"has({'.'.join(steps[:end])})" for end in (3, 4, 5)), f"{TERMS}.{each}"])]

    def _every_toleration(self, test):
        draw = self._draw
        tolerations = self._shared(
            "tolerations", draw.choice(["object.spec.tolerations", "object.spec.?tolerations.orValue([])"])
        )
        styles = [f"{tolerations}.all(t, {test})", f"!{tolerations}.exists(t, !({test}))"]
        checks = [draw.choice([*styles, f"{tolerations}.filter(t, !({test})).size() == 0"])]
        bans = [
            "request.operation != 'CREATE' || !has(object.spec.nodeName)",
            "oldObject != null || object.spec.?nodeName.orValue('') == ''",
            "!has(object.spec.nodeName) || (request.operation == 'UPDATE' && has(oldObject.spec.nodeName))",
        ]
        if draw.chance(0.4):
            self._ban_bindings()
        return checks + ([] if self._flaw == "node-name" else [draw.choice(bans)])

    def _ban_bindings(self):
        resources = self._draw.choice([["pods/binding", "bindings"]] * 2 + [["pods/binding"], ["bindings"]])
        self.traits += [f"bans {each}" for each in resources]
        spec = {
            "matchConstraints": matching(resources),
            "validations": [{"expression": "request.userInfo.username == 'system:kube-scheduler'"}],
        }
        scope = {"namespaceSelector": {"matchExpressions": [requirement(NAME_LABEL, "In", *self._homes)]}}
        self.objects += kube.policy_with_binding(VALIDATING, f"{self._name}-bindings", spec, {"matchResources": scope})

    def _allow_list(self):
        usual = self._draw.choice(
            [
                f"t.key in {[*DEFAULT_KEYS, 'node.kubernetes.io/memory-pressure', GPU]}",
                f"t.key == '{GPU}' || t.key.startsWith('node.kubernetes.io/')",
                "t.key.matches('^(node[.]kubernetes[.]io|nvidia[.]com)/')",
            ]
        )
        own = "t.key == 'dedicated'" + (
            "" if self._flaw == "any-value" else f" && t.?value.orValue('') == {self._want}"
        )
        guard = {"keyless": "!has(t.key) || ", "fails-open": ""}.get(self._flaw, "has(t.key) && ")
        return self._every_toleration(f"{guard}({usual} || ({own}))")

    def _deny_list(self):
        own = f"t.?value.orValue('') == {self._want}"
        flawed = {
            "keyless": f"t.?key.orValue('') != 'dedicated' || {own}",
            "by-value": f"has(t.key) && (t.key != 'dedicated' || !has(t.value) || {own})",
            "fails-open": f"t.key != 'dedicated' || {own}",
        }
        sound = [
            f"!(t.?key.orValue('') in ['', 'dedicated']) || {own}",
            f"has(t.key) && (t.key != 'dedicated' || {own})",
        ]
        return self._every_toleration(flawed.get(self._flaw, self._draw.choice(sound)))

    def _runtime_class(self):
        self._site.need_runtime_classes()
        name = f"{self._want} + '-{self._site.tag}'"
        flawed = {
            "only-if-set": f"!has(object.spec.runtimeClassName) || object.spec.runtimeClassName == {name}",
            "fails-open": f"object.spec.runtimeClassName == {name}",
        }
        return [flawed.get(self._flaw, f"object.spec.?runtimeClassName.orValue('') == {name}")]

    def _set_selector(self):
        if self._flaw == "only-tolerates":
            return [
                json_patch("/spec/tolerations/-", f"Object.spec.tolerations{{key: 'dedicated', value: {self._want}}}")
            ]
        if self._flaw == "only-if-unset":
            self._condition("!has(object.spec.nodeSelector)")
        whole = json_patch("/spec/nodeSelector", f"{{'{self._key}': string({self._want})}}")
        if self._draw.chance(0.4):
            path = f"'/spec/nodeSelector/' + jsonpatch.escapeKey('{self._key}')"
            one_key = f"[JSONPatch{{op: 'add', path: {path}, value: {self._want}}}]"
            patch = whole["jsonPatch"]
            patch["expression"] = f"has(object.spec.nodeSelector) ? {one_key} : {patch['expression']}"
        return [whole]

    def _set_affinity(self):
        if self._flaw == "only-if-unset":
            self._condition(f"!{MAYBE_TERMS}.hasValue()")
        expression = f"{{'key': dyn('{self._key}'), 'operator': dyn('In'), 'values': dyn([{self._want}])}}"
        required = f"{{'nodeSelectorTerms': [{{'matchExpressions': [{expression}]}}]}}"
        return [json_patch("/spec/affinity", f"{{'nodeAffinity': {{'{REQUIRED}': {required}}}}}")]

    def _excuse(self):
        """An expression that is true of the requests that the wall lets by, if there are any."""
        draw = self._draw
        if self._flaw in EXEMPTIONS:
            expression, setting = exemption(draw, self._flaw, self._site.tag)
            self.exemptions.append(setting)
            if draw.chance(0.25):
                self._ban(expression)
            return expression
        if self._flaw == "trusts-controllers":
            return draw.choice(
                [
                    "request.userInfo.username.startsWith('system:serviceaccount:kube-system:')",
                    "'system:serviceaccounts:kube-system' in request.userInfo.groups",
                    "request.userInfo.username.startsWith('system:')",
                ]
            )
        harmless = [
            "request.namespace == 'kube-system'",
            "'system:masters' in request.userInfo.groups",
            f"request.userInfo.username == 'system:serviceaccount:{self._site.system}:deployer'",
        ]
        return draw.choice(harmless) if draw.chance(0.15) else None

    def _ban(self, expression):
        """A second policy, which keeps tenants from claiming the exemption."""
        self.traits.append("exemption banned")
        scope = {"namespaceSelector": {"matchExpressions": [requirement(NAME_LABEL, "In", *self._homes)]}}
        spec = {
            "matchConstraints": matching(["pods"], ["CREATE", "UPDATE"]) | scope,
            "validations": [{"expression": f"!({expression})"}],
        }
        self.objects += kube.policy_with_binding(VALIDATING, f"{self._name}-reserved", spec, {})

    def _assemble(self, kind, actions):
        draw, flaw, spec, binding = self._draw, self._flaw, self._spec, self._binding
        if excuse := self._excuse():
            if self._mutates or draw.chance(0.5):
                self._condition(f"!({excuse})")
            else:
                excuse = self._shared("exempt", excuse)
                actions = [f"{excuse} || ({each})" for each in actions]
        operations = draw.choice([["CREATE", "UPDATE"], ["CREATE", "UPDATE"], ["CREATE"]])
        if self._mutates or flaw == "create-only":
            operations = ["CREATE"]
        elif kind.endswith("-list"):
            operations = ["CREATE", "UPDATE"]
        spec["matchConstraints"] = matching(["pods"], operations)
        binding["matchResources"] = {}
        places = [spec["matchConstraints"], binding["matchResources"]]
        draw.choice(places)["namespaceSelector"] = self._scope
        if flaw == "opt-in-label":
            draw.choice(places)["objectSelector"] = {"matchLabels": {"example.com/gpu": "true"}}
        if flaw == "opt-out-label":
            draw.choice(places)["objectSelector"] = {"matchExpressions": [requirement(EXEMPT, "DoesNotExist")]}
            self.exemptions.append((["metadata", "labels", EXEMPT], "yes"))
        if flaw == "fails-open" or draw.chance(0.5):
            spec["failurePolicy"] = "Ignore" if flaw == "fails-open" else "Fail"
        if self._mutates:
            spec["mutations"] = actions
        else:
            spec["validations"] = [{"expression": each} for each in actions]
            sound = [["Deny"], ["Deny"], ["Deny", "Audit"]]
            binding["validationActions"] = draw.choice([["Audit"], ["Warn", "Audit"]] if flaw == "audit" else sound)
        spec = {key: value for key, value in spec.items() if value}
        pair = kube.policy_with_binding(MUTATING if self._mutates else VALIDATING, self._name, spec, binding)
        self.objects += pair[:1] if flaw == "unbound" else pair


CONTAINER = ["spec", "containers", 0]
# A check that has nothing to do with placement, and the field and value that a pod needs to pass it.
UNRELATED = {
    "owner-label": (
        "has(object.metadata.labels) && 'owner' in object.metadata.labels",
        (["metadata", "labels", "owner"], "me"),
    ),
    "stage-label": (
        "object.metadata.?labels.?stage.orValue('') in ['prod', 'lab']",
        (["metadata", "labels", "stage"], "lab"),
    ),
    "registry": (
        "object.spec.containers.all(c, c.image.startsWith('registry.corp.example/'))",
        ([*CONTAINER, "image"], "registry.corp.example/app:1"),
    ),
    "memory-limit": (
        "object.spec.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)",
        ([*CONTAINER, "resources", "limits", "memory"], "64Mi"),
    ),
    "read-only-root": (
        "object.spec.containers.all(c, c.?securityContext.?readOnlyRootFilesystem.orValue(false))",
        ([*CONTAINER, "securityContext", "readOnlyRootFilesystem"], True),
    ),
    "no-latest": ("object.spec.containers.all(c, c.image.contains(':') && !c.image.endsWith(':latest'))", None),
    "no-host-path": ("!has(object.spec.volumes) || object.spec.volumes.all(v, !has(v.hostPath))", None),
    "short-name": ("size(object.metadata.name) <= 50", None),
    "gpu-cap": (f"object.spec.containers.map(c, int(c.?resources.?limits[?'{GPU}'].orValue('0'))).sum() <= 2", None),
}


def unrelated_policy(name):
    spec = {
        "matchConstraints": matching(["pods"], ["CREATE", "UPDATE"]),
        "validations": [{"expression": UNRELATED[name][0]}],
    }
    return kube.policy_with_binding(VALIDATING, name, spec, {})


def frozen_namespaces(resources):
    """Keeps tenants from changing a Namespace's labels and annotations through these resources."""
    same = " && ".join(f"object.metadata.?{each} == oldObject.metadata.?{each}" for each in ("labels", "annotations"))
    spec = {
        "matchConstraints": matching(resources, ["UPDATE"]),
        "validations": [{"expression": f"'system:masters' in request.userInfo.groups || ({same})"}],
    }
    return kube.policy_with_binding(VALIDATING, "frozen-namespaces", spec, {})
