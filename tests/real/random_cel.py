"""Seeded boolean CEL expressions over a pod, and pods to try them on.

An expression grows from templates, in which `<type>` stands for a smaller expression of that type. Kubernetes checks
types before it runs anything, so mistakes come in through `object`, whose fields have no declared type.
"""

import re

from manifests import GPU

from real.kube_objects import make
from real.random_cluster import Generator

LITERALS = {
    "bool": ["true", "false"],
    "int": ["0", "1", "1", "2", "3", "-1", "-7", "10", "0x10", "300", "9223372036854775807", "-9223372036854775808"],
    "index": ["0", "0", "1", "1", "2", "3", "-1", "40"],
    "uint": ["0u", "1u", "2u", "18446744073709551615u"],
    "double": ["0.0", "1.0", "0.5", "-2.5", "1e3", "2.0", "1e19"],
    "string": [
        *("''", "'a'", "'main'", "'chat'", '"Chat"', "'dedicated'", "'Exists'", "'/'", "'-'", "'1'", "'-12'", "'true'"),
        *("' a b '", "'a,b,,c'", "'é'", "'naïve'", r"'\u00e9\x41\101'", r"r'\d'", "'''it's'''", "'1.5'", f"'{GPU}'"),
    ],
    "key": ["'app'", "'tier'", "'pool'", "'example.com/team'", "'missing'"],
    "pattern": [
        "'^[a-z]+$'",
        "'[0-9]+'",
        r"'\\w+'",
        "'a|b'",
        "'^$'",
        "'(?i)CHAT'",
        "'^reg.*/'",
        "'a*'",
        "'.'",
        r"r'\.'",
    ],
    "amount": [
        "'1'",
        "'2'",
        "'0'",
        "'500m'",
        "'1.5'",
        "'1Gi'",
        "'1024Mi'",
        "'1G'",
        "'1e3'",
        "'1k'",
        "'-1'",
        "'1 Gi'",
        "'x'",
    ],
    "strings": ["['a', 'b']", "['main']", "['b', 'a', 'b']", "['chat', 'gold']", "['x'].filter(s, false)"],
    "ints": ["[1, 2, 3]", "[2]", "[3, 1, 1]", "[1].filter(n, false)"],
    "map": ["{'app': 'chat'}", "{'pool': 'red', 'tier': ''}"],
}

FIELDS = {
    "bool": [
        *(
            f"has(object.spec.{each})"
            for each in ("nodeName", "nodeSelector", "affinity", "initContainers", "nodename")
        ),
        *("has(object.metadata.labels.app)", "has(object.spec.securityContext.runAsUser)", "object.spec.hostNetwork"),
        *("object.spec.enableServiceLinks", "object.spec.?hostNetwork.orValue(false)", "has(object.spec.affinity.x)"),
    ],
    "int": [
        "object.spec.priority",
        "object.spec.terminationGracePeriodSeconds",
        "object.spec.securityContext.runAsUser",
    ],
    "string": [
        *("object.metadata.name", "object.metadata.namespace", "object.spec.nodeName", "object.metadata.labels.app"),
        *("object.spec.containers[0].image", "object.spec.containers[1].name", "object.spec.tolerations[0].key"),
        *("object.spec.?nodeName.orValue('')", "object['spec']['restartPolicy']"),
    ],
    "amount": [f"object.spec.containers[0].resources.limits['{each}']" for each in (GPU, "memory", "cpu")],
    "strings": [
        *("object.spec.containers.map(c, c.name)", "object.spec.containers[0].args"),
        *("object.spec.tolerations.map(t, t.key)", "object.spec.tolerations.map(t, has(t.key), t.key)"),
    ],
    "ints": ["object.spec.containers.map(c, size(c.name))", "object.spec.securityContext.supplementalGroups"],
    "map": ["object.metadata.labels", "object.spec.nodeSelector", "object.metadata.?annotations.orValue({})"],
    "optional": [
        *("object.spec.?nodeName", "object.metadata.?labels.?app", "object.spec.?nodeSelector.pool"),
        *(
            "object.spec.containers[?1].name",
            "object.spec.?affinity.?x.y",
            "optional.of('a')",
            "optional.ofNonZeroValue('')",
        ),
    ],
    "quantity": ["quantity('1')", "quantity('1Gi')", "quantity('250m')"],
    "any": [
        "object.metadata.name",
        "object.spec.priority",
        "object.spec.containers",
        "object.spec.missing",
        "dyn(null)",
    ],
}

