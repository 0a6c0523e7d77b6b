"""A reassuring answer must hold, and every command must give the same one. Tried on seeded random platforms.

A failure names its platform, such as `kubernetes(7)`: that call in tests/random_platform.py makes it again.
"""

import itertools
import json
import re
from collections import Counter

from audit_json import walls
from intruders import intruders
from manifests import as_dump
from random_platform import TENANTS, kubernetes, platforms
from support import Case, check, gpulint, model, write
from unrelated import LARGE_CRD, SMALL_FILES

DATE = ("--date", "2026-09-01")
WEAKEST_FIRST = ["unmanaged", "fractional", "time-slicing", "mps", "vgpu", "mig", "node", "vm"]
# The rules that must report each soft wall.
REPORTED_BY = {
    "unmanaged": ["privileged-gpu-workload", "gpu-access-without-request", "slurm-devices-unconstrained"],
    "fractional": ["fractional-gpu-across-tenants"],
    "time-slicing": ["time-slicing-across-tenants"],
    "mps": ["mps-across-tenants"],
}
# The strongest wall that each rule can find fault with.
STRONGEST_WALL = {
    "fractional-gpu-across-tenants": "fractional",
    "time-slicing-across-tenants": "time-slicing",
    "mps-across-tenants": "mps",
    "shared-kernel-across-tenants": "vm",
}
# What `why` says that two tenants can share.
SHARED_THINGS = {
    "unmanaged": "past the scheduler",
    "fractional": "fraction",
    "time-slicing": "time-slic",
    "mps": "MPS",
    "vgpu": "vGPU",
    "mig": "MIG",
    "node": "node|machine",
}


def audit(folder, *arguments):
    done = gpulint("report", "--format", "json", *DATE, *arguments, cwd=folder)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert not report["scope"]["problems"] and not report["scope"]["skipped"], report["scope"]
    return report


def enforced_pairs(report):
    """Only of declared tenants: who stands in for Slurm's other accounts depends on the scripts."""
    return [pair for pair, wall in walls(report).items() if wall["wall"] == "enforced" and set(pair) <= set(TENANTS)]


def soft_walls(report):
    return {
        pair: wall["wall"]
        for pair, wall in walls(report).items()
        if wall["wall"] in REPORTED_BY and wall["confidence"] != "possible" and not wall["same_domain"]
    }


def wall_in(why):
    """The wall and the confidence in the text of `why`."""
    if separation := re.search(r"separation: (\w+)", why):
        return separation[1], None
    shared = why.splitlines()[0].partition(" share ")[2]
    wall = next(wall for wall, words in SHARED_THINGS.items() if re.search(words, shared))
    return wall, re.search(r"confidence: (\w+)", why)[1]


def pools_of(tenant, cluster):
    return {pool for each in cluster["workloads"] if each["tenant"] == tenant for pool in each["pools"]}


class EnforcedWalls(Case):
    def test_no_written_pod_weakens_one(self):
        tried = Counter()
        for platform in platforms(40, 14):
            pairs = enforced_pairs(audit(self.folder(platform.files())))
            tried["slurm" if platform.slurm_files else "kubernetes"] += len(pairs)
            if not pairs:
                continue
            for way, files in intruders(platform).items():
                with self.subTest(platform.name, way=way):
                    after = walls(audit(self.folder(platform.files() | files)))
                    self.assertEqual([after[pair] for pair in pairs if after[pair]["wall"] != "enforced"], [])
        self.assertGreaterEqual(tried["kubernetes"], 12)
        self.assertGreaterEqual(tried["slurm"], 6)


class SoftWalls(Case):
    def with_soft_walls(self):
        """Each platform that has a settled soft wall between two domains, with its folder and its audit."""
        seen = set()
        for platform in platforms(60, 20):
            folder = self.folder(platform.files())
            report = audit(folder)
            seen.update(soft_walls(report).values())
            if soft_walls(report):
                yield platform, folder, report
        self.assertEqual(seen, set(REPORTED_BY), "the seeds must give every soft wall")

    def test_each_is_a_finding_and_the_audit_does_not_pass(self):
        for platform, folder, report in self.with_soft_walls():
            found = [each for each in check(folder, *DATE)["findings"] if each["severity"] != "note"]
            for pair, wall in soft_walls(report).items():
                with self.subTest(platform.name, pair=pair, wall=wall):
                    # Whoever goes past the scheduler is at fault, whoever the neighbour is.
                    about = [each for each in found if wall == "unmanaged" or set(pair) <= set(each["tenants"])]
                    self.assertTrue({each["rule"] for each in about} & set(REPORTED_BY[wall]))
                    self.assertNotEqual(report["verdict"]["conclusion"], "pass")

    def test_silencing_the_rules_earns_no_pass(self):
        for platform, folder, report in self.with_soft_walls():
            # The other faults are lowered too, or they would fail the audit by themselves.
            lowered = {rule["id"]: "note" for rule in report["rules"] if rule["failures"]}
            reporting = [rule for wall in soft_walls(report).values() for rule in REPORTED_BY[wall]]
            for level in ("note", "off"):
                with self.subTest(platform.name, level=level):
                    write(folder, platform.files(rules=lowered | dict.fromkeys(reporting, level)))
                    silenced = audit(folder)
                    self.assertEqual(soft_walls(silenced), soft_walls(report))
                    self.assertNotEqual(silenced["verdict"]["conclusion"], "pass")


