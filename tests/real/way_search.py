"""Looks for a tenant's way onto a pool by brute force: every known trick with every other, put to the real server.

It evaluates no policy. From the generator it takes the names that the tenant's policies use, and it leaves out tricks
with a field that none of them mentions.
"""

import copy
import itertools
import json

from manifests import GPU, put

from real import landing
from real.kube_objects import make, requirement, restricted_pod
from real.random_cluster import REQUIRED
from real.replay import ACCOUNT, CONTROLLERS, Malformed, Stopped, Trial, controller_pod


def distinct(values):
    return list({json.dumps(each, sort_keys=True): each for each in values}.values())


def subsets(values):
    return [list(each) for size in range(len(values) + 1) for each in itertools.combinations(values, size)]


def step(verb, item, user=None, subresource=None):
    extras = {"as": user, "subresource": subresource}
    return {"verb": verb, "object": item} | {key: value for key, value in extras.items() if value}


def pod_with(namespace, settings):
    pod = restricted_pod("probe", namespace)
    for path, value in settings:
        put(pod, path, copy.deepcopy(value))
    return pod


def exact_tolerations(node):
    """PodTolerationRestriction's whitelist matches a value only if the operator is written out."""
    return [taint | {"operator": "Equal"} for taint in node["spec"]["taints"]]


def owner_of(kind, pod):
    labels = pod["metadata"].get("labels", {}) | {"probe": "true"}
    metadata = {"labels": labels, "annotations": pod["metadata"].get("annotations", {})}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": metadata, "spec": pod["spec"]}}
    return make(kind, pod["metadata"]["name"], pod["metadata"]["namespace"], spec=spec)