ORDER = ["==", "!=", "<", "<=", ">", ">="]
MACROS = ["all", "exists", "exists_one"]
# kube-apiserver 1.34 panics on `[?x]` or `{?k: x}` if the type of `x` is not declared, so there it always is.
TEMPLATES = {
    "bool": [
        *["(<bool> && <bool>)", "(<bool> || <bool>)", "!(<bool>)"] * 4,
        *("(<bool> ? <bool> : <bool>)", "(<bool> || <bool> && <bool>)", "(<bool> == <bool>)", "bool(<string>)"),
        *(f"(<{kind}> {sign} <{kind}>)" for kind in ("int", "string") for sign in [*ORDER, "=="]),
        *(
            "(<double> < <double>)",
            "(<double> == <double>)",
            "(<int> < <double>)",
            "(<uint> >= <int>)",
            "(<uint> == <uint>)",
        ),
        *("(dyn(<int>) == <double>)", "(dyn(<uint>) == <int>)", "(<any> == <any>)", "(<any> > 0)", "(<any> != null)"),
        *("(type(<any>) == string)", "(type(<any>) == type(<any>))", "(<any> || <bool>)", "(<string> in <any>)"),
        *(
            "(<string> in <strings>)",
            "(<int> in <ints>)",
            "(<key> in <map>)",
            "(<strings> == <strings>)",
            "(<map> == <map>)",
        ),
        *(f"<string>.{each}(<string>)" for each in ("startsWith", "endsWith", "contains")),
        *("<string>.matches(<pattern>)", "matches(<string>, <pattern>)", "<string>.matches(<string> + '(')"),
        *(f"<strings>.{each}(s, <bool:s>)" for each in MACROS),
        *(f"<ints>.{each}(n, 6 / (n - 1) > <int>)" for each in MACROS),
        *(f"<map>.{each}(s, <bool:s>)" for each in MACROS),
        *(f"object.spec.tolerations.{each}(t, t.key == <string>)" for each in MACROS),
        *(f"object.spec.tolerations.{each}(t, t.?effect.orValue('') != 'NoExecute')" for each in MACROS),
        *("<map>.all(k, s, k != s && <bool:s>)", "<strings>.exists(i, s, i == <index> && <bool:s>)"),
        *("<ints>.existsOne(i, n, i < n)", "<optional>.hasValue()", "(<optional> == <optional>)"),
        *("(<optional> == optional.none())", "<ints>.isSorted()", "<strings>.isSorted()"),
        *(
            f"sets.{each}(<{kind}>, <{kind}>)"
            for each in ("contains", "equivalent", "intersects")
            for kind in ("strings", "ints")
        ),
        *("isQuantity(<amount>)", "isQuantity(<string>)", "<quantity>.isInteger()", "(<quantity> == <quantity>)"),
        *("<quantity>.isGreaterThan(<quantity>)", "<quantity>.isLessThan(<quantity>)"),
    ],
    "int": [
        *(f"(<int> {sign} <int>)" for sign in "+-*/%"),
        *("(<int> + <int> * <int>)", "-(<int>)", "(<bool> ? <int> : <int>)", "<ints>[<index>]"),
        *("size(<string>)", "<string>.size()", "size(<strings>)", "<map>.size()", "size(<any>)"),
        *(
            "int(<string>)",
            "int(<amount>)",
            "int(<double>)",
            "int(<uint>)",
            "<ints>.sum()",
            "<ints>.min()",
            "<ints>.max()",
        ),
        *("<string>.indexOf(<string>)", "<string>.lastIndexOf(<string>)", "<string>.indexOf(<string>, <index>)"),
        *("<strings>.indexOf(<string>)", "<ints>.lastIndexOf(<int>)"),
        *("<quantity>.asInteger()", "sign(<quantity>)", "<quantity>.compareTo(<quantity>)"),
    ],
    "uint": ["(<uint> + <uint>)", "(<uint> - <uint>)", "uint(<int>)"],
    "double": [
        "(<double> * <double>)",
        "(<double> / <double>)",
        "double(<int>)",
        "double(<string>)",
        "<quantity>.asApproximateFloat()",
    ],
    "string": [
        *(
            "(<string> + <string>)",
            "(<bool> ? <string> : <string>)",
            "string(<int>)",
            "string(<bool>)",
            "string(<any>)",
        ),
        *(f"<string>.{each}()" for each in ("lowerAscii", "upperAscii", "trim")),
        *("<string>.charAt(<index>)", "<string>.substring(<index>)", "<string>.substring(<index>, <index>)"),
        *(
            "<string>.replace(<string>, <string>)",
            "<string>.replace(<string>, <string>, <index>)",
            "<string>.find(<pattern>)",
        ),
        *("<strings>.join()", "<strings>.join(<string>)", "<strings>[<index>]", "<strings>.max()", "<map>[<key>]"),
        *("<optional>.orValue(<string>)", "<optional>.orValue(<string>)", "<optional>.value()"),
        *("'%s-%d'.format([<string>, <int>])", "strings.quote(<string>)"),
    ],
    "strings": [
        *("[string(<string>), string(<string>)]", "(<strings> + <strings>)", "[?optional.ofNonZeroValue(<string>)]"),
        *("<strings>.filter(s, <bool:s>)", "<strings>.map(s, <string:s>)", "<strings>.map(s, <bool:s>, <string:s>)"),
        *("<string>.split(<string>)", "<string>.split(<string>, <index>)"),
        *("<string>.findAll(<pattern>)", "<string>.findAll(<pattern>, <index>)"),
        "<strings>.transformList(i, s, s + string(i))",
    ],
    "ints": [
        *("[int(<int>), int(<int>)]", "(<ints> + <ints>)", "<ints>.map(n, n * <int>)", "<ints>.filter(n, n > <int>)"),
        *("<strings>.map(s, size(s))", "<ints>.transformList(i, n, i != 1, n + i)"),
    ],
    "map": [
        "{<key>: <string>}",
        "{?<key>: optional.ofNonZeroValue(<string>)}",
        "(<bool> ? <map> : <map>)",
        "<map>.transformMap(k, s, <string:s>)",
    ],
    "optional": [
        *("<map>[?<key>]", "<strings>[?<index>]", "optional.of(<string>)", "optional.ofNonZeroValue(<string>)"),
        *("<optional>.or(<optional>)", "<optional>.optMap(s, <string:s>)", "<optional>.optFlatMap(s, <map>[?s])"),
        *("<strings>.first()", "<strings>.last()"),
    ],
    "quantity": [
        *["quantity(<amount>)"] * 3,
        "<quantity>.add(<quantity>)",
        "<quantity>.sub(<quantity>)",
        "<quantity>.add(<index>)",
    ],
}
# `<bool:s>` may also use the string variable `s`.
HOLE = re.compile(r"<([a-z]+)(:s)?>")