class Commands(Case):
    def audits(self):
        for platform in platforms(30, 20):
            folder = self.folder(platform.files())
            yield platform.name, folder, audit(folder)

    def test_why_gives_the_wall_of_the_audit(self):
        seen = set()
        for name, folder, report in self.audits():
            named = {each["name"] for each in report["clusters"][0]["tenants"] if not each["stand_in"]}
            for pair, wall in walls(report).items():
                if set(pair) <= named:
                    with self.subTest(name, pair=pair):
                        seen.add(wall["wall"])
                        expected = ("node" if wall["wall"] == "vm" else wall["wall"], wall["confidence"])
                        self.assertEqual(wall_in(gpulint("why", *pair, cwd=folder).stdout), expected)
        self.assertLessEqual({"unmanaged", "mps", "mig", "node", "voluntary", "enforced"}, seen)

    def test_a_cross_tenant_finding_names_only_tenants_with_so_weak_a_wall(self):
        seen = set()
        for name, folder, report in self.audits():
            for finding in check(folder, *DATE)["findings"]:
                if finding["rule"] not in STRONGEST_WALL or finding["confidence"] == "possible":
                    continue
                seen.add(finding["rule"])
                allowed = WEAKEST_FIRST[: WEAKEST_FIRST.index(STRONGEST_WALL[finding["rule"]]) + 1]
                weak = {frozenset(pair) for pair, wall in walls(report).items() if wall["wall"] in allowed}
                tenants = set(finding["tenants"])
                with self.subTest(name, rule=finding["rule"], object=finding["object"]):
                    # The owner meets each of the others, who need not meet one another.
                    self.assertTrue(any(all({one, other} in weak for other in tenants - {one}) for one in tenants))
        self.assertEqual(seen, set(STRONGEST_WALL))

    def test_the_failures_of_the_audit_are_the_findings_of_check(self):
        def brief(rule, finding):
            return rule, finding["object"], finding["severity"], finding["confidence"], finding["fingerprint"]

        failures = 0
        for name, folder, report in self.audits():
            found = [brief(each["rule"], each) for each in check(folder, *DATE)["findings"]]
            notes = [each for each in found if each[2] == "note"]
            for lists, expected in ((["failures"], set(found) - set(notes)), (["remarks", "possible"], set(notes))):
                with self.subTest(name, lists=lists):
                    parts = itertools.product(report["rules"], lists)
                    listed = {brief(rule["id"], each) for rule, key in parts for each in rule[key]}
                    self.assertEqual(listed, expected)
            failures += len(found) - len(notes)
        self.assertGreater(failures, 50)

    def test_model_has_a_tenant_on_the_pools_that_the_audit_shows_it_reaching(self):
        arrivals = 0
        for name, folder, report in self.audits():
            (audited,), (modelled,) = report["clusters"], model(folder)["clusters"]
            stand_ins = {each["name"] for each in audited["tenants"] if each["stand_in"]}
            for row in audited["reach"]:
                pools = zip(audited["pools"], row["pools"], strict=True)
                reached = {pool["name"] for pool, each in pools if each["access"] in ("gpu", "node")}
                arrivals += len(reached)
                for tenant in sorted(set(row["tenants"]) - stand_ins):
                    with self.subTest(name, tenant=tenant):
                        self.assertEqual(pools_of(tenant, modelled), reached)
        self.assertGreater(arrivals, 50)

    def test_an_enforced_wall_leaves_no_common_pool_in_model(self):
        apart = 0
        for name, folder, report in self.audits():
            (cluster,) = model(folder)["clusters"]
            # An exclusive Slurm partition gives two tenants the same nodes, at different times.
            if any(each["exclusive"] != "none" for each in cluster.get("partitions", [])):
                continue
            for one, other in enforced_pairs(report):
                apart += 1
                with self.subTest(name, pair=[one, other]):
                    self.assertEqual(pools_of(one, cluster) & pools_of(other, cluster), set())
        self.assertGreater(apart, 10)


class UnrelatedInput(Case):
    def answers(self, folder, *arguments):
        checked = check(folder, *DATE, *arguments)
        return {
            **{key: checked[key] for key in ("status", "findings", "suppressed", "problems", "skipped")},
            "model": model(folder, *arguments)["clusters"],
            "audit": audit(folder, *arguments)["clusters"],
        }

    def assert_changes_nothing(self, name, files, additions):
        expected = self.answers(self.folder(files))
        self.assertTrue(expected["model"][0]["pools"])
        for (what, added), arguments in itertools.product(additions.items(), ([], ["--no-screen"])):
            with self.subTest(name, added=what, arguments=arguments):
                # Either copy of a dump may be the one that is cited.
                text = json.dumps(self.answers(self.folder(files | added), *arguments)).replace("dump-2.", "dump.")
                for key, answer in json.loads(text).items():
                    self.assertEqual(answer, expected[key], key)

    def test_other_files_change_nothing(self):
        additions = {"small files": SMALL_FILES, "a large CRD": LARGE_CRD}
        for platform in platforms(12, 2):
            self.assert_changes_nothing(platform.name, platform.files(), additions)

    def test_a_second_copy_of_a_live_dump_changes_nothing(self):
        for platform in map(kubernetes, range(10)):
            dump = json.dumps(as_dump(platform.objects), indent=1)
            files = {"dump.json": dump, ".gpulint.yaml": platform.files()[".gpulint.yaml"]}
            self.assert_changes_nothing(platform.name, files, {"a copy": {"dump-2.json": dump}})
