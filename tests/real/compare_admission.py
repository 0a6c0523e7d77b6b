"""Compares the verdicts of `gpulint prove`, and the policies of `gpulint guard`, with the real kube-apiserver."""

import itertools
import json
import shutil
import sys
import tempfile
from pathlib import Path

import yaml
from support import gpulint, write

from real import random_walls
from real.admission_server import FLAGS
from real.comparison import Tally, ask_control_plane, command_line, remembered
from real.random_cluster import PLUGINS

GUARD_EVERY = 4
COUNTS = ["open", "closed", "unknown", "false open", "false closed"]


class Failed(Exception):
    """gpulint gave no answer that can be compared."""


def output_of(folder, *arguments):
    done = gpulint(*arguments, cwd=folder)
    if done.returncode not in (0, 1):
        raise Failed(f"gpulint {arguments[0]} exits with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def ask_gpulint(platform, folder, with_guard):
    write(folder, random_walls.files(platform))
    (cluster,) = json.loads(output_of(folder, "prove", "--format", "json"))["clusters"]
    keys = ("tenant", "pool", "promised", "verdict", "way", "witness")
    reach = [{key: entry.get(key) for key in keys} for entry in cluster["reach"]]
    pairs = sorted((entry["tenant"], entry["pool"]) for entry in reach)
    if pairs != sorted(itertools.product(platform["tenants"], platform["pools"])):
        raise Failed(f"not one verdict for each tenant and pool: {pairs}")
    if any(entry["verdict"] == "open" and not entry["witness"] for entry in reach):
        raise Failed("an open verdict has no witness")
    case = {"platform": platform, "reach": reach}
    if with_guard:
        case["guard"] = list(filter(None, yaml.safe_load_all(output_of(folder, "guard"))))
    return case


def verdict_differences(case, result, counts):
    counts["dry runs of the search"] += sum(each["dry_runs"] for each in result["tenants"].values())
    for entry in case["reach"]:
        outcome = result["tenants"][entry["tenant"]]["pools"][entry["pool"]]
        subject = f"{entry['tenant']} on {entry['pool']}"
        counts[entry["verdict"]] += 1
        if outcome.get("failure"):
            counts["false open"] += 1
            yield f"false open, {subject} by {entry['way']}: {outcome['failure']}\n  {json.dumps(entry['witness'])}"
        if outcome.get("way"):
            counts["false closed"] += 1
            yield f"false closed, {subject}:\n  {json.dumps(outcome['way'])}"


def guard_differences(case, result, counts):
    counts["guards"] += 1
    if "guard_error" in result:
        yield f"the server refuses the guard: {result['guard_error']}"
        return
    for entry in case["reach"]:
        tenant = result["tenants"][entry["tenant"]]
        outcome, subject = tenant["pools"][entry["pool"]], f"{entry['tenant']} on {entry['pool']}"
        if "guarded_failure" in outcome and not outcome["failure"]:
            counts["witnesses put to a guard"] += 1
            if not outcome["guarded_failure"]:
                yield f"the guard lets the witness through, {subject}:\n  {json.dumps(entry['witness'])}"
        if outcome.get("guarded_way"):
            yield f"the guard leaves a way, {subject}:\n  {json.dumps(outcome['guarded_way'])}"
        is_home = entry["pool"] == case["platform"]["tenants"][entry["tenant"]]["home"]
        if is_home and not tenant["own_pod_failure"]:
            counts["well-placed pods put to a guard"] += 1
            if tenant["guarded_own_pod_failure"]:
                yield f"the guard stops a well-placed pod, {subject}: {tenant['guarded_own_pod_failure']}"


def compare(seeds, guard_seeds, plugins, folder, tally, cache=None):
    """Writes each platform to a folder named by its tag, and returns the tags of those with a difference."""
    tally.counts.update(dict.fromkeys(COUNTS, 0))
    cases, differing = [], set()

    def note(tag, difference):
        differing.add(tag)
        tally.differences.append(f"seed {tag[1:]}, folder {tag}: {difference}")

    for seed, bare in [(each, False) for each in seeds] + [(each, True) for each in guard_seeds]:
        platform = random_walls.platform(seed, plugins, bare)
        try:
            cases.append(ask_gpulint(platform, folder / platform["tag"], with_guard=bare))
        except Failed as failure:
            note(platform["tag"], failure)
    if not cases:
        return differing
    results = remembered(cache, cases, lambda: ask_control_plane("admission_oracle", cases, plugins, FLAGS))
    for case, result in zip(cases, results):
        differences = list(verdict_differences(case, result, tally.counts))
        if "guard" in case:
            differences += guard_differences(case, result, tally.counts)
        for difference in differences:
            note(case["platform"]["tag"], difference)
    return differing


def has_too_many_unknown(counts):
    return 10 * counts["unknown"] > counts["open"] + counts["closed"] + counts["unknown"]


def remove_all_but(names, folder):
    for path in list(folder.iterdir()):
        if path.name not in names:
            shutil.rmtree(path)
    if not names:
        folder.rmdir()


def main():
    parser = command_line(__doc__, rounds=112)
    parser.add_argument("--without", action="append", default=[], choices=PLUGINS, help="leave an admission plugin off")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.rounds)
    plugins = [each for each in PLUGINS if each not in options.without]
    folder = options.keep or Path(tempfile.mkdtemp(prefix="gpulint-admission-"))
    tally = Tally()
    differing = compare(
        seeds, [each for each in seeds if each % GUARD_EVERY == 0], plugins, folder, tally, options.cache
    )
    if not options.keep:
        remove_all_but(differing, folder)
    if differing:
        print(f"The platforms that differ are in {folder}")
    if has_too_many_unknown(tally.counts):
        tally.differences.append("more than one verdict in ten is unknown")
    return tally.report()


if __name__ == "__main__":
    sys.exit(main())