class Expressions(Generator):
    def expression(self):
        return self._fill(self.choice(TEMPLATES["bool"]), self.choice([0, 1, 1, 2, 2, 3]), has_variable=False)

    def _fill(self, template, depth, has_variable):
        return HOLE.sub(lambda hole: self._of(hole[1], depth, has_variable or bool(hole[2])), template)

    def _of(self, kind, depth, has_variable):
        if has_variable and kind == "bool" and self.chance(0.6):
            return self._fill(
                self.choice(["(s == <string>)", "s.contains(<string>)", "(int(s) > 0)", "(s < <string>)"]), 0, True
            )
        if has_variable and kind == "string" and self.chance(0.5):
            return "s"
        if depth > 0 and kind in TEMPLATES and self.chance(0.7):
            return self._fill(self.choice(TEMPLATES[kind]), depth - 1, has_variable)
        if kind not in LITERALS or (kind in FIELDS and self.chance(0.35)):
            return self.choice(FIELDS[kind])
        return self.choice(LITERALS[kind])

    def subject(self):
        def container(name):
            limits = self.labels({GPU: ["1", "2", "0"], "memory": ["1Gi", "1536Mi", "1G"], "cpu": ["500m", "2"]}, 0.8)
            arguments = self.labels({"args": [["a", "b"], ["1", "x", "-12"], ["main"]]}, 0.8)
            image = self.choice(["registry.example.com/chat:1.0", "chat"])
            return {"name": name, "image": image, "resources": {"limits": limits}} | arguments

        spec = {
            "containers": [container(name) for name in ["main", "side-car"][: self.choice([1, 2, 2])]],
            "tolerations": [self.toleration() for _ in range(self.randint(0, 2))],
            "securityContext": self.labels({"runAsUser": [0, 1000], "supplementalGroups": [[1, 2], [3, 0]]}, 0.8),
        }
        spec |= self.labels(
            {"nodeName": ["red-1"], "nodeSelector": [{"pool": "red"}], "hostNetwork": [True, False]}, 0.7
        )
        metadata = {
            "labels": self.labels({"app": ["chat", "Chat"], "tier": ["gold", "", "1"], "example.com/team": ["a"]}, 0.8),
            "annotations": self.labels({"app": ["naïve"], "pool": [" a b "]}, 0.4),
        }
        return make("Pod", self.choice(["chat", "debug-1", "a"]), "default", metadata=metadata, spec=spec)


def scenario(seed, expressions, pods):
    draw = Expressions(seed)
    return {
        "pods": [draw.subject() for _ in range(pods)],
        "expressions": [draw.expression() for _ in range(expressions)],
    }
