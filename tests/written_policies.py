"""Admission policies and RBAC as people write them, for the tenant globex of `promised_site`.

Each function gives a list of objects. Arguments that are text are YAML.
"""

import yaml
from manifests import resource

IN_GLOBEX = "matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: globex}}}"
ANY_POD = "{any: [{resources: {kinds: [Pod]}}]}"


def made(version, kind, name, body, space=None):
    return [resource(version, kind, name, space, **body)]


def entries(text):
    return yaml.safe_load("{" + text + "}")


def pod_rules(*operations):
    return [{"apiGroups": [""], "apiVersions": ["v1"], "operations": list(operations), "resources": ["pods"]}]


def admission_policy(kind, spec, binding):
    version = "admissionregistration.k8s.io/v1"
    policy = made(version, f"{kind}AdmissionPolicy", "wall", {"spec": spec})
    return policy + made(version, f"{kind}AdmissionPolicyBinding", "wall", {"spec": {"policyName": "wall"} | binding})


def validation(expression):
    return {
        "matchConstraints": {"resourceRules": pod_rules("CREATE", "UPDATE")},
        "validations": [{"expression": expression}],
    }


def validating(expression, settings="", binding=IN_GLOBEX):
    actions = {"validationActions": ["Deny"]}
    return admission_policy("Validating", validation(expression) | entries(settings), actions | entries(binding))


def patching(expression, settings="", binding=IN_GLOBEX):
    mutations = [{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}]
    spec = {"matchConstraints": {"resourceRules": pod_rules("CREATE")}, "mutations": mutations}
    return admission_policy("Mutating", spec | entries(settings), entries(binding))


def kyverno(*rules, match="{any: [{resources: {kinds: [Pod], namespaces: [globex]}}]}", space=None):
    listed = [entries(f"name: rule{number}, match: {match}, {rule}") for number, rule in enumerate(rules)]
    spec = {"validationFailureAction": "Enforce", "rules": listed}
    return made("kyverno.io/v1", "Policy" if space else "ClusterPolicy", "pin", {"spec": spec}, space)


def kyverno_in_cel(expression):
    return made("policies.kyverno.io/v1", "ValidatingPolicy", "pin", {"spec": validation(expression)})


def exception(spec, group="kyverno.io", space="kyverno"):
    return made(f"{group}/v2", "PolicyException", "excuse", {"spec": entries(spec)}, space)


def kyverno_chart(values):
    spec = entries(f"chart: {{spec: {{chart: kyverno}}}}, values: {values}")
    return made("helm.toolkit.fluxcd.io/v2", "HelmRelease", "kyverno", {"spec": spec}, "kyverno")


def assigning(location, value, match="namespaces: [globex]", kind="Assign"):
    spec = {"match": entries(match), "location": location, "parameters": {"assign": {"value": value}}}
    if kind == "Assign":
        spec["applyTo"] = [{"groups": [""], "kinds": ["Pod"], "versions": ["v1"]}]
    return made("mutations.gatekeeper.sh/v1", kind, "pin", {"spec": spec})


def mutating_webhook(condition):
    conditions = [{"name": "asked", "expression": condition}]
    webhook = {"name": "inject.example.com", "rules": pod_rules("CREATE"), "matchConditions": conditions}
    return made("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "inject", {"webhooks": [webhook]})


def config_map(space, **data):
    return made("v1", "ConfigMap", "pools", {"data": data}, space)


def bound(role, subject="kind: Group, name: globex", space="globex", role_kind="ClusterRole"):
    """With no `space`, it holds across the cluster."""
    body = {"roleRef": {"kind": role_kind, "name": role}, "subjects": [entries(subject)]}
    return made("rbac.authorization.k8s.io/v1", "RoleBinding" if space else "ClusterRoleBinding", "extra", body, space)


def allowed(verb, plural, group="", names=(), **binding):
    rule = {"apiGroups": [group], "resources": [plural], "verbs": [verb], "resourceNames": list(names)}
    return made("rbac.authorization.k8s.io/v1", "ClusterRole", "extra", {"rules": [rule]}) + bound("extra", **binding)
