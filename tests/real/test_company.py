"""fixtures/company is a platform in Terraform, Argo CD and Helm. Its gate must stop each change that weakens it."""

import json

import yaml
from git_repository import Repository, commit, git
from support import ROOT, check, findings, gpulint, model, needs_programs

COMPANY = ROOT / "fixtures" / "company"
FILES = {
    str(path.relative_to(COMPANY / "repo")): path.read_text() for path in COMPANY.glob("repo/**/*") if path.is_file()
}
OVERLAY = "platform/overlays/prod/"

# A file, some text in it, and what takes its place.
WEAKENING_EDITS = {
    "a policy is no longer named": (OVERLAY + "kustomization.yaml", ", reserve-dedicated-pools.yaml", ""),
    "the pin is for someone else": (OVERLAY + "pin-external-tenants.yaml", "[meridian]", "[other]"),
    "the overlay goes to staging alone": ("argocd/apps/platform.yaml", '{gpu: "true"}', "{env: staging}"),
    "rendering is switched off": (".gpulint.yaml", "render: true", "render: false"),
}


def crossings(folder):
    """The verdicts between the customer and the other pools, and between the others and the customer's pool."""
    clusters = json.loads(gpulint("prove", "--format", "json", cwd=folder).stdout)["clusters"]
    (prod,) = [each for each in clusters if each["name"] == "ml-prod"]
    return [each["verdict"] for each in prod["reach"] if (each["tenant"] == "meridian") != (each["pool"] == "meridian")]


def stopping_rules(folder):
    output = check(folder, "--since", "main")
    return {each["rule"] for each in output["findings"] if each["severity"] != "note"} - {"unread-change"}


@needs_programs("git", "helm")
class Company(Repository):
    def test_it_is_read_whole(self):
        folder = COMPANY / "repo"
        output = check(folder)
        self.assertEqual((output["problems"], output["skipped"]), ([], []))
        self.assertEqual(findings(output, "vulnerable-gpu-stack")[0]["location"]["file"], "argocd/apps/addons.yaml")
        self.assertEqual(
            findings(output, "missing-pod-security")[0]["location"]["file"], "tenants/prod/foundation/tenant.yaml"
        )
        sizes = {each["name"]: (len(each["pools"]), len(each["tenants"])) for each in model(folder)["clusters"]}
        self.assertEqual((sorted(sizes), sizes["ml-prod"]), (["ml-prod", "ml-staging"], (4, 6)))

    def test_the_customer_is_proven_to_be_alone(self):
        self.assertEqual(crossings(COMPANY / "repo"), ["closed"] * 8)

    def test_each_patch_is_stopped_or_let_by(self):
        folder = self.branch(FILES)
        patches = sorted(COMPANY.glob("*/*.patch"))
        self.assertIn("weakening", {patch.parent.name for patch in patches})
        for patch in patches:
            with self.subTest(patch.name):
                git(folder, "reset", "--hard", "main")
                git(folder, "apply", patch)
                commit(folder, {})
                if patch.parent.name == "weakening":
                    self.assertTrue(stopping_rules(folder))
                else:
                    self.assertEqual(check(folder, "--since", "main")["status"], 0)

    def test_each_weakening_edit_is_stopped(self):
        folder = self.branch(FILES)
        for title, (name, old, new) in WEAKENING_EDITS.items():
            with self.subTest(title):
                self.assertIn(old, FILES[name])
                commit(folder, FILES | {name: FILES[name].replace(old, new)})
                self.assertTrue(stopping_rules(folder))

    def test_init_leaves_only_trust_domain_and_class(self):
        folder = self.folder({name: text for name, text in FILES.items() if name != ".gpulint.yaml"})
        self.assertEqual(gpulint("init", cwd=folder).returncode, 0)
        draft = yaml.safe_load((folder / ".gpulint.yaml").read_text())
        for name, said in yaml.safe_load(FILES[".gpulint.yaml"])["tenants"].items():
            draft["tenants"][name].update(said)
        (folder / ".gpulint.yaml").write_text(yaml.safe_dump(draft))

        def said(output):
            return sorted(
                (each["rule"], each["object"], each["severity"], each["message"]) for each in output["findings"]
            )

        self.assertEqual(said(check(folder)), said(check(COMPANY / "repo")))
        self.assertEqual(crossings(folder), ["closed"] * 8)
