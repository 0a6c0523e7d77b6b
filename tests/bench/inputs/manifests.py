"""Repositories of plain manifests."""

import random
from pathlib import Path

from inputs.dump import node, write_nodes

WORDS = "the field selects which object a controller must update when its owner changes and defaults to empty".split()

CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {name}s.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: {kind}
    plural: {name}s
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
"""

FIELD = """\
            field{number}:
              description: |-
                {first}
                {second}
              properties:
                name:
                  maxLength: 253
                  type: string
              type: object
"""

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  namespace: {tenant}
spec:
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
        team: {tenant}
    spec:
      containers:
        - name: server
          image: registry.example.com/{name}:1.0
          resources:
            limits:
              memory: 16Gi
              {resource}: 1
"""

SHARED_POOL_PLACEMENT = """\
          securityContext:
            runAsNonRoot: true
            seccompProfile: {{type: RuntimeDefault}}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {{drop: [ALL]}}
      tolerations:
        - {{key: nvidia.com/gpu, operator: Exists}}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{app: server}}
            - topologyKey: kubernetes.io/hostname
              namespaceSelector: {{}}
              labelSelector:
                matchLabels: {{team: {tenant}}}
"""

SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: {name}
  namespace: {tenant}
spec:
  selector:
    app: {name}
  ports:
    - port: 80
      targetPort: 8000
"""

ROLE = """\
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {name}
  namespace: {tenant}
rules:
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch]
"""

CONFIG_MAP = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
  namespace: {tenant}
data:
  settings.yaml: |
"""


def typical(root: Path, files: int) -> None:
    chance = random.Random(1)

    def sentence() -> str:
        return " ".join(chance.choices(WORDS, k=14))

    for index in range(files):
        names = {"name": f"app{index}", "tenant": f"team{index // 100}"}
        if index % 100 == 0:
            text = DEPLOYMENT.format(resource="nvidia.com/gpu", **names)
        elif index % 10 == 1:
            fields = (FIELD.format(number=n, first=sentence(), second=sentence()) for n in range(385))
            text = CRD.format(kind=f"App{index}", **names) + "".join(fields)
        elif index % 10 < 4:
            text = CONFIG_MAP.format(**names) + "".join(f"    key{n}: {sentence()}\n" for n in range(85))
        else:
            text = "---\n".join(each.format(resource="cpu", **names) for each in (DEPLOYMENT, SERVICE, ROLE))
        folder = root / names["tenant"] / f"part{index // 10 % 10}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"app{index}.yaml").write_text(text)


def clutter(root: Path, files: int) -> None:
    chance = random.Random(1)
    suffixes = ["py", "go", "md", "ts", "txt", "sh", "html", "png", "cfg", "sql"]
    for index in range(files):
        folder = root / f"part{index // 100}"
        folder.mkdir(exist_ok=True)
        lines = (" ".join(chance.choices(WORDS, k=10)) for _ in range(40))
        (folder / f"file{index}.{suffixes[index % len(suffixes)]}").write_text("\n".join(lines))
    (root / "app.yaml").write_text(DEPLOYMENT.format(name="app", tenant="team", resource="nvidia.com/gpu"))


def shared_pool(root: Path, tenants: int) -> None:
    nodes = [node(f"node{index}", "shared") for index in range(tenants // 10)]
    write_nodes(root, nodes)
    for index in range(tenants):
        names = {"name": "server", "tenant": f"team{index:05}", "resource": "nvidia.com/gpu"}
        (root / f"team{index:05}.yaml").write_text((DEPLOYMENT + SHARED_POOL_PLACEMENT).format(**names))


def pairs(root: Path, tenants: int) -> None:
    nodes = [node(f"node{index}", "shared") for index in range((tenants + 1) // 2)]
    for index, each in enumerate(nodes):
        each["metadata"]["labels"]["pair"] = f"pair{index}"
    write_nodes(root, nodes)
    for index in range(tenants):
        names = {"name": "server", "tenant": f"team{index:05}", "resource": "nvidia.com/gpu"}
        selector = f"      nodeSelector: {{pair: pair{index // 2}}}\n"
        (root / f"team{index:05}.yaml").write_text((DEPLOYMENT + SHARED_POOL_PLACEMENT).format(**names) + selector)
