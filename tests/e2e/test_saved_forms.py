"""Files as editors and other systems save them give the same findings, or a message that names the cause."""

import re

from support import ROOT, Case, check, findings

POLICY = """\
version: 1
keys:
  slo: platform.example.com/slo-class
tenants:
  acme:
    namespaces:
      - acme
    trust: external
exceptions:
  - rule: missing-security-context
    tenant: initech
    reason: agreed with the platform team
"""
ACCOUNTS = """\
Cluster - 'c':Fairshare=1
Parent - 'root'
Account - 'acme':Description='acme':GrpTRES=gres/gpu=4
"""
SCRIPT = "#!/bin/sh\n#SBATCH --account=acme\n#SBATCH --gres=gpu:1\nsrun train\n"


def with_accents(text):
    return text + "# équipe de Zoë\n"


def doubled_indentation(text):
    """A list item's dash is widened too, so that its keys still line up."""
    return re.sub(r"(?m)^( *)(- )?", lambda match: match[1] * 2 + ("-   " if match[2] else ""), text)


PLAIN_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "accents": lambda text: with_accents(text).encode(),
    "latin-1": lambda text: with_accents(text).encode("latin-1"),
    "trailing blanks": lambda text: text.replace("\n", " \t \n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}
MARKED_FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16 with crlf": lambda text: ("\ufeff" + with_accents(text).replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
YAML_FORMS = {
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "doubled indentation": lambda text: doubled_indentation(text).encode(),
    "indented throughout": lambda text: re.sub(r"(?m)^(?!---)(?=.)", "  ", text).encode(),
}
SLURM_FORMS = {
    "tabs": lambda text: re.sub(r"(?m)^(?=\w)", "\t", text.replace(" ", "\t")).encode(),
    "lower-case keys": lambda text: re.sub(r"\w+=", lambda match: match[0].lower(), text).encode(),
}


def original_files():
    folder = ROOT / "fixtures/ten-faults"
    files = {str(path.relative_to(folder)): path.read_text() for path in folder.glob("*/**/*.*")}
    return files | {".gpulint.yaml": POLICY, "slurm/accounts.cfg": ACCOUNTS, "slurm/train.sbatch": SCRIPT}


def by_line(output):
    return [
        (section, each["rule"], each["fingerprint"], each["location"]["file"], each["location"]["line"])
        for section in ("findings", "suppressed")
        for each in output[section]
    ]


class SavedForms(Case):
    def setUp(self):
        self.files = original_files()
        self.expected = check(self.folder(self.files))
        self.assertEqual(self.expected["problems"], [])
        self.assertTrue(self.expected["suppressed"] and findings(self.expected, "slurm-devices-unconstrained"))

    def saved(self, pattern, form):
        changed = {name: form(text) for name, text in self.files.items() if re.search(pattern, name)}
        self.assertTrue(changed)
        return check(self.folder(self.files | changed))

    def assert_same_in(self, pattern, forms):
        for name, form in forms.items():
            with self.subTest(form=name):
                output = self.saved(pattern, form)
                self.assertEqual((output["problems"], output["skipped"]), ([], self.expected["skipped"]))
                self.assertEqual(by_line(output), by_line(self.expected))

    def test_manifests(self):
        self.assert_same_in(r"/.*\.yaml$", PLAIN_FORMS | MARKED_FORMS | YAML_FORMS)

    def test_the_policy(self):
        self.assert_same_in(r"^\.gpulint", PLAIN_FORMS | MARKED_FORMS | YAML_FORMS)

    def test_slurm_configuration(self):
        self.assert_same_in(r"\.conf$", PLAIN_FORMS | SLURM_FORMS)

    def test_account_dumps_and_batch_scripts(self):
        self.assert_same_in(r"\.(cfg|sbatch)$", PLAIN_FORMS)

    def test_a_slurm_file_with_a_byte_order_mark_is_read_but_slurm_would_refuse_it(self):
        for file in ("slurm/slurm.conf", "slurm/gres.conf", "slurm/cgroup.conf"):
            for name, form in MARKED_FORMS.items():
                with self.subTest(file=file, form=name):
                    output = self.saved(file, form)
                    self.assertEqual(by_line(output), by_line(self.expected))
                    self.assertEqual([each["file"] for each in output["problems"]], [file])
                    self.assertIn("byte order mark", output["problems"][0]["message"])
                    self.assertEqual(output["status"], 2)

    def test_tabs_cannot_indent_yaml_and_the_message_says_so(self):
        for file in ("tenants/acme/chat.yaml", ".gpulint.yaml"):
            with self.subTest(file=file):
                output = self.saved(file, lambda text: text.replace("\n  ", "\n\t").encode())
                self.assertEqual(output["problems"][0]["file"], file)
                self.assertIn("a tab cannot indent", output["problems"][0]["message"])

    def test_accents_reach_the_output_as_valid_text(self):
        for encoding, reason in {"utf-8": "Zoë", "utf-16": "Zoë", "latin-1": "Zo\ufffd"}.items():
            with self.subTest(encoding=encoding):
                policy = POLICY.replace("the platform team", "Zoë").encode(encoding)
                output = check(self.folder(self.files | {".gpulint.yaml": policy}))
                self.assertIn(reason, output["suppressed"][0]["reason"])
