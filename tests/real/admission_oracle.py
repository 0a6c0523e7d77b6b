"""Puts gpulint's verdicts to the real kube-apiserver. Runs under with-control-plane: cases in, outcomes out, as JSON.

A case has a `platform` and its `reach`, and may have a `guard`: objects to add once the verdicts are tried.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

from manifests import GPU

from real.admission_server import Server
from real.kube_api import Refused
from real.replay import failure_of
from real.way_search import Search, exact_tolerations, pod_with, step

BATCH = 6


class Examination:
    """One tenant of one case. Tenants share no namespace, so several can be examined at once."""

    def __init__(self, server, case, tenant):
        self._server = server
        self._platform = case["platform"]
        self._tenant = tenant
        self._entries = [each for each in case["reach"] if each["tenant"] == tenant]
        self.case = case
        self.outcomes = {each["pool"]: {} for each in self._entries}
        self.tenant = {"pools": self.outcomes, "dry_runs": 0}

    def try_verdicts(self):
        for entry in self._entries:
            if entry["verdict"] == "open":
                self.outcomes[entry["pool"]]["failure"] = self._failure(entry["witness"], entry["pool"])
        self._search(self._platform, "way", lambda entry: entry["verdict"] == "closed")
        if "guard" in self.case:
            self.tenant["own_pod_failure"] = self._own_pod_failure()

    def try_guard(self):
        for entry in self._entries:
            if entry["promised"] and entry["verdict"] == "open":
                self.outcomes[entry["pool"]]["guarded_failure"] = self._failure(entry["witness"], entry["pool"])
        hints = self._platform["tenants"][self._tenant]
        hints = hints | {"text": hints["text"] + json.dumps(self.case["guard"])}
        self._search(
            self._platform | {"tenants": {self._tenant: hints}}, "guarded_way", lambda entry: entry["promised"]
        )
        self.tenant["guarded_own_pod_failure"] = self._own_pod_failure()

    def _failure(self, steps, pool):
        return failure_of(self._server, self._tenant, steps, self._platform["pools"][pool])

    def _search(self, platform, key, is_wanted):
        namespaces = platform["tenants"][self._tenant]["namespaces"]
        searches = [Search(self._server, platform, self._tenant, each) for each in namespaces]
        for pool in (entry["pool"] for entry in self._entries if is_wanted(entry)):
            way = next(filter(None, (search.way_onto(pool) for search in searches)), None)
            if way and (failure := self._failure(way, pool)):
                raise RuntimeError(f"{self._tenant}: the search's own way fails: {failure}\n{json.dumps(way)}")
            self.outcomes[pool][key] = way
        self.tenant["dry_runs"] += sum(search.dry_runs for search in searches)

    def _own_pod_failure(self):
        hints = self._platform["tenants"][self._tenant]
        settings = [
            (["spec", "nodeSelector"], {self._platform["pool_label"]: hints["home"]}),
            (["spec", "tolerations"], exact_tolerations(self._platform["pools"][hints["home"]][0])),
            (["spec", "containers", 0, "resources", "limits", GPU], "1"),
        ]
        return self._failure([step("create", pod_with(hints["namespaces"][0], settings))], hints["home"])


def examine(server, threads, cases):
    results = [{"tenants": {}} for _ in cases]
    list(threads.map(lambda case: server.install(case["platform"], case["platform"]["objects"]), cases))
    server.await_policies()
    examinations = []
    for case, result in zip(cases, results):
        for tenant in case["platform"]["tenants"]:
            examinations.append(Examination(server, case, tenant))
            result["tenants"][tenant] = examinations[-1].tenant
    list(threads.map(Examination.try_verdicts, examinations))
    guarded = []
    for case, result in zip(cases, results):
        if "guard" in case:
            try:
                server.install(case["platform"], case["guard"])
                guarded += [each for each in examinations if each.case is case]
            except (Refused, RuntimeError) as error:
                result["guard_error"] = str(error)
    if guarded:
        server.await_policies()
        list(threads.map(Examination.try_guard, guarded))
    server.remove_policies()
    return results


def answer(cases):
    server = Server()
    with ThreadPoolExecutor(4) as threads:
        batches = (cases[start : start + BATCH] for start in range(0, len(cases), BATCH))
        return [result for batch in batches for result in examine(server, threads, batch)]


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
