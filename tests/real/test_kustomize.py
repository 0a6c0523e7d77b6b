"""gpulint's own Kustomize against the real one."""

import unittest

from support import ROOT, SHARED, Case, needs_programs, needs_shared

from real.compare_kustomize import PRINT_OBJECTS, compare_tree
from real.comparison import Tally


@needs_programs("kustomize")
@unittest.skipUnless(PRINT_OBJECTS.exists(), "print_objects is not built")
class Kustomize(Case):
    def compared(self, root):
        tally = Tally()
        compare_tree(root, tally)
        self.assertEqual(tally.differences, [])
        return tally.counts

    def test_every_fixture_builds_to_the_same_objects(self):
        fixtures = ROOT / "fixtures" / "kustomize"
        self.assertEqual(self.compared(fixtures)["kustomizations"], sum(path.is_dir() for path in fixtures.iterdir()))

    @needs_shared("corpus/kubernetes")
    def test_public_repositories_build_to_the_same_objects(self):
        self.assertGreater(self.compared(SHARED / "corpus" / "kubernetes")["objects"], 0)

    def test_what_kustomize_refuses_is_not_passed_in_silence(self):
        broken = {
            "missing-base": "resources: [../nowhere]",
            "cycle-a": "resources: [../cycle-b]",
            "cycle-b": "resources: [../cycle-a]",
            "no-target": "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: absent}}'}]",
            "bad-pointer": "resources: [../pod.yaml]\n"
            "patches: [{target: {kind: Pod}, patch: '- {op: remove, path: /spec/absent}'}]",
            "nothing-to-merge": "configMapGenerator: [{name: absent, behavior: merge, literals: [a=b]}]",
            "no-source": "resources: [../pod.yaml]\n"
            "replacements: [{source: {kind: Job}, targets: [{select: {kind: Pod}}]}]",
        }
        files = {f"{name}/kustomization.yaml": text for name, text in broken.items()}
        files["pod.yaml"] = "{apiVersion: v1, kind: Pod, metadata: {name: chat}, spec: {}}"
        self.assertEqual(self.compared(self.folder(files)), {"kustomizations that Kustomize refuses": len(broken)})
