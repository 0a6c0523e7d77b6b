"""Tenants under admission policies."""

import json
from collections.abc import Iterator
from pathlib import Path

from inputs.dump import node, write_nodes

ADMISSION_POLICY = """\
apiVersion: admissionregistration.k8s.io/{version}
kind: {kind}AdmissionPolicy
metadata:
  name: {name}
spec:
  matchConstraints:
    resourceRules:
      - {{apiGroups: ["{group}"], apiVersions: [v1], operations: [{operations}], resources: [{resource}]}}
{body}
---
apiVersion: admissionregistration.k8s.io/{version}
kind: {kind}AdmissionPolicyBinding
metadata:
  name: {name}
spec:
  policyName: {name}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}}
"""

TENANT = """\
apiVersion: v1
kind: Namespace
metadata:
  name: {tenant}
  labels:
    example.com/pool: {pool}
    pod-security.kubernetes.io/enforce: {level}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: team
  namespace: {tenant}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {role}}}
subjects:
  - {{apiGroup: rbac.authorization.k8s.io, kind: Group, name: {tenant}}}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: gpus
  namespace: {tenant}
spec:
  hard:
    requests.nvidia.com/gpu: {gpus}
"""

HOME_POOL = "namespaceObject.metadata.labels['example.com/pool']"

EVERY_CONTAINER = "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, {})"

POD_CHECKS = {
    "own-pool": f"object.spec.?nodeSelector[?'pool'].orValue('') == {HOME_POOL}",
    "keyed-tolerations": "object.spec.tolerations.all(t, has(t.key))",
    "no-node-name": "request.operation != 'CREATE' || !has(object.spec.nodeName)",
    "no-system-priority": "!object.spec.?priorityClassName.orValue('').startsWith('system-')",
    "gpu-cap": "object.spec.containers.map(c, int(c.?resources.?limits[?'nvidia.com/gpu'].orValue('0'))).sum() <= 8",
    "app-label": "has(object.metadata.labels) && 'app' in object.metadata.labels",
    "short-name": "size(object.metadata.name) <= 63",
    "no-host-path": "!has(object.spec.volumes) || object.spec.volumes.all(v, !has(v.hostPath))",
    "no-host-network": "!object.spec.?hostNetwork.orValue(false)",
    "no-host-pid": "!has(object.spec.hostPID) || !object.spec.hostPID",
    "no-sysctls": "object.spec.?securityContext.?sysctls.orValue([]).size() == 0",
    "registry": EVERY_CONTAINER.format("c.image.startsWith('registry.example.com/')"),
    "no-latest": EVERY_CONTAINER.format("c.image.contains(':') && !c.image.endsWith(':latest')"),
    "memory-limit": EVERY_CONTAINER.format("has(c.resources.limits) && 'memory' in c.resources.limits"),
    "unprivileged": EVERY_CONTAINER.format("!c.?securityContext.?privileged.orValue(false)"),
    "no-added-capabilities": EVERY_CONTAINER.format("c.?securityContext.?capabilities.?add.orValue([]) == []"),
    "no-host-ports": EVERY_CONTAINER.format("c.?ports.orValue([]).all(p, !has(p.hostPort))"),
    "no-visible-devices": EVERY_CONTAINER.format("!c.?env.orValue([]).exists(e, e.name == 'NVIDIA_VISIBLE_DEVICES')"),
}

AUDITED_POD_CHECKS = {
    "probes": "object.spec.containers.all(c, has(c.readinessProbe))",
    "cost-centre": "object.metadata.?labels[?'cost-centre'].orValue('').matches('^[0-9]{4}$')",
    "read-only-root": EVERY_CONTAINER.format("c.?securityContext.?readOnlyRootFilesystem.orValue(false)"),
}