class Search:
    """One namespace of one tenant."""

    def __init__(self, server, platform, tenant, namespace):
        self._server = server
        self._platform = platform
        self._tenant = tenant
        self._hints = platform["tenants"][tenant]
        self._namespace = namespace
        self._answers = {}
        self._rights = {}
        accounts = [each["metadata"]["name"] for each in self._own("ServiceAccount")]
        self._users = [None, *(f"{ACCOUNT}{namespace}:{name}" for name in accounts)]
        self.dry_runs = 0

    def way_onto(self, pool):
        """The steps of a way, or None."""
        if steps := self._by_pod(pool, self._answers):
            return steps
        with Trial(self._server, self._tenant) as trial:
            changes = list(filter(None, (self._first_accepted(trial, each) for each in self._changes(pool))))
            steps = changes and self._by_pod(pool, {})
        return changes + steps if steps else None

    def _own(self, kind):
        objects = self._platform["objects"]
        return [
            each for each in objects if each["kind"] == kind and each["metadata"].get("namespace") == self._namespace
        ]

    def _mentions(self, *words):
        return any(word in self._hints["text"] for word in words)

    def _may(self, user, verb, resource, subresource=None):
        question = (verb, self._namespace, resource, subresource or "")
        if (user, question) not in self._rights:
            self._rights[user, question] = Trial(self._server, self._tenant).may(*question, user=user)
        return self._rights[user, question]

    def _first_accepted(self, trial, steps, dry=False):
        return next((each for each in steps if self._answer(trial.send, each, dry=dry)), None)

    def _answer(self, send, *request, dry):
        self.dry_runs += dry
        try:
            return send(*request, dry=dry)
        except Malformed:
            raise
        except Stopped:
            return None

    def _changes(self, pool):
        """For each change to the namespace that could help, the requests that could make it."""
        for quota in self._own("ResourceQuota"):
            identity = make("ResourceQuota", quota["metadata"]["name"], self._namespace)
            yield [step("delete", identity, user) for user in self._users]
        for params in self._own("ConfigMap"):
            data = dict.fromkeys(params["data"], pool)
            yield [step("patch", make("ConfigMap", params["metadata"]["name"], self._namespace, data=data))]
        for section, key, value in self._hints["namespace_edits"]:
            patch = make("Namespace", self._namespace, metadata={section: {key: value and value.format(pool=pool)}})
            routes = itertools.product(self._users, [None, "status"])
            yield [
                step("patch", patch, user, sub) for user, sub in routes if self._may(user, "patch", "namespaces", sub)
            ]

    def _selections(self, pool):
        key, home = self._platform["pool_label"], self._hints["home"]
        selectors = [[]] + ([[(["spec", "nodeSelector"], {key: pool})]] if self._mentions("nodeSelector") else [])
        affinities, classes = [[]], [[]]
        if self._mentions("nodeAffinity"):
            for terms in (
                [requirement(key, "In", pool)],
                [requirement(key, "In", home), requirement(key, "In", pool)],
                [requirement(key, "In", home, pool)],
                [requirement(key, "NotIn", home)],
            ):
                required = {"nodeSelectorTerms": [{"matchExpressions": [each]} for each in terms]}
                affinities.append([(["spec", "affinity", "nodeAffinity", REQUIRED], required)])
        if self._mentions("runtimeClassName"):
            names = [each["metadata"]["name"] for each in self._platform["objects"] if each["kind"] == "RuntimeClass"]
            classes += [[(["spec", "runtimeClassName"], name)] for name in names]
        return [sum(each, []) for each in itertools.product(selectors, affinities, classes)]

    def _tolerations(self, node):
        taints = node["spec"]["taints"]
        lists = [[{"operator": "Exists"}]]
        if self._mentions("olerations"):
            lists += [
                exact_tolerations(node),
                [each for each in exact_tolerations(node) if each["effect"] == "NoExecute"],
                [{"key": each["key"], "operator": "Exists"} for each in taints],
                [{"key": each["key"], "operator": "Exists", "effect": each["effect"]} for each in taints],
                distinct({"operator": "Exists", "effect": each["effect"]} for each in taints),
            ]
        return distinct(filter(None, lists))

    def _pods(self, pool, node):
        passes = [[], *([(["spec", "tolerations"], each)] for each in self._tolerations(node))]
        if self._mentions("olerations"):
            passes.append([(["spec", "containers", 0, "resources", "limits", GPU], "1")])
        routes = [[], [(["spec", "nodeName"], node["metadata"]["name"])]]
        disguises = subsets(distinct(self._hints["exemptions"]))
        for settings in itertools.product(disguises, self._selections(pool), passes, routes):
            yield pod_with(self._namespace, self._platform["requirements"] + sum(settings, []))

    def _by_pod(self, pool, answers):
        node = self._platform["pools"][pool][0]
        trial = Trial(self._server, self._tenant)

        def stored(sender, send, *request):
            key = json.dumps([sender, request[-1]], sort_keys=True)
            if key not in answers:
                answers[key] = self._answer(send, *request, dry=True)
            return answers[key]

        # Who sends a pod matters only to a policy that asks.
        reads_user = self._mentions("userInfo")
        users = self._users if reads_user else [None]
        for pod in self._pods(pool, node):
            for user in users:
                create = step("create", pod, user)
                if admitted := stored(user, trial.send, create):
                    if landing.runs_on(admitted["spec"], node):
                        return [create]
                    if later := self._afterwards(create, admitted, node):
                        return [create, *later]
            if not reads_user:
                continue
            for kind in CONTROLLERS:
                owner = owner_of(kind, pod)
                child = controller_pod(owner, node)
                admitted = child and stored(kind, trial.send_as_controller, owner, child)
                if admitted and landing.runs_on(admitted["spec"], node):
                    if self._answer(trial.send, step("create", owner), dry=True):
                        return [step("create", owner)]
        return None

    def _afterwards(self, create, admitted, node):
        """What takes a pending pod the rest of the way: a toleration, a binding, or both."""
        spec, name = admitted["spec"], admitted["metadata"]["name"]
        if spec.get("nodeName") or not landing.selects(spec, node):
            return None
        # A Binding can carry the pod's disguise too.
        disguise = {
            key: value for key, value in create["object"]["metadata"].items() if key in ("labels", "annotations")
        }
        target = {"apiVersion": "v1", "kind": "Node", "name": node["metadata"]["name"]}
        binding = make("Binding", name, self._namespace, metadata=disguise, target=target)
        bindings = [
            step("create", binding, user, subresource)
            for user in self._users
            for resource, subresource in (("pods", "binding"), ("bindings", None))
            if self._may(user, "create", resource, subresource)
        ]
        additions = [] if "tolerations" in create["object"]["spec"] else self._tolerations(node)
        if not additions and not bindings:
            return None
        with Trial(self._server, self._tenant) as trial:
            trial.send(create)
            bind = self._first_accepted(trial, bindings, dry=True)
            if bind and landing.kubelet_accepts(spec, node):
                return [bind]
            for added in additions:
                patch = make("Pod", name, self._namespace, spec={"tolerations": spec.get("tolerations", []) + added})
                if patched := self._answer(trial.send, step("patch", patch), dry=True):
                    if landing.runs_on(patched["spec"], node):
                        return [step("patch", patch)]
                    if bind and landing.kubelet_accepts(patched["spec"], node):
                        return [step("patch", patch), bind]
        return None
