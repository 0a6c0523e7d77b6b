"""What earlier releases offered and stored must still work. fixtures/released has a record of each."""

import json

from released import interface
from support import ROOT, Case, check

RELEASES = sorted(each.parent for each in ROOT.glob("fixtures/released/*/interface.json"))


class Released(Case):
    def setUp(self):
        self.assertTrue(RELEASES)

    def test_no_rule_flag_or_field_is_gone(self):
        for release in RELEASES:
            with self.subTest(release.name):
                offered = set(json.loads((release / "interface.json").read_text()))
                self.assertEqual(offered - interface(release), set())

    def test_a_stored_baseline_still_holds(self):
        for release in RELEASES:
            with self.subTest(release.name):
                items = json.loads((release / "baseline.json").read_text())["items"]
                accepted = {(each["rule"], each["object"]) for each in items}
                output = check(release / "platform", "--baseline", "../baseline.json")
                self.assertEqual(output["problems"], [])
                self.assertIn("baseline", {each["suppressed_by"] for each in output["suppressed"]})
                self.assertEqual({(each["rule"], each["object"]) for each in output["findings"]} & accepted, set())
