"""Builds Kubernetes objects, and says where the API keeps them."""

from manifests import resource

ADMISSION = "admissionregistration.k8s.io"
RBAC = "rbac.authorization.k8s.io"
VALIDATING = "ValidatingAdmissionPolicy"
MUTATING = "MutatingAdmissionPolicy"
NAME_LABEL = "kubernetes.io/metadata.name"
VERSIONS = {
    **dict.fromkeys([VALIDATING, f"{VALIDATING}Binding"], f"{ADMISSION}/v1"),
    **dict.fromkeys([MUTATING, f"{MUTATING}Binding"], f"{ADMISSION}/v1beta1"),
    **dict.fromkeys(["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"], f"{RBAC}/v1"),
    **dict.fromkeys(["DaemonSet", "ReplicaSet"], "apps/v1"),
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
    "SubjectAccessReview": "authorization.k8s.io/v1",
}


def make(kind, name, namespace=None, /, metadata=None, **fields):
    return resource(VERSIONS.get(kind, "v1"), kind, name, namespace, metadata, **fields)


def plural_of(noun):
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith("s") else "s")


def collection_of(item):
    root = "/api" if item["apiVersion"] == "v1" else "/apis"
    namespace = item["metadata"].get("namespace")
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root}/{item['apiVersion']}{scope}/{plural_of(item['kind'].lower())}"


def path_of(item):
    return f"{collection_of(item)}/{item['metadata']['name']}"


def requirement(key, operator, *values):
    return {"key": key, "operator": operator} | ({"values": list(values)} if values else {})


def matching(resources, operations=("CREATE",), group=""):
    rule = {"apiGroups": [group], "apiVersions": ["v1"], "operations": list(operations), "resources": list(resources)}
    return {"resourceRules": [rule]}


def policy_with_binding(kind, name, spec, binding):
    """A validating one refuses, unless `binding` says otherwise."""
    if kind == VALIDATING:
        binding = {"validationActions": ["Deny"]} | binding
    else:
        spec = {"reinvocationPolicy": "Never"} | spec
    return [make(kind, name, spec=spec), make(f"{kind}Binding", name, spec={"policyName": name} | binding)]


def json_patch(path, value):
    """A mutation that adds the value of a CEL expression."""
    expression = f"[JSONPatch{{op: 'add', path: '{path}', value: {value}}}]"
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}


def restricted_pod(name, namespace):
    """It passes every level of Pod Security."""
    container = {
        "name": "main",
        "image": "app:1",
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    context = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    return make("Pod", name, namespace, spec={"securityContext": context, "containers": [container]})
