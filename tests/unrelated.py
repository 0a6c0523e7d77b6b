"""Files that have nothing to do with GPUs, for the tests that they change no answer."""

LARGE_CRD = {
    "zz-crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: padding}\n"
    + f"# {'-' * 100}\n" * 2600
}

SMALL_FILES = {
    "00-settings.yaml": """apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: acme}
data: {app.yaml: "colour: blue", level: debug}
---
apiVersion: v1
kind: Secret
metadata: {name: greeting, namespace: globex}
stringData: {text: hello}
""",
    "docs/mkdocs.yml": "site_name: Handbook\nnav: [{Home: index.md}]\n",
    "web/package.json": '{"name": "web", "version": "1.0.0", "dependencies": {"left-pad": "1.3.0"}}\n',
    "web/colours.json": '["red", "green"]\n',
}