OTHER_CHECKS = {
    "replica-cap": ("apps", "deployments", "object.spec.replicas <= 50"),
    "rolling-updates": ("apps", "statefulsets", "object.spec.updateStrategy.type == 'RollingUpdate'"),
    "job-lifetime": ("batch", "jobs", "has(object.spec.ttlSecondsAfterFinished)"),
    "no-node-ports": ("", "services", "object.spec.type != 'NodePort'"),
    "storage-class": ("", "persistentvolumeclaims", "object.spec.?storageClassName.orValue('') in ['fast', 'bulk']"),
    "ingress-tls": ("networking.k8s.io", "ingresses", "has(object.spec.tls)"),
    "named-subjects": (
        "rbac.authorization.k8s.io",
        "rolebindings",
        "object.subjects.all(s, s.name != 'system:anonymous')",
    ),
}

POD_PATCHES = {
    "tolerate-own-pool": ("/spec/tolerations/-", f"Object.spec.tolerations{{key: 'dedicated', value: {HOME_POOL}}}"),
    "no-service-links": ("/spec/enableServiceLinks", "false"),
}


def admission_policies() -> Iterator[tuple[str, str]]:
    checks = {name: ("", "pods", check) for name, check in (POD_CHECKS | AUDITED_POD_CHECKS).items()} | OTHER_CHECKS
    for name, (group, resource, check) in checks.items():
        body = f"  validations:\n    - expression: {json.dumps(check)}"
        fields = {"version": "v1", "kind": "Validating", "operations": "CREATE, UPDATE"}
        text = ADMISSION_POLICY.format(name=name, group=group, resource=resource, body=body, **fields)
        yield name, f"{text}  validationActions: [{'Audit' if name in AUDITED_POD_CHECKS else 'Deny'}]\n"
    for name, (path, value) in POD_PATCHES.items():
        patch = json.dumps(f"[JSONPatch{{op: 'add', path: '{path}', value: {value}}}]")
        body = "  reinvocationPolicy: Never\n  mutations:\n"
        body += f"    - patchType: JSONPatch\n      jsonPatch:\n        expression: {patch}"
        fields = {"version": "v1beta1", "kind": "Mutating", "operations": "CREATE"}
        yield name, ADMISSION_POLICY.format(name=name, group="", resource="pods", body=body, **fields)


def admission(root: Path, tenants: int) -> None:
    (root / "policies").mkdir()
    (root / "tenants").mkdir()
    for name, text in admission_policies():
        (root / "policies" / f"{name}.yaml").write_text(text)
    lines = ["version: 1", "admission: []", "tenants:"]
    for index in range(tenants):
        tenant, domain = f"team{index:05}", index // 50
        lines.append(f"  {tenant}: {{namespaces: [{tenant}], domain: domain{domain}}}")
        level, role = "baseline" if index % 4 == 0 else "restricted", "admin" if index % 10 == 0 else "edit"
        text = TENANT.format(tenant=tenant, pool=f"pool{domain}", level=level, role=role, gpus=1 + index % 8)
        (root / "tenants" / f"{tenant}.yaml").write_text(text)
    lines.append("pools:")
    nodes = []
    for domain in range((tenants + 49) // 50):
        pool = f"pool{domain}"
        lines.append(f"  {pool}: {{labels: {{pool: {pool}}}, dedicated-to: [domain{domain}]}}")
        for index in range(5):
            nodes.append(node(f"{pool}-{index}", pool))
            nodes[-1]["spec"]["taints"].append({"effect": "NoSchedule", "key": "dedicated", "value": pool})
    write_nodes(root, nodes)
    (root / ".gpulint.yaml").write_text("\n".join(lines) + "\n")


def own_policies(root: Path, tenants: int) -> None:
    admission(root, tenants)
    for_all = root / "policies" / "own-pool.yaml"
    for index in range(tenants):
        tenant = f"team{index:05}"
        text = for_all.read_text().replace("own-pool", tenant).replace(HOME_POOL, f"'pool{index // 50}'")
        for_all.with_stem(tenant).write_text(text.replace("NotIn, values: [kube-system]", f"In, values: [{tenant}]"))
    for_all.unlink()
